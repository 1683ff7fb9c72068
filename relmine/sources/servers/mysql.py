"""MySQL and MariaDB are read in one read-only transaction. A reader's account cannot make temporary tables."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import sqlalchemy as sa

from relmine.arrays import Ints
from relmine.errors import InputError, RelmineError
from relmine.observer import Observer
from relmine.sources.catalog import Table
from relmine.sources.database import Query
from relmine.sources.servers.base import ServerDatabase
from relmine.sources.servers.reflection import reflect

_SYSTEM_SCHEMAS = ("information_schema", "mysql", "performance_schema", "sys")
# Unknown column, unknown function, wrong arguments.
_WRONG_SQL = (1054, 1305, 1370, 1582)


class MySQLDatabase(ServerDatabase):
    title = "MySQL"
    sqlglot_dialect = "mysql"
    collates = True
    slowness = 30.0

    def __init__(self, connection: sa.Connection, observer: Observer) -> None:
        super().__init__(connection, observer)
        is_mariadb = getattr(connection.dialect, "is_mariadb", False)
        self.dialect.name = "mariadb" if is_mariadb else "mysql"
        self.dialect._backslash_escapes = True  # type: ignore[attr-defined]
        begin = (
            "ROLLBACK",
            "SET NAMES utf8mb4",
            "SET time_zone = '+00:00', sql_mode = '', max_sort_length = 65535",
            "SET tmp_table_size = 268435456, max_heap_table_size = 268435456, sort_buffer_size = 33554432",
            *(
                ["SET join_cache_level = 4, join_buffer_size = 16777216, join_buffer_space_limit = 268435456"]
                * is_mariadb
            ),
            "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ",
            "START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY",
            "SELECT connection_id()",
        )
        [(self._session,)] = self._cancellable(lambda: list(map(self._run, begin)))[-1]

    def relation(self, name: str, columns: Mapping[str, Ints]) -> sa.FromClause:
        rows = json.dumps(
            list(zip(*(values.tolist() for values in columns.values()), strict=True)), separators=(",", ":")
        )
        paths = ", ".join(f"{key} INT PATH '$[{index}]'" for index, key in enumerate(columns))
        source = sa.text(f"JSON_TABLE('{rows}', '$[*]' COLUMNS ({paths})) AS sent")
        # DISTINCT makes the server store the rows, and then it can index them.
        return self.step(
            sa.select(*(sa.column(key, sa.Integer) for key in columns)).select_from(source).distinct(), name
        )

    def _materialize(self, query: Query, name: str, purpose: str, index: Sequence[str]) -> sa.FromClause:
        """Make the step a recursive CTE on MariaDB, which computes any other CTE again at each mention."""
        if self.dialect.name != "mariadb":
            return self.step(query, name)
        rows = sa.select(query.subquery("once")).cte(self.free_name(name), recursive=True)
        return rows.union_all(sa.select(rows).where(sa.false()))

    def _read_catalog(self) -> list[Table]:
        if self._run("SELECT database()")[0][0]:
            return reflect(self._connection, None)
        schemas = (name for (name,) in self._run("SHOW DATABASES") if name not in _SYSTEM_SCHEMAS)
        return [table for schema in schemas for table in reflect(self._connection, schema)]

    def _cursor(self) -> Any:
        unbuffered = getattr(self._connection.dialect, "_sscursor", None)
        return self._driver.cursor(unbuffered) if unbuffered else self._driver.cursor()

    def _interrupt(self) -> None:
        with suppress(sa.exc.DBAPIError), self._connection.engine.connect() as second:
            second.exec_driver_sql(f"KILL QUERY {self._session}")

    def _explain(self, error: Exception) -> RelmineError | None:
        if error.args and error.args[0] in _WRONG_SQL:
            return InputError(f"MySQL says: {error.args[-1]}")
        return super()._explain(error)
