"""The lines themselves settle which attributes are usable, and which level of items is worth mining."""

import sqlalchemy as sa

from relmine.baskets import products
from relmine.baskets.calendar import calendar_of
from relmine.baskets.customers import customer_of, without_guests
from relmine.baskets.lines import Lines, remembered
from relmine.baskets.merchandise import catalogue_of
from relmine.baskets.merging import combinations, least_per_basket, merged
from relmine.caller import settings
from relmine.errors import InputError
from relmine.infer import names
from relmine.infer.attributes import Attribute
from relmine.infer.candidates import MOST_VALUES
from relmine.infer.extras import can_join
from relmine.infer.fields import Field
from relmine.sources import functions as fn
from relmine.wording import listed

_MOST_ATTRIBUTES = 12
_LEAST_COVERAGE = 0.05
_FEWEST_GROUPS = 4
_ENOUGH_GROUPS = 50
# These are the shares of purchases that must be of common items, for single products and for groups.
_COMMON_AS_THEY_ARE = 0.5
_COMMON_WHEN_GROUPED = 0.9


@remembered
def usable_attributes(lines: Lines) -> list[str]:
    """Return the attributes that have several values, but only one in each basket."""
    model = lines.model
    if model.given.layout == "table":
        return []
    extras = model.extras
    with lines.database.observer.aside():
        found = _constant_and_varied(lines, extras.possible_attributes)
        if extras.age_from_birth and not any(names.has(text, "age") for text in found):
            found.insert(0, "age")
        return found[:_MOST_ATTRIBUTES] + calendar_of(lines).attributes


def with_usable_attributes(lines: Lines) -> Lines:
    """Add every usable attribute, unless the user has named some."""
    if lines.model.asked.attributes or not usable_attributes(lines):
        return lines
    return lines.with_attributes(*usable_attributes(lines))


@remembered
def coarser_levels(lines: Lines, item: Field) -> list[Field]:
    """Return the columns that put these items into groups, finest first."""
    fields = lines.model.extras.levels_beside(item)
    if not fields:
        return []
    keys = {f"level_{n}": field for n, field in enumerate(fields)}
    rows = lines.database.step(combinations(lines, item=item, **keys), "item_levels")
    query = sa.select(sa.func.count(), *map(fn.count_distinct, rows.c))
    with lines.database.observer.aside():
        [(paths, items, *sizes)] = lines.database.rows(query, "Look for coarser items")
        is_clean = paths <= 1.1 * items + 1
        by_size: dict[int, Field] = {}
        for field, size in zip(fields, sizes, strict=True):
            if _FEWEST_GROUPS <= size < items and (is_clean or _groups_items(lines, item, field)):
                by_size.setdefault(size, field)
    return [lines.model.extras.told_apart(by_size[size]) for size in sorted(by_size, reverse=True)]


@remembered
def sensible_level(lines: Lines, enough: float = _COMMON_WHEN_GROUPED) -> str | None:
    """Return the finest level whose items are common enough to meet, or None for the model's own."""
    share, _ = _common_share(lines, lines.model.item)
    if share >= _COMMON_AS_THEY_ARE:
        return None
    level = None
    for coarser in coarser_levels(lines, lines.model.item):
        own, groups = _common_share(lines, coarser)
        # A handful of departments says less than categories of which only the commoner half can be tested.
        if share >= _COMMON_AS_THEY_ARE and groups < _ENOUGH_GROUPS:
            break
        share = own
        level = coarser.text
        if share >= enough:
            break
    return level


def narrow_level(lines: Lines) -> str | None:
    """Return the finest level at which half of the purchases can be tested, since substitutes share a category."""
    return sensible_level(lines, _COMMON_AS_THEY_ARE)


