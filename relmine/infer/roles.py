"""The columns of the joined tables are scored as the label, the customer and the time."""

from collections.abc import Iterator

import numpy as np

from relmine.infer import moments, names, namings
from relmine.infer.fields import Field, as_composite_key
from relmine.infer.links import KEY_KINDS, Link
from relmine.infer.names import Role
from relmine.infer.profile import Key
from relmine.infer.scope import Scope
from relmine.infer.scoring import Candidate, Clue, Ranking
from relmine.infer.vocabulary import ADDRESSES, CUSTOMERS
from relmine.sources.catalog import MOMENTS, Column, Kind, Table

_FEW_PEOPLE = 3


def item_tables(scope: Scope, item: Field | None) -> list[Table]:
    """Return the tables that describe the item rather than the basket."""

    def is_about_item(table: Table) -> bool:
        path = scope.routes[table].path
        is_key = item is not None and item.table is scope.lines and item.name == path[0].columns[-1]
        holds_it = item is not None and any(path[0] == link for link in scope.links_for([item])[:1])
        return is_key or scope.passes(table, Role.ITEM) or (holds_it and path[0].role is None)

    return [table for table in _own_tables(scope) if table is not scope.lines and is_about_item(table)]


def basket_tables(scope: Scope, item: Field | None) -> list[Table]:
    """Return the line table and the tables that describe the basket, its place or its customer, but not the staff."""
    about_item = item_tables(scope, item)
    return [t for t in _own_tables(scope) if t not in about_item and not scope.passes(t, Role.STAFF)]


def catalogues(scope: Scope, item: Field | None) -> list[Table]:
    """Return the tables that list the products themselves, unlike those of their categories or suppliers."""
    routes = {table: scope.routes[table] for table in item_tables(scope, item)}
    return [
        table
        for table, route in routes.items()
        if not route.backward and (len(route.path) == 1 or route.path[-1].role is Role.ITEM)
    ]


def rank_labels(scope: Scope, item: Field, basket: Key = ()) -> Ranking[Field]:
    """Score the text columns as the item's name. An item that is no key is its own name."""
    is_linked = any(item.name in link.columns for link in scope.links.of(scope.lines))
    if not names.is_key(item.name) and not is_linked:
        return Ranking(())
    found = []
    for table in [*catalogues(scope, item), scope.lines]:
        for column in table.columns:
            field = scope.field(table, column)
            is_spare = column.name != item.name and field.text not in basket and not names.is_key(column.name)
            if (
                column.kind is Kind.TEXT
                and is_spare
                and (clues := list(_label_clues(scope, table, column, item)))
            ):
                found.append(Candidate.of(field, field.text, clues))
    return Ranking.of(found)


def label(scope: Scope, item: Field) -> Field | None:
    best = rank_labels(scope, item).best
    return best.value if best else None


def lacks_keys(scope: Scope, item: Field, name: Field) -> bool:
    """Tell whether many lines name their product but give no key, as where a shop does not bother with SKUs."""
    profile = scope.evidence.profile(scope.lines)
    if not profile.knows([item.text, name.text]):
        return False
    is_named = profile.is_filled(name.text)
    return bool(np.sum(is_named & ~profile.is_filled(item.text)) >= max(3, 0.01 * is_named.sum()))


def rank_customers(scope: Scope, item: Field | None, basket: Key) -> Ranking[Field]:
    leads = []
    for table, depth in _sale_tables(scope, item):
        linked = {link.columns[-1]: link for link in scope.links.of(table)}
        for column in table.columns:
            link = linked.get(column.name)
            if clues := list(_customer_leads(scope, column, link)):
                leads.append(
                    (table, link.columns if link else (column.name,), link, [*clues, _distance(depth)])
                )
    people = [scope.evidence.profile(table).distinct(*key) for table, key, _, _ in leads]
    found = []
    for (table, key, link, clues), count in zip(leads, people, strict=True):
        # A `user` or a `partner` may as well be who sells, and buyers outnumber sellers.
        if count == max(people) > min(people):
            clues.append(Clue(0.4, "it tells the most people apart"))
        elif 0 < count <= _FEW_PEOPLE and max(people) >= 10 * count:
            clues.append(Clue(-4, "it has hardly any values"))
        clues += _customer_behaviour(scope, table, key, basket)
        field = (link and _person(scope, link)) or _whole_key(scope, table, key)
        found.append(Candidate.of(field, field.text, clues))
    return Ranking.of(found)


def rank_times(scope: Scope, item: Field | None) -> Ranking[Field]:
    found = []
    for table, depth in _sale_tables(scope, item):
        for column in table.columns:
            if clues := list(moments.time_clues(scope.evidence, table, column)):
                field = scope.field(table, column)
                found.append(Candidate.of(field, field.text, [*clues, _distance(depth)]))
    return Ranking.of(found)


