"""Every kind of file becomes a table through these classes and pieces of SQL."""

import glob
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import duckdb

from relmine.errors import InputError
from relmine.options.source import FileOptions
from relmine.sources.duckdb_file import quoted


class NotATable(InputError):
    """The file is not broken data but something else, which a folder may hold beside its data."""


@dataclass(frozen=True)
class FileTable:
    name: str
    typed_by_people: bool
    notes: tuple[str, ...] = ()
    """The notes say what was skipped or assumed."""
    doubts: Mapping[str, str] = field(default_factory=dict)
    """Each column that can be read in two ways has an error here, which is raised if it is used."""


@dataclass(frozen=True)
class Target:
    """A target is one table to make: on which connection, from which file or sheet, and under which name."""

    connection: duckdb.DuckDBPyConnection
    path: Path
    name: str
    options: FileOptions
    sheet: str | None = None

    @property
    def origin(self) -> str:
        """Name the file or sheet for notes and errors."""
        return self.path.name if self.sheet is None else f"sheet {self.sheet!r} of {self.path.name}"

    def rows(self, query: str) -> list[tuple[Any, ...]]:
        return self.connection.execute(query).fetchall()

    def create(self, query: str, kind: str = "TABLE") -> None:
        # Asked first, because a failed CREATE would abort the caller's transaction.
        if self.rows(
            "SELECT 1 FROM (SELECT table_name FROM duckdb_tables() WHERE temporary "
            "UNION ALL SELECT view_name FROM duckdb_views() WHERE temporary) "
            f"WHERE lower(table_name) = lower({literal(self.name)})"
        ):
            raise InputError(
                f"{self.origin} would be a second table named {self.name!r}. Rename or move one of the two."
            )
        self.connection.execute(f"CREATE TEMP {kind} {quoted(self.name)} AS {query}")

    @contextmanager
    def scratch(self, query: str) -> Iterator[str]:
        """Yield the name of a table that holds the query's rows, in order, until the block ends."""
        name = f"relmine_{uuid.uuid4().hex}"
        self.connection.execute(f"CREATE TEMP TABLE {name} AS {query}")
        try:
            yield name
        finally:
            with suppress(duckdb.TransactionException):
                self.connection.execute(f"DROP TABLE {name}")


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def literals(texts: Iterable[str]) -> str:
    return ", ".join(map(literal, texts))


def path_literal(path: Path) -> str:
    """Quote a path for DuckDB, which would otherwise read it as a glob pattern."""
    return literal(glob.escape(str(path.resolve())))


def first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0].split(" Error: ", 1)[-1]


def excerpt(text: str) -> str:
    """Quote a file's text for a message, cut short and with its control characters escaped."""
    return repr(text if len(text) <= 50 else text[:49] + "…")
