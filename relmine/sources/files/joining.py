"""The cells of several files are put end to end, so that one file's dates or codes settle how all are read."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from relmine.caller import setting
from relmine.errors import InputError
from relmine.sources.duckdb_file import quoted
from relmine.sources.files import words
from relmine.sources.files.table import Cells, Habits, literals
from relmine.wording import counted, listed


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
    notes.append(f"Read {listed((part.target.origin for part in parts), most=4)} as one table, {name}.")
    selected = list(header)
    order = next((key for key, spelled in header.items() if words.names_an_order(spelled)), None)
    if order and _shares_orders(parts, rows, order, selected):
        labels = literals(f"file {number}: " for number in range(1, len(parts) + 1))
        selected[selected.index(order)] = f"[{labels}][relmine_part + 1] || {order} AS {order}"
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
    return f"SELECT {', '.join(columns)}, {number} AS relmine_part FROM {part.rows}"


def _shares_orders(parts: Sequence[Cells], rows: str, order: str, keys: Sequence[str]) -> bool:
    """Tell whether the parts use the same order numbers, and refuse them if these are the very same orders."""
    [(orders, shared, copied, pair)] = parts[0].target.rows(f"""
        WITH contents AS (
            SELECT {order} AS key, relmine_part, sum(hash({", ".join(keys)})) AS content
            FROM ({rows}) WHERE {order} IS NOT NULL GROUP BY ALL
        ), orders AS (
            SELECT count(*) AS parts, count(DISTINCT content) < count(*) AS copied,
                [min(relmine_part), max(relmine_part)] AS pair
            FROM contents GROUP BY key
        )
        SELECT count(*), count(*) FILTER (parts > 1), count(*) FILTER (copied), min(pair) FILTER (copied)
        FROM orders
    """)
    if copied > shared / 2:
        earlier, later = (parts[number].target.origin for number in pair)
        raise InputError(
            f"{counted(copied, 'order')} would be counted twice, since {earlier} and {later} overlap.\n"
            f"Remove the repeated rows, or name one file as the source or in {setting('table')}."
        )
    # An order at the turn of a month may be split over two files.
    return bool(shared > max(len(parts), orders / 10))
