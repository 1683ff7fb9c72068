"""The label, customer, time, quantity and amount are inferred from names, types and links."""

import re
from collections.abc import Iterator
from dataclasses import replace

import sqlalchemy as sa

from relmine.caller import settings
from relmine.infer import names
from relmine.infer.evidence import SAMPLE_ROWS
from relmine.infer.fields import Field, as_composite_key
from relmine.infer.links import KEY_KINDS, Link
from relmine.infer.names import Role
from relmine.infer.scope import Scope
from relmine.infer.times import counted_time
from relmine.sources import functions as fn
from relmine.sources.catalog import MOMENTS, NUMBERS, Column, Kind, Table
from relmine.wording import listed

_NOT_THE_SALE = (
    "ship shipped shipping due required require delivery delivered deliver return returned refund birth dob "
    "born update updated modified modification deleted cancelled canceled expiry expire expiration commit "
    "limit estimated approved loaded load etl valid end signup registered joined first last since"
)
_NOT_THE_LINE = "tax vat discount disc cost freight shipping fee margin profit coupon refund return returned"
_NOT_BOUGHT = (
    "return returned refund refunded stock hand price cost per backordered cancelled remaining measure"
)
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_CLOCK = re.compile(r"\d\d:\d\d(:\d\d)?$")

Ranked = list[tuple[tuple[int, ...], Field]]


def item_tables(scope: Scope, item: Field | None) -> list[Table]:
    """Return the tables that describe the item rather than the basket."""

    def is_about_item(table: Table) -> bool:
        path = scope.routes[table].path
        is_key = item is not None and item.table is scope.lines and item.name == path[0].columns[-1]
        holds_it = item is not None and any(path[0] == link for link in scope.links_for([item])[:1])
        return is_key or scope.passes(table, Role.ITEM) or (holds_it and path[0].role is None)

    return [table for table in scope.routes if table is not scope.lines and is_about_item(table)]


def basket_tables(scope: Scope, item: Field | None) -> list[Table]:
    """Return the line table and the tables that describe the basket, its place or its customer, but not the staff."""
    about_item = item_tables(scope, item)
    return [t for t in scope.routes if t not in about_item and not scope.passes(t, Role.STAFF)]


def label(scope: Scope, item: Field) -> Field | None:
    if not names.is_key(item.name) and not any(
        item.name in link.columns for link in scope.links.of(scope.lines)
    ):
        return None
    catalogue = [table for table in item_tables(scope, item) if _is_product_table(scope, table)]
    for table in [*catalogue, scope.lines]:
        about = names.subject(table.name)[-1:] if table is not scope.lines else ()
        found = [
            column
            for column in table.columns
            if column.kind is Kind.TEXT and column.name != item.name
            if names.labels(column.name, Role.ITEM)
            or (about and names.has(column.name, names.LABELS) and names.words(column.name)[:-1] == about)
            or (names.role_of_column(column.name) is Role.ITEM and not names.is_key(column.name))
            or (names.words(column.name)[1:] == ("detail",) and names.mentions(column.name, Role.ITEM))
        ]
        if found:
            best = min(found, key=lambda c: (_is_wordy(c), not names.mentions(c.name, Role.ITEM)))
            return scope.field(table, best)
    return None


def lacks_keys(scope: Scope, item: Field, name: Field) -> bool:
    """Tell whether many lines name their product but give no key, as where a shop does not bother with SKUs."""
    if name.tables != {scope.lines} or item.tables != {scope.lines}:
        return False
    named = sa.select(item.sql.label("item")).select_from(scope.lines.sql).where(name.sql.is_not(None))
    sample = named.limit(SAMPLE_ROWS).subquery("sample")
    [(keyed, lines)] = scope.evidence.look(
        sa.select(sa.func.count(sample.c.item), sa.func.count()), scope.lines
    )
    return bool(lines - keyed >= max(10, 0.01 * lines))


