"""PostgreSQL is read in one read-only transaction. That allows no temporary tables, so every step is a CTE."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

import pyarrow as pa
import sqlalchemy as sa

from relmine.arrays import Ints
from relmine.deferred import deferred
from relmine.observer import Observer
from relmine.sources.catalog import Table
from relmine.sources.servers.base import ServerDatabase
from relmine.sources.servers.reflection import reflect

adbc = deferred("adbc_driver_postgresql.dbapi")

_BEGIN = (
    "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY",
    "SET LOCAL TimeZone = 'UTC'",
    "SET LOCAL standard_conforming_strings = on",
    # The planner has no statistics for a CTE, and a wrong guess at a nested loop never ends.
    "SET LOCAL enable_nestloop = off",
    "SET LOCAL jit = off",
    "SET LOCAL work_mem = '128MB'",
)
_READABLE = """
SELECT nullif(nspname, current_schema()), array_agg(relname::text)
FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace
WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND NOT relispartition
  AND nspname !~ '^(pg_|information_schema$)'
  AND has_schema_privilege(relnamespace, 'USAGE') AND has_any_column_privilege(pg_class.oid, 'SELECT')
GROUP BY nspname ORDER BY nspname
"""


class PostgreSQLDatabase(ServerDatabase):
    title = "PostgreSQL"
    sqlglot_dialect = "postgres"
    slowness = 15.0

    def __init__(self, connection: sa.Connection, observer: Observer, may_reconnect: bool) -> None:
        """Pass `may_reconnect=False` for a user's engine, whose sessions may have settings that a new one lacks."""
        super().__init__(connection, observer)
        self.dialect._backslash_escapes = False  # type: ignore[attr-defined]
        self._may_reconnect = may_reconnect
        self._streaming: Any = None
        self._driver.rollback()
        self._driver.autocommit = False
        self._cancellable(lambda: list(map(self._run, _BEGIN)))

    def relation(self, name: str, columns: Mapping[str, Ints]) -> sa.FromClause:
        arrays = (
            sa.func.unnest(sa.literal_column(f"'{{{','.join(map(str, values.tolist()))}}}'::int[]")).label(
                key
            )
            for key, values in columns.items()
        )
        return self.step(sa.select(*arrays), name)

    def _read_catalog(self) -> list[Table]:
        return [
            table
            for schema, names in self._run(_READABLE)
            for table in reflect(self._connection, schema, names)
        ]

    def _cursor(self) -> Any:
        return self._driver.cursor("relmine")

    def _batches(self, sql: str) -> Iterator[pa.RecordBatch]:
        if self._arrow_connection is None:
            yield from super()._batches(sql)
            return
        with self._arrow_connection.cursor() as self._streaming:
            self._streaming.execute(sql)
            yield from self._streaming.fetch_record_batch()

    @cached_property
    def _arrow_connection(self) -> Any:
        """Open an ADBC connection in the same snapshot, which fetches several times as fast, or return None."""
        if not self._may_reconnect:
            return None
        address = self._connection.engine.url.set(drivername="postgresql")
        try:
            second = self._cleanups.enter_context(adbc.connect(address.render_as_string(hide_password=False)))
            [(snapshot,)] = self._run("SELECT pg_export_snapshot()")
            with second.cursor() as cursor:
                for statement in (_BEGIN[0], f"SET TRANSACTION SNAPSHOT '{snapshot}'", *_BEGIN[1:]):
                    cursor.adbc_statement.set_sql_query(statement)
                    cursor.adbc_statement.execute_update()
        except ImportError:
            return None
        except adbc.Error:
            # The account may be allowed one connection only.
            return None
        return second

    def _interrupt(self) -> None:
        self._driver.cancel()
        if self._streaming:
            self._streaming.adbc_cancel()
