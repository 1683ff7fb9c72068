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


def shown_changes(rows: Iterable[Mapping[str, Any]], most: int | None) -> ShownChanges:
    """Choose the largest changes to show, and say how many are left out.

    A product's launch or withdrawal changes dozens of rules at once, so only a few of those are shown, and last.
    """
    ranked = sorted(rows, key=lambda row: -abs(row["z"]))
    lasting = [row for row in ranked if None not in (row["lift_before"], row["lift_after"])]
    passing = [row for row in ranked if None in (row["lift_before"], row["lift_after"])]
    if most is None:
        return ShownChanges(lasting + passing, "")
    launches = passing[:_MOST_LAUNCHES]
    counts = {
        "among products that sold in both periods": len(lasting[most:]),
        "with a product that sold in only one period": len(passing) - len(launches),
    }
    rest = listed(f"{count:,} more {which}" for which, count in counts.items() if count)
    return ShownChanges(lasting[:most] + launches, rest and f"Not shown: {rest}.")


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
    left = row["segment"] + row["antecedent"]

    def figures(when: str) -> str:
        if not row[f"count_{when}"]:
            return "none"
        return f"{percent(row[f'confidence_{when}'])} ({counted(row[f'count_{when}'], 'basket')})"

    text = (
        f"{rule_text(row)}: of the baskets with {listed(left)}, {figures('after')} had "
        f"{listed(row['consequent'])} {second}, against {figures('before')} {first}."
    )
    for when, phrase in (("before", first), ("after", second)):
        if row[f"confidence_{when}"] is None:
            return f"{text} No basket had {listed(left)} {phrase}."
        if row[f"lift_{when}"] is None:
            return f"{text} No basket had {listed(row['consequent'])} {phrase}."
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


def _shares(row: Row, first: str, second: str) -> str:
    def figures(when: str) -> str:
        count = row[f"count_{when}"]
        return f"{counted(count, 'basket')} ({percent(row[f'support_{when}'])})" if count else "no basket"

    return f"{figures('after')} {second}, against {figures('before')} {first}"


def _due(row: Row) -> str:
    due = round(row["count_due"])
    amount = f"about {counted(due, 'basket')}" if due else "hardly a basket"
    return f"{amount} where there were {row['count_after']:,}"
