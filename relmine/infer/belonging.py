"""Names alone tell whether a table describes the customers or the products, or merely mentions them.

`customer_profiles` and `demographics` say more about the customer. `health_screenings` is about something else,
though it too has a `customer_id`, so it is neither read nor shown unless the user names it.
"""

from collections.abc import Sequence

from relmine.infer import names
from relmine.infer.names import Role
from relmine.infer.vocabulary import (
    ADDRESSES,
    DESCRIPTIONS,
    GROUPINGS,
    LABELS,
    PEOPLE,
    WEAK_BASKETS,
    WEAK_CUSTOMERS,
)
from relmine.sources.catalog import Table

_DESCRIBING = DESCRIPTIONS | GROUPINGS | LABELS | ADDRESSES
# These only say where the sales were made.
_CHANNELS = frozenset({"pos", "till", "store", "shop", "retail", "web", "online"})


def extends(table: Table, parent: Table, role: Role | None, pointer: str) -> bool:
    """Tell whether a table is named as more about the parent, and has a key of that kind.

    The shop's own tables point at the parent with the column `pointer`.
    """
    if role in (Role.BASKET, Role.STAFF) or _is_medical(table, parent.name):
        return False
    about = names.subject(parent.name)
    is_named = all(word in about or _describes(word, role) for word in names.subject(table.name))

    def points_at_parent(column: str) -> bool:
        if names.subject(column) in (about, names.subject(pointer)):
            return True
        # Every office has users and accounts, which are the customers only where the shop calls them so.
        is_the_shops_word = parent.column(column) is not None or not names.has(column, WEAK_CUSTOMERS)
        return role is not None and names.role_of_column(column) is role and is_the_shops_word

    is_declared = any(key.table.casefold() == parent.name.casefold() for key in table.foreign_keys)
    return is_named and (is_declared or any(points_at_parent(column.name) for column in table.columns))


def is_about(table: Table, column: str, role: Role) -> bool:
    """Tell whether the table's name says that it describes what the column identifies, as `store_details` does."""
    about = names.subject(column)
    words = names.subject(table.name)
    return all(_describes(word, role) for word in words) or any(
        word in about or names.mentions(word, role) for word in words
    )


def is_bystander(table: Table, column: str, tables: Sequence[Table]) -> bool:
    """Tell whether the column is a customer's key, and the table is nevertheless not the customers' own."""
    if names.role_of_column(column) is not Role.CUSTOMER:
        return False
    if _is_named_for_customers(table) and not _is_medical(table, column):
        return False
    # A table of people under an unknown name is the customers' only where there is no better one.
    lists_people = any(
        names.has(each.name, "firstname surname fullname") or names.labels(each.name, Role.CUSTOMER)
        for each in table.columns
    )
    return not lists_people or any(names.role_of_table(other.name) is Role.CUSTOMER for other in tables)


def could_list_baskets(table: Table, lines: Table, column: str) -> bool:
    """Tell whether a table that is not named after the lines' basket key could be their header nevertheless.

    Any table of numbered rows holds the baskets' numbers, so `support_tickets` and `sessions` must fail by name.
    """
    shared = {*names.subject(lines.name), *names.subject(column), *_CHANNELS}
    may_be_weak = names.has(column, WEAK_BASKETS)
    return all(
        word in shared or (names.mentions(word, Role.BASKET) and (may_be_weak or word not in WEAK_BASKETS))
        for word in names.subject(table.name)
    )


def _is_medical(table: Table, customer: str) -> bool:
    """Patients are the customers only in a shop that calls them so. Elsewhere, their table is a medical record."""
    return names.has(table.name, "patient") and not names.has(customer, "patient")


def _is_named_for_customers(table: Table) -> bool:
    """Words before the customer are a prefix, as in `crm_customer_profiles`. Any other must describe a customer."""
    for word in reversed(names.subject(table.name)):
        if names.mentions(word, Role.CUSTOMER):
            return True
        if not _describes(word, Role.CUSTOMER):
            return False
    return True


def _describes(word: str, role: Role | None) -> bool:
    is_synonym = role is not None and names.mentions(word, role)
    return is_synonym or word in _DESCRIBING or (role is Role.CUSTOMER and word in PEOPLE)
