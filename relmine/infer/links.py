"""A link says which columns point at which table's key. It is declared, given by the user, or inferred."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from relmine.caller import setting
from relmine.errors import InputError
from relmine.infer import names
from relmine.infer.belonging import could_list_baskets, is_about, is_bystander
from relmine.infer.evidence import Evidence, declares_key
from relmine.infer.lookup import find_qualified
from relmine.infer.vocabulary import ADDRESSES
from relmine.sources.catalog import Column, Kind, Table
from relmine.wording import suggestion

KEY_KINDS = frozenset({Kind.INTEGER, Kind.DECIMAL, Kind.FLOAT, Kind.TEXT, Kind.OTHER})
_PLACES = ADDRESSES - {"address"}
# These names point at another row without saying at what kind.
_POINTERS = frozenset({"parent", "document", "voucher", "owner"})
_LOOKUPS = frozenset({"lookup", "line", "item", "detail"})
_CONTAINED = 0.8
_MOST_TABLES_TO_PROBE = 30


@dataclass(frozen=True)
class Link:
    """Each row of `table` has at most one row of `parent`."""

    table: Table
    columns: tuple[str, ...]
    parent: Table
    keys: tuple[str, ...]
    declared: bool = False
    given: bool = False

    def reversed(self) -> "Link":
        return Link(self.parent, self.keys, self.table, self.columns, self.declared, self.given)

    @property
    def joins(self) -> list[str]:
        """Spell the link as values of the `joins` option."""
        return [
            f"{self.table.full_name}.{column}={self.parent.full_name}.{key}"
            for column, key in zip(self.columns, self.keys, strict=True)
        ]

    @property
    def role(self) -> names.Role | None:
        by_column = (names.role_of_column(column) for column in reversed(self.columns))
        return names.role_of_table(self.parent.name) or next(filter(None, by_column), None)


class Links:
    """Links are found one table at a time, so that a large catalog costs only what is used of it."""

    def __init__(self, evidence: Evidence, tables: Sequence[Table], joins: Sequence[str]) -> None:
        self.evidence = evidence
        self.tables = tables
        self.is_crowded = len(tables) > _MOST_TABLES_TO_PROBE
        """Among so many tables most are not the shop's, so one is read only where names give a reason."""
        self._given = _parse_joins(joins, tables)
        self._found: dict[Table, list[Link]] = {}

    def stated(self, table: Table) -> list[Link]:
        """Return the links that the user gave or the database declares, which need no look at the data."""
        given = [link for link in self._given if link.table is table]
        taken = {link.parent for link in given}
        return given + [link for link in self._declared(table) if link.parent not in taken]

    def of(self, table: Table) -> list[Link]:
        if table not in self._found:
            found = self.stated(table)
            taken = {column for link in found for column in link.columns}
            parents = {link.parent for link in found if link.given}
            for column in table.columns:
                if column.name not in taken and column.kind in KEY_KINDS:
                    found += [link for link in self._inferred(table, column) if link.parent not in parents]
            self._found[table] = list(dict.fromkeys(found))
        return self._found[table]

    def to_named(self, table: Table, parent: Table) -> Iterator[Link]:
        """Yield the links by a customer's, product's or store's key to a table that only the user's naming it brings in."""
        for column in table.columns:
            twin = _namesake(parent, column.name)
            if twin and names.role_of_column(twin) and self._identifies(parent, twin):
                yield Link(table, (column.name,), parent, (twin,))

    def _declared(self, table: Table) -> Iterator[Link]:
        for key in table.foreign_keys:
            for parent in self.tables:
                if (parent.schema, parent.name.casefold()) != (key.schema, key.table.casefold()):
                    continue
                columns, keys = _spelled(table, key.columns), _spelled(parent, key.keys)
                if parent is not table and len(columns) == len(keys) == len(key.columns):
                    yield Link(table, columns, parent, keys, declared=True)

    def _inferred(self, table: Table, column: Column) -> list[Link]:
        is_own = _owns(table, column.name)
        if not names.subject(column.name) or (is_own and declares_key(table, [column.name])):
            return []
        # Most views are reports, which repeat the names of a table's columns.
        about = names.subject(column.name)
        is_pointer = set(about) <= _POINTERS
        is_reference = (names.is_key(column.name) or is_pointer) and not is_own
        is_status = about[-1] == "status"
        own_names = [about, names.subject(table.name) + about] if is_status else [about]
        others = [
            other
            for other in self.tables
            if other is not table
            and not is_bystander(other, column.name, self.tables)
            and (is_reference or not other.is_view or names.subject(other.name) in own_names)
        ]
        if names.has(column.name, _PLACES) and not names.role_of_column(column.name):
            others = [other for other in others if _lists_places(other, column.name)]
        rules = [self._to_owner]
        if names.is_key(column.name) or names.role_of_column(column.name):
            rules += [] if is_own else [self._to_namesake, self._to_container]
        elif is_pointer:
            rules.append(self._to_container)
        if is_status:
            others = _status_lists(table, column.name, others)
            rules += [] if is_own or names.is_key(column.name) else [self._to_status_list]
        # A copy of the schema under another name must not capture the links.
        groups = [other for other in others if other.schema == table.schema], others
        for rule in rules:
            for group in groups:
                if found := [link for other in group if (link := rule(table, column, other))]:
                    return [link for link in found if not link.parent.is_view] or found
        return []

    def _to_owner(self, table: Table, column: Column, parent: Table) -> Link | None:
        """Link a column to the table it is named after: `product_id` to `products.product_id` or `products.id`."""
        named_after = _named_after(column.name, parent)
        if (twin := _namesake(parent, column.name)) is not None:
            is_declared = any(key[-1] == twin for key in parent.keys[:1]) and names.is_key(twin)
            # Where every table gives its key the same name, that name links nothing.
            is_habit = declares_key(table, [column.name]) and names.role_of_column(column.name) is None
            if named_after or (is_declared and not is_habit):
                return self._widened(Link(table, (column.name,), parent, (twin,)), named_after)
        if not named_after or not names.is_key(column.name):
            return None
        ending = names.meanings(column.name)[-1]
        own = [c.name for c in parent.columns if names.is_key(c.name) and not names.subject(c.name)]
        key = next((name for name in own if names.meanings(name)[-1] == ending), None)
        return self._widened(Link(table, (column.name,), parent, (key,)), True) if key else None

    def _to_namesake(self, table: Table, column: Column, parent: Table) -> Link | None:
        """Link a column such as `household_id` to a table in which a column of that name is unique."""
        twin = _namesake(parent, column.name)
        if twin and self._may_list(parent, twin) and self._identifies(parent, twin):
            return Link(table, (column.name,), parent, (twin,))
        return None

    def _to_status_list(self, table: Table, column: Column, parent: Table) -> Link | None:
        """Link a plain `status` to the table that spells out its codes."""
        return self._to_container(table, column, parent) if _named_after(column.name, parent) else None

    def _identifies(self, table: Table, column: str) -> bool:
        # A column without values has no repeats, but identifies nothing.
        return self.evidence.is_key(table, [column]) and bool(self.evidence.values(table, column))

    def _may_list(self, table: Table, column: str) -> bool:
        """Tell, without reading it, whether the table could have a row for each value of its column."""
        role = names.role_of_column(column)
        if role and (names.role_of_table(table.name) is role or is_about(table, column, role)):
            return True
        is_leading = table.columns[0].name == column or declares_key(table, [column])
        if role:
            return is_leading and not self.is_crowded
        return is_leading or not self.is_crowded

    def _to_container(self, table: Table, column: Column, parent: Table) -> Link | None:
        """Link a column to a key that holds its values, such as `buyer` to the key of `customers`."""
        role = names.role_of_column(column.name)
        is_kin = role is not None and role is names.role_of_table(parent.name)
        if is_kin and role is names.Role.BASKET:
            # Unlike small integers, text that a key contains is evidence by itself.
            is_kin = column.kind is Kind.TEXT or could_list_baskets(parent, table, column.name)
        if is_kin or _named_after(column.name, parent):
            keys = [key[0] for key in parent.keys if len(key) == 1] + [parent.columns[0].name]
            keys += [c.name for c in parent.columns if names.is_key(c.name) and _owns(parent, c.name)]
        elif column.kind is Kind.TEXT and not self.is_crowded:
            # Small integers are contained in every key, so only text is evidence by itself.
            own = {parent.columns[0].name, *(key[0] for key in parent.keys[:1] if len(key) == 1)}
            keys = [each.name for each in parent.columns if each.name in own and each.kind is Kind.TEXT]
        else:
            return None
        for key in dict.fromkeys(keys):
            is_foreign = names.is_key(key) and names.role_of_column(key) not in (None, role)
            if is_foreign or self.evidence.contained(table, column.name, parent, key) < _CONTAINED:
                continue
            if self.evidence.is_key(parent, [key]):
                return Link(table, (column.name,), parent, (key,))
        return None

    def _widened(self, link: Link, named_after: bool) -> Link | None:
        """Add to the link the further columns that its key needs, such as the store of a receipt number."""
        table, parent = link.table, link.parent
        if declares_key(parent, link.keys):
            return link
        primary = parent.keys[0] if parent.keys and link.keys[0] in parent.keys[0] else ()
        further = [name for name in primary or [c.name for c in parent.columns] if name != link.keys[0]]
        shared = {
            key: column
            for key in further
            if (primary or _may_number_within(key)) and names.subject(key)
            if (column := _namesake(table, key))
        }
        wide = Link(table, (*shared.values(), *link.columns), parent, (*shared, *link.keys))
        if primary:
            return wide if len(shared) == len(further) else link if named_after else None
        if shared and not self.evidence.is_key(parent, link.keys) and self.evidence.is_key(parent, wide.keys):
            return wide
        return link


