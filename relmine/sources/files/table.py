"""Every kind of file becomes a table through these classes and pieces of SQL."""

import glob
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import duckdb

from relmine.errors import InputError
from relmine.options.source import FileOptions
from relmine.sources.duckdb_file import quoted
from relmine.sources.files.reading import Reading
from relmine.sources.files.recipe import Recipe, private_name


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
    paths: tuple[Path, ...] = ()
    select: str | None = None
    """This gives the same rows from the files in any DuckDB. It is None where DuckDB alone cannot read them so."""


@dataclass(frozen=True)
class Target:
    """A target is one table to make: on which connection, from which file or sheet, and under which name."""

    connection: duckdb.DuckDBPyConnection
    path: Path
    name: str
    options: FileOptions
    cleanups: ExitStack
    recipe: Recipe = field(default_factory=Recipe)
    sheet: str | None = None
    others: int = 0
    """This many more files or sheets go into the same table."""

    @property
    def origin(self) -> str:
        """Name the file or sheet for notes and errors."""
        own = self.path.name if self.sheet is None else f"sheet {self.sheet!r} of {self.path.name}"
        return f"{own} and {self.others:,} more" if self.others else own

    def rows(self, query: str) -> list[tuple[Any, ...]]:
        return self.connection.execute(query).fetchall()

    def create(self, query: str, kind: str = "TABLE") -> None:
        self._check_name()
        self.connection.execute(f"CREATE TEMP {kind} {quoted(self.name)} AS {query}")

    def adopt(self, held: str) -> None:
        """Make a held table the target, without copying it."""
        self._check_name()
        self.connection.execute(f"ALTER TABLE {held} RENAME TO {quoted(self.name)}")

    def _check_name(self) -> None:
        # Asked first, because a failed CREATE would abort the caller's transaction.
        if self.rows(
            "SELECT 1 FROM (SELECT table_name FROM duckdb_tables() WHERE temporary "
            "UNION ALL SELECT view_name FROM duckdb_views() WHERE temporary) "
            f"WHERE lower(table_name) = lower({literal(self.name)})"
        ):
            raise InputError(
                f"{self.origin} would be a second table named {self.name!r}. Rename or move one of the two."
            )

    def hold(self, query: str, brief: str | None = None) -> str:
        """Return the name of a table that holds the query's rows, in order, until it is released.

        Users are shown the `brief` query, if there is one, which gives the same rows more slowly.
        """
        name = private_name()
        self.recipe.queries[name] = brief or query
        self.connection.execute(f"CREATE TEMP TABLE {name} AS {query}")
        self.cleanups.callback(self.release, name)
        return name

    def delete(self, held: str, condition: str) -> int:
        """Delete the rows of a held table that meet the condition, and return their number."""
        [(count,)] = self.rows(f"DELETE FROM {held} WHERE {condition}")
        if count:
            self.recipe.narrow(held, f"WHERE ({condition}) IS NOT TRUE")
        return int(count)

    def release(self, name: str) -> None:
        with suppress(duckdb.TransactionException):
            self.connection.execute(f"DROP TABLE IF EXISTS {name}")

    @contextmanager
    def viewing(self, frame: Any) -> Iterator[str]:
        """Yield a name under which SQL can read an Arrow table until the block ends."""
        name = private_name()
        self.recipe.private.append(name)
        self.connection.register(name, frame)
        try:
            yield name
        finally:
            with suppress(duckdb.Error):
                self.connection.unregister(name)


@dataclass(frozen=True)
class Habits:
    """The kind of file hints at how its numbers and dates are written."""

    delimiter: str | None = None
    has_own_numbers: Callable[[str], bool] = lambda key: False
    """This tells whether the file stores a column as numbers, which arrive with a decimal point."""

    def likelier(self, reading: Reading) -> bool:
        if reading.option == "decimal":
            return reading.choice == ("comma" if self.delimiter == ";" else "point")
        month_first = self.delimiter != ";" and "/" in (reading.example or "")
        return reading.choice == ("mdy" if month_first else "dmy")


@dataclass(frozen=True, eq=False)
class Cells:
    """These are the rows of a file or sheet before they are typed, so that several files can be typed as one."""

    target: Target
    rows: str
    """This SQL can follow FROM."""
    header: Mapping[str, str]
    """The header gives each column of `rows` its name, which may be empty or repeated."""
    notes: tuple[str, ...] = ()
    habits: Habits = Habits()
    lists: tuple[str, ...] = ()
    """These columns hold lists, and all others hold text."""
    is_typed: bool = False
    """A file that brings its own types is read in place."""

    @cached_property
    def names(self) -> dict[str, str]:
        """Map a name in lower case, which is made distinct if it is empty or repeated, to each column."""
        names: dict[str, str] = {}
        for key, name in self.header.items():
            folded = name.casefold()
            names[folded if folded and folded not in names else f"{folded}/{key}"] = key
        return names


def literal(text: str) -> str:
    if text == "\t":
        # A tab would not survive being copied from a terminal.
        return r"e'\t'"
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
