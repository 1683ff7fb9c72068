"""This module chooses the table that holds the lines and its basket and item, or asks where the data does not say."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import product

from relmine.caller import setting, settings
from relmine.errors import InputError
from relmine.infer import names, namings
from relmine.infer.basket_keys import groups_lines, is_visit, named_baskets, rank_baskets, witnesses
from relmine.infer.item_keys import ONLY_A_CATEGORY, are_nested, rank_items
from relmine.infer.links import Link, Links
from relmine.infer.names import Role
from relmine.infer.profile import Key, day_of
from relmine.infer.restarts import as_option
from relmine.infer.scope import Scope
from relmine.infer.scoring import Candidate, Clue, Ranking, ask
from relmine.infer.times import counted_time
from relmine.infer.vocabulary import NOT_PURCHASES, WEAK_BASKETS
from relmine.sources.catalog import Kind, Table

# A candidate that leads by fewer points leaves the choice to the user.
_MARGIN = 1.0


def line_table(links: Links, named: Sequence[str]) -> Ranking[Table]:
    """Rank the tables that could hold the lines. The columns `named` by the user as basket or item count too."""
    tables = [
        table for table in links.tables if table.name != "alembic_version" and not _is_hidden(links, table)
    ]
    if not tables:
        raise InputError("the source has no tables.")
    if len(tables) == 1:
        return Ranking.of([Candidate.of(tables[0], tables[0].full_name, [])])
    found: dict[Table, list[Clue]] = {}
    hinted = [table for table in tables if _hinted(links, table)]
    likeliest = [table for table in hinted if links.is_crowded and _names_a_sale(links, table)]
    for group in (likeliest, hinted, tables):
        found = found or {table: clues for table in group if (clues := list(_holds_lines(links, table)))}
    for table in tables:
        if named and all(table.column(name) for name in named) and (len(named) > 1 or not found):
            found.setdefault(table, [Clue(8, "it has the columns that were given")])
    headers = {link.parent for table in found for link in links.of(table) if link.role is Role.BASKET}
    ranking = Ranking.of(
        Candidate.of(table, table.full_name, [*clues, *_standing(links, table, named, table in headers)])
        for table, clues in found.items()
    )
    if not ranking.best:
        readings = [reading for table in tables for reading in _readings(links, table, with_table=True)]
        raise ask(
            "cannot tell which table holds the lines. "
            f"Give {setting('table')}, {setting('basket')} and {setting('item')}, for example:",
            readings or (settings(table=table.full_name) for table in tables),
        )
    if rivals := ranking.rivals(_MARGIN):
        choices = [each.value for each in (ranking.best, *rivals)]
        raise ask(
            "several tables could hold the lines. Choose one:",
            [*_union(links, choices), *(settings(table=table.full_name) for table in choices)],
        )
    return ranking


def has_lines(links: Links, table: Table) -> bool:
    """Tell whether a basket's key repeats, beside something that could be the item.

    A key that is not named like a basket counts only where the rows have a quantity or a price, as lines do.
    """
    baskets = _repeating(links, table)[:1]
    if not baskets and _is_measured(table) and (best := rank_baskets(links, table).best):
        baskets = [best.value] if groups_lines(best) and not is_visit(table, best.value) else []
    return any(rank_items(links, table, basket).best for basket in baskets)


def measured_item(links: Links, table: Table) -> str | None:
    """Return the column that is named like the item, if the rows have a quantity or a price as well."""
    items = _items(links, table) if _is_measured(table) else []
    return next(filter(namings.ITEM.fits, items), None)


def _is_measured(table: Table) -> bool:
    return any(namings.QUANTITY.fits(c.name) or namings.PRICE.fits(c.name) for c in table.columns)


def choose_basket(scope: Scope) -> Ranking[Key]:
    ranking = rank_baskets(scope.links, scope.lines)
    profile = scope.evidence.profile(scope.lines)
    return _settled(scope, "basket", ranking, profile.are_alike)


def choose_item(scope: Scope, basket: Key) -> Ranking[Key]:
    ranking = rank_items(scope.links, scope.lines, basket)
    profile = scope.evidence.profile(scope.lines)
    return _settled(scope, "item", ranking, partial(are_nested, profile))


def is_only_a_category(item: Candidate[Key]) -> bool:
    return any(clue.reason == ONLY_A_CATEGORY for clue in item.clues)


def _settled(
    scope: Scope, role: str, ranking: Ranking[Key], alike: Callable[[Key, Key], bool]
) -> Ranking[Key]:
    """Return the ranking if it has a clear winner, and else ask."""
    links, table = scope.links, scope.lines
    if not ranking.best:
        readings = [*_readings(links, table, with_table=False), *_guesses(links, table)]
        raise ask(f"cannot tell which column of {table.full_name} is the {role}. Choose a reading:", readings)
    if rivals := ranking.rivals(_MARGIN if role == "basket" else _MARGIN / 2, alike):
        raise ask(
            f"several columns of {table.full_name} could be the {role}. Choose one; the likelier comes first:",
            (settings(**{role: as_option(each.value)}) for each in (ranking.best, *rivals)),
        )
    return ranking


def _holds_lines(links: Links, table: Table) -> Iterator[Clue]:
    """Yield the clues that a table has baskets and items, or none if it lacks either."""
    basket = rank_baskets(links, table).best
    item = rank_items(links, table, basket.value).best if basket else None
    if basket is None or item is None:
        return
    is_keyed = basket.value in _repeating(links, table)
    is_named = namings.ITEM.fits(item.value[-1]) or item.score >= 7
    if not is_keyed and not is_named:
        return
    if is_keyed:
        yield Clue(6 if names.has(basket.text, WEAK_BASKETS) else 8, f"{basket.text} groups its rows")
    else:
        yield Clue(3, f"{basket.text} could make baskets")
    yield Clue(6 if is_named else 3 if is_only_a_category(item) else 4, f"{item.text} could be the item")


def _standing(links: Links, table: Table, named: Sequence[str], is_header: bool) -> Iterator[Clue]:
    """Yield the clues that tell a table of sales from others of its shape."""
    if any(table.column(name) for name in named):
        yield Clue(7, "it has a column that was given")
    if not links.evidence.profile(table).rows:
        yield Clue(-6, "it is empty")
    if names.has(table.name, NOT_PURCHASES):
        yield Clue(-6, "its name says that it holds no sales")
    if names.has(table.name, "purchase") and names.has(table.name, "order"):
        yield Clue(-2, "purchase orders usually go to suppliers")
    if table.is_view and not all(other.is_view for other in links.tables):
        yield Clue(-2.5, "it is a view")
    if is_header:
        yield Clue(-1.5, "other lines point at it")
    if any(namings.PRICE.fits(column.name) or namings.TOTAL.fits(column.name) for column in table.columns):
        yield Clue(0.5, "it has amounts")


def _union(links: Links, tables: list[Table]) -> Iterator[str]:
    """Offer a query that stacks the tables if they have the same columns, as monthly exports do."""
    if len({tuple(column.name for column in table.columns) for table in tables}) == 1:
        quoted = links.evidence.database.quoted
        each = (".".join(map(quoted, [*(t.schema.split(".") if t.schema else ()), t.name])) for t in tables)
        yield settings(query=" UNION ALL ".join(f"SELECT * FROM {name}" for name in each))


def _is_hidden(links: Links, table: Table) -> bool:
    """Tell whether the default schema has a filled table of the same name, which makes this another tenant's or a copy."""
    if table.schema is None or not _hinted(links, table):
        return False
    namesakes = (other for other in links.tables if other.schema is None and other.name == table.name)
    return any(links.evidence.profile(other).rows for other in namesakes)


