"""SQLite changes definitions and rows in one transaction. The mark is a comment in the table's definition."""

import re
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Self

from relmine.errors import RelmineError
from relmine.output.tables.rows import AS_JSON, AS_TEXT, Field, Form, Rows
from relmine.output.tables.writer import WAIT_SECONDS, Existing, Name, Writer

_FORMS = {
    "whole": Form("INTEGER"),
    "decimal": Form("NUMERIC", AS_TEXT),
    "float": Form("REAL"),
    "boolean": Form("BOOLEAN"),
    "date": Form("DATE", AS_TEXT),
    "timestamp": Form("TIMESTAMP", AS_TEXT),
    "zoned": Form("TIMESTAMP", "CAST(CAST({0} AS TIMESTAMP) AS VARCHAR)"),
    "bytes": Form("BLOB"),
    "nested": Form("TEXT", AS_JSON),
}
_TEXT = Form("TEXT", AS_TEXT)
_COMMENT = re.compile(r"\(/\* (.*?) \*/")


class SQLiteWriter(Writer):
    title = "SQLite"

    @classmethod
    @contextmanager
    def opened(cls, address: Path) -> Iterator[Self]:
        try:
            with closing(sqlite3.connect(address, timeout=WAIT_SECONDS, isolation_level=None)) as connection:
                yield cls(connection)
        except sqlite3.Error as error:
            raise RelmineError(f"cannot write into {address}: {error}.") from None

    @classmethod
    def _problem_with(cls, name: Name) -> str | None:
        return None if name.schema in (None, "main") else "there are no schemas"

    def _begin(self, names: list[Name]) -> None:
        # Changes then stay in memory until the commit, so readers are locked out only for that moment.
        self._run("PRAGMA cache_spill = off")
        self._run("PRAGMA foreign_keys = off")
        self._run("BEGIN IMMEDIATE")

    def _existing(self, name: Name) -> Existing | None:
        listing = "SELECT type, sql FROM sqlite_master WHERE name = ? COLLATE NOCASE AND type <> 'trigger'"
        for kind, sql in self._run(listing, name.table):
            if kind != "table" or not (comment := _COMMENT.search(sql)):
                return Existing(None, {})
            return Existing(
                comment[1], dict(self._run("SELECT name, type FROM pragma_table_info(?)", name.table))
            )
        return None

    def _form(self, field: Field, rows: Rows) -> Form:
        is_whole = field.family == "decimal" and not field.scale
        # SQLite would round a whole number that needs more than 64 bits.
        if is_whole and rows.has(f"{field.value} IS NOT NULL AND try_cast({field.value} AS BIGINT) IS NULL"):
            return _TEXT
        return _FORMS.get(field.family, _TEXT)

    def _create(self, name: Name, forms: Mapping[str, Form]) -> None:
        self._run(f"CREATE TABLE {self._quoted(name)} (/* {name.mark} */ {self._definitions(forms)})")

    def _fill(self, name: Name, rows: Rows, forms: Mapping[str, Form], is_new: bool) -> None:
        places = ", ".join("?" * len(forms))
        insert = f"INSERT INTO {self._quoted(name)} ({self._columns(forms)}) VALUES ({places})"
        for batch in rows.tuples(forms):
            self._connection.executemany(insert, batch)
