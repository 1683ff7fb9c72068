"""Rows of cells, from a text file or a sheet, become a table of columns or of baskets."""

from collections.abc import Callable, Sequence
from typing import Any

from relmine.caller import settings
from relmine.notes import Routine
from relmine.sources.files import words
from relmine.sources.files.columns import stripped, trimmed
from relmine.sources.files.continued import filled_down
from relmine.sources.files.shape import SAMPLE_ROWS, Shape, is_value
from relmine.sources.files.shifts import NumberedRows, refuse_shifted
from relmine.sources.files.table import Cells, Habits, Target, excerpt, literal
from relmine.sources.files.wide import converted
from relmine.wording import counted

_MOST_FOOTER_ROWS = 4


def keys_for(width: int) -> list[str]:
    """Return what the columns of cells are called until they have their names."""
    return [f"c{position}" for position in range(width)]


def basket_cells(target: Target, lists: str, notes: Sequence[str]) -> Cells:
    """Hold the baskets of the query `lists`, whose one column of that name holds each row's cells."""
    items = f"list_transform(lists, lambda cell: {trimmed('cell')})"
    items = f"list_filter({items}, lambda item: item NOT IN {words.NEVER_TEXT_SQL})"
    return held_baskets(target, f"FROM (SELECT {items} AS items FROM ({lists})) WHERE len(items) > 0", notes)


def held_baskets(target: Target, query: str, notes: Sequence[str]) -> Cells:
    """Hold the query's one column, `items`, as it is."""
    return Cells(target, target.hold(query), {"items": "items"}, tuple(notes), lists=("items",))


def items_in(lists: str, shape: Shape) -> str:
    """Return the query `lists` without what a data frame adds to baskets: its index, and `.0` after a code."""
    if not shape.is_frame:
        return lists
    whole = r"lambda cell: regexp_replace(cell, '^([0-9]+)\.0$', '\1')"
    return f"SELECT list_transform(lists[{shape.margin + 1}:], {whole}) AS lists FROM ({lists})"


def column_cells(
    target: Target,
    rows: str,
    width: int,
    shape: Shape,
    habits: Habits,
    notes: Sequence[str],
    numbered_rows: NumberedRows,
    refuse: Callable[[], Exception] | None = None,
) -> Cells:
    """Hold the data of the query `rows`: `width` columns of cells, and `broken` to mark a row to `refuse`."""
    keys = keys_for(width)
    header = dict.fromkeys(keys, "") | {
        k: " ".join(name.split()) for k, name in zip(keys, shape.header, strict=False)
    }
    notes = list(notes)
    tidy = converted(f"({rows})", {key: trimmed(key) for key in keys} | {"broken": "broken"})
    cells = target.hold(tidy, brief=f"SELECT {stripped('COLUMNS(* EXCLUDE broken)')}\n  FROM ({rows})")
    # As a filter of the query above, this would have DuckDB trim every cell again for each column.
    target.delete(cells, f"coalesce({', '.join(keys)}) IS NULL")
    notes += _remove_footer(target, cells, keys)
    notes += _remove_repeated_headers(target, cells, dict(zip(keys, shape.header, strict=False)))
    if refuse and target.rows(f"SELECT 1 FROM {cells} WHERE broken LIMIT 1"):
        raise refuse()
    held = Cells(target, cells, header, tuple(notes), habits)
    sample = target.rows(f"SELECT {', '.join(keys)} FROM {cells} LIMIT {SAMPLE_ROWS}")
    refuse_shifted(held, sample, numbered_rows)
    return filled_down(held, sample)


def shape_notes(target: Target, shape: Shape) -> list[str]:
    notes: list[str] = []
    if shape.skipped:
        rows = counted(len(shape.skipped), "row")
        notes.append(
            Routine(f"{target.origin}: skipped {rows} above the data ({_quoted(shape.skipped[0])}).")
        )
    if not shape.header and not shape.baskets and target.options.layout is None:
        notes.append(
            f"{target.origin}: found no header, so the columns are column1, column2 and so on. "
            f"If each row is a list of items, give {settings(layout='baskets')}."
        )
    return notes


def _quoted(row: Sequence[str | None]) -> str:
    return excerpt(" ".join(filter(None, row)))


def _remove_footer(target: Target, cells: str, keys: Sequence[str]) -> list[str]:
    """Delete the totals and remarks below the data."""
    tail = target.rows(
        f"SELECT rowid, {', '.join(keys)} FROM {cells} ORDER BY rowid DESC LIMIT {_MOST_FOOTER_ROWS + 1}"
    )
    notes: list[str] = []
    for rowid, *row in tail[:-1]:
        if not _is_footer(row, tail[-1][1:]):
            break
        target.rows(f"DELETE FROM {cells} WHERE rowid = {rowid}")
        notes.append(Routine(f"{target.origin}: skipped a row below the data ({_quoted(row)})."))
    if notes:
        [(left,)] = target.rows(f"SELECT count(*) FROM {cells}")
        target.recipe.narrow(cells, f"LIMIT {left}")
    return notes


def _is_footer(row: Sequence[Any], data_row: Sequence[Any]) -> bool:
    label, *others = filter(None, row)
    if sum(map(bool, data_row)) < 2:
        return False
    if words.TOTAL.fullmatch(label):
        return all(is_value(cell) or cell in words.MISSING for cell in others)
    # A remark is a few words on an otherwise empty row, which start where the data has a number or a code.
    above = data_row[list(row).index(label)] or ""
    is_alone = not others or 1 + len(others) < sum(map(bool, data_row)) / 2
    is_worded = all(" " in cell and not is_value(cell) for cell in (label, *others))
    return is_alone and is_worded and (is_value(above) or (" " not in above and any(map(str.isdigit, above))))


def _remove_repeated_headers(target: Target, cells: str, header: dict[str, str]) -> list[str]:
    """Delete the copies of the header that are left where files were joined end to end."""
    same = [f"{key} = {literal(name)}" for key, name in header.items() if name]
    if len(same) < 2:
        return []
    repeats = target.delete(cells, " AND ".join(same[:20]))
    return [f"{target.origin}: skipped {counted(repeats, 'repeat')} of the header."] if repeats else []
