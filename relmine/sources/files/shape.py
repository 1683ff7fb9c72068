"""The first rows of a file or sheet show whether it has a title, a header, or baskets with neither."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import takewhile

from relmine.sources.files import words
from relmine.sources.files.dates import is_date
from relmine.sources.files.numbers import is_number

SAMPLE_ROWS = 300
_MOST_TITLE_ROWS = 20
_RAGGED_SHARE = 0.2
_TITLE_WORDS = frozenset(
    {
        "sales",
        "orders",
        "baskets",
        "transactions",
        "purchases",
        "receipts",
        "report",
        "data",
        "dataset",
        "exported",
    }
)

Row = Sequence[str]


@dataclass(frozen=True)
class Shape:
    start: int
    """This many rows come before the data, blank ones included."""
    header: Row = ()
    baskets: bool = False
    skipped: tuple[Row, ...] = ()
    """These rows come before the data, and are neither blank nor the header."""
    is_frame: bool = False
    """Baskets that were saved from a data frame stand under column numbers, after `margin` columns of its index."""
    margin: int = 0


def shape_of(head: Sequence[Row], layout: str | None) -> Shape:
    """Find the header and the start of the data in `head`, whose cells are trimmed and not all empty."""
    places = [place for place, row in enumerate(head) if any(row)]
    margin = min(len(list(takewhile(lambda cell: not cell, head[place]))) for place in places)
    rows = [_without_padding(head[place])[margin:] for place in places]
    after_gap = [i > 0 and place > places[i - 1] + 1 for i, place in enumerate(places)]

    top = 0 if _is_frame([head[place] for place in places]) else _header_position(rows, after_gap)
    if top is not None and layout in (None, "baskets"):
        index = _index_width(rows[top])
        if _numbers_items(rows[top][index:], [row[index:] for row in rows[top + 1 :]], layout):
            skipped = tuple(rows[:top])
            return Shape(places[top] + 1, baskets=True, skipped=skipped, is_frame=True, margin=margin + index)
    if top is None:
        top = _title_length(rows, after_gap)
        padded = len({len(head[place]) for place in places[top:]}) == 1
        baskets = layout == "baskets" or (layout is None and _are_baskets(rows[top:], padded))
        if baskets or _is_data(rows[top], rows[top + 1 :]):
            return Shape(places[top], baskets=baskets, skipped=tuple(rows[:top]))
    units = rows[top + 1 : top + 2] if _starts_with_units(rows[top + 1 :]) else []
    return Shape(places[top + len(units)] + 1, head[places[top]], skipped=(*rows[:top], *units))


@lru_cache(maxsize=4096)
def is_value(cell: str) -> bool:
    """Tell whether the cell is a number or a date, and so no column's name."""
    return is_number(cell) or is_date(cell)


def is_numbered(header: Row) -> bool:
    """Tell whether the header ends like `item1, item2, item3`."""
    matches = [re.fullmatch(r"(\D*)(\d+)", cell) for cell in _without_padding(header)]
    series = [match for match in takewhile(bool, reversed(matches)) if match][::-1]
    numbers = [int(match[2]) for match in series]
    counted_up = numbers in (list(range(len(series))), list(range(1, len(series) + 1)))
    return len(series) > 1 and counted_up and len({match[1] for match in series}) == 1


def _is_frame(rows: Sequence[Row]) -> bool:
    """Tell whether the first row is a data frame's `0,1,2`, and not a basket of those codes."""
    header, *body = rows
    numbers = header[_index_width(header) :]
    if len(numbers) < 2 or list(numbers) != [str(number) for number in range(len(numbers))]:
        return False
    is_even = all(len(row) == len(header) for row in body)
    return is_even and not all(cell.isdigit() for row in body for cell in row)


def _index_width(header: Row) -> int:
    return int(header[0] in ("", "Unnamed: 0"))


