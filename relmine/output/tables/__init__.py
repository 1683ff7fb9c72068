"""A result replaces a table of a database in one step."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager

import pyarrow as pa

from relmine.options.output import OutputOptions
from relmine.output.tables.destination import Destination, destination_of
from relmine.output.tables.rows import Rows
from relmine.output.tables.writer import Name
from relmine.sources.locate import is_url
from relmine.sources.passwords import parse_url, shown


def check(options: OutputOptions) -> None:
    """Refuse a table that cannot or must not be written. Call it early, so that no work is lost."""
    database, name = place_of(options)
    if not database.is_missing:
        with database.opened() as writer:
            writer.check(name)


def described(options: OutputOptions) -> str:
    """Return the table and its database for a message."""
    return f"{options.into_table} in {location_of(options)}"


def location_of(options: OutputOptions) -> str:
    """Return the database as the user named it, without the password."""
    text = str(options.into)
    return shown(parse_url(text)) if is_url(text) else text


def place_of(options: OutputOptions) -> tuple[Destination, Name]:
    """Return the database and the table that the options name, without opening anything."""
    database = destination_of(str(options.into))
    return database, database.writer.name_of(str(options.into_table))


@contextmanager
def replacing(results: Iterable[tuple[OutputOptions, pa.Table]]) -> Iterator[None]:
    """Write each result's rows where its options say. Readers see them only once the block has succeeded."""
    with ExitStack() as stack:
        # A file has one writer at a time, so the tables of one database share a transaction.
        grouped: dict[Destination, dict[Name, Rows]] = defaultdict(dict)
        for options, table in results:
            database, name = place_of(options)
            grouped[database][name] = stack.enter_context(closing(Rows(table)))
        for database, tables in grouped.items():
            stack.enter_context(database.replacing(tables))
        yield
