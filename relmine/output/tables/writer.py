"""Every database replaces a table by the same steps, and only if the table bears relmine's mark."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, closing, contextmanager
from typing import Any, ClassVar, NamedTuple, Self

import sqlalchemy as sa

from relmine.caller import setting
from relmine.errors import InputError, RelmineError
from relmine.output.tables.rows import Field, Form, Rows
from relmine.sources.catalog import RESULT_MARK
from relmine.sources.database import first_line
from relmine.sources.duckdb_file import quoted
from relmine.sources.passwords import shown, without_password
from relmine.sources.servers.connecting import engine_for, opened

WAIT_SECONDS = 30
"""A writer waits this long for a lock that another session holds."""


class Name(NamedTuple):
    schema: str | None
    table: str

    def __str__(self) -> str:
        return ".".join(self.parts)

    @property
    def parts(self) -> list[str]:
        return [part for part in self if part]

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.table.casefold().encode()).hexdigest()[:12]

    @property
    def mark(self) -> str:
        """This is the table's comment. It depends on the name, so that a renamed table or a copy is kept."""
        return f"{RESULT_MARK} {self.digest}"

    def may_be(self, other: "Name") -> bool:
        """Tell whether both names could mean one table. A name without a schema could be in any."""
        schemas = {name.schema.casefold() for name in (self, other) if name.schema}
        return self.digest == other.digest and len(schemas) <= 1


class Existing(NamedTuple):
    """This is whatever has the table's name now. Only a plain table's comment is given."""

    comment: str | None
    types: dict[str, str]
    is_pointed_at: bool = False


class Writer(ABC):
    """A writer is one connection. Closing it rolls back whatever has not been committed."""

    title: ClassVar[str]

    def __init__(self, connection: Any) -> None:
        self._connection = connection

    @classmethod
    @abstractmethod
    def opened(cls, address: Any) -> AbstractContextManager[Self]:
        """Connect, and turn the driver's errors into relmine's."""

    @classmethod
    def name_of(cls, text: str) -> Name:
        *schemas, table = parts = text.split(".")
        if len(schemas) > 1 or not all(part and part.isprintable() for part in parts):
            raise InputError(
                f"{setting('into_table')} cannot be {text!r}: write it as table or schema.table."
            )
        name = Name(schemas[0] if schemas else None, table)
        if problem := cls._problem_with(name):
            raise InputError(f"{setting('into_table')} cannot be {text!r}: in {cls.title}, {problem}.")
        return name

    def check(self, name: Name) -> None:
        """Refuse a table that is another's, or that this account cannot write. Nothing is committed."""
        self._begin([name])
        if self._ours(name):
            self._run(f"DELETE FROM {self._quoted(name)} WHERE 1 = 0")
        else:
            self._create(name, {"trial": Form("integer")})

    def stage(self, tables: Mapping[Name, Rows]) -> None:
        """Put the new rows in the place of the old, unseen by readers until `commit`."""
        self._begin(list(tables))
        forms = {
            name: {field.name: self._form(field, rows) for field in rows.fields}
            for name, rows in tables.items()
        }
        # MySQL commits at each change of a definition, so all of those come before any change of rows.
        reused = [name for name in tables if self._make_fit(name, forms[name])]
        for name in reused:
            # Unlike TRUNCATE or a new table, this leaves the old rows to transactions that began earlier.
            self._run(f"DELETE FROM {self._quoted(name)}")
        for name, rows in tables.items():
            self._fill(name, rows, forms[name], is_new=name not in reused)

    def commit(self) -> None:
        self._connection.commit()

    def _make_fit(self, name: Name, forms: Mapping[str, Form]) -> bool:
        """Give the table these columns, and tell whether it had them already, and so still has its rows."""
        existing = self._ours(name)
        if existing is None:
            self._create(name, forms)
        elif self._fits(existing, forms):
            return True
        else:
            self._reshape(name, existing, forms)
        return False

    def _ours(self, name: Name) -> Existing | None:
        existing = self._existing(name)
        if existing and existing.comment != name.mark:
            raise InputError(
                f"{name} exists, and relmine did not make it under that name, so it is not replaced. "
                f"Give {setting('into_table')} another name."
            )
        if existing and existing.is_pointed_at:
            raise InputError(
                f"a foreign key points at {name}, so replacing its rows could change another table. "
                f"Drop that key, or give {setting('into_table')} another name."
            )
        return existing

    def _fits(self, existing: Existing, forms: Mapping[str, Form]) -> bool:
        return existing.types == {column: form.type for column, form in forms.items()}

    def _reshape(self, name: Name, existing: Existing, forms: Mapping[str, Form]) -> None:
        """Leave an empty table with these columns in the place of the existing one."""
        self._run(f"DROP TABLE {self._quoted(name)}")
        self._create(name, forms)

    def _create(self, name: Name, forms: Mapping[str, Form]) -> None:
        self._run(f"CREATE TABLE {self._quoted(name)} ({self._definitions(forms)})")
        self._run(f"COMMENT ON TABLE {self._quoted(name)} IS '{name.mark}'")

    def _definitions(self, forms: Mapping[str, Form]) -> str:
        return ", ".join(f"{self._quote(column)} {form.type}" for column, form in forms.items())

    def _columns(self, forms: Mapping[str, Form]) -> str:
        return ", ".join(map(self._quote, forms))

    def _quoted(self, name: Name) -> str:
        return ".".join(map(self._quote, name.parts))

    def _quote(self, word: str) -> str:
        return quoted(word)

    def _run(self, sql: str, *values: object) -> list[tuple[Any, ...]]:
        with closing(self._connection.cursor()) as cursor:
            # Without values, drivers leave a per cent sign in a name alone.
            cursor.execute(sql, *([values] if values else []))
            return list(cursor.fetchall()) if cursor.description else []

    @classmethod
    def _problem_with(cls, name: Name) -> str | None:
        """Say why this database cannot have a table of that name, if it cannot."""
        return None

    @abstractmethod
    def _begin(self, names: list[Name]) -> None:
        """Start the transaction, once no other run is writing these tables."""

    @abstractmethod
    def _existing(self, name: Name) -> Existing | None: ...

    @abstractmethod
    def _form(self, field: Field, rows: Rows) -> Form: ...

    @abstractmethod
    def _fill(self, name: Name, rows: Rows, forms: Mapping[str, Form], is_new: bool) -> None: ...


@contextmanager
def server_connection(url: sa.URL) -> Iterator[Any]:
    """Yield the driver's own connection to a server, whose errors are reported without the password."""
    engine = engine_for(url)
    connection = opened(engine)
    try:
        yield connection.connection.dbapi_connection
    except engine.dialect.loaded_dbapi.Error as error:
        cause = without_password(first_line(error), url)
        raise RelmineError(f"cannot write into {shown(url)}: {cause}") from None
    finally:
        # The server rolls back by itself, where an interrupted connection could not be asked to.
        connection.invalidate()
        connection.close()


def lookalike_error(title: str) -> InputError:
    """Return the error for a server that speaks a database's protocol without having its transactions."""
    return InputError(
        f"this server only resembles {title}, and its tables cannot be replaced in one step. "
        "Write to a Parquet file instead."
    )