def _numbers_items(header: Row, body: Sequence[Row], layout: str | None) -> bool:
    """Tell whether a header such as `0,1,2` or `V1,V2,V3` only counts the places in the baskets below it."""
    stems = {cell.rstrip("0123456789") for cell in header}
    if not is_numbered(header) or len(stems) > 1 or words.is_column_name(min(stems)):
        return False
    body = [row for row in body if row]
    repeating = sum(len(set(row)) < len(row) for row in body)
    if (
        not body
        or repeating > len(body) / 3
        or all(cell.lower() in words.FLAGS for row in body for cell in row)
    ):
        return False
    return layout == "baskets" or _names_wander(body) or _are_baskets(body, padded=False)


def _without_padding(row: Row) -> Row:
    return row[: max((i + 1 for i, cell in enumerate(row) if cell), default=0)]


def _filled(row: Row) -> int:
    return sum(map(bool, row))


def _header_position(rows: Sequence[Row], after_gap: Sequence[bool]) -> int | None:
    """Find the row that shows signs of being a header, below nothing but narrower rows or a gap."""
    found = None
    for position, row in enumerate(rows[:_MOST_TITLE_ROWS]):
        widest_above = max(map(_filled, rows[:position]), default=0)
        if _filled(row) < widest_above or (_filled(row) == widest_above and not after_gap[position]):
            continue
        if found is not None and not _outranks(row, rows[found], adjacent=position == found + 1):
            continue
        body = rows[position + 1 :]
        if _has_header_signs(row, body) or (
            found is None and 0 < widest_above * 2 <= _filled(row) and _heads_even_rows(rows, position)
        ):
            found = position
    return found


def _outranks(row: Row, header: Row, adjacent: bool) -> bool:
    """Tell whether `row` is the real header, and `header` only group names or a detail such as `Report,Sales`."""
    if _filled(row) > _filled(header):
        return adjacent or _filled(header) <= 2
    return _filled(header) <= 2 and row != header and all(map(words.is_column_name, row))


def _has_header_signs(row: Row, body: Sequence[Row]) -> bool:
    names = [cell for cell in row if cell]
    below = Counter(cell for other in body if other != row for cell in other if cell)
    fresh = not any(name in below for name in names)
    flags = sum(count for cell, count in below.items() if cell.lower() in words.FLAGS)
    if flags > 0.8 * below.total() and not any(name.lower() in words.FLAGS for name in names):
        return len(row) >= max(map(len, body))
    if is_numbered(row) and fresh and len(row) >= max(map(len, body), default=0):
        return not all(map(is_value, names)) or not any(map(is_value, below))
    if sum(map(words.is_column_name, names)) >= min(2, len(names) / 2) and not any(map(is_value, names)):
        return True
    # Words above columns of numbers or dates, and no number above one.
    over_values = [cell for i, cell in enumerate(row) if cell and _holds_values(body, i)]
    spans = sum(len(other) <= len(row) for other in body) > len(body) / 2
    return (
        spans
        and bool(over_values)
        and not any(is_value(c) or c in words.MISSING or c in below for c in over_values)
    )


def _holds_values(rows: Sequence[Row], position: int) -> bool:
    cells = [row[position] for row in rows if position < len(row)]
    cells = [cell for cell in cells if cell and cell not in words.MISSING]
    return sum(map(is_value, cells)) > 0.7 * len(cells)


def _heads_even_rows(rows: Sequence[Row], position: int) -> bool:
    """Tell whether a table of words starts here, under rows that have nothing in common with it."""
    row, body = rows[position], rows[position + 1 :]
    even = sum(len(other) == len(row) for other in body) > (1 - _RAGGED_SHARE) * len(body)
    return even and not _is_data(row, body) and not _recur(rows[: position + 1], body)


def _title_length(rows: Sequence[Row], after_gap: Sequence[bool]) -> int:
    """Count the title rows of a file without a header: remarks, a plain title, or short rows above the only gap."""
    if remarks := len(list(takewhile(lambda row: row[0].startswith("# "), rows[:-1]))):
        return remarks
    if len(rows) > 2 and not any(after_gap[:_MOST_TITLE_ROWS]) and _names_the_file(rows[0]):
        return 0 if _recur(rows[:1], rows[1:]) else 1
    if sum(after_gap[: len(rows) - 1]) != 1:
        return 0
    length = after_gap.index(True)
    title, body = rows[:length], rows[length:]
    worded = all(_filled(row) <= 2 and not is_value(row[0]) for row in title)
    outweighed = length <= min(5, len(body)) and _filled(title[0]) < max(map(_filled, body))
    return length if worded and outweighed and not _recur(title, body) else 0


