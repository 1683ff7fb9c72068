"""A scope knows which tables the lines can be joined to, and which column a name means."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

import sqlalchemy as sa

from relmine.caller import settings
from relmine.errors import InputError
from relmine.infer import names
from relmine.infer.belonging import extends
from relmine.infer.evidence import declares_key
from relmine.infer.fields import Field, as_text
from relmine.infer.links import Link, Links
from relmine.infer.lookup import find_qualified
from relmine.sources import functions as fn
from relmine.sources.catalog import NUMBERS, Column, Kind, Table
from relmine.sources.functions import Expression
from relmine.wording import listed, suggestion

Path = tuple[Link, ...]


@dataclass(frozen=True)
class Route:
    path: Path
    rivals: tuple[Path, ...] = ()
    """These other paths are as good, so the user has to choose."""
    backward: bool = False
    """A backward route goes from a key to a table that points at it, which only one-to-one data allows."""


class Scope:
    def __init__(self, lines: Table, links: Links) -> None:
        self.lines = lines
        self.links = links
        self.evidence = links.evidence
        self.database = links.evidence.database
        self.routes = {lines: Route(())}
        self.used: dict[Table, Link] = {}
        """This holds the link by which each table has been joined so far."""
        self.named: set[Table] = set()
        """These tables were reached only because the user named a column, so nothing is chosen from them."""
        self._checked: set[Expression] = set()
        self._spread([lines])

    @property
    def forward(self) -> list[Table]:
        """List the line table and every table that it points at, directly or not, nearest first."""
        return [table for table, route in self.routes.items() if not route.backward]

    def reachable(self, wanted: Iterable[Table] = ()) -> list[Table]:
        """List the tables that can be joined: the shop's own, forward or backward, and any other that is `wanted`."""
        stored = [table for table in self.links.tables if not table.is_view]
        while reached := self._add(self._extending_links(stored), backward=True):
            self._spread(reached)
        known = set(self.routes)
        missing = [table for table in wanted if table not in known]
        for tables in (missing, [*stored, *missing]):
            while not self.routes.keys() >= set(missing) and (
                reached := self._add(self._named_links(list(dict.fromkeys(tables))), backward=True)
            ):
                self._spread(reached)
        self.named |= self.routes.keys() - known
        return list(self.routes)

    def field(self, table: Table, column: Column | str) -> Field:
        found = table.column(column) if isinstance(column, str) else column
        assert found is not None
        text = found.name if table is self.lines else f"{table.full_name}.{found.name}"
        return Field.of(table, found, text)

    def column(self, text: str) -> Field | None:
        """Return the column that a bare or qualified name means, or None if there is none."""
        bare = text[1:-1].replace('""', '"') if text[:1] == text[-1:] == '"' else text
        if column := self.lines.column(text) or self.lines.column(bare):
            return self.field(self.lines, column)
        if qualified := find_qualified(text, self.links.tables):
            if qualified[0] not in self.routes and qualified[0] not in self.reachable(qualified[:1]):
                raise self._unlinked(qualified[0])
            return self.field(*qualified)
        anywhere = [table for table in self.links.tables if table.column(bare)]
        holders = (
            self._holders(bare, self.forward)
            or self._holders(bare, self.reachable())
            or self._holders(bare, self.reachable(anywhere))
        )
        if len(holders) > 1:
            holders = [table for table in holders if self.is_one_to_one(table)] or holders
        if len(holders) > 1:
            choices = [self.field(table, bare).text for table in holders]
            raise InputError(f"{text!r} could be {listed(choices, 'or')}. Say which.")
        if not holders and anywhere:
            raise self._unlinked(anywhere[0])
        return self.field(holders[0], bare) if holders else None

    def unknown(self, text: str, also: Iterable[str] = ()) -> InputError:
        own = [column.name for column in self.lines.columns]
        known = [
            f"{table.full_name}.{column.name}" if "." in text else column.name
            for table in self.forward
            for column in table.columns
        ]
        hint = suggestion(text, [*known, *also]) or f" {self.lines.full_name} has {listed(own)}."
        return InputError(f"there is no column {text!r}.{hint}")

    def joined(self, fields: Iterable[Field]) -> sa.FromClause:
        """Left-join the lines to the tables that these fields need, after checking the joins and the values."""
        fields = list(fields)
        source = self._join(fields)
        for field in fields:
            if field.doubt:
                raise InputError(field.doubt)
            for raw, reading, expected in field.parsed:
                self._check_reading(raw, reading, expected)
        return source

    def links_for(self, fields: Iterable[Field]) -> list[Link]:
        needed = {table for field in fields for table in field.tables}
        paths = (route.path for table, route in self.routes.items() if table in needed)
        return list(dict.fromkeys(link for path in paths for link in path))

    def is_one_to_one(self, table: Table) -> bool:
        route = self.routes[table]
        are_unique = (self.evidence.is_key(link.parent, link.keys, 1) for link in route.path)
        return not route.backward or all(are_unique)

    def passes(self, table: Table, role: names.Role) -> bool:
        """Tell whether the joins that lead to the table pass through a table of this role."""
        return any(link.role == role for link in self.routes[table].path)

    def _join(self, fields: list[Field]) -> sa.FromClause:
        self.database.settle(self.lines)
        source = self.lines.sql
        for link in self.links_for(fields):
            if link.parent not in self.used:
                self._check_route(link.parent)
                self.database.settle(link.parent)
                self._check_unique(link)
                self.used[link.parent] = link
            source = source.outerjoin(link.parent.sql, self._condition(link))
        return source

    def _spread(self, frontier: list[Table]) -> None:
        while frontier:
            links = [link for table in frontier for link in self.links.of(table)]
            frontier = self._add(links, backward=False)

    def _extending_links(self, tables: list[Table]) -> Iterator[Link]:
        """Yield the backward links to tables that extend one of the shop's own, or that the user joined."""
        own = [
            route.path[-1] for table, route in self.routes.items() if route.path and table not in self.named
        ]
        for table in (table for table in tables if table not in self.routes):
            parents = {link.parent for link in self.links.stated(table) if link.given}
            parents |= {
                link.parent for link in own if extends(table, link.parent, link.role, link.columns[-1])
            }
            if parents:
                yield from (link for link in self._backward_links([table]) if link.table in parents)

    def _named_links(self, tables: list[Table]) -> Iterator[Link]:
        for table in (table for table in tables if table not in self.routes):
            forward = (link for each in self.forward for link in self.links.to_named(each, table))
            yield from list(self._backward_links([table])) or islice(forward, 1)

    def _backward_links(self, tables: list[Table]) -> Iterator[Link]:
        for table in tables:
            if table not in self.routes:
                yield from (link.reversed() for link in self.links.of(table) if link.parent in self.routes)

    def _add(self, links: Iterable[Link], backward: bool) -> list[Table]:
        paths: dict[Table, list[Path]] = {}
        for link in links:
            if link.parent not in self.routes:
                paths.setdefault(link.parent, []).append((*self.routes[link.table].path, link))
        for table, found in paths.items():
            best, *rivals = [path for path in found if _merit(path) == max(map(_merit, found))]
            self.routes[table] = Route(best, tuple(rivals), backward or self.routes[best[-1].table].backward)
        return list(paths)

    def _holders(self, name: str, tables: Iterable[Table]) -> list[Table]:
        """Return the tables that have this column, except those where it only repeats the key they were joined on."""
        holders = [table for table in tables if table.column(name)]

        def repeats_key(link: Link) -> bool:
            joined_on = set(map(str.casefold, link.keys)) & set(map(str.casefold, link.columns))
            return link.table in holders and name.casefold() in joined_on

        return [table for table in holders if not repeats_key(self.routes[table].path[-1])]

    def _unlinked(self, table: Table) -> InputError:
        example = f"{self.lines.full_name}.COLUMN={table.full_name}.{table.columns[0].name}"
        return InputError(
            f"no link leads from {self.lines.full_name} to {table.full_name}.\n"
            f"Give one, as in {settings(joins=example)}"
        )

    def _check_route(self, table: Table) -> None:
        route = self.routes[table]
        if route.rivals:
            choices = (settings(joins=path[-1].joins) for path in (route.path, *route.rivals))
            raise InputError(
                f"{table.full_name} can be joined in several ways. Choose one:\n  " + "\n  ".join(choices)
            )

    def _sides(self, link: Link) -> Iterator[tuple[Field, Field]]:
        for column, key in zip(link.columns, link.keys, strict=True):
            yield self.field(link.table, column), self.field(link.parent, key)

    def _condition(self, link: Link) -> Expression:
        terms = []
        for left, right in self._sides(link):
            comparable = left.kind is right.kind or {left.kind, right.kind} <= NUMBERS
            if left.kind is Kind.TEXT and self.database.has_exact_keys:
                comparable = False
            if comparable:
                terms.append(link.table.sql.c[left.name] == link.parent.sql.c[right.name])
            # A collation may match `a1` with `A1`; the plain comparison stays so that an index can serve.
            if not comparable or (left.kind is Kind.TEXT and not link.declared and self.database.collates):
                terms.append(as_text(left).sql == as_text(right).sql)
        return sa.and_(*terms)

    def _check_unique(self, link: Link) -> None:
        if declares_key(link.parent, link.keys):
            return
        keys = [as_text(key).sql if key.kind is Kind.TEXT else key.sql for _, key in self._sides(link)]
        query = (
            sa.select(sa.func.count(), *keys)
            .where(*(key.is_not(None) for key in keys))
            .group_by(*keys)
            .having(sa.func.count() > 1)
            .order_by(*keys)
            .limit(1)
        )
        purpose = f"Check the key of {link.parent.name}"
        if not self.database.rows(query, purpose):
            return
        # A duplicate that nothing points at does no harm.
        is_used = sa.exists().where(self._condition(link)).correlate(link.parent.sql)
        for times, *values in self.database.rows(query.where(is_used), purpose):
            key = ", ".join(f"{name} {value}" for name, value in zip(link.keys, values, strict=True))
            raise InputError(
                f"joining {link.parent.full_name} would count some lines twice: {key} appears {times} times there.\n"
                "Remove the duplicates, or choose columns of other tables (`none` switches a role off)."
            )

    def _check_reading(self, raw: Field, reading: Expression, expected: str) -> None:
        if reading in self._checked:
            return
        text = fn.as_text(raw.sql)
        query = sa.select(text).select_from(self._join([replace(raw, parsed=())]))
        query = query.where(sa.func.trim(text) != "", reading.is_(None)).limit(1)
        for (value,) in self.database.rows(query, f"Check {raw.name}"):
            raise InputError(
                f"{raw.text} holds {value[:60]!r}, which is not {expected}.\n"
                "Mend the value, or choose another column (`none` switches a role off)."
            )
        self._checked.add(reading)


def _merit(path: Path) -> tuple[bool, ...]:
    """Rank a path: a join that the user gave wins, then one through the customer rather than through the staff."""
    last = path[-1]
    plain = names.subject(last.columns[-1]) == names.subject(last.parent.name)
    roles = [link.role for link in path[:-1]]
    return last.given, names.Role.STAFF not in roles, names.Role.CUSTOMER in roles, last.declared, plain