def birth_date(scope: Scope, item: Field | None) -> Field | None:
    for table in basket_tables(scope, item):
        if table is scope.lines or scope.passes(table, Role.CUSTOMER) or not scope.routes[table].backward:
            for column in table.columns:
                is_birth = names.has(column.name, "birth birthday dob born") and not names.mentions(
                    column.name, Role.STAFF
                )
                is_year = column.kind is Kind.INTEGER and names.has(column.name, "year")
                if is_birth and (
                    is_year
                    or column.kind in MOMENTS
                    or not names.has(column.name, "place country city day month")
                ):
                    return scope.field(table, column)
    return None


def _own_tables(scope: Scope) -> list[Table]:
    return [table for table in scope.routes if table not in scope.named]


def _label_clues(scope: Scope, table: Table, column: Column, item: Field) -> Iterator[Clue]:
    name = column.name
    is_own = table is scope.lines
    # `track_name` in `tracks` is as good as `name`.
    about = set() if is_own else set(names.subject(table.name)[-1:])
    rest = " ".join(word for word in names.meanings(name) if word not in about)
    points = namings.LABEL.points(rest) if namings.LABEL.fits(rest) else 0
    if names.meanings(name)[-1:] in (("product",), ("item",), ("article",)):
        points = namings.ITEM.points(name) - 1.25
    is_unknown = is_own and names.KNOWN.isdisjoint(names.meanings(name))
    if points <= 0 and not is_unknown:
        return
    yield Clue(max(points, 0), "its name fits")
    profile = scope.evidence.profile(table)
    if profile.rows and not scope.evidence.has_values(table, name):
        yield Clue(-6, "it is empty")
    elif not is_own:
        yield Clue(2 if points >= 3 else 0, "it is in the catalogue")
    elif (share := profile.agreement((item.text,), (name,))) is not None:
        if share < 0.5:
            yield Clue(-4, "it varies for one item")
        elif profile.distinct(name) >= 0.8 * profile.distinct(item.text):
            yield Clue(3 if is_unknown and share >= 0.95 else 1, "each item has its own")


def _customer_leads(scope: Scope, column: Column, link: Link | None) -> Iterator[Clue]:
    name = column.name
    is_count = column.kind is not Kind.TEXT and names.is_plural(name) and not names.is_key(name)
    if column.kind not in KEY_KINDS or is_count or (link and link.role not in (None, Role.CUSTOMER)):
        return
    is_named = namings.CUSTOMER.fits(name)
    if is_named and names.has(name, "email"):
        yield Clue(min(namings.CUSTOMER.points(name), 4.5), "it is an email address")
    elif is_named:
        yield namings.CUSTOMER.clue(name)
    if link and link.role is Role.CUSTOMER:
        is_sure = names.has(link.parent.name, CUSTOMERS)
        yield Clue((2 if is_named else 7) + is_sure, f"it leads to {link.parent.full_name}")
    elif link and not is_named and _lists_contacts(scope, link):
        yield Clue(4.5, f"it leads to the names and addresses in {link.parent.full_name}")


def _lists_contacts(scope: Scope, link: Link) -> bool:
    """Tell whether the link leads to many people or firms, in a table whose name does not say what they are."""
    columns = [column.name for column in link.parent.columns]
    return (
        not names.has(f"{link.parent.name} {link.columns[-1]}", ADDRESSES | {"author", "owner", "created"})
        and any(names.has(name, "name surname") for name in columns)
        and any(names.has(name, "email phone") for name in columns)
        and scope.evidence.profile(link.table).distinct(*link.columns) >= 20
    )


def _customer_behaviour(scope: Scope, table: Table, key: Key, basket: Key) -> Iterator[Clue]:
    profile = scope.evidence.profile(table)
    if profile.rows and not scope.evidence.has_values(table, key[-1]):
        yield Clue(-5, "it is empty")
    elif profile.rows and (filled := profile.filled(*key)) < 0.9:
        yield Clue(-1 * (1 - filled), "it is often blank")
    if table is scope.lines and (share := profile.agreement(basket, key)) is not None and share < 0.5:
        yield Clue(-4, "it varies within baskets")


def _distance(joins: int) -> Clue:
    return Clue(-0.3 * joins, "it needs a join")


def _person(scope: Scope, link: Link) -> Field | None:
    """Find the second key that identifies the person, in shops that make a new customer row for every order."""
    parent, is_key = link.parent, scope.evidence.is_key
    for name in (column.name for column in parent.columns if column.name not in link.keys):
        is_named = names.is_key(name) and any(
            word in names.subject(name) for word in names.subject(link.keys[-1])
        )
        if is_named and names.has(name, "unique master person global") and is_key(link.table, link.columns):
            return scope.field(parent, name)
    return None


def _sale_tables(scope: Scope, item: Field | None) -> Iterator[tuple[Table, int]]:
    """Yield the tables that describe the sale itself, each with its number of joins from the lines."""
    for table in basket_tables(scope, item):
        route = scope.routes[table]
        if not route.backward and not any(scope.passes(table, role) for role in (Role.CUSTOMER, Role.PLACE)):
            yield table, len(route.path)


def _whole_key(scope: Scope, table: Table, columns: tuple[str, ...]) -> Field:
    parts = [scope.field(table, column) for column in columns]
    return parts[0] if len(parts) == 1 else as_composite_key(parts)
