"""A JSON Lines file is read as an object per row, or as an array per basket."""

import json
from collections.abc import Iterator
from typing import Any

from relmine.errors import InputError
from relmine.sources.files.columns import trimmed
from relmine.sources.files.decoding import plain_text
from relmine.sources.files.grid import basket_cells, keys_for
from relmine.sources.files.table import Cells, Habits, Target, excerpt, literal
from relmine.sources.files.wide import converted

_DEEPEST = 32


def read_json_lines(target: Target) -> Cells:
    with plain_text(target) as text:
        lines = target.hold(f"FROM {text.lines()}")
        records = f"(SELECT line::JSON AS record FROM {lines} WHERE trim(line, e' \\t') <> '')"
        _check(target, lines)
        _check_depth(target, lines)
        [(described,)] = target.rows(f"SELECT json_group_structure(record) FROM {records}")
        structure = json.loads(described or "null")
        if isinstance(structure, list) and isinstance(structure[0], str):
            return basket_cells(target, f"SELECT record ->> '$[*]' AS lists FROM {records}", text.notes)
        if not isinstance(structure, dict):
            raise InputError(
                f"{target.origin} must hold an object on every line, or a list of items on every line."
            )
        return _read_objects(target, records, structure, text.notes)


def _check(target: Target, lines: str) -> None:
    [(filled, number, line)] = target.rows(
        f"SELECT count(*), min(number) FILTER (NOT valid), arg_min(line, number) FILTER (NOT valid) "
        f"FROM (SELECT line, row_number() OVER () AS number, json_valid(line) AS valid FROM {lines}) "
        "WHERE trim(line, e' \\t') <> ''"
    )
    if not filled:
        raise InputError(f"{target.origin} is empty.")
    if number:
        raise InputError(
            f"line {number:,} of {target.origin} is not valid JSON: {excerpt(line)}.\n"
            "Each line must hold one whole object or array."
        )


def _check_depth(target: Target, lines: str) -> None:
    outside_text = r"""regexp_replace(line, '"(?:[^"\\]|\\.)*"|[^][{}"]+', '', 'g')"""
    brackets = f"translate({outside_text}, '{{}}', '[]')"
    # Each round takes away the innermost level.
    for _ in range(_DEEPEST):
        brackets = f"replace({brackets}, '[]', '')"
    opened = "2 * strlen(line) - strlen(replace(line, '[', '')) - strlen(replace(line, '{', ''))"
    [(number,)] = target.rows(
        f"SELECT min(number) FROM (SELECT line, row_number() OVER () AS number FROM {lines}) "
        f"WHERE CASE WHEN {opened} > {_DEEPEST} THEN {brackets} <> '' END"
    )
    if number:
        raise InputError(
            f"line {number:,} of {target.origin} is nested more than {_DEEPEST} levels deep.\n"
            "Save the orders and their lines without the deeper values."
        )


def _read_objects(target: Target, records: str, structure: dict[str, Any], notes: tuple[str, ...]) -> Cells:
    fields = list(_fields(structure, "record"))
    nested = [field for field in fields if isinstance(field[2], list) and isinstance(field[2][0], dict)]
    if len(nested) == 1:
        # An order that holds its lines becomes a row per line. An order without any keeps one row.
        [(name, value, [inner])] = nested
        parts = f"coalesce(nullif({value} -> '$[*]', []), [NULL])"
        records = f"(SELECT record, unnest({parts}) AS part FROM {records})"
        fields.remove(nested[0])
        outer = {field[0] for field in fields}
        for own, sql, kind in _fields(inner, "part"):
            fields.append((f"{name}_{own}" if own in outer else own, sql, kind))
    keys = keys_for(len(fields))
    header, values, lists = {}, [], []
    for key, (name, value, kind) in zip(keys, fields, strict=True):
        header[key] = name.strip()
        if isinstance(kind, list):
            lists.append(key)
            values.append(f"list_transform({value} ->> '$[*]', lambda cell: {trimmed('cell')}) AS {key}")
        else:
            values.append(f"{value} ->> '$' AS {key}")
    tidy = {key: key if key in lists else trimmed(key) for key in keys}
    cells = target.hold(converted(f"(SELECT {', '.join(values)} FROM {records})", tidy))
    stored = {key for key, (_, _, kind) in zip(keys, fields, strict=True) if kind != "VARCHAR"}
    return Cells(target, cells, header, notes, Habits(has_own_numbers=stored.__contains__), tuple(lists))


def _fields(
    structure: dict[str, Any], root: str, pointer: str = "", prefix: str = ""
) -> Iterator[tuple[str, str, Any]]:
    """Yield the name, SQL and structure of each value. `{"customer": {"age": …}}` gives `customer_age`."""
    for name, kind in structure.items():
        inner = f"{pointer}/{name.replace('~', '~0').replace('/', '~1')}"
        if isinstance(kind, dict):
            yield from _fields(kind, root, inner, f"{prefix}{name}_")
        else:
            yield prefix + name, f"({root} -> {literal(inner)})", kind
