"""A stray separator moves a row's later cells to the right, which shows in the kinds of value that they hold."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from relmine.errors import InputError
from relmine.sources.files import words
from relmine.sources.files.dates import is_date
from relmine.sources.files.numbers import is_number
from relmine.sources.files.shape import Row
from relmine.sources.files.table import Cells, excerpt
from relmine.wording import listed

NumberedRows = Callable[[], Iterator[tuple[int, Row]]]
Sample = Sequence[Sequence[str | None]]

_MOST_STRAYS = 3
_MOST_COLUMNS = 200
_MOST_SUSPECTS = 2000
_USUAL_SHARE = 0.7


@dataclass(frozen=True)
class _Pattern:
    """This is what the rows of a file usually look like."""

    kinds: dict[int, str]
    """The columns at these positions hold numbers or dates."""
    named: int
    """The header names no column beyond this many."""
    required: int
    """The usual row has a value in the last of this many columns."""

    def is_shifted(self, row: Sequence[str | None]) -> bool:
        """Tell whether some cells are out of place, and all are in place once the later ones move left."""
        kinds = [_kind(cell) for cell in row]
        misfits = self._misfits(kinds)
        if not misfits:
            # A decimal comma leaves a number on either side.
            return self.kinds.get(self.named - 1) == "number" and kinds[self.named : self.named + 1] == [
                "number"
            ]
        first = misfits[0]
        for strays in range(1, _MOST_STRAYS + 1):
            moved = [*kinds[:first], *kinds[first + strays :], *[None] * strays]
            if moved[first] and any(moved[self.required - 1 :]) and not self._misfits(moved):
                return True
        return False

    def _misfits(self, kinds: Sequence[str | None]) -> list[int]:
        return [at for at, kind in self.kinds.items() if at < len(kinds) and kinds[at] not in (kind, None)]


def refuse_shifted(cells: Cells, sample: Sample, numbered_rows: NumberedRows) -> None:
    """Raise an error that names the shifted rows, if there are any."""
    keys = list(cells.header)
    # Without empty cells at its end, a shifted row is too long and has been refused already.
    if len(keys) > _MOST_COLUMNS or all(row[-1] for row in sample):
        return
    pattern = _pattern(list(cells.header.values()), sample)
    if not pattern.kinds or pattern.required == len(keys):
        return
    target = cells.target
    overflow = f"coalesce({', '.join(keys[pattern.required :])}) IS NOT NULL"
    odd = [_looks_odd(keys[at], kind) for at, kind in pattern.kinds.items()]
    odd += [f"{key} IS NOT NULL" for key in keys[pattern.named : pattern.named + 1]]
    suspects = target.rows(
        f"SELECT {', '.join(keys)} FROM {cells.rows} WHERE {overflow} AND ({' OR '.join(odd)}) LIMIT {_MOST_SUSPECTS}"
    )
    if not any(map(pattern.is_shifted, suspects)):
        return
    found = [(number, row) for number, row in numbered_rows() if pattern.is_shifted([c.strip() for c in row])]
    (number, row), *others = found
    unit = "line" if target.sheet is None else "row"
    raise InputError(
        f"{unit} {number:,} of {target.origin} has cells that are shifted to the right, as by a stray separator: "
        f"{excerpt((cells.habits.delimiter or ' | ').join(row))}.{see_also([n for n, _ in others], unit)}\n"
        "Move the cells back, and quote any that holds the separator."
    )


def see_also(numbers: Sequence[int], unit: str) -> str:
    """Return a sentence that names further broken lines, or nothing if there are none."""
    plural = "s" * (len(numbers) > 1)
    return f" See also {unit}{plural} {listed(map(str, numbers))}." if numbers else ""


def _pattern(names: Sequence[str], sample: Sample) -> _Pattern:
    kinds = {}
    required = 1
    for position, column in enumerate(zip(*sample, strict=True)):
        seen = Counter(filter(None, map(_kind, column)))
        if seen.total() > _USUAL_SHARE * len(sample):
            required = position + 1
        # The few values of a column that is nearly empty may all have been pushed there.
        if seen.total() > (1 - _USUAL_SHARE) * len(sample):
            [(kind, count)] = seen.most_common(1)
            if kind != "text" and count > _USUAL_SHARE * seen.total():
                kinds[position] = kind
    named = max((position + 1 for position, name in enumerate(names) if name), default=len(names))
    return _Pattern(kinds, max(named, required), required)


@lru_cache(maxsize=4096)
def _kind(cell: str | None) -> str | None:
    if not cell or cell in words.MISSING:
        return None
    return "number" if is_number(cell) else "date" if is_date(cell) else "text"


def _looks_odd(key: str, kind: str) -> str:
    """Return quick SQL that is true of every cell that may not be of this kind."""
    if kind == "number":
        return f"NOT regexp_full_match({key}, '-?[0-9.,]*') OR regexp_matches({key}, '[.].*[.]')"
    return f"NOT regexp_matches({key}, '[0-9][-/.: ].*[-/.: ].*[0-9]|[0-9]:[0-9]')"
