"""A mirror is a private DuckDB that stands in for a server, and copies a table when a statement first reads it."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import sqlalchemy as sa

from relmine.deferred import deferred
from relmine.sources import preamble
from relmine.sources.catalog import Column, Kind, Table
from relmine.sources.copying import Narrowing, copy_rows, selection
from relmine.sources.database import SAMPLE_ROWS, Database, Query
from relmine.sources.duckdb_database import DuckDBDatabase, copy_of, prepared
from relmine.sources.duckdb_file import open_duckdb
from relmine.sources.functions import Expression
from relmine.sources.mirror_sql import Evaluated, Formula, for_copies

if TYPE_CHECKING:
    from relmine.sources.servers.base import ServerDatabase

sqlglot = deferred("sqlglot")


class _Copy(NamedTuple):
    columns: set[str]
    is_whole: bool


class Mirror(DuckDBDatabase):
    """Statements are built on the server's own tables, so the SQL that a result shows can be run there.

    Each table has a sample of its first rows, and a copy of the columns that are needed. A `rehearsal` on the
    samples learns which those are, so that one pass is enough. A column that it missed costs another.
    """

    def __init__(self, server: "ServerDatabase") -> None:
        connection = prepared(open_duckdb())
        super().__init__(connection, server.observer, connection.close)
        self.leave_transaction()
        self.on_close(server.close)
        self.sqlglot_dialect = server.sqlglot_dialect
        self.has_exact_keys = server.has_exact_keys
        self.has_guessed = False
        """This says whether the last rehearsal read a sample in place of a longer table."""
        self._server = server
        self._queries: dict[str, Table] = {}
        self._formulas: dict[tuple[Table, str, bool], Formula] = {}
        self._places: dict[Table, int] = {}
        self._held: dict[str, _Copy] = {}
        self._needed: dict[Table, set[str]] = defaultdict(set)
        self._planned: set[Table] = set()
        self._narrowings: dict[str, Narrowing | None] = {}
        self._is_rehearsing = False
        self._unsampled: Collection[Table] | None = None

    @cached_property
    def tables(self) -> list[Table]:
        own_files = super().tables
        self.collates = self._server.collates
        return [*self._server.tables, *own_files]

    def compile(self, query: Query | Expression) -> str:
        return self._server.compile(query)

    def _with_preamble(self, sql: str) -> str:
        """A server cannot read the user's files, so the SQL can only say which tables it lacks."""
        advice = {
            name: preamble.Origin(advice=[f"First load the file of {name!r} into a table of that name."])
            for name in preamble.named_in(sql, self._origins)
        }
        return preamble.with_preamble(sql, advice)

    def quoted(self, name: str) -> str:
        return self._server.quoted(name)

    def holds(self, tables: Sequence[Table]) -> bool:
        """Tell whether all these tables are the server's."""
        return all(table.sql in self._remote for table in tables)

    def queried(self, sql: str) -> Table:
        if sql not in self._queries:
            self._queries[sql] = table = self._server.queried(sql)
            self._remote[table.sql] = table
            self._needed[table] = {column.name for column in table.columns}
        return self._queries[sql]

    def evaluated(
        self, sql: str, tables: Sequence[Table], joined: sa.FromClause, is_test: bool
    ) -> Expression:
        if not self.holds(tables):
            [translated] = sqlglot.transpile(sql, read=self.sqlglot_dialect, write="duckdb")
            return sa.literal_column(f"({translated})")
        key = tables[0], sql, is_test
        if key not in self._formulas:
            value = self._server.evaluated(sql, tables, joined, is_test)
            column = Column("", Kind.INTEGER, stored_as="TINYINT")
            if not is_test:
                probe = sa.select(value.label("c0")).select_from(joined).where(value.is_not(None))
                [column] = self._server.describe(probe)
            column = replace(column, name=f"relmine_formula_{len(self._formulas)}")
            self._formulas[key] = Formula(column, value, tuple(tables), joined, is_test)
        return Evaluated(self._formulas[key])

    def settle(self, table: Table, query: str | None = None) -> None:
        """Do nothing, since every table is read from a copy already."""

    def local(self, table: Table) -> tuple[Database, Table]:
        return copy_of(self, table)

    @contextmanager
    def sampled(self, but: Collection[Table] = ()) -> Iterator[bool]:
        before = self._unsampled
        self._unsampled = but
        try:
            yield True
        finally:
            self._unsampled = before

    def can_scan(self, table: Table) -> bool:
        return self._is_rehearsing or table in self._planned

    @contextmanager
    def rehearsal(self) -> Iterator[None]:
        """Run statements on the samples, and note the columns that they read."""
        self._is_rehearsing = True
        self.has_guessed = False
        try:
            with self.observer.aside():
                yield
        finally:
            self._is_rehearsing = False

    def plan(self, query: Query) -> None:
        """Note that the query's tables will be used, and which of their columns."""
        _, read = for_copies(query, self._remote, self._name)
        for table, columns in read.items():
            self._needed[table] |= columns
            self._planned.add(table)
            self.has_guessed |= not self._is_small(table)

    def narrow(self, narrowing: Narrowing | None) -> bool:
        """Have the server hold back some lines, and return True if it will. Once two wishes differ, all come."""
        before = self._narrowing
        wish = ""
        if narrowing:
            wish = self.compile(sa.select(narrowing.joined).where(*narrowing.conditions(narrowing.lines)))
        self._narrowings.setdefault(wish, narrowing)
        changed = before or self._narrowing if before is not self._narrowing else None
        for table in filter(None, (changed.lines, changed.dated) if changed else ()):
            self._held.pop(self._name(table), None)
        return self._narrowing is not None

    @cached_property
    def _remote(self) -> dict[sa.FromClause, Table]:
        return {table.sql: table for table in self._server.tables}

    @property
    def _narrowing(self) -> Narrowing | None:
        first, *others = self._narrowings.values() or [None]
        return None if others else first

    def _runnable(self, query: Query) -> str:
        sql, read = for_copies(query, self._remote, self._name)
        names = {table: self._ready(table, columns) for table, columns in read.items()}
        is_sampled = any(name != self._name(table) for table, name in names.items())
        return for_copies(query, self._remote, names.__getitem__)[0] if is_sampled else sql

    def _announce(self, sql: str, purpose: str) -> str:
        self.observer.stage(purpose)
        self.observer.sql(sql, "duckdb", f"{purpose} (in the extract)")
        return sql

    def _name(self, table: Table, is_sample: bool = False) -> str:
        place = self._places.setdefault(table, len(self._places) + 1)
        return f"relmine_{'sample' if is_sample else 'extract'}_{place}"

    def _is_small(self, table: Table) -> bool:
        """Tell whether the table's sample has all its rows."""
        sample = self._held.get(self._name(table, is_sample=True))
        return sample is not None and sample.is_whole

    def _ready(self, table: Table, columns: set[str]) -> str:
        """Copy what the statement needs of the table, and return the name of the copy that it is to read."""
        if self._unsampled is None:
            self._needed[table] |= columns
        is_glance = self._is_rehearsing if self._unsampled is None else table not in self._unsampled
        is_sample = is_glance or self._is_small(table)
        name = self._name(table, is_sample)
        held = self._held.get(name)
        if held is None or not columns <= held.columns:
            self._copy(table, columns | (held.columns if held else set()), is_sample)
            if is_sample and not is_glance and not self._is_small(table):
                return self._ready(table, columns)
        self.has_guessed |= self._unsampled is None and is_sample and not self._is_small(table)
        return name

    def _copy(self, table: Table, columns: set[str], is_sample: bool) -> None:
        # Columns of unknown types may hold pictures, so they wait until they are asked for.
        plain = {column.name for column in table.columns if column.kind not in (Kind.OTHER, Kind.LIST)}
        columns = columns | (plain if is_sample else self._needed[table]) or {table.columns[0].name}
        formulas = [formula for formula in self._formulas.values() if formula.tables[0] is table]
        query, described = selection(
            self._server, table, columns, formulas, None if is_sample else self._narrowing
        )
        name = self._name(table, is_sample)
        self._held.pop(name, None)
        if is_sample:
            with self.observer.aside():
                purpose = f"Look at {table.name}"
                rows = copy_rows(self._server, query.limit(SAMPLE_ROWS), described, purpose, self, name)
        else:
            with self.observer.aside(False):
                rows = copy_rows(self._server, query, described, f"Read {table.name}", self, name)
        self._held[name] = _Copy(columns, is_whole=rows < SAMPLE_ROWS or not is_sample)