def _names_the_file(row: Row) -> bool:
    """Tell `Sales report` and `Corner shop baskets 2025` from a basket of `Gift baskets` or `Rioja 2019`."""
    text = " ".join(row).casefold()
    is_telling = [word in _TITLE_WORDS for word in re.findall(r"[^\W\d_]+", text)]
    is_dated = bool(re.search(r"\b(19|20)\d\d\b", text))
    return _filled(row) == 1 and any(is_telling) and (is_dated or sum(is_telling) > 1)


def _recur(rows: Sequence[Row], body: Sequence[Row]) -> bool:
    cells = {cell for row in rows for cell in row if cell}
    return any(not cells.isdisjoint(row) for row in body)


def _are_baskets(rows: Sequence[Row], padded: bool) -> bool:
    """Tell whether rows differ in length as lists do, and not as a table with a few short or broken rows."""
    lengths = [len(row) for row in rows]
    uneven = _uneven(lengths)
    if not uneven:
        return len(rows) == 1
    ragged = uneven >= _RAGGED_SHARE * len(rows) and (uneven > 1 or len(rows) <= 3)
    holed = sum(not all(row) for row in rows) > max(1, _RAGGED_SHARE * len(rows))
    like_header = (
        lengths[0] == max(lengths) and not _is_data(rows[0], rows[1:]) and not _recur(rows[:1], rows[1:])
    )
    kinds = {_holds_values(rows, position) for position in range(Counter(lengths).most_common(1)[0][0])}
    # Numbers and words that each keep to their columns are order lines.
    if len(kinds) > 1 and uneven < len(rows) / 3:
        return False
    if _names_wander(rows):
        return not like_header or (ragged and not holed)
    if holed or not ragged or len(kinds) > 1:
        return False
    return not like_header or not (padded or _is_data(rows[1], rows[2:]))


def _uneven(lengths: Sequence[int]) -> int:
    """Count the lengths that differ from the commonest one."""
    return len(lengths) - max(Counter(lengths).values())


def _names_wander(rows: Sequence[Row]) -> bool:
    """Tell whether the same names turn up in several columns, and seldom twice in one row."""
    positions = defaultdict(set)
    for row in rows:
        for position, cell in enumerate(row):
            positions[cell].add(position)
    names = [cell for cell in positions if cell and not is_value(cell)]
    wandering = sum(len(positions[name]) > 1 for name in names)
    repeating = sum(len(set(filter(None, row))) < _filled(row) for row in rows)
    return wandering > 0.3 * len(names) and repeating <= len(rows) / 2


def _is_data(row: Row, body: Sequence[Row]) -> bool:
    """Tell whether a first row with no signs of a header is plainly like the rows below it."""
    for position, cell in enumerate(row):
        if is_value(cell) and _holds_values(body, position):
            return True
        if cell and any(other != row and other[position : position + 1] == [cell] for other in body):
            return True
    return not body and any(map(is_value, row))


def _starts_with_units(body: Sequence[Row]) -> bool:
    """Tell whether the first row is only dashes, or puts `kg`, `(EUR)` or explanations above the numbers."""
    if body and not "".join(body[0]).strip("-"):
        return True
    if len(body) < 2 or any(map(is_value, body[0])):
        return False
    cells = [(i, cell) for i, cell in enumerate(body[0]) if cell and cell not in words.MISSING]
    over_values = [_holds_values(body[1:], position) for position, _ in cells]
    bracketed = [cell[0] in "([" for _, cell in cells]
    explains = len(cells) > 1 and all(" " in cell for _, cell in cells)
    return any(over_values) and (explains or all(map(max, over_values, bracketed)))
