"""This module infers which table holds the lines, and which of its columns are the basket and the item."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product

from relmine.caller import setting, settings
from relmine.errors import InputError
from relmine.infer import names
from relmine.infer.links import KEY_KINDS, Link, Links
from relmine.infer.names import Role
from relmine.infer.scope import Scope
from relmine.sources.catalog import MOMENTS, Kind, Table
from relmine.wording import quoted_name

Key = tuple[str, ...]
_NOT_PURCHASES = "return refund returned cancelled canceled archive backup bak old tmp temp review wishlist"
_AUDIT = "update updated modified modification last"
_MOST_CHOICES = 8


def ask(question: str, choices: Iterable[str]) -> InputError:
    lines = list(dict.fromkeys(choices))
    if len(lines) > _MOST_CHOICES:
        lines[_MOST_CHOICES:] = [f"… and {len(lines) - _MOST_CHOICES} more"]
    return InputError(question + "".join(f"\n  {choice}" for choice in lines))


def line_table(links: Links, named: Sequence[str]) -> Table:
    """Find the table that holds the lines. The columns `named` by the user as basket or item may settle it."""
    tables = [table for table in links.tables if table.name != "alembic_version"]
    if len(tables) < 2:
        if not tables:
            raise InputError("the source has no tables.")
        return tables[0]
    holders = [table for table in tables if any(table.column(name) for name in named)]
    hinted = [table for table in tables if _hinted(links, table)]
    found: list[Table] = []
    for group in ([table for table in holders if table in hinted], hinted, tables):
        found = found or [table for table in group if basket_keys(links, table) and item_keys(links, table)]
    found = found or [table for table in holders if all(table.column(name) for name in named)]
    headers = {link.parent for table in found for link in links.of(table) if link.role is Role.BASKET}
    for is_lesser in (
        lambda table: not links.evidence.distinct(table, [table.columns[0].name])[1],
        lambda table: names.has(table.name, _NOT_PURCHASES),
        lambda table: table.is_view,
        lambda table: not _named_item_keys(links, table),
        lambda table: table in headers,
    ):
        found = [table for table in found if len(found) == 1 or not is_lesser(table)] or found
    if len(found) == 1:
        return found[0]
    if found:
        raise ask(
            "several tables could hold the lines. Choose one:",
            [*_union(links, found), *(settings(table=t.full_name) for t in found)],
        )
    readings = [reading for table in tables for reading in _readings(links, table, with_table=True)]
    raise ask(
        "cannot tell which table holds the lines. "
        f"Give {setting('table')}, {setting('basket')} and {setting('item')}, for example:",
        readings or (settings(table=table.full_name) for table in tables),
    )


def infer_key(scope: Scope, role: Role) -> Key:
    links, table = scope.links, scope.lines
    keys = (basket_keys if role is Role.BASKET else item_keys)(links, table)
    if not keys and role is Role.BASKET:
        # Every basket may hold a single line.
        keys = [key for key in _keys_by_name(links, table, role) if not _customer_days(links, table)]
    if not keys:
        readings = [*_readings(links, table, with_table=False), *_guesses(links, table)]
        raise ask(
            f"cannot tell which column of {table.full_name} is the {role.value}. Choose a reading:", readings
        )
    best, *others = keys
    rivals = [key for key in others if not links.evidence.agree(table, best, key)]
    if rivals:
        raise ask(
            f"several columns of {table.full_name} could be the {role.value}. Choose one:",
            (settings(**{role.value: _as_option(key)}) for key in (best, *rivals)),
        )
    if role is Role.BASKET:
        _check_not_reused(links, table, best)
    return best


def basket_keys(links: Links, table: Table) -> list[Key]:
    """Return the keys that are equally likely to identify a basket."""
    keys = _keys_by_name(links, table, Role.BASKET) or [
        link.columns for link in links.of(table) if link.role is None and _is_event(link.parent)
    ]
    keys = [key for key in keys if not links.evidence.is_key(table, key, 1) or _is_child(links, table, key)]
    return [key for key in keys if not names.has(key[-1], names.WEAK_BASKETS)] or keys


def item_keys(links: Links, table: Table) -> list[Key]:
    """Return the keys that are named like an item or, failing that, the only text column beside the basket."""
    if keys := _named_item_keys(links, table):
        return keys
    baskets = {column for key in _keys_by_name(links, table, Role.BASKET) for column in key}
    rest = [c.name for c in table.columns if c.name not in baskets and c.kind is Kind.TEXT]
    return [(name,) for name in rest if len(rest) == 1 and baskets and not names.role_of_column(name)]


def _named_item_keys(links: Links, table: Table) -> list[Key]:
    keys = _keys_by_name(links, table, Role.ITEM)
    linked = [link.columns for link in links.of(table)]
    labels = [c.name for c in table.columns if c.kind is Kind.TEXT and names.labels(c.name, Role.ITEM)]
    tiers = (
        [key for key in keys if key in linked],
        [key for key in keys if names.is_key(key[-1])],
        keys,
        [(name,) for name in labels if names.mentions(name, Role.ITEM)],
        [link.columns for link in links.of(table) if link.role is None and _has_names(link.parent)],
        [(name,) for name in labels if _keys_by_name(links, table, Role.BASKET)],
    )
    for tier in tiers:
        # An `item_id` that differs on every row numbers the lines.
        tier = [key for key in tier if len(keys) < 2 or not links.evidence.is_key(table, key, 1)]
        if tier:
            return tier
    return keys


def _union(links: Links, tables: list[Table]) -> Iterator[str]:
    """Offer a query that stacks the tables if they have the same columns, as monthly exports do."""
    if len({tuple(column.name for column in table.columns) for table in tables}) == 1:
        quoted = links.evidence.database.quoted
        each = (".".join(map(quoted, [*(t.schema.split(".") if t.schema else ()), t.name])) for t in tables)
        yield settings(query=" UNION ALL ".join(f"SELECT * FROM {name}" for name in each))


def _keys_by_name(links: Links, table: Table, role: Role) -> list[Key]:
    linked = [link.columns for link in links.of(table) if link.role is role]
    taken = {column for link in links.of(table) if link.role for column in link.columns}
    own = [
        (column.name,)
        for column in table.columns
        if column.name not in taken and column.kind in KEY_KINDS and names.role_of_column(column.name) is role
        # `Sales` and `items` are measures.
        if names.is_key(column.name) or column.kind is Kind.TEXT or not names.is_plural(column.name)
    ]
    return list(dict.fromkeys(linked + own))


def _hinted(links: Links, table: Table) -> bool:
    """Tell whether names alone suggest a basket, which spares the other tables a look at their data."""
    roles = [names.role_of_column(column.name) for column in table.columns]
    return Role.BASKET in roles + [link.role for link in links.stated(table)]


def _is_child(links: Links, table: Table, key: Key) -> bool:
    is_header = names.role_of_table(table.name) is Role.BASKET
    return not is_header and any(link.columns == key for link in links.of(table))


def _time_column(table: Table) -> str | None:
    times = (c.name for c in table.columns if c.kind in MOMENTS and not names.has(c.name, _AUDIT))
    return next(times, None)


def _has_names(table: Table) -> bool:
    return any(c.kind is Kind.TEXT and names.has(c.name, names.LABELS) for c in table.columns)


def _is_event(table: Table) -> bool:
    return _time_column(table) is not None and not _has_names(table)


def _check_not_reused(links: Links, table: Table, key: Key) -> None:
    """Refuse a receipt number that starts again in each shop or on each day, as it would merge strangers' baskets."""
    if any(link.columns == key for link in links.of(table)):
        return
    evidence = links.evidence
    places = [
        c.name for c in table.columns if names.role_of_column(c.name) is Role.PLACE and c.name not in key
    ]
    baskets = evidence.distinct(table, key, limit=None)[0] if places or _time_column(table) else 0
    spanned = [
        name for name in places if evidence.distinct(table, [*key, name], limit=None)[0] > 1.2 * baskets
    ]
    # An order can run past midnight; a number that starts again each day is on most days.
    if (time := _time_column(table)) and evidence.distinct_days(table, key, time) > 1.5 * baskets + 3:
        spanned.append(_day_of(time))
    if spanned:
        raise ask(
            f"the same {key[-1]} appears with more than one {spanned[0]}, so it may not be one basket. Choose:",
            (settings(basket=[*spanned, *key]), settings(basket=_as_option(key))),
        )


