"""One snapshot of a source, and the few things that relmine asks of it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager, suppress
from contextvars import copy_context
from functools import cached_property
from typing import Any, TypeAlias, TypeVar

import pyarrow as pa
import sqlalchemy as sa

from relmine.arrays import Ints
from relmine.errors import RelmineError
from relmine.observer import Observer
from relmine.sources.catalog import Column, Table, kind_of_arrow
from relmine.sources.functions import Expression

Query: TypeAlias = "sa.Select[*tuple[Any, ...]] | sa.CompoundSelect[*tuple[Any, ...]]"
T = TypeVar("T")

BATCH_ROWS = 1 << 18
_POLL_SECONDS = 0.1


class Database(ABC):
    """Runs read-only statements in one transaction, from its creation until `close`."""

    dialect: sa.Dialect
    sqlglot_dialect: str
    mixes_types = False
    """Whether a column can hold values of another type than it declares."""
    collates = False
    """Whether text that differs can compare as equal."""
    is_distributed = False
    keeps_tables = False
    """Whether what `keep` gives is worked out only once."""
    slowness = 1.0
    """Roughly how much longer than DuckDB it takes over a large join."""

    def __init__(self, observer: Observer) -> None:
        self.observer = observer
        self.notes: list[str] = []
        self._names: set[str] = set()
        self._may_keep = True
        self._cleanups = ExitStack()
        self._worker = ThreadPoolExecutor(1, "relmine-sql")

    @cached_property
    def tables(self) -> list[Table]:
        return self._cancellable(self._read_catalog)

    def compile(self, query: Query | Expression) -> str:
        return str(query.compile(dialect=self.dialect, compile_kwargs={"literal_binds": True}))

    def verbatim(self, sql: str) -> str:
        """What stands in a statement for the user's own SQL, which is in the source's dialect already."""
        return sql

    def quoted(self, name: str) -> str:
        return self.dialect.identifier_preparer.quote(name)

    def fetch(self, query: Query, purpose: str) -> pa.Table:
        sql = self._announce(self.compile(query), purpose)
        return self._cancellable(lambda: self._table(sql))

    def rows(self, query: Query, purpose: str) -> list[tuple[Any, ...]]:
        columns = self.fetch(query, purpose).columns
        return list(zip(*(column.to_pylist() for column in columns), strict=True))

    def stream(self, query: Query, purpose: str, digest: Callable[[pa.RecordBatch], T]) -> list[T]:
        """What `digest` makes of each batch of rows, so that the rows are never all in memory."""
        sql = self._announce(self.compile(query), purpose)
        return self._cancellable(lambda: [digest(batch) for batch in self._batches(sql) if batch.num_rows])

    def describe(self, query: "sa.Select[*tuple[Any, ...]]") -> tuple[Column, ...]:
        schema = self.fetch(query.limit(100), "Find the column types").schema
        return tuple(Column(field.name, kind_of_arrow(field.type)) for field in schema)

    def step(self, query: Query, name: str) -> sa.CTE:
        """A named step of the statements that use it."""
        return query.cte(self.free_name(name))

    def stacked(
        self, key: Expression, name: str, **columns: Sequence[Expression]
    ) -> "sa.Select[*tuple[Any, ...]]":
        """For each row of the key's table, as many rows as each column has values.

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
        """Rows that several statements read: a temporary table where the database allows one."""
        return self._materialize(query, name, purpose, index) if self._may_keep else self.step(query, name)

    @contextmanager
    def self_contained(self) -> Iterator[None]:
        """Statements that are built within need no temporary table, so a user can run them."""
        names, self._names, self._may_keep = self._names, set(), False
        try:
            with self.observer.aside():
                yield
        finally:
            self._names, self._may_keep = names, True

    @abstractmethod
    def relation(self, name: str, columns: Mapping[str, Ints]) -> sa.FromClause:
        """Integer columns from Python as something to join, by the first column."""

    def local(self, table: Table) -> tuple["Database", Table]:
        """The table in DuckDB, for work that other databases have no SQL for."""
        return self, table

    def free_name(self, name: str) -> str:
        """A name that hides none of the source's tables and none of our other steps."""
        if not self._names:
            self._names = {table.name.casefold() for table in self.tables}
        free, attempt = name, 1
        while free.casefold() in self._names:
            attempt += 1
            free = f"{name}_{attempt}"
        self._names.add(free.casefold())
        return free

    def on_close(self, tidy: Callable[[], object]) -> None:
        self._cleanups.callback(tidy)

    def close(self) -> None:
        self._worker.shutdown()
        self._cleanups.close()

    def _materialize(self, query: Query, name: str, purpose: str, index: Sequence[str]) -> sa.FromClause:
        return self.step(query, name)

    def _announce(self, sql: str, purpose: str) -> str:
        self.observer.stage(purpose)
        self.observer.sql(sql, self.sqlglot_dialect, purpose)
        return sql

    def _cancellable(self, work: Callable[[], T]) -> T:
        """Drivers block signals while they wait, so the work runs on a thread that Ctrl-C can interrupt."""
        future = self._worker.submit(copy_context().run, work)
        try:
            while not wait([future], _POLL_SECONDS).done:
                self.observer.advance(self._progress())
        except BaseException:
            while not future.done():
                with suppress(Exception):
                    self._interrupt()
                wait([future], _POLL_SECONDS)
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
        """Our error for one of the driver's; None for anything else."""


def table_like(name: str, query: Query) -> sa.TableClause:
    """The table `name`, which holds the rows of `query`."""
    return sa.table(name, *(sa.column(key, column.type) for key, column in query.selected_columns.items()))


def first_line(error: BaseException) -> str:
    return (str(error).strip().splitlines() or [type(error).__name__])[0][:400]
