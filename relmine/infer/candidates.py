"""Names and samples tell which columns could be attributes of a basket, and which could group the items."""

import re
from collections.abc import Iterator

from relmine.infer import names, roles
from relmine.infer.attributes import CALENDAR
from relmine.infer.bins import FEW_VALUES
from relmine.infer.fields import Field
from relmine.infer.names import Role
from relmine.infer.scope import Scope
from relmine.infer.vocabulary import CUSTOMERS, GROUPINGS, KEYS, LABELS, PERSONAL, PROPERTIES
from relmine.options.source import ModelOptions
from relmine.sources.catalog import NUMBERS, Column, Kind, Table

MOST_VALUES = 60
_OF_AN_ADDRESS = "address street postcode apartment apt suite"
_OF_ANY_DETAIL = KEYS | LABELS | CUSTOMERS | {"billing", "shipping", "home", "work", "line"}
_FLAGS = {"true", "false", "yes", "no", "y", "n", "t", "f", "0", "1"}
_GROUPS = "region country city state province district channel segment tier type group method level plan"
_FROM_THE_BASKET = (
    "price discount disc amount total quantity qty cost tax vat freight fee weight spend spent revenue sale "
    "value item line order margin profit point"
)
_ABOUT_PEOPLE = "age income salary kid child children household family"
_PERIODS = "year quarter month week day date season period time"
_CONTACT = re.compile(r"@|\d[\d ()./-]{8,}\d")
_GROUPINGS = GROUPINGS | {"line"}


def attribute_fields(
    scope: Scope, options: ModelOptions, item: Field, taken: set[str], has_time: bool, store: Field | None
) -> Iterator[Field]:
    """Yield the columns with a few values and nothing personal, the customer's first.

    The columns in `taken` have roles. Of these, only the `store` is an attribute too.
    """
    if options.layout == "table":
        return
    scope.reachable()
    for table in sorted(
        roles.basket_tables(scope, item), key=lambda table: not scope.passes(table, Role.CUSTOMER)
    ):
        # Returns and payments point at an order, but say what happened after it.
        if scope.routes[table].backward and not scope.passes(table, Role.CUSTOMER):
            continue
        linking = {name for link in scope.links.of(table) for name in link.columns}
        linking.update(key for link in scope.routes[table].path[-1:] for key in link.keys)
        for column in table.columns:
            field = scope.field(table, column)
            if store and field.text == store.text:
                if scope.evidence.distinct(table, [column.name])[0] <= MOST_VALUES:
                    yield field
                continue
            is_spare = column.name not in linking and field.text not in taken
            is_calendar = has_time and column.name.casefold() in CALENDAR
            if (
                is_spare
                and not is_calendar
                and _could_describe(scope, table, column, options.layout == "onehot")
            ):
                yield field


def level_fields(scope: Scope, item: Field, taken: set[str]) -> tuple[list[Field], list[Field]]:
    """Return the columns that are named like a grouping of items, and then the items' other text columns."""
    scope.reachable()
    named = []
    unnamed = []
    for table in (*roles.item_tables(scope, item), scope.lines):
        if scope.passes(table, names.Role.STAFF) or scope.passes(table, names.Role.PLACE):
            continue
        for column in table.columns:
            field = scope.field(table, column)
            is_label = names.has(column.name, LABELS)
            if field.text in taken or names.has(column.name, PROPERTIES) or names.has(table.name, PROPERTIES):
                continue
            is_text = column.kind is Kind.TEXT
            is_own = table is scope.lines
            is_numbering = names.has(column.name, "line") and not is_text
            if (names.has(column.name, _GROUPINGS) and not is_numbering) or (
                is_label and not is_own and names.has(table.name, _GROUPINGS)
            ):
                named += [field] if is_text or names.is_key(column.name) else []
            elif is_text and not (is_own or is_label or names.is_key(column.name)):
                unnamed.append(field)
    return sorted(named, key=_preference), sorted(unnamed, key=_preference)


def _preference(field: Field) -> tuple[bool, bool]:
    """Of two columns with as many values the first is kept, so a name goes before a code or a description."""
    return names.is_key(field.name), names.has(field.name, "description")


def _could_describe(scope: Scope, table: Table, column: Column, holds_flags: bool) -> bool:
    name = column.name
    is_customers = names.role_of_table(table.name) is Role.CUSTOMER or (
        scope.routes[table].path and scope.routes[table].path[-1].role is Role.CUSTOMER
    )
    is_lookup = (
        table is not scope.lines and not is_customers and names.role_of_table(table.name) is not Role.BASKET
    )
    names_a_group = is_lookup or names.has(name, _GROUPS) or names.mentions(name, Role.PLACE)
    if (
        names.is_key(name)
        or _is_personal(scope, table, column)
        or names.mentions(name, Role.STAFF)
        or names.mentions(name, Role.ITEM)
        or names.role_of_column(name) in (Role.BASKET, Role.CUSTOMER)
        or (names.has(name, LABELS) and not names_a_group)
        or (names.has(name, _PERIODS) and not is_customers)
        or column.kind not in NUMBERS | {Kind.TEXT, Kind.BOOLEAN}
    ):
        return False
    values = scope.evidence.distinct(table, [name])[0]
    if column.kind in NUMBERS:
        is_plain = not names.has(name, _FROM_THE_BASKET) and not holds_flags
        return names.has(name, _ABOUT_PEOPLE) or (is_plain and bool(is_customers or values <= FEW_VALUES))
    if values > MOST_VALUES or (column.kind is Kind.BOOLEAN and holds_flags):
        return False
    return not any(_CONTACT.search(str(value)) for value in scope.evidence.values(table, name))


def _is_personal(scope: Scope, table: Table, column: Column) -> bool:
    """Tell whether the column holds a detail of one person. `mobile` does, whereas `mobile_app` describes many."""
    is_address = names.has(column.name, _OF_AN_ADDRESS)
    if not is_address and not names.has(column.name, PERSONAL):
        return False
    profile = scope.evidence.profile(table)
    values = {text.casefold() for text in profile.values(column.name)}
    if values and values <= _FLAGS and profile.filled(column.name) > 0.5:
        return False
    rest = {word for word in names.meanings(column.name) if not word.isdigit()} - PERSONAL - _OF_ANY_DETAIL
    is_shared = len(values) <= FEW_VALUES and profile.repeats(column.name) >= 2 * len(values)
    return is_address or not (rest and is_shared)
