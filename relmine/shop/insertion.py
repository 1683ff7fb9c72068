"""Inserting a file's rows into a table, without changing a value or breaking its key."""

from dataclasses import dataclass
from pathlib import Path

from duckdb import DuckDBPyConnection

from relmine.errors import InputError
from relmine.observer import Observer
from relmine.shop.tables import Table, quoted
from relmine.wording import listed


@dataclass(frozen=True)
class Incoming:
    """A file or sheet, read into the temporary table `rows` and bound for the table `name`."""

    source: Path
    name: str
    rows: Table


def insert(connection: DuckDBPyConnection, incoming: Incoming, target: Table, observer: Observer) -> int:
    """Insert by column name, and give the number of rows."""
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
            "Make the columns match, or give --replace to take the file's."
        )


def _check_values(connection: DuckDBPyConnection, incoming: Incoming, column: str, target: Table) -> None:
    """A value is unchanged if converting it and converting it back gives the same value."""
    given, wanted = incoming.rows.types[column], target.types[target.column(column) or column]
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
            "Correct the value, or put all the rows in one file and load it with --replace."
        )


def _round_trip_hides_change(given: str, wanted: str) -> bool:
    if wanted == "VARCHAR":
        # The file's spelling is gone by now: 1.50 would be stored as 1.5, and 02/03/2025 as 2025-03-02.
        return not (given.endswith(("INT", "INTEGER")) or given.startswith(("ENUM", "UUID")))
    # Both directions would go through the machine's time zone.
    return given.endswith("WITH TIME ZONE") != wanted.endswith("WITH TIME ZONE")


def _check_key(connection: DuckDBPyConnection, incoming: Incoming, target: Table) -> None:
    """DuckDB would refuse these rows too, but without saying which file or what to do."""
    parts = [quoted(column) for column in target.key]
    key, named = ", ".join(parts), listed(target.key)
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
            "Remove the rows that are loaded already, or give --replace to start again."
        )
