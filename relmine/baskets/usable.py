"""Which columns make good attributes: a few values, one in each basket, and nothing personal."""

import re
from collections.abc import Iterator
from contextlib import suppress

import sqlalchemy as sa

from relmine.baskets.lines import Lines
from relmine.errors import InputError
from relmine.infer import names, roles
from relmine.infer.attributes import CALENDAR
from relmine.infer.bins import FEW_VALUES
from relmine.infer.fields import Field, as_text
from relmine.infer.model import Model
from relmine.infer.names import Role
from relmine.sources import functions as fn
from relmine.sources.catalog import NUMBERS, Column, Kind, Table

_MOST_ATTRIBUTES, _MOST_VALUES = 12, 60
_LEAST_COVERAGE = 0.05
_PERSONAL = (
    "first last middle surname firstname lastname fullname nickname forename initial email mail phone telephone "
    "tel mobile fax address addr street zip zipcode postal postalcode postcode password username login ssn iban "
    "url website homepage photo picture note comment contact ip lat lon lng latitude longitude birth dob"
)
_GROUPS = "region country city state province district channel segment tier type group method level plan"
_FROM_THE_BASKET = (
    "price discount disc amount total quantity qty cost tax vat freight fee weight spend spent revenue sale "
    "value item line order margin profit point"
)
_ABOUT_PEOPLE = "age income salary kid child children household family"
_PERIODS = "year quarter month week day date season period time"
_CONTACT = re.compile(r"@|\d[\d ()./-]{8,}\d")


def usable_attributes(lines: Lines) -> list[str]:
    """As values of `--attribute`."""
    model = lines.model
    if model.given.layout == "table":
        return []
    with lines.database.observer.aside():
        time = model.time if model.time and can_join(model, model.time) else None
        fields = [field for field in _candidates(model) if can_join(model, field)]
        found = _constant_and_varied(lines, fields) if fields else []
        is_lifelong = model.customer is not None and model.customer.text == model.basket.text
        birth = roles.birth_date(model.scope, model.item)
        if time and birth and can_join(model, birth) and not any(names.has(text, "age") for text in found):
            found.insert(0, "age")
        return found[:_MOST_ATTRIBUTES] + (_calendar(lines, time) if time and not is_lifelong else [])


def can_join(model: Model, field: Field) -> bool:
    with suppress(InputError):
        model.scope.joined([field])
        return True
    return False


def _candidates(model: Model) -> Iterator[Field]:
    scope = model.scope
    scope.reachable()
    taken = {field.text for field in (model.basket, model.item, *model.roles.values()) if field}
    tables = roles.basket_tables(scope, model.item)
    for table in sorted(tables, key=lambda table: not scope.passes(table, Role.CUSTOMER)):
        # Returns and payments point at an order, but say what happened after it.
        if scope.routes[table].backward and not scope.passes(table, Role.CUSTOMER):
            continue
        linking = {name for link in scope.links.of(table) for name in link.columns}
        linking.update(key for link in scope.routes[table].path[-1:] for key in link.keys)
        for column in table.columns:
            field = scope.field(table, column)
            if (
                column.name not in linking
                and field.text not in taken
                and _could_describe(model, table, column)
            ):
                yield field


def _could_describe(model: Model, table: Table, column: Column) -> bool:
    name, scope = column.name, model.scope
    is_customers = names.role_of_table(table.name) is Role.CUSTOMER or (
        scope.routes[table].path and scope.routes[table].path[-1].role is Role.CUSTOMER
    )
    is_lookup = (
        table is not scope.lines and not is_customers and names.role_of_table(table.name) is not Role.BASKET
    )
    names_a_group = is_lookup or names.has(name, _GROUPS) or names.mentions(name, Role.PLACE)
    if (
        names.is_key(name)
        or names.has(name, _PERSONAL)
        or names.mentions(name, Role.STAFF)
        or names.mentions(name, Role.ITEM)
        or names.role_of_column(name) in (Role.BASKET, Role.CUSTOMER)
        or (names.has(name, names.LABELS) and not names_a_group)
        or (names.has(name, _PERIODS) and not is_customers)
        or (model.time and name.casefold() in CALENDAR)
        or column.kind not in NUMBERS | {Kind.TEXT, Kind.BOOLEAN}
    ):
        return False
    values = scope.evidence.distinct(table, [name])[0]
    if column.kind in NUMBERS:
        is_plain = not names.has(name, _FROM_THE_BASKET) and model.given.layout != "onehot"
        return names.has(name, _ABOUT_PEOPLE) or (is_plain and bool(is_customers or values <= FEW_VALUES))
    if values > _MOST_VALUES or (column.kind is Kind.BOOLEAN and model.given.layout == "onehot"):
        return False
    return not any(_CONTACT.search(str(value)) for value in scope.evidence.values(table, name))


def _constant_and_varied(lines: Lines, fields: list[Field]) -> list[str]:
    model, database = lines.model, lines.database
    buyer = model.customer if model.customer and can_join(model, model.customer) else model.basket
    shown = {
        f"value_{n}": field if field.kind in NUMBERS else as_text(field) for n, field in enumerate(fields)
    }
    rows = lines.step("described_lines", basket=model.basket, buyer=buyer, **shown)
    ranges = (
        aggregate(rows.c[name]).label(name + suffix)
        for name in shown
        for aggregate, suffix in ((sa.func.min, ""), (sa.func.max, "_max"))
    )
    baskets = database.step(
        sa.select(sa.func.min(rows.c.buyer).label("buyer"), *ranges).group_by(rows.c.basket), "described"
    )
    figures = (
        figure
        for name in shown
        for figure in (
            sa.func.count(baskets.c[name]),
            fn.count_distinct(baskets.c[name]),
            fn.count_if(baskets.c[name] != baskets.c[f"{name}_max"]),
        )
    )
    query = sa.select(sa.func.count(), fn.count_distinct(baskets.c.buyer), *figures)
    [(total, buyers, *found)] = database.rows(query, "Look for attributes")
    return [
        field.text
        for field, known, values, varying in zip(fields, found[::3], found[1::3], found[2::3], strict=True)
        if not varying and values > 1 and known >= _LEAST_COVERAGE * total
        # A value that few customers share identifies them.
        if field.kind in NUMBERS or values <= min(_MOST_VALUES, max(3, (buyers or total) / 3))
    ]


def _calendar(lines: Lines, time: Field) -> list[str]:
    moment = lines.step("timed_lines", time=time).c.time
    month = fn.year(moment) * 12 + fn.month(moment)
    figures = (fn.count_distinct(part) for part in (fn.weekday(moment), CALENDAR["daypart"](moment), month))
    [(weekdays, dayparts, months)] = lines.database.rows(sa.select(*figures), "Look at the calendar")
    # With less than two years, a month cannot be told from a trend.
    return ["weekday"] * (weekdays > 1) + ["daypart"] * (dayparts > 1) + ["month"] * (months >= 24)