def _hinted(links: Links, table: Table) -> bool:
    """Tell whether names alone suggest a basket, which spares the other tables a look at their data."""
    roles = [names.role_of_column(column.name) for column in table.columns]
    return Role.BASKET in roles + [link.role for link in links.stated(table)]


def _names_a_sale(links: Links, table: Table) -> bool:
    """Tell whether names alone suggest an item, in a table that is not named as something other than sales."""
    has_item = any(namings.ITEM.fits(column.name) for column in table.columns)
    is_linked = any(link.role is Role.ITEM for link in links.stated(table))
    return (has_item or is_linked) and not names.has(table.name, NOT_PURCHASES)


def _customer_days(links: Links, table: Table) -> list[Key]:
    """Return basket keys for a table without orders: what a customer bought in a day, or ever."""
    if not any(namings.CUSTOMER.fits(column.name) for column in table.columns):
        return []
    seen = witnesses(links, table)
    if not seen.customer or links.evidence.is_key(table, [seen.customer], 1):
        return []
    return [(seen.customer, day_of(seen.date)), (seen.customer,)] if seen.date else [(seen.customer,)]


def _repeating(links: Links, table: Table) -> list[Key]:
    return [each.value for each in Ranking.of(filter(groups_lines, named_baskets(links, table))).candidates]


def _items(links: Links, table: Table) -> list[str]:
    best = rank_items(links, table).best
    return [best.value[-1]] if best else []


def _readings(links: Links, table: Table, with_table: bool) -> Iterator[str]:
    baskets = _repeating(links, table) or _customer_days(links, table)
    if not baskets:
        return
    scope = Scope(table, links)
    items = (
        _items(links, table)
        or [
            scope.field(other, column).text
            for other in scope.forward[1:]
            if not any(_is_party(link) for link in scope.routes[other].path)
            for column in other.columns
            if names.labels(column.name, Role.ITEM)
        ][:1]
    )
    named = {"table": table.full_name} if with_table else {}
    for basket, item in product(baskets, items):
        if not _follows_from(scope, item, basket):
            yield settings(**named, basket=as_option(basket), **_item_option(links, table, item))


def _follows_from(scope: Scope, item: str, basket: Key) -> bool:
    """Tell whether the item is looked up by the basket's own key, so that no basket could hold two."""
    field = scope.column(item)
    path = scope.routes[field.table].path if field and field.table else ()
    return bool(path) and set(path[0].columns) <= set(basket)


def _item_option(links: Links, table: Table, item: str) -> dict[str, str]:
    """Name the item only if inference would not find it, because an inferred item gets its label too."""
    return {} if _items(links, table) == [item] else {"item": item}


def _is_party(link: Link) -> bool:
    return link.role in (Role.CUSTOMER, Role.STAFF, Role.PLACE)


def _guesses(links: Links, table: Table) -> Iterator[str]:
    """Suggest options from the data alone: the basket has the most values that repeat, and the item the next most."""
    keys = [column.name for column in table.columns[:30] if column.kind in (Kind.INTEGER, Kind.TEXT)]
    keys = [name for name in keys if counted_time(links.evidence.values(table, name)) != "yyyymmdd"]
    repeating = [name for name in keys if not links.evidence.is_key(table, [name], 1)]
    varied = sorted(repeating, key=lambda name: -links.evidence.distinct(table, [name])[0])[:3]
    baskets = [key[-1] for key in _repeating(links, table)] or sorted(varied[:2], key=keys.index)
    for basket, item in product(baskets, _items(links, table) or varied):
        if basket != item:
            yield settings(basket=basket, **_item_option(links, table, item))
    yield f"{settings(layout='table')}    (each row is a record of column=value items)"
    yield f"{settings(layout='baskets')}  (each row is a list of items)"