def _may_number_within(column: str) -> bool:
    """Tell whether a number could start again for each value of this column, as in a store or on a day."""
    return names.is_key(column) or names.role_of_column(column) is not None or names.has(column, "date day")


def _status_lists(table: Table, column: str, others: list[Table]) -> list[Table]:
    """All lists of statuses have the same small keys, so only names tell the orders' list from the shipments'."""
    own = {*names.subject(table.name), *names.subject(column), *_LOOKUPS}
    named = [other for other in others if _named_after(column, other)]
    strange = {other: set(names.subject(other.name)) - own for other in named}
    fitting = [other for other in named if not strange[other]]
    # An unknown word may be a mere prefix, and an order may be called a sale.
    possible = [
        other
        for other in named
        if all(word not in names.KNOWN or word in ("order", "sale") for word in strange[other])
    ]
    return [other for other in others if other not in named or other in (fitting or possible)]


def _lists_places(table: Table, column: str) -> bool:
    """Tell whether the table has a row for each postcode or city, unlike one of things that merely lie in them."""
    is_about_them = not names.has(table.name, "by per") and names.has(
        table.name, _PLACES | {"geography", "geo", "geolocation", "territory"}
    )
    leads_with_them = names.subject(table.columns[0].name) == names.subject(column)
    return is_about_them or (leads_with_them and names.role_of_table(table.name) is None)


