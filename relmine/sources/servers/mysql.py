"""MySQL and MariaDB are read in one read-only transaction. A reader's account cannot make temporary tables."""

import json
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import sqlalchemy as sa

from relmine.arrays import Ints
from relmine.errors import InputError, RelmineError
from relmine.observer import Observer
from relmine.sources import functions as fn
from relmine.sources.catalog import MOMENTS, RESULT_MARK, Column, Kind, Table
from relmine.sources.database import Query
from relmine.sources.servers.base import ServerDatabase
from relmine.sources.servers.listing import tables_of

# Unknown column, unknown function, wrong arguments.
_WRONG_SQL = (1054, 1305, 1370, 1582)
_TIMESTAMP_CODE = 7
_IN_REACH = """coalesce(
  {0}.table_schema = database(), {0}.table_schema NOT IN ('information_schema', 'mysql', 'performance_schema', 'sys')
)"""
_COLUMNS = f"""
SELECT nullif(c.table_schema, database()), c.table_name,
  (c.table_schema, c.table_name) IN (SELECT table_schema, table_name FROM information_schema.views),
  c.column_name, CAST(c.column_type AS CHAR)
FROM information_schema.columns c WHERE {_IN_REACH.format("c")}
ORDER BY c.table_schema, c.table_name, c.ordinal_position
"""
_RESULTS = f"""
SELECT nullif(t.table_schema, database()), t.table_name FROM information_schema.tables t
WHERE {_IN_REACH.format("t")} AND instr(t.table_comment, '{RESULT_MARK}') = 1
"""
_KEYS = f"""
SELECT nullif(k.table_schema, database()), k.table_name, k.constraint_name, k.column_name,
  nullif(k.referenced_table_schema, database()), k.referenced_table_name, k.referenced_column_name
FROM information_schema.key_column_usage k WHERE {_IN_REACH.format("k")}
ORDER BY k.constraint_name <> 'PRIMARY', k.constraint_name, k.ordinal_position
"""
_FOR_COUNTING = {
    "max_sort_length": 65535,
    "tmp_table_size": 2**28,
    "max_heap_table_size": 2**28,
    "sort_buffer_size": 2**25,
}
_FOR_COUNTING_IN_MARIADB = {
    "join_cache_level": 4,
    "join_buffer_size": 2**24,
    "join_buffer_space_limit": 2**28,
}


class MySQLDatabase(ServerDatabase):
    """The session keeps its time zone and its way of reading SQL, and is left as it was found."""

    title = "MySQL"
    sqlglot_dialect = "mysql"
    collates = True

    def __init__(self, connection: sa.Connection, observer: Observer, counts: bool) -> None:
        super().__init__(connection, observer)
        self.dialect.name = "mariadb" if getattr(connection.dialect, "is_mariadb", False) else "mysql"
        self._cancellable(lambda: self._begin(counts))

    def portable(self, value: fn.Expression, column: Column) -> fn.Expression:
        if column.kind not in MOMENTS:
            return value
        # MySQL has dates with a day or a month of zero, which mean that the date is unknown.
        is_date = sa.func.to_days(value).is_not(None)
        return sa.case((is_date, fn.in_utc(value) if column.kind is Kind.ZONED else value))

    def _begin(self, counts: bool) -> None:
        [(self._session, mode)] = self._run("SELECT connection_id(), @@sql_mode")
        self.dialect._backslash_escapes = "NO_BACKSLASH_ESCAPES" not in mode  # type: ignore[attr-defined]
        if counts:
            lenient = ",".join(part for part in mode.split(",") if part not in ("ONLY_FULL_GROUP_BY", "ANSI"))
            own = _FOR_COUNTING_IN_MARIADB if self.dialect.name == "mariadb" else {}
            self._set({"sql_mode": lenient, **_FOR_COUNTING, **own})
        # Starting a transaction would commit one that the caller has open.
        if not self._connection.in_transaction():
            self._end_with(self._connection.begin().rollback)
            self._end_with(lambda: self._run("ROLLBACK"))
            self._run("COMMIT")
            self._run("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
            self._run("START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY")

    def _set(self, variables: Mapping[str, object]) -> None:
        """Change variables of the session until it closes."""

        def assign(values: Iterable[object]) -> None:
            pairs = zip(variables, values, strict=True)
            self._run("SET " + ", ".join(f"{name} = {value!r}" for name, value in pairs))

        [before] = self._run("SELECT " + ", ".join(f"@@{name}" for name in variables))
        self._end_with(lambda: assign(before))
        assign(variables.values())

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
        results = set(self._run(_RESULTS))
        columns = (column for column in self._run(_COLUMNS) if column[:2] not in results)
        return tables_of(columns, self._run(_KEYS), self.sqlglot_dialect)

    def _type_name(self, type_code: Any) -> str | None:
        return "timestamp" if type_code == _TIMESTAMP_CODE else None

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
