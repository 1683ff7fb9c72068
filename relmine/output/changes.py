"""A change between two periods or groups is put into words for the terminal and the report."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from typing import Any, NamedTuple

from relmine.output.terminal import rule_text
from relmine.output.text import wrapped
from relmine.wording import counted, day_text, listed, percent

_MOST_LAUNCHES = 5
Row = Mapping[str, Any]


class ShownChanges(NamedTuple):
    rows: list[Mapping[str, Any]]
    rest: str


class Absence(NamedTuple):
    """No basket had all of these `items` in one period, which is the first if they `began` to sell."""

    items: tuple[str, ...]
    began: bool


def absence_in(row: Row) -> Absence | None:
    """Return the side of a rule that one period lacks, if there is one."""
    for when in ("before", "after"):
        if row[f"confidence_{when}"] is None:
            return Absence((*row["segment"], *row["antecedent"]), when == "before")
        if row[f"lift_{when}"] is None:
            return Absence(tuple(row["consequent"]), when == "before")
    return None


def is_measured(row: Row) -> bool:
    """Tell whether both periods have both sides of the rule, so that its link could be compared."""
    return None not in (row["lift_before"], row["lift_after"])


def shown_changes(rows: Iterable[Mapping[str, Any]], most: int | None) -> ShownChanges:
    """Choose the largest changes to show, and say how many are left out.

    A product's launch or withdrawal changes dozens of rules at once, so only a few products are shown, each once and last.
    """
    ranked = sorted(rows, key=lambda row: -abs(row["z"]))
    lasting = [row for row in ranked if is_measured(row)]
    passing = [row for row in ranked if not is_measured(row)]
    if most is None:
        return ShownChanges(lasting + passing, "")
    clearest: dict[Absence | None, Row] = {}
    for row in passing:
        clearest.setdefault(absence_in(row), row)
    launches = list(clearest.values())[:_MOST_LAUNCHES]
    counts = {
        "among products that sold in both periods": len(lasting[most:]),
        "with a product that sold in only one period": len(passing) - len(launches),
    }
    rest = listed(f"{count:,} more {which}" for which, count in counts.items() if count)
    return ShownChanges(lasting[:most] + launches, rest and f"Not shown: {rest}.")


def change_word(row: Row) -> str:
    """Return what a job's change is called. One that came or went with a product is not called a new or lost link."""
    absence = absence_in(row)
    if absence is None:
        return str(row["change"])
    return "began" if absence.began else "stopped"


def change_text(row: Row) -> str:
    """Return a job's change as a sentence. One that 0.1.0 saved has only its figures."""
    text = row.get("sentence") or link_sentence(row, "in the earlier period", "in the later period")
    return f"{text} Reported before." if row.get("reported_before", not row["alert"]) else text


def change_lines(change: str, text: str, width: int | None) -> list[str]:
    return wrapped(text, width, change.ljust(10))


def days_text(first: date, last: date) -> str:
    """Spell a run of days, as in `from 1 July to 30 September 2025`."""
    end = day_text(last.isoformat())
    if first == last:
        return f"on {end}"
    if first.year != last.year:
        return f"from {day_text(first.isoformat())} to {end}"
    month = "" if first.month == last.month else f" {first:%B}"
    return f"from {first.day}{month} to {end}"


def link_sentence(row: Row, first: str, second: str) -> str:
    """Say how a rule differs. The last two arguments say where or when, as `days_text` does."""
    if absence := absence_in(row):
        return _absence_sentence(row, absence, first, second)

    text = (
        f"{rule_text(row)}: of {_held(row, 'after')} {second}, against {_confidence(row, 'before')} {first}."
    )
    text += f" The link itself is {'stronger' if row['z'] > 0 else 'weaker'}"
    if row.get("count_due") is None:
        return f"{text}."
    return f"{text}: unchanged, it would give {_due(row)}."


def product_sentence(row: Row, first: str, second: str) -> str:
    return f"{row['consequent'][0]} was in {_shares(row, first, second)}."


def pair_sentence(row: Row, causes: Sequence[Row], first: str, second: str) -> str:
    """Say that a pair went along with these products, which rose or fell as it did."""
    pair = listed(row["antecedent"] + row["consequent"])
    moves = (
        f"{cause['consequent'][0]} ({percent(cause['support_after'])} of baskets against {percent(cause['support_before'])})"
        for cause in causes
    )
    return (
        f"{pair} were together in {_shares(row, first, second)}. That comes mostly from the sales of {listed(moves)}, "
        f"with no clear change in the link: unchanged, it would give {_due(row)}."
    )


def _absence_sentence(row: Row, absence: Absence, first: str, second: str) -> str:
    """Say what began or stopped selling, and then what it sells with. The data cannot tell a launch from a restock."""
    lacking, when, having = (first, "after", second) if absence.began else (second, "before", first)
    names = listed(absence.items)
    if len(absence.items) > 1 or absence.items[0] in row["segment"]:
        opening = f"No basket had {names} {lacking}, so no link can be compared."
    else:
        event = "began to sell, or is back" if absence.began else "stopped selling"
        opening = f"{names} {event}: no basket had it {lacking}."
    return f"{opening} Of {_held(row, when)} {having}."


def _held(row: Row, when: str) -> str:
    left = listed(row["segment"] + row["antecedent"])
    return f"the baskets with {left}, {_confidence(row, when)} had {listed(row['consequent'])}"


def _confidence(row: Row, when: str) -> str:
    if not row[f"count_{when}"]:
        return "none"
    return f"{percent(row[f'confidence_{when}'])} ({counted(row[f'count_{when}'], 'basket')})"


def _shares(row: Row, first: str, second: str) -> str:
    def figures(when: str) -> str:
        count = row[f"count_{when}"]
        return f"{counted(count, 'basket')} ({percent(row[f'support_{when}'])})" if count else "no basket"

    return f"{figures('after')} {second}, against {figures('before')} {first}"


def _due(row: Row) -> str:
    due = round(row["count_due"])
    amount = f"about {counted(due, 'basket')}" if due else "hardly a basket"
    return f"{amount} where there were {row['count_after']:,}"
