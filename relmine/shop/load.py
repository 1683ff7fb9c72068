"""The `load` command stores data files as tables of a DuckDB file."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from uuid import uuid4

import duckdb
from duckdb import DuckDBPyConnection

from relmine import migrations
from relmine.caller import settings
from relmine.errors import InputError
from relmine.observer import Observer
from relmine.options.shop import LoadOptions
from relmine.shop.insertion import Incoming, insert
from relmine.shop.schema import blueprint
from relmine.shop.tables import BRANCH, Table, current_database, find_table, is_empty, same_name
from relmine.shop.upgrading import upgrade_shop
from relmine.sources.duckdb_file import quoted
from relmine.sources.files import read_tables
from relmine.sources.writing import first_line, opened_or_created

_BAD_ROWS = (duckdb.IntegrityError, duckdb.DataError, duckdb.ProgrammingError, duckdb.DependencyException)


def load(path: Path, inputs: Sequence[Path], options: LoadOptions, observer: Observer) -> dict[str, int]:
    """Store each file or sheet in the table of its name, all or nothing. Return each table's number of new rows."""
    if options.replace and options.append:
        raise InputError(
            f"{settings(replace=True)} and {settings(append=True)} contradict each other.\nGive only one of them."
        )
    if not inputs:
        raise InputError("there is nothing to load.\nName at least one data file, or a folder of them.")
    loaded: dict[str, int] = {}
    with opened_or_created(path) as connection:
        # Reading comes before the transaction, which a reader's failed attempt at a format would abort.
        arrivals = [
            incoming for source in inputs for incoming in _read(connection, source, options, observer)
        ]
        if not options.append:
            _refuse_shared_names(arrivals)
        connection.begin()
        if migrations.has_branch(connection, BRANCH):
            upgrade_shop(connection)
        for incoming in arrivals:
            observer.stage(f"Loading {incoming.name}")
            try:
                name, rows = _store(connection, incoming, options, observer)
            except _BAD_ROWS as error:
                raise InputError(
                    f"cannot load {incoming.source} into {incoming.name}: {first_line(error)}\n"
                    "Correct the file, or load it into a new database."
                ) from None
            loaded[name] = loaded.get(name, 0) + rows
        connection.commit()
    return loaded


def _read(
    connection: DuckDBPyConnection, source: Path, options: LoadOptions, observer: Observer
) -> Iterator[Incoming]:
    if not source.exists():
        raise InputError(f"there is no file {source}.\nCheck the path.")
    observer.stage(f"Reading {source.name}")
    for found in read_tables(connection, source, options):
        for note in found.notes:
            observer.say(note)
        if found.doubts:
            # A guess, once stored, could not be told from a fact.
            raise InputError(next(iter(found.doubts.values())))
        rows = find_table(connection, found.name, "temp")
        assert rows is not None
        # The next input may bring the same name.
        aside = f"incoming_{uuid4().hex}"
        connection.execute(f"ALTER {'VIEW' if rows.is_view else 'TABLE'} {rows.sql} RENAME TO {aside}")
        yield Incoming(source, found.name, replace(rows, name=aside))


def _refuse_shared_names(arrivals: Sequence[Incoming]) -> None:
    for position, later in enumerate(arrivals):
        for earlier in arrivals[:position]:
            if same_name(earlier.name, later.name):
                raise InputError(
                    f"{earlier.source} and {later.source} would both become the table {later.name}.\n"
                    f"Rename one, or give {settings(append=True)} to put both in that table."
                )


def _store(
    connection: DuckDBPyConnection, incoming: Incoming, options: LoadOptions, observer: Observer
) -> tuple[str, int]:
    """Store one file or sheet, and return the name of its table and the number of rows."""
    existing = find_table(connection, incoming.name)
    if existing and existing.is_view:
        raise InputError(
            f"{existing.name} is a view in the database, so it cannot take {incoming.source}.\n"
            "Rename the file, or drop the view."
        )
    if existing and not (options.replace or options.append or is_empty(connection, existing)):
        raise InputError(
            f"the table {existing.name} already holds rows.\n"
            f"Give {settings(append=True)} to add to them, or {settings(replace=True)} to discard them."
        )
    made_by_init = blueprint(connection, incoming.name)
    if existing and not options.replace and not _is_untouched(connection, existing, made_by_init):
        target = existing
    else:
        if existing:
            connection.execute(f"DROP TABLE {existing.sql}")
        target = _create(connection, incoming, made_by_init)
    return target.name, insert(connection, incoming, target, observer)


def _is_untouched(connection: DuckDBPyConnection, table: Table, made_by_init: Table | None) -> bool:
    """Tell whether the table is just as `init` left it, so that making it anew loses nothing."""
    if not made_by_init or table.definition != made_by_init.definition or not is_empty(connection, table):
        return False
    return not connection.execute(
        "SELECT 1 FROM duckdb_indexes() WHERE database_name = ? AND schema_name = 'main' AND table_name = ?",
        [table.database, table.name],
    ).fetchall()


def _create(connection: DuckDBPyConnection, incoming: Incoming, made_by_init: Table | None) -> Table:
    """Create an empty table with the file's columns and types. A shop table also keeps its own columns and key."""
    rows = incoming.rows
    name = made_by_init.name if made_by_init else incoming.name
    types = dict((made_by_init or rows).types)
    if made_by_init:
        for column, kind in rows.types.items():
            declared = made_by_init.column(column)
            # The type of a column without values is only the reader's fallback.
            if not (declared and is_empty(connection, rows, f"{quoted(column)} IS NOT NULL")):
                types[declared or column] = kind
    parts = [f"{quoted(column)} {kind}" for column, kind in types.items()]
    if made_by_init and made_by_init.key:
        parts.append(f"PRIMARY KEY ({', '.join(map(quoted, made_by_init.key))})")
    full_name = quoted(current_database(connection), "main", name)
    connection.execute(f"CREATE TABLE {full_name} ({', '.join(parts)})")
    created = find_table(connection, name)
    assert created is not None
    return created