def customer(scope: Scope, item: Field | None) -> Field | None:
    ranked: Ranked = []
    for table, depth in _sale_tables(scope, item):
        linked = {link.columns[-1]: link for link in scope.links.of(table)}
        for column in table.columns:
            link = linked.get(column.name)
            role = link.role if link else names.role_of_column(column.name)
            is_name = names.labels(column.name, Role.CUSTOMER) and names.mentions(column.name, Role.CUSTOMER)
            is_email = set(names.words(column.name)) - {"customer", "buyer", "address"} == {"email"}
            if (role is Role.CUSTOMER or is_name or is_email) and column.kind in KEY_KINDS:
                is_vague = names.has(column.name, names.WEAK_CUSTOMERS)
                is_key = link is not None or names.is_key(column.name)
                columns = link.columns if link else (column.name,)
                # A `user` or a `partner` may as well be who sells, and buyers outnumber sellers.
                people = scope.evidence.distinct(table, columns)[0] if is_vague else 0
                rank = (
                    is_email,
                    is_vague and not link,
                    not is_key,
                    is_vague,
                    -people,
                    depth,
                    len(names.subject(column.name)),
                )
                ranked.append((rank, (link and _person(scope, link)) or _whole_key(scope, table, columns)))
    return _best(ranked, "customer")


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


def time(scope: Scope, item: Field | None) -> tuple[Field, Field | None] | None:
    """Find the date or timestamp of the sale, and the time of day where that is a column of its own."""
    ranked: Ranked = []
    for table, depth in _sale_tables(scope, item):
        for column in table.columns:
            if not names.has(column.name, _NOT_THE_SALE) and _is_moment(scope, table, column):
                is_sale = names.mentions(column.name, Role.BASKET) or names.has(
                    column.name, "ordered sold placed purchased invoiced bought"
                )
                is_plain = set(names.words(column.name)) <= names.TIMES
                # A line's own `receipt_date` is when its goods arrived, if the order has a date too.
                is_headers = is_sale and names.role_of_table(table.name) is Role.BASKET
                is_later = names.has(column.name, "closed paid completed fulfilled processed settled")
                is_number = column.kind is Kind.INTEGER
                rank = (
                    is_number,
                    not is_sale,
                    not is_headers,
                    is_later,
                    not is_plain,
                    depth,
                    column.kind is Kind.DATE,
                )
                ranked.append((rank, scope.field(table, column)))
    moment = _best(ranked, "time")
    if moment is None or moment.table is None:
        return None
    clocks = [
        c
        for c in moment.table.columns
        if not names.has(c.name, _NOT_THE_SALE) and _is_clock(scope, moment.table, c)
    ]
    return moment, scope.field(moment.table, clocks[0]) if clocks else None


def quantity(scope: Scope) -> Field | None:
    ranked: Ranked = []
    for column in _measures(scope.lines):
        is_count = names.has(column.name, names.QUANTITIES - {"unit"}) or (
            names.has(column.name, "unit") and "units" in column.name.casefold()
        )
        if is_count and not names.has(column.name, _NOT_BOUGHT):
            is_bought = len(names.words(column.name)) == 1 or names.has(
                column.name, "order ordered sold sale"
            )
            is_later = names.has(column.name, "delivered invoiced shipped")
            ranked.append(((not is_bought, is_later), scope.field(scope.lines, column)))
    return _best(ranked, "quantity")


def line_total(scope: Scope, basket: Field) -> Field | None:
    ranked: Ranked = []
    for column in _measures(scope.lines):
        name = column.name
        is_total = names.has(
            name, "total subtotal amount amt revenue spend extended ext turnover umsatz betrag"
        ) or (set(names.words(name)) <= {"sale", "value", "net", "gross", "line"} and not names.is_key(name))
        is_basket_total = names.has(
            name, "order invoice receipt basket cart bill transaction grand"
        ) and not names.has(name, "line item")
        if (
            is_total
            and not is_basket_total
            and not names.has(name, _NOT_THE_LINE + " unit quantity qty item")
        ):
            field, is_lines = scope.field(scope.lines, column), names.has(name, "line row extended ext")
            if is_lines or not _is_per_basket(scope, basket, field):
                ranked.append(
                    (
                        (
                            not names.has(name, "line"),
                            not names.has(name, "net subtotal"),
                            len(names.words(name)),
                        ),
                        field,
                    )
                )
    return _best(ranked, "amount")