def _customer_days(links: Links, table: Table) -> list[Key]:
    """Return basket keys for a table without orders: what a customer bought in a day, or ever."""
    time = _time_column(table)
    customers = [
        key for key in _keys_by_name(links, table, Role.CUSTOMER) if not links.evidence.is_key(table, key, 1)
    ]
    return [basket for key in customers for basket in ([(*key, _day_of(time))] if time else []) + [key]]


def _readings(links: Links, table: Table, with_table: bool) -> Iterator[str]:
    baskets = basket_keys(links, table) or _customer_days(links, table)
    if not baskets:
        return
    scope = Scope(table, links)
    items = [key[-1] for key in item_keys(links, table)] or [
        scope.field(other, column).text
        for other in scope.forward[1:]
        if not any(_is_party(link) for link in scope.routes[other].path)
        for column in other.columns
        if names.labels(column.name, Role.ITEM)
    ][:1]
    named = {"table": table.full_name} if with_table else {}
    for basket, item in product(baskets, items):
        yield settings(**named, basket=_as_option(basket), **_item_option(links, table, item))


def _item_option(links: Links, table: Table, item: str) -> dict[str, str]:
    """Name the item only if inference would not find it, because an inferred item gets its label too."""
    return {} if item_keys(links, table) == [(item,)] else {"item": item}


def _is_party(link: Link) -> bool:
    return link.role in (Role.CUSTOMER, Role.STAFF, Role.PLACE)


def _guesses(links: Links, table: Table) -> Iterator[str]:
    """Suggest options from the data alone: the basket has the most values that repeat, and the item the next most."""
    keys = [column.name for column in table.columns[:30] if column.kind in (Kind.INTEGER, Kind.TEXT)]
    repeating = [name for name in keys if not links.evidence.is_key(table, [name], 1)]
    varied = sorted(repeating, key=lambda name: -links.evidence.distinct(table, [name])[0])[:3]
    baskets = [key[-1] for key in basket_keys(links, table)] or sorted(varied[:2], key=keys.index)
    for basket, item in product(baskets, [key[-1] for key in item_keys(links, table)] or varied):
        if basket != item:
            yield settings(basket=basket, **_item_option(links, table, item))
    yield f"{settings(layout='table')}    (each row is a record of column=value items)"
    yield f"{settings(layout='baskets')}  (each row is a list of items)"


def _day_of(column: str) -> str:
    return f"date({quoted_name(column)})"


def _as_option(key: Key) -> str | list[str]:
    return key[0] if len(key) == 1 else list(key)
