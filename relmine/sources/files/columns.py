"""A table of text cells is given named, typed columns."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from relmine.caller import settings
from relmine.sources.duckdb_file import quoted
from relmine.sources.files import words
from relmine.sources.files.dates import date_readings
from relmine.sources.files.numbers import number_readings
from relmine.sources.files.reading import Column, Reading
from relmine.sources.files.table import Cells, FileTable, Habits, Target, excerpt, literals
from relmine.sources.files.wide import converted, holding_everywhere, stacked

_EXAMPLES = 50
_INTEGER = re.compile(r"0|-?[1-9][0-9]*")
_DOUBTS = {
    "decimal": "the mark in {} may stand before decimals or between thousands.\n"
    "Name the file's decimal mark with {} or {}.",
    "date_order": "every date, such as {}, can be read day first or month first.\nChoose with {} or {}.",
}


def stripped(cell: str) -> str:
    """Return SQL for a cell without the space around it, which is NULL if nothing else is left."""
    space = r"[\s\p{Z}\x{200b}\x{feff}\x00]+"
    return f"nullif(regexp_replace({cell}, '^{space}|{space}$', '', 'g'), '')"


def trimmed(cell: str) -> str:
    """Return the same as `stripped`, in SQL that is quicker because it passes over the many cells without space."""
    is_bare = f"{cell} BETWEEN '!' AND '~' AND {cell}[-1] BETWEEN '!' AND '~'"
    return f"CASE WHEN {is_bare} THEN {cell} ELSE {stripped(cell)} END"


def create_typed(source: Cells) -> FileTable:
    """Make the table that these cells stand for."""
    target = source.target
    cells = source.rows
    if source.is_typed:
        target.create(f"FROM {cells}", "VIEW")
        return FileTable(target.name, False, source.notes, select=f"FROM {cells}")
    if source.lists == tuple(source.header.values()):
        target.adopt(cells)
        return FileTable(target.name, True, source.notes, select=target.recipe.select(f"FROM {cells}"))
    columns = _columns(target, cells, source.header, source.lists)
    readings = _readings(target, cells, [column for column in columns if column.examples])
    chosen, doubts = _choose(target, readings, source.habits)
    values = {
        column.key: chosen[column.key].sql if column.key in chosen else column.key for column in columns
    }
    texts = [key for key in values if key not in chosen and key not in source.lists]
    missing = {words.MISSING: list(chosen), words.NEVER_TEXT: texts}
    known = values | {
        key: _unless(markers, key, values[key]) for markers in missing for key in missing[markers]
    }
    names = ", ".join(f"{column.key} AS {quoted(column.name)}" for column in columns)
    target.create(f"SELECT {names} FROM ({converted(cells, known)})")
    target.release(cells)
    # Users are shown each list of markers once, and not for every column.
    alike = {markers: f"COLUMNS([{literals(keys)}])" for markers, keys in missing.items() if keys}
    blanked = ",\n  ".join(
        [*(_unless(markers, each, each) for markers, each in alike.items()), *source.lists]
    )
    named = ",\n  ".join(f"{values[column.key]} AS {quoted(column.name)}" for column in columns)
    select = target.recipe.select(f"SELECT\n  {named}\nFROM (SELECT\n  {blanked}\nFROM {cells})")
    assumed = [f"{target.origin}: {reading.note}." for reading in chosen.values() if reading.note]
    return FileTable(target.name, True, (*source.notes, *assumed), doubts, select=select)


def _unless(markers: Sequence[str], cell: str, value: str) -> str:
    """Return SQL for the value, which is NULL where the cell is one of the markers of a missing one."""
    # DuckDB makes a join of IN and of list_contains, and a join loses the order of the file's rows.
    return f"CASE WHEN list_position([{literals(markers)}], {cell}) IS NULL THEN {value} END"


def _columns(target: Target, cells: str, header: Mapping[str, str], ready: Sequence[str]) -> list[Column]:
    """Return every column that has a name or a value, each under a name of its own."""
    examples_of = _examples(target, cells, [key for key in header if key not in ready])
    taken = {name.lower() for name in header.values()}
    columns: dict[str, Column] = {}
    for key, name in header.items():
        examples = examples_of.get(key, set())
        if not name and not examples:
            continue
        if not name or name.lower() in columns:
            base = name or f"column{len(columns) + 1}"
            name, copy = base, 1
            while name.lower() in taken:
                copy += 1
                name = f"{base}_{copy}"
            taken.add(name.lower())
        columns[name.lower()] = Column(key, name, frozenset(examples))
    return list(columns.values())


def _examples(target: Target, cells: str, keys: Sequence[str]) -> dict[str, set[str]]:
    """Return some of each column's values that are not missing."""
    if not keys:
        return {}
    head = target.rows(f"SELECT {', '.join(keys)} FROM {cells} LIMIT {_EXAMPLES}")
    missing = {None, *words.MISSING}
    examples = {key: {row[position] for row in head} - missing for position, key in enumerate(keys)}
    late = [key for key in keys if not examples[key]]
    if late and len(head) == _EXAMPLES:
        query = f"""
            SELECT key, min(cell, {_EXAMPLES})
            FROM (SELECT DISTINCT key, cell FROM {stacked(cells, late)})
            WHERE cell NOT IN {words.MISSING_SQL}
            GROUP BY key
        """
        examples |= {key: set(found) for key, found in target.rows(query)}
    return examples


