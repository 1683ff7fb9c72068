"""PostgreSQL is read in one read-only transaction. That allows no temporary tables, so every step is a CTE."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

import pyarrow as pa
import sqlalchemy as sa

from relmine.arrays import Ints
from relmine.deferred import deferred
from relmine.errors import RelmineError
from relmine.observer import Observer
from relmine.sources.catalog import MOMENTS, RESULT_MARK, Column, Kind, Table
from relmine.sources.functions import Expression, as_decimal
from relmine.sources.servers.base import ServerDatabase
from relmine.sources.servers.listing import tables_of

# ADBC's DB-API layer would import pandas and Polars, which takes longer than reading a small shop.
adbc = deferred("adbc_driver_manager")
adbc_postgresql = deferred("adbc_driver_postgresql")
conninfo = deferred("psycopg.conninfo")

_READ_ONLY = "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY"
_FOR_COUNTING = (
    # The planner has no statistics for a CTE, and a wrong guess at a nested loop never ends.
    "SET LOCAL enable_nestloop = off",
    "SET LOCAL jit = off",
    "SET LOCAL work_mem = '128MB'",
)
_CASTS: dict[Kind, Any] = {Kind.TEXT: sa.Text(), Kind.OTHER: sa.Text(), Kind.LIST: sa.ARRAY(sa.Text())}
# A table is in the default schema if its bare name finds it, so a tenant's table hides the shared one.
_SCHEMA = "CASE WHEN NOT pg_table_is_visible({0}.oid) THEN {0}_home.nspname END"
_COLUMNS = f"""
SELECT {_SCHEMA.format("own")}, relname, relkind = 'v', attname,
  CASE WHEN typtype = 'e' THEN 'enum' WHEN typtype = 'd' THEN format_type(typbasetype, typtypmod)
       WHEN typname = 'citext' THEN 'citext' ELSE format_type(atttypid, atttypmod) END
FROM pg_class own JOIN pg_namespace own_home ON own_home.oid = relnamespace
  JOIN pg_attribute ON attrelid = own.oid JOIN pg_type ON pg_type.oid = atttypid
WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND NOT relispartition AND attnum > 0 AND NOT attisdropped
  AND nspname !~ '^(pg_|information_schema$)'
  AND own.oid NOT IN (SELECT objoid FROM pg_description WHERE strpos(description, '{RESULT_MARK}') = 1)
  AND has_schema_privilege(relnamespace, 'USAGE') AND has_column_privilege(own.oid, attnum, 'SELECT')
ORDER BY 1 NULLS FIRST, relname, attnum
"""
_KEYS = f"""
SELECT {_SCHEMA.format("own")}, own.relname, conname, part.attname,
  {_SCHEMA.format("parent")}, parent.relname, target.attname
FROM pg_constraint CROSS JOIN unnest(conkey, confkey) WITH ORDINALITY AS pair (number, target, place)
  JOIN pg_class own ON own.oid = conrelid JOIN pg_namespace own_home ON own_home.oid = own.relnamespace
  JOIN pg_attribute part ON part.attrelid = conrelid AND part.attnum = pair.number
  LEFT JOIN pg_class parent ON parent.oid = confrelid
  LEFT JOIN pg_namespace parent_home ON parent_home.oid = parent.relnamespace
  LEFT JOIN pg_attribute target ON target.attrelid = confrelid AND target.attnum = pair.target
