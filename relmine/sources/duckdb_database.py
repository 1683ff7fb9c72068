"""DuckDB serves its own files, and everything that is read into it."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa
import sqlalchemy as sa

from relmine.arrays import Ints, to_arrow
from relmine.errors import InputError, RelmineError
from relmine.observer import Observer
from relmine.options.source import FileOptions
from relmine.sources import files, preamble
from relmine.sources.catalog import RESULT_MARK, Column, ForeignKey, Kind, Table
from relmine.sources.database import BATCH_ROWS, Database, Query, first_line, table_like
from relmine.sources.duckdb_dialect import DuckDBDialect
from relmine.sources.duckdb_file import open_duckdb
from relmine.sources.functions import Expression

_CATALOG = f"""
SELECT database_name, schema_name, table_name, column_name, data_type, table_oid
FROM duckdb_columns() WHERE NOT internal AND database_name <> 'system' AND schema_name <> 'relmine_meta'
  AND table_oid NOT IN (SELECT table_oid FROM duckdb_tables() WHERE starts_with(comment, '{RESULT_MARK}'))
"""
_CONSTRAINTS = """
SELECT table_oid, constraint_type, constraint_column_names, referenced_table, referenced_column_names
FROM duckdb_constraints() WHERE constraint_type IN ('PRIMARY KEY', 'UNIQUE', 'FOREIGN KEY')
"""
# The catalog does not give a column's collation, and a view inherits those of its tables.
_SESSION = """
SELECT current_database(), current_schema(),
  current_setting('default_collation') <> '' OR EXISTS (FROM duckdb_tables() WHERE contains(upper(sql), 'COLLATE'))
"""
# A registered frame is such a view, and its rows stay as they are.
_FRAME = re.compile(r"AS SELECT \* FROM \w+_scan\(\) AS __duckdb_source_\w+;$")
_LEAST_MEMORY = 400 * 2**20
_KINDS = {
    "VARCHAR": Kind.TEXT,
    "ENUM": Kind.TEXT,
    "BOOLEAN": Kind.BOOLEAN,
    "DOUBLE": Kind.FLOAT,
    "FLOAT": Kind.FLOAT,
    "DECIMAL": Kind.DECIMAL,
    "DATE": Kind.DATE,
    "TIME": Kind.CLOCK,
}


class DuckDBDatabase(Database):
    dialect = DuckDBDialect(paramstyle="named")
    sqlglot_dialect = "duckdb"
    keeps_tables = True
    has_exact_keys = True

    def __init__(
        self, connection: duckdb.DuckDBPyConnection, observer: Observer, release: Callable[[], None]
    ) -> None:
        super().__init__(observer)
        self._connection = connection
        self._files: dict[str, files.FileTable] = {}
        self._origins: dict[str, preamble.Origin] = {}
        self._queried: set[Table] = set()
        connection.begin()
        self._cleanups.callback(release)
        self._cleanups.callback(self._roll_back)

    def add_files(self, path: Path, options: FileOptions, keeps_apart: Callable[[str], bool]) -> None:
        """Read a file, folder, glob or workbook as temporary tables."""
        self.observer.stage(f"Read {path.name}")
        tables = self._cancellable(lambda: files.read_tables(self._connection, path, options, keeps_apart))
        spelling = {each.name: getattr(options, each.name) for each in fields(FileOptions)}
        apart = [table.name for table in tables if len(tables) > 1 and keeps_apart(table.name)]
        advice = preamble.advice_on(path, spelling | {"apart": apart})
        for table in tables:
            self._files[table.name] = table
            self._origins[table.name] = preamble.Origin(table.select, () if table.select else advice)
            self.notes.extend(table.notes)

    def _with_preamble(self, sql: str) -> str:
        return preamble.with_preamble(sql, preamble.named_in(sql, self._origins))

    def files_of(self, tables: Sequence[str]) -> list[Path]:
        return [path.absolute() for name in tables if name in self._files for path in self._files[name].paths]

    def limit_memory(self, size: int) -> None:
        """Make DuckDB spill to disk beyond this many bytes, or beyond the least that it can work in."""
        [(before,)] = self._connection.execute("SELECT current_setting('memory_limit')").fetchall()
        self._connection.execute(f"SET memory_limit = '{max(size, _LEAST_MEMORY)}B'")
        # The program may have the same file open elsewhere, and the setting is shared.
        other = self._connection.cursor()
        self._cleanups.callback(lambda: other.execute(f"SET memory_limit = '{before}'").close())

    def leave_transaction(self) -> None:
        """Let each statement stand alone, so that one that fails or is interrupted loses no table."""
        self._connection.commit()

    def execute(self, sql: str) -> list[tuple[Any, ...]]:
        return self._cancellable(lambda: self._connection.execute(sql).fetchall())

    def add_frame(self, name: str, frame: Any) -> None:
        self._cancellable(lambda: self._connection.register(name, frame))

    def append(self, table: str, batch: pa.RecordBatch) -> None:
        """Add rows to a table, whose columns say what each value is cast to."""
        # `pa.table` would import pandas.
        rows = pa.Table.from_batches([batch])
        self._cancellable(lambda: self._connection.from_arrow(rows).insert_into(table))

    def stacked(
        self, key: Expression, name: str, **columns: Sequence[Expression]
    ) -> "sa.Select[*tuple[Any, ...]]":
        """Unlike a cross join, this leaves a key's rows together, and they are then much quicker to gather."""
        lists = (
            sa.func.unnest(sa.func.list_value(*values)).label(label) for label, values in columns.items()
        )
        return sa.select(key, *lists)

    def _materialize(self, query: Query, name: str, purpose: str, index: Sequence[str]) -> sa.FromClause:
        table = table_like(self.free_name(name), query)
        self.execute(self._statement(query, purpose, f"CREATE TEMPORARY TABLE {table.name} AS "))
        return table

    def relation(self, name: str, columns: Mapping[str, Ints]) -> sa.FromClause:
        name = self.free_name(name)
        self.add_frame(name, pa.table({key: to_arrow(values) for key, values in columns.items()}))
        return sa.table(name, *(sa.column(key, sa.Integer) for key in columns))

    def _read_catalog(self) -> list[Table]:
        run = self._connection.execute
        [(home, home_schema, tables_collate)] = run(_SESSION).fetchall()
        views = dict(run("SELECT view_oid, sql FROM duckdb_views() WHERE NOT internal").fetchall())
        self.collates = tables_collate or any("COLLATE" in (sql or "").upper() for sql in views.values())
        columns: dict[tuple[str | None, str, int], list[Column]] = {}
        for database, schema, name, column, type_name, oid in run(_CATALOG).fetchall():
            if database not in (home, "temp"):
                schema = f"{database}.{schema}"
            elif database == "temp" or schema == home_schema:
                schema = None
            file = self._files.get(name) if database == "temp" else None
            doubt = file.doubts.get(column) if file else None
            is_exact = type_name == "VARCHAR" and not self.collates
            described = Column(column, _kind(type_name), doubt, is_exact, is_binary=type_name == "BLOB")
            columns.setdefault((schema, name, oid), []).append(described)
        tables = {
            oid: Table(
                name,
                tuple(found),
                schema,
                is_view=oid in views and name not in self._files,
                typed_by_people=name in self._files and self._files[name].typed_by_people,
            )
            for (schema, name, oid), found in columns.items()
        }
        for oid, kind, names, parent, keys in run(_CONSTRAINTS).fetchall():
            if oid in tables:
                tables[oid] = _with_constraint(tables[oid], kind, tuple(names), parent, tuple(keys or ()))
        self._queried = {t for oid, t in tables.items() if t.is_view and not _FRAME.search(views[oid])}
        return list(tables.values())

    def _may_change(self, table: Table) -> bool:
        return table in self._queried

    def _table(self, sql: str) -> pa.Table:
        return self._connection.sql(sql).to_arrow_table()

    def _batches(self, sql: str) -> Iterator[pa.RecordBatch]:
        with self._connection.sql(sql).to_arrow_reader(BATCH_ROWS) as reader:
            yield from reader

    def _progress(self) -> float | None:
        percent = self._connection.query_progress()
        return percent / 100 if percent > 0 else None

    def _interrupt(self) -> None:
        self._connection.interrupt()

    def _explain(self, error: Exception) -> RelmineError | None:
        if isinstance(error, duckdb.ProgrammingError | duckdb.DataError):
            return InputError(f"DuckDB says: {first_line(error)}")
        # An error in the middle of a stream comes through Arrow.
        if isinstance(error, duckdb.Error | OSError | pa.ArrowException):
            return RelmineError(f"DuckDB failed: {first_line(error)}")
        return None

    def _roll_back(self) -> None:
        # Rolling back also drops every temporary table and view.
        with suppress(duckdb.Error):
            self._connection.rollback()


