"""A database is one consistent view of a source, with the few things that relmine asks of it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager, suppress
from contextvars import copy_context
from copy import copy
from functools import cached_property
from pathlib import Path
from typing import Any, Self, TypeAlias, TypeVar

import pyarrow as pa
import sqlalchemy as sa
from sqlalchemy.sql import visitors

from relmine.arrays import Ints
from relmine.errors import NotReadError, RelmineError
from relmine.observer import Observer
from relmine.sources.catalog import Column, Table, column_of_arrow
from relmine.sources.functions import Expression
from relmine.sources.settled import CopyingCompiler

Query: TypeAlias = "sa.Select[*tuple[Any, ...]] | sa.CompoundSelect[*tuple[Any, ...]]"
T = TypeVar("T")

BATCH_ROWS = 1 << 18
SAMPLE_ROWS = 10_000
_POLL_SECONDS = 0.1


class Database(ABC):
    """Runs read-only statements in one transaction, from its creation until `close`.

    The class attributes say how a kind of database behaves. One that `mixes_types` lets a column hold
    values of another type than it declares. One that `collates` can find different texts equal, though
    not in its declared keys if it `has_exact_keys`. One that `keeps_tables` works out the rows of `keep` only
    once. `slowness` is roughly how many times longer than DuckDB it takes over a large join.
    """

    dialect: sa.Dialect
    sqlglot_dialect: str
    mixes_types = False
    collates = False
    has_exact_keys = False
    is_distributed = False
    keeps_tables = False
    slowness = 1.0

    def __init__(self, observer: Observer) -> None:
        self.observer = observer
        self.notes: list[str] = []
        self._names: set[str] = set()
        self._kept: dict[sa.FromClause, Query] = {}
        self._settled: dict[sa.FromClause, sa.FromClause | None] = {}
        self._copies: dict[str | Table, sa.FromClause] = {}
        self._is_open = True
        self._cleanups = ExitStack()
        self._worker = ThreadPoolExecutor(1, "relmine-sql")

    @cached_property
    def tables(self) -> list[Table]:
        return self._cancellable(self._read_catalog)

    def compile(self, query: Query | Expression) -> str:
        how = {"literal_binds": True, "settled": self._settled}
        return str(query.compile(dialect=self.dialect, compile_kwargs=how))

    def verbatim(self, sql: str) -> str:
        """Return what stands in a statement for the user's own SQL, which is already in the source's dialect."""
        return sql

    def quoted(self, name: str) -> str:
        return self.dialect.identifier_preparer.quote(name)

    def fetch(self, query: Query, purpose: str) -> pa.Table:
        sql = self._statement(query, purpose)
        return self._cancellable(lambda: self._table(sql))

    def rows(self, query: Query, purpose: str) -> list[tuple[Any, ...]]:
        columns = self.fetch(query, purpose).columns
        return list(zip(*(column.to_pylist() for column in columns), strict=True))

    def stream(self, query: Query, purpose: str, digest: Callable[[pa.RecordBatch], T]) -> list[T]:
        """Pass each batch of rows to `digest` and return its results. The rows are never all in memory."""
        sql = self._statement(query, purpose)
        return self._cancellable(lambda: [digest(batch) for batch in self._batches(sql) if batch.num_rows])

    def describe(self, query: "sa.Select[*tuple[Any, ...]]") -> tuple[Column, ...]:
        schema = self.fetch(query.limit(100), "Find the column types").schema
        return tuple(map(column_of_arrow, schema))

    def step(self, query: Query, name: str) -> sa.CTE:
        """Make the query a named step of the statements that use it."""
        return query.cte(self.free_name(name))

    def stacked(
        self, key: Expression, name: str, **columns: Sequence[Expression]
    ) -> "sa.Select[*tuple[Any, ...]]":
        """Select, for each row of the key's table, as many rows as each column has values.

        A cross join reads a step once, where a union would have some databases repeat it.
        """
        [count] = {len(values) for values in columns.values()}
        each = sa.union_all(*(sa.select(sa.literal(n).label("place")) for n in range(count))).subquery(name)
        chosen = (
            sa.case(dict(enumerate(values)), value=each.c.place).label(label)
            for label, values in columns.items()
        )
        return sa.select(key, *chosen).join(each, sa.true())

    def keep(self, query: Query, name: str, purpose: str, index: Sequence[str] = ()) -> sa.FromClause:
        """Hold rows that several statements read, in a temporary table where the database allows one."""
        if not self._is_open:
            return self.step(query, name)
        table = self._materialize(query, name, purpose, index)
        self._kept[table] = query
        return table

    def settle(self, table: Table, query: str | None = None) -> None:
        """Work out once the rows of a view, or of the user's `query`, so that later statements all read the same."""
        can_read_copies = issubclass(self.dialect.statement_compiler, CopyingCompiler)
        if not (self._is_open and can_read_copies) or table.sql in self._settled:
            return
        origin = query or table
        if origin not in self._copies and (query or self._may_change(table)):
            self._copies[origin] = self.keep(sa.select(table.sql), "settled", f"Read {table.name}")
        self._settled[table.sql] = self._copies.get(origin)

    def _may_change(self, table: Table) -> bool:
        """Tell whether two statements could find different rows in the table."""
        return False

    def offline(self) -> Self:
        """Return a twin that runs nothing, on which to build a statement that a user can run alone."""
        twin = copy(self)
        twin._names = set()
        twin._settled = {}
        twin._is_open = False
        return twin

    def standalone(self, query: "sa.Select[*tuple[Any, ...]]") -> str:
        """Compile the query with a named step in place of each temporary table that it reads."""
        read = set(visitors.iterate(query))
        steps = []
        # A table can read those that were kept before it.
        for table, rows in reversed(self._kept.items()):
            if isinstance(table, sa.TableClause) and table in read:
                read.update(visitors.iterate(rows))
                steps.append(rows.cte(table.name))
        return self._with_preamble(self.offline().compile(query.add_cte(*reversed(steps))))

    def _with_preamble(self, sql: str) -> str:
        """Add what a statement needs to find the tables that the source does not store."""
        return sql

    @abstractmethod
    def relation(self, name: str, columns: Mapping[str, Ints]) -> sa.FromClause:
        """Send integer columns from Python to the database, as a table to be joined by its first column."""

    def local(self, table: Table) -> tuple["Database", Table]:
        """Return the table in DuckDB, for work that other databases have no SQL for."""
        return self, table

    @contextmanager
    def sampled(self, but: Collection[Table] = ()) -> Iterator[bool]:
        """Mark statements that a table's first rows can answer. Yield whether they then see only those."""
        yield False

    def can_scan(self, table: Table) -> bool:
        """Tell whether all rows of the table may be read merely to learn what it is."""
        return True

    def queried(self, sql: str) -> Table:
        """Describe the rows of the user's query as a table."""
        name = self.free_name("query")
        body = sa.text(self.verbatim(sql).replace(":", r"\:"))
        columns = self.describe(sa.select(sa.text("*")).select_from(body.columns().subquery(name)))
        rows = body.columns(*(column.clause() for column in columns)).subquery(name)
        table = Table(
            name, columns, derived=rows, typed_by_people=all(t.typed_by_people for t in self.tables)
        )
        self.settle(table, sql)
        return table

    def evaluated(
        self, sql: str, tables: Sequence[Table], joined: sa.FromClause, is_test: bool
    ) -> Expression:
        """Return the user's expression over these tables, of which the first has the lines. A test is true or false."""
        return sa.literal_column(f"({self.verbatim(sql)})")

    def free_name(self, name: str) -> str:
        """Return a name that hides none of the source's tables and none of our other steps."""
        if not self._names:
            self._names = {table.name.casefold() for table in self.tables}
        free = name
        attempt = 1
        while free.casefold() in self._names:
            attempt += 1
            free = f"{name}_{attempt}"
        self._names.add(free.casefold())
        return free

    def files_of(self, tables: Sequence[str]) -> list[Path]:
        """Return the data files from which these tables were read."""
        return []

    def on_close(self, tidy: Callable[[], object]) -> None:
        self._cleanups.callback(tidy)

    def after_close(self, release: Callable[[], object]) -> None:
        """Call this once everything else has been tidied."""
        earlier = self._cleanups.pop_all()
        self._cleanups.callback(release)
        self._cleanups.callback(earlier.close)

    def close(self) -> None:
        self._is_open = False
        self._worker.shutdown()
        self._cleanups.close()

    def _materialize(self, query: Query, name: str, purpose: str, index: Sequence[str]) -> sa.FromClause:
        return self.step(query, name)

    def _statement(self, query: Query, purpose: str, opening: str = "") -> str:
        """Return the SQL to run for the query, after the words of `opening`, and announce it."""
        return self._announce(opening + self._runnable(query), purpose)

    def _runnable(self, query: Query) -> str:
        return self.compile(query)

    def _announce(self, sql: str, purpose: str) -> str:
        self.observer.stage(purpose)
        self.observer.sql(sql, self.sqlglot_dialect, purpose)
        return sql

    def _cancellable(self, work: Callable[[], T]) -> T:
        """Drivers block signals while they wait, so the work runs on a thread that Ctrl-C can interrupt."""
        if not self._is_open:
            raise NotReadError
        try:
            future = self._worker.submit(copy_context().run, work)
            while not wait([future], _POLL_SECONDS).done:
                self.observer.advance(self._progress())
        except BaseException:
            # The signal may have come before `submit` returned, so wait for a task that queues behind the work.
            idle = self._worker.submit(lambda: None)
            while not idle.done():
                with suppress(Exception):
                    self._interrupt()
                wait([idle], _POLL_SECONDS)
            raise
        try:
            return future.result()
        except Exception as error:
            explained = None if isinstance(error, RelmineError) else self._explain(error)
            if explained is None:
                raise
            raise explained from None

    def _progress(self) -> float | None:
        return None

    @abstractmethod
    def _read_catalog(self) -> list[Table]: ...

    @abstractmethod
    def _table(self, sql: str) -> pa.Table: ...

    @abstractmethod
    def _batches(self, sql: str) -> Iterator[pa.RecordBatch]: ...

    @abstractmethod
    def _interrupt(self) -> None: ...

    @abstractmethod
    def _explain(self, error: Exception) -> RelmineError | None:
        """Translate one of the driver's errors into ours, and return None for any other."""


def table_like(name: str, query: Query) -> sa.TableClause:
    """Describe a table called `name` that has the columns of `query`."""
    return sa.table(name, *(sa.column(key, column.type) for key, column in query.selected_columns.items()))


def first_line(error: BaseException) -> str:
    return (str(error).strip().splitlines() or [type(error).__name__])[0][:400]
