"""SQLite is opened read-only. Temporary tables live in a file of their own."""

import sqlite3
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path

import sqlalchemy as sa
from sqlalchemy.dialects.sqlite.base import SQLiteCompiler

from relmine.arrays import Ints
from relmine.errors import InputError, RelmineError
from relmine.observer import Observer
from relmine.sources.catalog import RESULT_MARK, Column, Kind, Table
from relmine.sources.database import Query, table_like
from relmine.sources.servers.base import ServerDatabase
from relmine.sources.servers.reflection import reflect
from relmine.sources.servers.sqlite_file import safe_to_open
from relmine.sources.settled import CopyingCompiler

_KIND_OF_STORAGE = {"integer": Kind.INTEGER, "real": Kind.FLOAT, "text": Kind.TEXT}


class _Compiler(CopyingCompiler, SQLiteCompiler):
    pass


class SQLiteDatabase(ServerDatabase):
    title = "SQLite"
    sqlglot_dialect = "sqlite"
    keeps_tables = True
    mixes_types = collates = True
    slowness = 15.0

    def __init__(self, source: Path | sqlite3.Connection, observer: Observer) -> None:
        with ExitStack() as stack:
            driver = _open(stack.enter_context(safe_to_open(source)) if isinstance(source, Path) else source)
            remove_copy = stack.pop_all().close
        # SQLite does not check that text is UTF-8, and one bad cell must not stop a command.
        driver.text_factory = lambda text: text.decode(errors="backslashreplace")
        driver.create_function("bit_count", 1, int.bit_count, deterministic=True)
        super().__init__(sa.create_engine("sqlite://", creator=lambda: driver).connect(), observer)
        self.dialect.statement_compiler = _Compiler
        self.on_close(remove_copy)
        self._end_with(self._connection.invalidate)
        self._run("PRAGMA temp.cache_size = -100000")
        self._run("PRAGMA cache_size = -100000")
        self._run("BEGIN")

    def settle(self, table: Table, query: str | None = None) -> None:
        """A copy loses its columns' collations, so a query too is copied only if its rows may change."""
        super().settle(table, query if query and self._is_open and self._may_change(table) else None)

    def _may_change(self, table: Table) -> bool:
        """Within one transaction, only a draw at random gives other rows."""
        if not (table.is_view or table.derived is not None):
            return False
        program = self._cancellable(lambda: self._run(f"EXPLAIN {self.compile(sa.select(table.sql))}"))
        return any(
            opcode == "Function" and str(name).startswith("random")
            for _, opcode, _, _, _, name, *_ in program
        )

    def _materialize(self, query: Query, name: str, purpose: str, index: Sequence[str]) -> sa.FromClause:
        table = table_like(self.free_name(name), query)
        sql = self._statement(query, purpose, f"CREATE TEMPORARY TABLE {table.name} AS ")
        self._cancellable(lambda: self._run(sql))
        self._cancellable(lambda: self._index(table.name, index))
        return table

    def relation(self, name: str, columns: Mapping[str, Ints]) -> sa.FromClause:
        name = self.free_name(name)
        rows = zip(*(values.tolist() for values in columns.values()), strict=True)

        def send() -> None:
            self._run(f"CREATE TEMPORARY TABLE {name} ({', '.join(columns)})")
            self._driver.executemany(f"INSERT INTO {name} VALUES ({', '.join('?' * len(columns))})", rows)
            self._index(name, list(columns))

        self._cancellable(send)
        return sa.table(name, *(sa.column(key, sa.Integer) for key in columns))

    def _index(self, table: str, columns: Sequence[str]) -> None:
        if columns:
            self._run(
                f"CREATE INDEX temp.{self.free_name(f'{table}_index')} ON {table} ({', '.join(columns)})"
            )
        self._run(f"ANALYZE temp.{table}")

    def _read_catalog(self) -> list[Table]:
        listing = (
            "SELECT name FROM sqlite_master WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*'"
            f" AND NOT instr(sql, '(/* {RESULT_MARK}')"
        )
        tables = []
        for (name,) in sorted(self._run(listing)):
            # A view can outlive its tables, and a virtual table can need an extension.
            with suppress(sa.exc.OperationalError):
                tables += reflect(self._connection, self.sqlglot_dialect, None, [name])
        return [
            replace(table, columns=tuple(self._typed(table, c) for c in table.columns)) for table in tables
        ]

    def _typed(self, table: Table, column: Column) -> Column:
        """Infer a column's kind from its values if it declares no type, or an unknown one that passes for NUMERIC."""
        if column.kind not in (Kind.OTHER, Kind.DECIMAL) or (table.is_view and column.kind is Kind.DECIMAL):
            return column
        value = table.sql.c[column.name]
        first = sa.select(sa.func.typeof(value)).where(value.is_not(None)).limit(100)
        storage = {kind for (kind,) in self._run(self.compile(first))}
        found = next((name for name in ("text", "real", "integer") if name in storage), "")
        if "blob" in storage:
            return replace(column, kind=Kind.OTHER, is_binary=True)
        return replace(column, kind=_KIND_OF_STORAGE.get(found, column.kind), is_binary=False)

    def _interrupt(self) -> None:
        self._driver.interrupt()

    def _explain(self, error: Exception) -> RelmineError | None:
        code = getattr(getattr(error, "orig", error), "sqlite_errorcode", None)
        if code in (sqlite3.SQLITE_ERROR, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT):
            return InputError(f"SQLite says: {getattr(error, 'orig', error)}")
        return super()._explain(error)


def _open(source: Path | sqlite3.Connection) -> sqlite3.Connection:
    location = f"{source.resolve().as_uri()}?mode=ro" if isinstance(source, Path) else ":memory:"
    try:
        driver = sqlite3.connect(location, uri=True, isolation_level=None, check_same_thread=False)
        if not isinstance(source, Path):
            # The user's connection belongs to their thread.
            if source.in_transaction:
                raise InputError("the SQLite connection is inside a transaction. Commit or roll back first.")
            source.backup(driver)
        driver.execute("SELECT count(*) FROM sqlite_master").fetchall()
    except sqlite3.Error as error:
        raise InputError(
            f"cannot open {source if isinstance(source, Path) else 'the database'}: {error}."
        ) from None
    return driver
