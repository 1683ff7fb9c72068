"""The cells of several files are put end to end, so that one file's dates or codes settle how all are read."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from relmine.notes import Routine
from relmine.sources.duckdb_file import quoted
from relmine.sources.files.overlaps import PART, recounted_order
from relmine.sources.files.table import Cells, Habits, literals
from relmine.wording import listed


def joined(name: str, parts: Sequence[Cells]) -> Cells:
    """Return the rows of all the parts under this name. Columns are matched by their names."""
    first = parts[0]
    target = replace(first.target, name=name, others=len(parts) - 1)
    if len(parts) == 1:
        return replace(first, target=target)
    spellings: dict[str, str] = {}
    for part in parts:
        for folded, key in part.names.items():
            spellings.setdefault(folded, part.header[key])
    keys = {
        folded: quoted(spelled) if first.is_typed else "items" if spelled in first.lists else f"c{position}"
        for position, (folded, spelled) in enumerate(spellings.items())
    }
    header = {keys[folded]: spelled for folded, spelled in spellings.items()}
    rows = " UNION ALL ".join(_aligned(part, keys, number) for number, part in enumerate(parts))
    notes = [note for part in parts for note in part.notes]
    notes.append(
        Routine(f"Read {listed((part.target.origin for part in parts), most=4)} as one table, {name}.")
    )
    selected = list(header)
    if order := recounted_order(parts, rows, header):
        labels = literals(f"file {number}: " for number in range(1, len(parts) + 1))
        selected[selected.index(order)] = f"[{labels}][{PART} + 1] || {order} AS {order}"
        notes.append(f"Each of them counts {header[order]!r} anew, so their orders were kept apart.")
    query = f"SELECT {', '.join(selected)} FROM ({rows})"
    if first.is_typed:
        return Cells(target, f"({query})", header, tuple(notes), is_typed=True)
    held = target.hold(query)
    for part in parts:
        target.release(part.rows)
    folded_of = {key: folded for folded, key in keys.items()}

    def has_own_numbers(key: str) -> bool:
        holders = (part for part in parts if folded_of.get(key) in part.names)
        return any(part.habits.has_own_numbers(part.names[folded_of[key]]) for part in holders)

    lists = tuple(keys[folded] for folded, key in first.names.items() if key in first.lists)
    return Cells(target, held, header, tuple(notes), Habits(first.habits.delimiter, has_own_numbers), lists)


def _aligned(part: Cells, keys: Mapping[str, str], number: int) -> str:
    columns = (f"{part.names.get(folded, 'NULL')} AS {key}" for folded, key in keys.items())
    return f"SELECT {', '.join(columns)}, {number} AS {PART} FROM {part.rows}"
