"""A file's rows are inserted into a table only if that changes no value and keeps the key unique."""

from dataclasses import dataclass
from pathlib import Path

from duckdb import DuckDBPyConnection

from relmine.caller import settings
from relmine.errors import InputError
from relmine.observer import Observer
from relmine.shop.tables import Table
from relmine.sources.duckdb_file import quoted
from relmine.wording import listed


@dataclass(frozen=True)
class Incoming:
    """A file or sheet has been read into the temporary table `rows`, and is bound for the table `name`."""

    source: Path
    name: str
    rows: Table


def insert(connection: DuckDBPyConnection, incoming: Incoming, target: Table, observer: Observer) -> int:
    """Insert the rows by column name, and return how many there were."""
    _check_columns(incoming, target)
    for column in incoming.rows.types:
        _check_values(connection, incoming, column, target)
    if target.key:
        _check_key(connection, incoming, target)
    if absent := [column for column in target.types if not incoming.rows.column(column)]:
        observer.say(f"{target.name}: {incoming.source} has no {listed(absent, 'or')}; left empty.")
    inserted = connection.execute(f"INSERT INTO {target.sql} BY NAME SELECT * FROM {incoming.rows.sql}")
    return int(inserted.fetchall()[0][0])


def _check_columns(incoming: Incoming, target: Table) -> None:
    if absent := [column for column in target.key if not incoming.rows.column(column)]:
        raise InputError(
            f"{incoming.source} has no column {listed(absent, 'or')}, the key of {target.name}; "
            f"it has {listed(incoming.rows.types)}.\n"
            "Rename its key column, or load it into a new database, without init."
        )
    if extra := [column for column in incoming.rows.types if not target.column(column)]:
        raise InputError(
            f"the table {target.name} has no column {listed(extra, 'or')}, which {incoming.source} has.\n"
            f"Make the columns match, or give {settings(replace=True)} to take the file's."
        )


def _check_values(connection: DuckDBPyConnection, incoming: Incoming, column: str, target: Table) -> None:
    """Refuse a value that would come back different if converted to the table's type and back."""
    given = incoming.rows.types[column]
    wanted = target.types[target.column(column) or column]
    if given == wanted:
        return
    value = quoted(column)
    changes = f"TRY_CAST(TRY_CAST({value} AS {wanted}) AS {given}) IS DISTINCT FROM {value}"
    if _round_trip_hides_change(given, wanted):
        changes = f"{value} IS NOT NULL"
    changed = connection.execute(
        f"SELECT {value}::VARCHAR FROM {incoming.rows.sql} WHERE {changes} LIMIT 1"
    ).fetchall()
    if changed:
        raise InputError(
            f"{target.name}.{column} is {wanted}, which could change the {given} value "
            f"{changed[0][0]!r} in {incoming.source}.\n"
            f"Correct the value, or put all the rows in one file and load it with {settings(replace=True)}."
        )


def _round_trip_hides_change(given: str, wanted: str) -> bool:
    if wanted == "VARCHAR":
        # The file's spelling is gone by now: 1.50 would be stored as 1.5, and 02/03/2025 as 2025-03-02.
        return not (given.endswith(("INT", "INTEGER")) or given.startswith(("ENUM", "UUID")))
    # Both directions would go through the machine's time zone.
    return given.endswith("WITH TIME ZONE") != wanted.endswith("WITH TIME ZONE")


def _check_key(connection: DuckDBPyConnection, incoming: Incoming, target: Table) -> None:
    """Refuse missing or repeated keys. DuckDB would too, but without saying which file or what to do."""
    parts = [quoted(column) for column in target.key]
    key = ", ".join(parts)
    named = listed(target.key)
    converted = ", ".join(f"{quoted(name)}::{target.types[name]} AS {quoted(name)}" for name in target.key)
    keys = f"(SELECT {converted} FROM {incoming.rows.sql})"
    shown = f"concat_ws(', ', {key})"

    blank = " OR ".join(f"{part} IS NULL" for part in parts)
    [(keyless,)] = connection.execute(f"SELECT count(*) FROM {keys} WHERE {blank}").fetchall()
    if keyless:
        raise InputError(
            f"{named}, the key of {target.name}, is missing in {keyless:,} of {incoming.source}'s rows.\n"
            "Fill it in, or remove those rows."
        )
    repeated = connection.execute(
        f"SELECT {shown}, count(*) FROM {keys} GROUP BY {key} HAVING count(*) > 1 ORDER BY {key} LIMIT 1"
    ).fetchall()
    if repeated:
        value, times = repeated[0]
        raise InputError(
            f"{named} {value} appears {times:,} times in {incoming.source} but is the key of {target.name}.\n"
            "Remove the duplicates."
        )
    known = connection.execute(
        f"SELECT {shown} FROM {keys} SEMI JOIN {target.sql} USING ({key}) ORDER BY {key} LIMIT 1"
    ).fetchall()
    if known:
        raise InputError(
            f"{named} {known[0][0]} in {incoming.source} is already in {target.name}.\n"
            f"Remove the rows that are loaded already, or give {settings(replace=True)} to start again."
        )
