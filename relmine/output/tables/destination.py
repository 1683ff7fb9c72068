"""The value of `into` names a DuckDB or SQLite file, or a PostgreSQL or MySQL server."""

from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import sqlalchemy as sa

from relmine.errors import InputError
from relmine.options.types import user_path
from relmine.output import files
from relmine.output.tables.duckdb import DuckDBWriter
from relmine.output.tables.mysql import MySQLWriter
from relmine.output.tables.postgresql import PostgreSQLWriter
from relmine.output.tables.rows import Rows
from relmine.output.tables.sqlite import SQLiteWriter
from relmine.output.tables.writer import Name, Writer
from relmine.sources.locate import file_format, is_url
from relmine.sources.passwords import masked, parse_url, shown
from relmine.sources.servers.drivers import driver_for
from relmine.wording import listed

_FILES: dict[str, type[Writer]] = {"duckdb": DuckDBWriter, "sqlite": SQLiteWriter}
_SERVERS: dict[str, type[Writer]] = {
    "postgresql": PostgreSQLWriter,
    "mysql": MySQLWriter,
    "mariadb": MySQLWriter,
}
_FORMAT_OF_SUFFIX = {
    ".duckdb": "duckdb",
    ".ddb": "duckdb",
    ".sqlite": "sqlite",
    ".sqlite3": "sqlite",
    ".db": "sqlite",
}


@dataclass(frozen=True)
class Destination:
    """A destination is a database that takes results. It holds nothing open."""

    writer: type[Writer]
    address: Path | sa.URL = field(repr=False)

    @property
    def is_missing(self) -> bool:
        return isinstance(self.address, Path) and not self.address.exists()

    def opened(self) -> AbstractContextManager[Writer]:
        return self.writer.opened(self.address)

    @contextmanager
    def replacing(self, tables: Mapping[Name, Rows]) -> Iterator[None]:
        """Fill the tables unseen, and commit them if the block succeeds."""
        with self.opened() as writer:
            writer.stage(tables)
            yield
            writer.commit()


def destination_of(text: str) -> Destination:
    if not is_url(text):
        return _in_file(text, None)
    url = parse_url(text)
    backend = url.get_backend_name()
    if backend in _FILES:
        return _in_file((url.database or "").removeprefix("file:"), backend)
    if backend not in _SERVERS:
        raise InputError(
            f"a table of {driver_for(backend).title} cannot be replaced in one step, so {shown(url)} is refused. "
            "Write into DuckDB, SQLite, PostgreSQL or MySQL, or to a Parquet file."
        )
    # Each writer loads rows through the driver that relmine installs, whichever the URL names.
    return Destination(_SERVERS[backend], url.set(drivername=backend))


def _in_file(text: str, format: str | None) -> Destination:
    if masked(text) != text:
        raise InputError(
            f"cannot read {masked(text)} as a URL. Write it as postgresql://user:password@host/database."
        )
    if text in ("", ":memory:"):
        raise InputError("a database in memory would vanish with its table. Name a file.")
    path = user_path(text)
    files.check_target(path)
    if path.exists() and path.stat().st_size:
        format = file_format(path)
        problem = f"{path} is neither a DuckDB nor a SQLite database. Name another file."
    else:
        format = format or _FORMAT_OF_SUFFIX.get(path.suffix.lower())
        endings = listed(_FORMAT_OF_SUFFIX, "or", most=len(_FORMAT_OF_SUFFIX))
        problem = f"cannot tell which database {path} should be. Give a URL, or end the name in {endings}."
    if format is None:
        raise InputError(problem)
    return Destination(_FILES[format], path.resolve())
