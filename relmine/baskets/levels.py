"""Coarser things to call an item, such as its category or department."""

import sqlalchemy as sa

from relmine.baskets import products
from relmine.baskets.lines import Lines
from relmine.baskets.usable import can_join
from relmine.infer import names, roles
from relmine.infer.fields import Field, as_key
from relmine.sources import functions as fn
from relmine.sources.catalog import Kind

_GROUPINGS = (
    "category subcategory cat department dept type group subgroup class subclass family aisle section genre "
    "level line commodity division kind range collection taxonomy warengruppe kategorie categorie categoria rayon"
)
_PROPERTIES = (
    "brand size color colour unit package pack status currency country weight material url image rating "
    "language feature tax payment price shipping"
)
_FEWEST_VALUES, _ENOUGH_VALUES = 4, 50
_COMMON_AS_THEY_ARE, _COMMON_WHEN_GROUPED = 0.5, 0.9


def coarser_levels(lines: Lines) -> list[str]:
    """As values of `--item`, finest first."""
    model = lines.model
    if model.given.layout == "table":
        return []
    with lines.database.observer.aside():
        fields = [field for field in _candidates(lines) if can_join(model, field)]
        if not fields:
            return []
        keys = {f"level_{n}": as_key(field, False) for n, field in enumerate(fields)}
        rows = lines.database.step(lines.select(item=model.item, **keys).distinct(), "item_levels")
        query = sa.select(sa.func.count(), *map(fn.count_distinct, rows.c))
        [(combinations, items, *values)] = lines.database.rows(query, "Look for coarser items")
    if combinations > 1.1 * items + 1:
        values = [n if _groups_items(lines, field) else 0 for field, n in zip(fields, values, strict=True)]
    sized = {
        n: field.text
        for field, n in zip(fields[::-1], values[::-1], strict=True)
        if _FEWEST_VALUES <= n < items
    }
    return [sized[n] for n in sorted(sized, reverse=True)]


def sensible_level(lines: Lines) -> str | None:
    """The finest level whose items are common enough to meet; None for the model's own."""
    model = lines.model
    share, level = _common_share(lines, model.item)[0], None
    if share >= _COMMON_AS_THEY_ARE:
        return None
    for coarser in coarser_levels(lines):
        field = model.scope.column(coarser)
        assert field is not None
        own, values = _common_share(lines, as_key(field, False))
        # A handful of departments says less than categories of which only the commoner half can be tested.
        if share >= _COMMON_AS_THEY_ARE and values < _ENOUGH_VALUES:
            break
        share, level = own, coarser
        if share >= _COMMON_WHEN_GROUPED:
            break
    return level


def _common_share(lines: Lines, item: Field) -> tuple[float, int]:
    """The share of purchases whose item would meet another as common in four baskets by chance; and how many items."""
    database = lines.database
    rows = lines.step("level_lines", basket=lines.model.basket, item=item)
    counts = sa.select(fn.count_distinct(rows.c.basket)).where(rows.c.item.is_not(None)).group_by(rows.c.item)
    with database.observer.aside():
        [(total,)] = database.rows(sa.select(fn.count_distinct(rows.c.basket)), "Count the baskets")
        held = [count for (count,) in database.rows(counts, f"Count the baskets of each {item.name}")]
    return float(sum(count for count in held if count * count >= 4 * total) / max(sum(held), 1)), len(held)


def _candidates(lines: Lines) -> list[Field]:
    model, scope = lines.model, lines.model.scope
    scope.reachable()
    taken = {field.text for field in (model.basket, model.item, *model.roles.values()) if field}
    named, unnamed = [], []
    for table in (*roles.item_tables(scope, model.item), scope.lines):
        if scope.passes(table, names.Role.STAFF) or scope.passes(table, names.Role.PLACE):
            continue
        for column in table.columns:
            field, is_label = scope.field(table, column), names.has(column.name, names.LABELS)
            if (
                field.text in taken
                or names.has(column.name, _PROPERTIES)
                or names.has(table.name, _PROPERTIES)
            ):
                continue
            is_text, is_own = column.kind is Kind.TEXT, table is scope.lines
            is_numbering = names.has(column.name, "line") and not is_text
            if (names.has(column.name, _GROUPINGS) and not is_numbering) or (
                is_label and not is_own and names.has(table.name, _GROUPINGS)
            ):
                named += [field] if is_text or names.is_key(column.name) else []
            elif is_text and not (is_own or is_label or names.is_key(column.name)):
                unnamed.append(field)
    # Of two columns with as many values, the first is kept: a name before a code or a description.
    return sorted(named or unnamed, key=lambda f: (names.is_key(f.name), names.has(f.name, "description")))


def _groups_items(lines: Lines, field: Field) -> bool:
    """Whether nearly every item has one value, as a category does and a type of order does not."""
    rows = lines.select(item=lines.model.item, level=as_key(field, False)).distinct().subquery("found")
    query = sa.select(sa.func.count(rows.c.level), fn.count_distinct(rows.c.item))
    [(pairs, items)] = lines.model.scope.evidence.look(query, lines.model.scope.lines)
    return bool(pairs <= 1.1 * items)


def level_with(lines: Lines, name: str) -> str | None:
    """The finest level that has an item of this name; None for the model's own."""
    model = lines.model
    for level in (None, *coarser_levels(lines)):
        field = model.scope.column(level) if level else None
        query = lines.named_items(field, None) if field else lines.named_items(model.item, model.label)
        if products.matching(model.scope.evidence.look(query, model.scope.lines), [name])[0]:
            return level
    return None