def _parse_joins(joins: Sequence[str], tables: Sequence[Table]) -> list[Link]:
    """Turn the user's joins into links. Several joins between the same two tables form one composite link."""
    links: dict[tuple[Table, Table], Link] = {}
    for join in joins:
        sides = []
        for side in join.split("=", 1):
            if (found := find_qualified(side.strip(), tables)) is None:
                known = (f"{table.full_name}.{c.name}" for table in tables for c in table.columns)
                hint = suggestion(side, known)
                raise InputError(
                    f"{setting('joins')} cannot be used: there is no column {side.strip()!r}.{hint}"
                )
            sides.append(found)
        (table, column), (parent, key) = sides
        so_far = links.get((table, parent), Link(table, (), parent, ()))
        links[table, parent] = Link(
            table, (*so_far.columns, column.name), parent, (*so_far.keys, key.name), given=True
        )
    return list(links.values())


def _spelled(table: Table, wanted: Sequence[str]) -> tuple[str, ...]:
    return tuple(column.name for name in wanted if (column := table.column(name)))


def _namesake(table: Table, name: str) -> str | None:
    return next((c.name for c in table.columns if names.meanings(c.name) == names.meanings(name)), None)


def _named_after(column: str, table: Table) -> bool:
    """Match names such as `customer_id` and `shop_customers`, but not `product_id` and `order_products`."""
    about, own = names.subject(column), names.subject(table.name)
    return own == about or (
        own[-len(about) :] == about and names.role_of_table(table.name) == names.role_of_column(column)
    )


def _owns(table: Table, column: str) -> bool:
    return not names.subject(column) or _named_after(column, table)
