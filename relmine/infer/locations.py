"""The location is the store where a basket was bought. It is inferred from names and links."""

from collections.abc import Iterator
from functools import partial

import sqlalchemy as sa

from relmine.errors import InputError
from relmine.infer import names, roles
from relmine.infer.fields import Field, as_composite_key
from relmine.infer.links import KEY_KINDS, Link
from relmine.infer.names import Role
from relmine.infer.scope import Scope
from relmine.infer.scoring import TIE, Candidate, Clue, Ranking
from relmine.infer.vocabulary import LABELS, STORES, WEAK_STORES
from relmine.sources import functions as fn
from relmine.sources.catalog import Column, Kind, Table
from relmine.sources.database import SAMPLE_ROWS

_OF_THE_SALE = frozenset({"selling", "sold", "retail", "pos", "physical"})
_ELSEWHERE = (
    "home preferred favorite favourite usual default primary signup registration address addr ship shipping "
    "shipment shipto billing delivery destination return returned warehouse depot stock inventory storage bin "
    "shelf fulfillment fulfilment"
)
_POINT_OF_SALE = ({"point", "sale"}, {"punto", "sale"})
# A few baskets that span stores are slips in the data. More mean that the column is about the goods.
_MOST_SPLIT = 0.05


def rank_locations(scope: Scope, basket: Field, item: Field) -> Ranking[Field]:
    """Score the columns as the store of the sale. Every command can do without it, so a doubt leaves no candidate."""
    found = []
    for field, clues in _candidates(scope, item):
        if field.text in (basket.text, item.text):
            continue
        try:
            with scope.database.observer.aside():
                is_shared = _is_one_per_basket(scope, basket, field)
        except InputError:
            return Ranking(())
        shared = Clue(1, "a basket's lines share it") if is_shared else Clue(-20, "it varies within baskets")
        found.append(Candidate.of(field, field.text, [*clues, shared]))
    ranking = Ranking.of(found)
    return Ranking(()) if ranking.best and ranking.rivals(TIE, partial(_agree, scope)) else ranking


def spellings(scope: Scope, store: Field) -> list[Field]:
    """Return the columns that say which store it is, the most readable first: its names, and then the key."""
    found = []
    for table in store.tables:
        for link in scope.links.of(table):
            route = scope.routes[link.parent]
            # The stores' table may be joined by another link, such as the customer's home store.
            if route.path[-1:] == (link,) and not route.rivals and _key_of(scope, link).text == store.text:
                found += _names_in(scope, link.parent, True)
    if store.table and names.is_key(store.name):
        is_own_table = store.table is not scope.lines and _is_store(store.table.name)
        found += _names_in(scope, store.table, is_own_table)
    return [*found, store]


def _candidates(scope: Scope, item: Field) -> Iterator[tuple[Field, list[Clue]]]:
    """Yield each column that could be the store, with what its name and its link say."""
    for table in roles.basket_tables(scope, item):
        route = scope.routes[table]
        if route.backward or any(
            _leads_elsewhere(link) or _is_store(link.parent.name) for link in route.path
        ):
            continue
        linked = {link.columns[-1]: link for link in scope.links.of(table)}
        for column in table.columns:
            link = linked.get(column.name)
            if column.kind not in KEY_KINDS or (link and _leads_elsewhere(link)):
                continue
            is_named = _is_store(column.name)
            if not is_named and not (link and _is_store(link.parent.name)):
                continue
            is_vague = not _is_surely_store(column.name) and not (link and _is_surely_store(link.parent.name))
            is_key = link is not None or names.is_key(column.name)
            clues = [
                Clue(9, "its name fits") if is_named else Clue(7, "it leads to a table of stores"),
                Clue(-4 * is_vague, "it may be another kind of place"),
                Clue(1 * is_key, "it is a key"),
                Clue(-0.3 * len(route.path), "it needs a join"),
                Clue(-0.1 * (len(names.subject(column.name)) > 1), "its name has other words too"),
            ]
            yield _key_of(scope, link) if link else scope.field(table, column), clues


def _is_store(name: str) -> bool:
    """Tell whether a name means the store itself: `sale_store_id` does, `home_store` and `store_size` do not."""
    about = set(names.subject(name)) - LABELS
    others = about - STORES - _OF_THE_SALE
    is_plain = all(names.mentions(word, Role.BASKET) for word in others)
    is_measure = names.has(name, "sale visit order transaction") and not (
        names.is_key(name) or names.meanings(name)[-1] in STORES | LABELS
    )
    return about in _POINT_OF_SALE or (is_plain and not is_measure and not about.isdisjoint(STORES))


def _is_surely_store(name: str) -> bool:
    return _is_store(name) and (names.has(name, STORES - WEAK_STORES) or not names.has(name, WEAK_STORES))


def _leads_elsewhere(link: Link) -> bool:
    """Tell whether the link leads to a place of the customer, the staff, the goods or the delivery."""
    people = Role.CUSTOMER, Role.STAFF
    if link.role in people:
        return True
    if link.role is Role.BASKET:
        return False
    column = link.columns[-1]
    is_anothers = any(names.mentions(column, role) for role in (*people, Role.ITEM))
    return is_anothers or names.has(column, _ELSEWHERE) or names.has(link.parent.name, _ELSEWHERE)


def _key_of(scope: Scope, link: Link) -> Field:
    parts = [scope.field(link.table, column) for column in link.columns]
    return parts[0] if len(parts) == 1 else as_composite_key(parts)


def _names_in(scope: Scope, table: Table, lists_stores: bool) -> list[Field]:
    """Return the table's columns that name a store. A bare `name` does so only in the stores' own table."""

    def is_name(column: Column) -> bool:
        if column.kind is not Kind.TEXT or names.is_key(column.name):
            return False
        is_bare = set(names.meanings(column.name)) <= LABELS
        return (
            (lists_stores and is_bare)
            or _is_surely_store(column.name)
            or (_is_store(column.name) and names.has(column.name, LABELS))
        )

    def preference(column: Column) -> tuple[bool, bool]:
        return not names.has(column.name, LABELS), names.has(column.name, "description desc descr")

    return [scope.field(table, column) for column in sorted(filter(is_name, table.columns), key=preference)]


def _is_one_per_basket(scope: Scope, basket: Field, store: Field) -> bool:
    """Tell from a sample whether a basket's lines share the value, unlike the shelves that they came from."""
    rows = sa.select(basket.sql.label("basket"), store.sql.label("store"))
    known = rows.select_from(scope.joined([basket, store])).where(
        basket.sql.is_not(None), store.sql.is_not(None)
    )
    sample = known.limit(SAMPLE_ROWS).subquery("sample")
    figures = fn.count_distinct(sample.c.store).label("stores"), sa.func.count().label("size")
    baskets = sa.select(*figures).group_by(sample.c.basket).subquery("sampled_baskets")
    query = sa.select(sa.func.count(), fn.count_if(baskets.c.size > 1), fn.count_if(baskets.c.stores > 1))
    [(total, larger, split)] = scope.evidence.look(query, scope.lines)
    return bool(total and split <= _MOST_SPLIT * larger)


def _agree(scope: Scope, first: Field, second: Field) -> bool:
    """Tell whether two columns are only two spellings of one store, such as its id and its code."""
    table = first.table
    if table is None or table is not second.table:
        return False
    return scope.evidence.agree(table, [first.name], [second.name])
