"""SQLite, PostgreSQL and MySQL share this way of running statements and reporting errors."""

from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from functools import partial
from typing import Any

import pyarrow as pa
import sqlalchemy as sa

from relmine.errors import InputError, RelmineError
from relmine.observer import Observer
from relmine.sources.catalog import Table
from relmine.sources.database import BATCH_ROWS, Database, Query, first_line
from relmine.sources.duckdb_database import copy_of
from relmine.sources.passwords import without_password


class ServerDatabase(Database):
    """This owns its connection, and closes it rather than return it to a pool with changed settings."""

    title: str
    wrong_input: tuple[str, ...] = ("ProgrammingError", "DataError", "NotSupportedError")
    """The user's options or data cause these DB-API errors."""

    def __init__(self, connection: sa.Connection, observer: Observer) -> None:
        super().__init__(observer)
        self._connection = connection
        self._driver: Any = connection.connection.dbapi_connection
        self._cleanups.callback(self._disconnect)
        # Statements carry no parameters, so a per cent sign must stay single.
        self.dialect = type(connection.dialect)(paramstyle="named")  # type: ignore[call-arg]

    def rows(self, query: Query, purpose: str) -> list[tuple[Any, ...]]:
        return self._cancellable(partial(self._run, self._announce(self.compile(query), purpose)))

    def local(self, table: Table) -> tuple[Database, Table]:
        return copy_of(self, table)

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
            return pa.table(_batch(cursor.fetchall(), cursor.description))

    def _batches(self, sql: str) -> Iterator[pa.RecordBatch]:
        with closing(self._cursor()) as cursor:
            cursor.execute(sql)
            while rows := cursor.fetchmany(BATCH_ROWS // 4):
                yield _batch(rows, cursor.description)

    def _explain(self, error: Exception) -> RelmineError | None:
        error = getattr(error, "orig", None) or error
        kinds = {kind.__name__ for kind in type(error).__mro__}
        if kinds.isdisjoint({"DatabaseError", "InterfaceError", "OSError", "ArrowException"}):
            return None
        cause = without_password(first_line(error), self._connection.engine.url)
        if kinds.isdisjoint(self.wrong_input):
            return RelmineError(f"{self.title} failed: {cause}")
        return InputError(f"{self.title} says: {cause}")

    def _disconnect(self) -> None:
        with suppress(Exception):
            self._connection.invalidate()
            self._connection.close()


def _batch(rows: Sequence[Sequence[Any]], description: Sequence[Sequence[Any]]) -> pa.RecordBatch:
    columns = [_column([row[index] for row in rows]) for index in range(len(description))]
    return pa.record_batch(columns, names=[column[0] for column in description])


def _column(values: list[Any]) -> pa.Array:
    try:
        return pa.array(values)
    except (pa.ArrowException, OverflowError):
        # Numbers among text, or a type that Arrow lacks.
        return pa.array([None if value is None else str(value) for value in values])