@remembered
def level_with(lines: Lines, name: str) -> str | None:
    """Return a level that has an item of this name: None for the model's own, or else the sensible one, or the finest."""
    model = lines.model

    def has_it(item: Field, label: Field | None) -> bool:
        return bool(products.matching(catalogue_of(lines, item, label), [name])[0])

    if has_it(model.item, model.label):
        return None
    levels = [level.text for level in coarser_levels(lines, model.item) if has_it(level, None)]
    if not levels:
        _refuse_shared_name(lines, name)
    if len(levels) > 1 and sensible_level(lines) in levels:
        return sensible_level(lines)
    return next(iter(levels), None)


def _refuse_shared_name(lines: Lines, name: str) -> None:
    """Ask which is meant where a name, such as `Premium`, stands for other goods under each parent."""
    for level in coarser_levels(lines, lines.model.item):
        column = lines.model.extras.without_parent(level)
        if column is None or not products.matching(catalogue_of(lines, column, None), [name])[0]:
            continue
        if meant := products.matching(catalogue_of(lines, level, None), [f"{name} (*)"])[0]:
            raise InputError(
                f"{name!r} could be {listed(map(repr, meant), 'or', most=12)}. "
                f"Say which, or count them as one with {settings(item=column.text)}."
            )


def _constant_and_varied(lines: Lines, attributes: list[Attribute]) -> list[str]:
    if not attributes:
        return []
    model = lines.model
    customer = customer_of(lines) if model.customer and can_join(model.scope, model.customer) else None
    buyer = customer or model.basket
    sources = {}
    for n, attribute in enumerate(attributes):
        assert attribute.source is not None
        sources[f"attribute_{n}"] = without_guests(lines, attribute.source)
    described = least_per_basket(lines, "described_lines", sources.keys(), buyer=buyer, **sources)
    baskets = lines.database.step(described, "described")
    figures = []
    for name in sources:
        least = baskets.c[name]
        most = baskets.c.get(f"{name}_max")
        varying = sa.literal(0) if most is None else fn.count_if(least != most)
        figures += [sa.func.count(least), fn.count_distinct(least), varying]
    query = sa.select(sa.func.count(), fn.count_distinct(baskets.c.buyer), *figures)
    [(total, buyers, *found)] = lines.database.rows(query, "Look for attributes")
    # A value that few customers share identifies them.
    most_values = min(MOST_VALUES, max(3, (buyers or total) / 3))
    return [
        attribute.text
        for attribute, known, values, varying in zip(
            attributes, found[::3], found[1::3], found[2::3], strict=True
        )
        if not varying and values > 1 and known >= _LEAST_COVERAGE * total
        if attribute.is_number or values <= most_values
    ]


def _common_share(lines: Lines, item: Field) -> tuple[float, int]:
    """Return the share of purchases that are of common items, and the number of items.

    An item is common if it would meet another like it in four baskets by chance.
    """
    database = lines.database
    rows = lines.step("level_lines", basket=lines.model.basket, item=item)
    counts = sa.select(fn.count_distinct(rows.c.basket)).where(rows.c.item.is_not(None)).group_by(rows.c.item)
    with database.observer.aside():
        total = _basket_count(lines)
        held = [count for (count,) in database.rows(counts, f"Count the baskets of each {item.name}")]
    return float(sum(count for count in held if count * count >= 4 * total) / max(sum(held), 1)), len(held)


@remembered
def _basket_count(lines: Lines) -> int:
    rows = merged(lines, "counted_lines", basket=lines.model.basket)
    [(total,)] = lines.database.rows(sa.select(fn.count_distinct(rows.c.basket)), "Count the baskets")
    return int(total)


def _groups_items(lines: Lines, item: Field, level: Field) -> bool:
    """Say whether nearly every item has one value, as with a category but not with a type of order."""
    rows = combinations(lines, item=item, level=level).subquery("found")
    query = sa.select(sa.func.count(rows.c.level), fn.count_distinct(rows.c.item))
    [(pairs, items)] = lines.database.rows(query, f"Check that {level.name} groups the items")
    return bool(pairs <= 1.1 * items)
