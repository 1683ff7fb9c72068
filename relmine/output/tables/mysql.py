"""MySQL cannot undo a change of definition, so a table with new columns is filled as a draft, and renamed."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any, Self

import sqlalchemy as sa

from relmine.caller import setting
from relmine.errors import InputError, RelmineError
from relmine.output.tables.rows import AS_JSON, AS_TEXT, Field, Form, Rows
from relmine.output.tables.writer import (
    WAIT_SECONDS,
    Existing,
    Name,
    Writer,
    lookalike_error,
    server_connection,
)

_NAME_CHARACTERS = 64
_LOOKALIKES = re.compile("TiDB|Vitess|SingleStore|MemSQL|StarRocks|Doris|ClickHouse", re.IGNORECASE)
_FORMS = {
    "whole": Form("bigint"),
    # MySQL has neither infinity nor NaN.
    "float": Form("double", "CASE WHEN isfinite({0}) THEN {0} END"),
    "boolean": Form("tinyint(1)"),
    "date": Form("date"),
    "timestamp": Form("datetime(6)", "CAST({0} AS TIMESTAMP)"),
    "zoned": Form("datetime(6)", "CAST({0} AS TIMESTAMP)"),
    "bytes": Form("longblob"),
    "nested": Form("json", AS_JSON),
}
_TEXT = Form("longtext", AS_TEXT)
# A binary collation can be joined with any other, where two of the others cannot.
_STORAGE = "ENGINE = InnoDB CHARACTER SET utf8mb4 COLLATE utf8mb4_bin"
_HERE = "table_schema = coalesce(%s, database()) AND table_name = %s"
_POINTING = """
SELECT 1 FROM information_schema.referential_constraints
WHERE unique_constraint_schema = coalesce(%s, database()) AND referenced_table_name = %s
"""


class MySQLWriter(Writer):
    title = "MySQL"

    def __init__(self, connection: Any) -> None:
        super().__init__(connection)
        self._drafted: list[Name] = []

    @classmethod
    @contextmanager
    def opened(cls, address: sa.URL) -> Iterator[Self]:
        with server_connection(address.update_query_dict({"charset": "utf8mb4"})) as connection:
            writer = cls(connection)
            try:
                yield writer
            finally:
                # If the connection is lost, the next run clears up.
                with suppress(Exception):
                    connection.rollback()
                    for name in writer._drafted:
                        writer._clear_up(name)

    @classmethod
    def _problem_with(cls, name: Name) -> str | None:
        if len(name.table) > _NAME_CHARACTERS or name.table.endswith(" ") or ord(max(name.table)) > 0xFFFF:
            return f"a name has at most {_NAME_CHARACTERS} characters, no emoji and no space at its end"
        return None

    def commit(self) -> None:
        super().commit()
        moves = []
        for name in self._drafted:
            if self._ours(name):
                moves.append((name, _beside(name, "old")))
            moves.append((_beside(name, "new"), name))
        if moves:
            pairs = (f"{self._quoted(before)} TO {self._quoted(after)}" for before, after in moves)
            self._run(f"RENAME TABLE {', '.join(pairs)}")

    def _begin(self, names: list[Name]) -> None:
        [(version, home)] = self._run("SELECT concat(version(), @@version_comment), database()")
        if _LOOKALIKES.search(version):
            raise lookalike_error(self.title)
        self._run("SET sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION', autocommit = 0")
        self._run(f"SET lock_wait_timeout = {WAIT_SECONDS}, innodb_lock_wait_timeout = {WAIT_SECONDS}")
        for name in sorted(names, key=lambda name: name.digest):
            if not (name.schema or home):
                raise InputError(
                    f"the URL names no database. Add one, or give {setting('into_table')} as shop.{name}."
                )
            # A lock's name holds for the whole server, and has at most 64 characters.
            lock = Name(None, f"{name.schema or home}.{name.table}").digest
            if self._run("SELECT get_lock(%s, %s)", f"relmine_{lock}", WAIT_SECONDS) != [(1,)]:
                raise RelmineError(f"another run is still writing {name} (waited {WAIT_SECONDS} s).")
            self._clear_up(name)

    def _clear_up(self, name: Name) -> None:
        """Drop the table's draft and its predecessor, which a killed run may also have left."""
        for leftover in (_beside(name, "new"), _beside(name, "old")):
            existing = self._existing(leftover)
            if existing and existing.comment == name.mark:
                self._run(f"DROP TABLE {self._quoted(leftover)}")

    def _existing(self, name: Name) -> Existing | None:
        tables = f"SELECT table_comment, engine FROM information_schema.tables WHERE {_HERE}"
        columns = (
            f"SELECT column_name, CAST(column_type AS CHAR) FROM information_schema.columns WHERE {_HERE}"
        )
        for comment, engine in self._run(tables, *name):
            # A table that was moved to an engine without transactions fits no result, and so is made anew.
            types = dict(self._run(columns, *name)) if engine == "InnoDB" else {}
            return Existing(comment, types, bool(self._run(_POINTING, *name)))
        return None

    def _fits(self, existing: Existing, forms: Mapping[str, Form]) -> bool:
        found = {column: _plain(type_) for column, type_ in existing.types.items()}
        return found == {column: _plain(form.type) for column, form in forms.items()}

    def _form(self, field: Field, rows: Rows) -> Form:
        if field.family == "decimal":
            return Form(f"decimal(65,{field.scale})", AS_TEXT)
        return _FORMS.get(field.family, _TEXT)

    def _create(self, name: Name, forms: Mapping[str, Form]) -> None:
        self._drafted.append(name)
        draft = self._quoted(_beside(name, "new"))
        self._run(f"CREATE TABLE {draft} ({self._definitions(forms)}) {_STORAGE} COMMENT '{name.mark}'")

    def _reshape(self, name: Name, existing: Existing, forms: Mapping[str, Form]) -> None:
        self._create(name, forms)

    def _fill(self, name: Name, rows: Rows, forms: Mapping[str, Form], is_new: bool) -> None:
        target = f"{self._quoted(_beside(name, 'new') if is_new else name)} ({self._columns(forms)})"
        insert = f"INSERT INTO {target.replace('%', '%%')} VALUES ({', '.join(['%s'] * len(forms))})"
        with self._connection.cursor() as cursor:
            for batch in rows.tuples(forms):
                cursor.executemany(insert, batch)

    def _quote(self, word: str) -> str:
        return "`" + word.replace("`", "``") + "`"


def _beside(name: Name, age: str) -> Name:
    """Return what the table's new version is called before the swap, or its old one after it."""
    return name._replace(table=f"relmine_{age}_{name.digest}")


def _plain(type_: str) -> str:
    """Spell a type alike for both servers: MariaDB lists JSON as text, and integers with a width."""
    return re.sub(r"int\(\d+\)", "int", type_).replace("json", "longtext")
