"""Reports and merged cells name an order on its first line only. Its later lines are given its key and date."""

from dataclasses import replace
from itertools import pairwise

from relmine.sources.files import words
from relmine.sources.files.dates import is_date
from relmine.sources.files.shifts import Sample
from relmine.sources.files.table import Cells
from relmine.wording import listed

# Fewer blank keys than this are taken for lost ones, unless the date is blank with them.
_LEAST_BLANK_SHARE = 0.25


def filled_down(cells: Cells, sample: Sample) -> Cells:
    """Return the cells with the order's key and date on every line, if blank cells mean "as above"."""
    if not sample or not (keys := _continued(cells, sample)):
        return cells
    target = cells.target
    above = (f"last_value({key} IGNORE NULLS) OVER so_far AS {key}" for key in keys)
    target.recipe.number(cells.rows)
    rows = target.hold(
        f"SELECT * REPLACE ({', '.join(above)}) FROM {cells.rows} "
        "WINDOW so_far AS (ORDER BY rowid ROWS UNBOUNDED PRECEDING) ORDER BY rowid"
    )
    target.release(cells.rows)
    names = listed(repr(cells.header[key] or "the first column") for key in keys)
    note = f"{target.origin}: a blank cell in {names} was read as the one above it."
    return replace(cells, rows=rows, notes=(*cells.notes, note))


def _continued(cells: Cells, sample: Sample) -> list[str]:
    """Return the column that numbers the orders and then those of their dates, or none if nothing is left out."""
    columns = dict(zip(cells.header, zip(*sample, strict=True), strict=True))
    columns = {key: column for key, column in columns.items() if any(column)}
    named = [key for key in columns if words.names_an_order(cells.header[key])]
    if any(all(columns[key]) for key in named):
        return []
    dates = [key for key, column in columns.items() if all(map(is_date, filter(None, column)))]
    for key in named or [key for key in columns if key not in dates][:1]:
        column = columns[key]
        later = [row for row, cell in enumerate(column) if cell is None]
        if not later or not column[0] or any(a and a == b for a, b in pairwise(column)):
            continue
        # What was bought stands on every line.
        if not any(all(other[row] for row in later) for other in columns.values()):
            continue
        own_dates = [d for d in dates if columns[d][0] and not any(columns[d][row] for row in later)]
        if own_dates and (named or len(later) > 1):
            return [key, *own_dates]
        moves_on = any(columns[d][row] not in (None, columns[d][row - 1]) for d in dates for row in later)
        is_common = len(later) > max(1, _LEAST_BLANK_SHARE * len(sample))
        if named and is_common and not moves_on:
            return [key]
    return []