def _readings(target: Target, cells: str, columns: Sequence[Column]) -> list[Reading]:
    readings = [reading for column in columns for reading in date_readings(target, cells, column)]

    def untyped() -> list[Column]:
        typed = {reading.column.key for reading in readings}
        return [column for column in columns if column.key not in typed]

    readings += _integer_readings(target, cells, untyped())
    readings += number_readings(target, cells, untyped())
    return readings


def _integer_readings(target: Target, cells: str, columns: Sequence[Column]) -> list[Reading]:
    """Find the integer columns without patterns: a cell that a cast gives back unchanged is an integer."""
    columns = [column for column in columns if all(map(_INTEGER.fullmatch, column.examples))]
    if not columns:
        return []
    is_integer = (
        f"CASE WHEN TRY_CAST(cell AS BIGINT)::VARCHAR = cell THEN true ELSE cell IN {words.MISSING_SQL} END"
    )
    found = {key for (key,) in target.rows(holding_everywhere(cells, [c.key for c in columns], is_integer))}
    return [Reading(c, f"TRY_CAST({c.key} AS BIGINT)") for c in columns if c.key in found]


def _choose(
    target: Target, readings: Sequence[Reading], habits: Habits
) -> tuple[dict[str, Reading], dict[str, str]]:
    """Choose one reading per column, and return with them an error message for each choice that was a guess."""
    by_column = defaultdict(list)
    for reading in readings:
        by_column[reading.column.key].append(reading)
    shown = {only.choice for only, *others in by_column.values() if only.example and not others}
    if habits.delimiter is None:
        # Stored numbers say nothing about how the others were typed.
        shown.discard("point")
    chosen, doubts = {}, {}
    for key, rivals in by_column.items():
        first = rivals[0]
        if len(rivals) > 1 and first.option and first.example:
            evidence = shown & {rival.choice for rival in rivals}
            if given := getattr(target.options, first.option):
                evidence = {given}
            has_point = first.option == "decimal" and "." in first.example
            # Where commas part the cells, points rarely part the thousands.
            if has_point and (habits.has_own_numbers(key) or (habits.delimiter == "," and not evidence)):
                evidence = {"point"}
            if len(evidence) == 1:
                rivals = [rival for rival in rivals if rival.choice in evidence]
            else:
                choices = (settings(**{first.option: rival.choice}) for rival in rivals)
                doubt = _DOUBTS[first.option].format(excerpt(first.example), *choices)
                rivals = list(filter(habits.likelier, rivals))
                doubts[first.column.name] = f"in column {first.column.name!r} of {target.origin}, {doubt}"
        chosen[key] = rivals[0]
    return chosen, doubts