WHERE contype IN ('p', 'u', 'f') AND own_home.nspname !~ '^pg_'
ORDER BY contype <> 'p', conname, place
"""


class PostgreSQLDatabase(ServerDatabase):
    """The session keeps its search path, role and time zone, and is left as it was found."""

    title = "PostgreSQL"
    sqlglot_dialect = "postgres"
    collates = True

    def __init__(
        self, connection: sa.Connection, observer: Observer, counts: bool, is_ours: bool, is_lent: bool
    ) -> None:
        """A session that is not ours may have settings that a new one lacks. A lent one may be in a transaction."""
        super().__init__(connection, observer)
        self.dialect._backslash_escapes = False  # type: ignore[attr-defined]
        self._is_ours = is_ours
        self._streaming: Any = None
        self._failure: RelmineError | None = None
        self._settings = ["SET LOCAL standard_conforming_strings = on", *(_FOR_COUNTING if counts else ())]
        self._cancellable(lambda: self._begin(is_lent))

    def relation(self, name: str, columns: Mapping[str, Ints]) -> sa.FromClause:
        arrays = (
            sa.func.unnest(sa.literal_column(f"'{{{','.join(map(str, values.tolist()))}}}'::int[]")).label(
                key
            )
            for key, values in columns.items()
        )
        return self.step(sa.select(*arrays), name)

    def portable(self, value: Expression, column: Column) -> Expression:
        if column.kind is Kind.DECIMAL:
            # The drivers take much longer to decode a NUMERIC than the server does to spell it.
            return sa.cast(as_decimal(value), sa.Text())
        if column.kind in MOMENTS:
            # A date of `infinity` stands for "never", and no driver can give it.
            return sa.case((sa.func.isfinite(value), value))
        if column.kind in _CASTS and not column.is_binary:
            return sa.cast(value, _CASTS[column.kind])
        return value

    def _begin(self, is_lent: bool) -> None:
        if not self._connection.in_transaction():
            # This runs the engine's hooks, which may set a tenant for each transaction.
            self._end_with(self._connection.begin().rollback)
        if getattr(getattr(self._driver, "info", None), "transaction_status", 0):
            # A rollback would undo what the caller or a hook has set.
            if not is_lent:
                self._end_with(self._driver.commit)
            self._end_with(lambda: self._run("ROLLBACK TO relmine; RELEASE relmine"))
            opening = ["SAVEPOINT relmine", "SET TRANSACTION READ ONLY"]
        elif self._driver.autocommit:
            self._end_with(lambda: self._run("ROLLBACK"))
            opening = ["BEGIN", _READ_ONLY]
        else:
            self._end_with(self._driver.rollback)
            opening = [_READ_ONLY]
        self._run("; ".join([*opening, *self._settings]))

    def _read_catalog(self) -> list[Table]:
        return tables_of(self._run(_COLUMNS), self._run(_KEYS), self.sqlglot_dialect)

    def _cursor(self) -> Any:
        if self._driver.autocommit or not self.dialect.driver.startswith("psycopg"):
            return self._driver.cursor()
        return self._driver.cursor("relmine")

    def _batches(self, sql: str, kinds: Sequence[Kind] = ()) -> Iterator[pa.RecordBatch]:
        if self._arrow_connection is None:
            yield from super()._batches(sql, kinds)
            return
        with adbc.AdbcStatement(self._arrow_connection) as self._streaming:
            self._streaming.set_sql_query(sql)
            stream, _ = self._streaming.execute_query()
            with pa.RecordBatchReader.from_stream(stream) as reader:
                yield from reader

    @cached_property
    def _arrow_connection(self) -> Any:
        """Open an ADBC connection in the same snapshot, which fetches several times as fast, or return None."""
        if not self._is_ours or self.dialect.driver != "psycopg":
            return None
        # The first connection has chosen among the URL's hosts, and only that one knows the snapshot.
        own = self._driver.info
        address = conninfo.make_conninfo(own.dsn, host=own.host, port=own.port, password=own.password or None)
        try:
            server = self._cleanups.enter_context(adbc_postgresql.connect(address))
            second = self._cleanups.enter_context(adbc.AdbcConnection(server))
            second.set_autocommit(False)
            [(snapshot,)] = self._run("SELECT pg_export_snapshot()")
            with adbc.AdbcStatement(second) as statement:
                for sql in (_READ_ONLY, f"SET TRANSACTION SNAPSHOT '{snapshot}'", *self._settings):
                    statement.set_sql_query(sql)
                    statement.execute_update()
        except ImportError:
            return None
        except adbc.Error:
            # The account may be allowed one connection only.
            return None
        return second

    def _explain(self, error: Exception) -> RelmineError | None:
        # After one failure the server refuses every statement, so the first error is the cause of all.
        self._failure = self._failure or super()._explain(error)
        return self._failure

    def _interrupt(self) -> None:
        with suppress(AttributeError):
            self._driver.cancel()
        if self._streaming:
            self._streaming.cancel()