def in_memory(
    frames: Mapping[str, Any], observer: Observer, advice: Sequence[str] = preamble.FRAMES
) -> DuckDBDatabase:
    """Make a database of these tables. The `advice` tells a user how to have them in another."""
    database = owning(open_duckdb(), observer)
    for name, frame in frames.items():
        database.add_frame(name, frame)
        database._origins[name] = preamble.Origin(advice=advice)
    return database


def copy_of(source: Database, table: Table) -> tuple[Database, Table]:
    """Copy another database's table into DuckDB, for as long as that database is open."""
    copy = in_memory(
        {table.alias: source.fetch(sa.select(table.sql), f"Fetch {table.name}")},
        source.observer,
        preamble.COPIED,
    )
    source.on_close(copy.close)
    return copy, copy.tables[0]


def owning(connection: duckdb.DuckDBPyConnection, observer: Observer) -> DuckDBDatabase:
    return DuckDBDatabase(prepared(connection), observer, connection.close)


def prepared(connection: duckdb.DuckDBPyConnection) -> duckdb.DuckDBPyConnection:
    """Set up a connection of our own, which a user's connection must be spared."""
    connection.execute("SET enable_progress_bar_print = false; SET enable_progress_bar = true")
    connection.execute("SET SESSION TimeZone = 'UTC'")
    return connection


def _kind(type_name: str) -> Kind:
    base = type_name.partition("(")[0]
    if type_name.endswith("]"):
        return Kind.LIST
    if base.startswith("TIMESTAMP"):
        return Kind.ZONED if "TZ" in base or "ZONE" in base else Kind.TIMESTAMP
    if base.endswith(("INT", "INTEGER")) or (base == "DECIMAL" and type_name.endswith(",0)")):
        return Kind.INTEGER
    return _KINDS.get(base, Kind.OTHER)


def _with_constraint(
    table: Table, kind: str, names: tuple[str, ...], parent: str, keys: tuple[str, ...]
) -> Table:
    if kind == "FOREIGN KEY":
        return replace(
            table, foreign_keys=(*table.foreign_keys, ForeignKey(names, parent, table.schema, keys))
        )
    return replace(table, keys=(names, *table.keys) if kind == "PRIMARY KEY" else (*table.keys, names))
