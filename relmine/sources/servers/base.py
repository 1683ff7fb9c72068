"""Every database that SQLAlchemy reaches shares this way of running statements and reporting errors."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from copy import copy
from functools import partial
from typing import Any

import pyarrow as pa
import sqlalchemy as sa

from relmine.errors import InputError, RelmineError
from relmine.observer import Observer
from relmine.sources.catalog import Column, Kind, Table, column_of_arrow
from relmine.sources.database import BATCH_ROWS, Database, Query, first_line
from relmine.sources.duckdb_database import copy_of
from relmine.sources.functions import Expression
from relmine.sources.passwords import without_password
from relmine.sources.servers.kinds import column_of
from relmine.sources.servers.values import batch_of


class ServerDatabase(Database):
    """Whoever gives the connection also closes it."""

    title: str
    wrong_input: tuple[str, ...] = ("ProgrammingError", "DataError", "NotSupportedError")
    """The user's options or data cause these errors of the driver."""

    def __init__(self, connection: sa.Connection, observer: Observer) -> None:
        super().__init__(observer)
        self._connection = connection
        self._driver: Any = connection.connection.dbapi_connection
        # Statements carry no parameters, so a per cent sign must stay single.
        self.dialect = copy(connection.dialect)
        self.dialect.paramstyle = "named"
        self.dialect.positional = False
        self.dialect.identifier_preparer = self.dialect.preparer(self.dialect)

    def rows(self, query: Query, purpose: str) -> list[tuple[Any, ...]]:
        return self._cancellable(partial(self._run, self._statement(query, purpose)))

    def describe(self, query: "sa.Select[*tuple[Any, ...]]") -> tuple[Column, ...]:
        sql = self._statement(query.limit(100), "Find the column types")
        return self._cancellable(lambda: tuple(self._described(sql)))

    def local(self, table: Table) -> tuple[Database, Table]:
        return copy_of(self, table)

    def portable(self, value: Expression, column: Column) -> Expression:
        """Return what to select, so that the column's values mean the same once they have left the server."""
        return value

    def send(
        self, query: Query, kinds: Sequence[Kind], purpose: str, receive: Callable[[pa.RecordBatch], None]
    ) -> None:
        """Pass each batch of rows to `receive`, with values that DuckDB can cast to these kinds."""
        sql = self._statement(query, purpose)
        self._cancellable(lambda: list(map(receive, self._batches(sql, kinds))))

    def _end_with(self, undo: Callable[[], object]) -> None:
        """Undo a change to the session on closing. If that fails, the connection is not used again."""

        def or_discard() -> None:
            try:
                undo()
            except Exception:
                with suppress(Exception):
                    self._connection.invalidate()

        self.on_close(or_discard)

    def _described(self, sql: str) -> Iterator[Column]:
        """Take each column's type from the driver where it names one, since a value may not show that it is an instant."""
        with closing(self._driver.cursor()) as cursor:
            cursor.execute(sql)
            schema = _batch(cursor.fetchall(), cursor, ()).schema
            for field, described in zip(schema, cursor.description, strict=True):
                name = self._type_name(described[1])
                yield column_of(field.name, name, self.sqlglot_dialect) if name else column_of_arrow(field)

    def _type_name(self, type_code: Any) -> str | None:
        """Return the name of the type that the driver means by this code, or None to let the values decide."""
        return None

    def _cursor(self) -> Any:
        """Return a cursor that streams its result, if the driver has one."""
        return self._driver.cursor()

    def _run(self, sql: str) -> list[tuple[Any, ...]]:
        with closing(self._driver.cursor()) as cursor:
            cursor.execute(sql)
            return list(cursor.fetchall()) if cursor.description else []

    def _table(self, sql: str) -> pa.Table:
        with closing(self._driver.cursor()) as cursor:
            cursor.execute(sql)
            return pa.table(_batch(cursor.fetchall(), cursor, ()))

    def _batches(self, sql: str, kinds: Sequence[Kind] = ()) -> Iterator[pa.RecordBatch]:
        with closing(self._cursor()) as cursor:
            cursor.execute(sql)
            while rows := cursor.fetchmany(BATCH_ROWS // 4):
                yield _batch(rows, cursor, kinds)

    def _explain(self, error: Exception) -> RelmineError | None:
        error = getattr(error, "orig", None) or error
        kinds = {kind.__name__ for kind in type(error).__mro__}
        if kinds.isdisjoint({"Error", "OSError", "ArrowException", *self.wrong_input}):
            return None
        cause = without_password(first_line(error), self._connection.engine.url)
        if kinds.isdisjoint(self.wrong_input):
            return RelmineError(f"{self.title} failed: {cause}")
        return InputError(f"{self.title} says: {cause}")


def _batch(rows: Sequence[Sequence[Any]], cursor: Any, kinds: Sequence[Kind]) -> pa.RecordBatch:
    names = [column[0] for column in cursor.description]
    return batch_of(rows, names, kinds or [None] * len(names))