def price(scope: Scope, item: Field | None) -> Field | None:
    """Find the price paid if the lines have one, or else the catalogue's price."""
    for table in [scope.lines, *(t for t in item_tables(scope, item) if _is_product_table(scope, t))]:
        found = [
            column
            for column in _measures(table)
            if names.has(column.name, "price preis prix precio") and not names.has(column.name, _NOT_THE_LINE)
        ]
        if found:
            return scope.field(table, min(found, key=lambda c: (names.has(c.name, "list"), len(c.name))))
    return None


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


def _sale_tables(scope: Scope, item: Field | None) -> Iterator[tuple[Table, int]]:
    """Yield the tables that describe the sale itself, each with its number of joins from the lines."""
    for table in basket_tables(scope, item):
        route = scope.routes[table]
        if not route.backward and not any(scope.passes(table, role) for role in (Role.CUSTOMER, Role.PLACE)):
            yield table, len(route.path)


def _whole_key(scope: Scope, table: Table, columns: tuple[str, ...]) -> Field:
    parts = [scope.field(table, column) for column in columns]
    return parts[0] if len(parts) == 1 else as_composite_key(parts)


def _is_product_table(scope: Scope, table: Table) -> bool:
    route = scope.routes[table]
    return not route.backward and (len(route.path) == 1 or route.path[-1].role is Role.ITEM)


def _is_per_basket(scope: Scope, basket: Field, total: Field) -> bool:
    """Tell whether this is the whole order's total, which exports repeat on each line or give on the first alone."""
    if basket.doubt or basket.tables != {scope.lines}:
        return False
    rows = sa.select(basket.sql.label("basket"), total.sql.label("total")).select_from(scope.lines.sql)
    sample = rows.where(basket.sql.is_not(None)).limit(SAMPLE_ROWS).subquery("sample")
    figures = fn.count_distinct(sample.c.total).label("totals"), sa.func.min(sample.c.total).label("total")
    larger = sa.select(*figures).group_by(sample.c.basket).having(sa.func.count() > 1).subquery("larger")
    query = sa.select(fn.count_if(larger.c.totals > 1), fn.count_distinct(larger.c.total))
    [(varying, different)] = scope.evidence.look(query, scope.lines)
    # Where everything has one price, a line's total is constant too.
    return not varying and different > 3


def _is_wordy(column: Column) -> bool:
    return names.has(column.name, "description desc descr detail")


def _measures(table: Table) -> Iterator[Column]:
    """Yield the columns that may hold numbers. Text counts, so that one stray word is reported, not passed over."""
    return (c for c in table.columns if c.kind in NUMBERS | {Kind.TEXT} and not names.is_key(c.name))


def _is_moment(scope: Scope, table: Table, column: Column) -> bool:
    if column.kind is Kind.TEXT and names.has(column.name, names.TIMES):
        sample = scope.evidence.values(table, column.name)
        return names.has(column.name, "date timestamp datetime") or any(
            _ISO_DATE.match(str(v)) for v in sample
        )
    if column.kind is Kind.INTEGER and names.has(column.name, names.TIMES):
        return counted_time(scope.evidence.values(table, column.name)) is not None
    return column.kind in MOMENTS


def _is_clock(scope: Scope, table: Table, column: Column) -> bool:
    if column.kind is Kind.TEXT and names.has(column.name, "time"):
        sample = scope.evidence.values(table, column.name)
        return bool(sample) and all(_CLOCK.match(str(value)) for value in sample)
    return column.kind is Kind.CLOCK


def _best(ranked: Ranked, option: str) -> Field | None:
    """Return the candidate that ranks first. A tie stops only the commands that use the role."""
    if not ranked:
        return None
    top = min(rank for rank, _ in ranked)
    best, *rivals = [field for rank, field in ranked if rank == top]
    if not rivals:
        return best
    choices = listed((settings(**{option: field.text}) for field in (best, *rivals)), "or")
    return replace(best, doubt=f"several columns could be the {option}. Choose {choices}.")
