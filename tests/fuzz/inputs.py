"""A small shop, and the strategies that several fuzz tests share."""

import operator
from collections import defaultdict
from collections.abc import Callable
from datetime import date
from typing import NamedTuple

from hypothesis import strategies as st

import relmine
from tests.support import table

ANSWERED = "answered"
REFUSED = "refused"
ITEMS = ["jam", "milk", "tea", "toast"]


class Line(NamedTuple):
    order_id: int
    item: str
    income: float
    sold_at: date


# The binary digits of 1 to 15 choose each order's items. Three more orders hold tea, so that lifts differ.
ROWS = [
    Line(order, item, 10.5 * order, date(2025, 1, order + 1))
    for order in range(15)
    for digit, item in enumerate(ITEMS)
    if (order + 1) >> digit & 1 or (item == "tea" and order < 3)
]
LINES = table(Line._fields, *ROWS)


def baskets_of(rows):
    baskets = defaultdict(set)
    for row in rows:
        baskets[row.order_id].add(row.item)
    return list(baskets.values())


class Condition(NamedTuple):
    """The same condition on a row, in SQL and in Python."""

    sql: str
    holds: Callable[[dict], bool]


COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "<>": operator.ne}


def compared(column, sign, value):
    return Condition(f"{column} {sign} {value!r}", lambda row: COMPARISONS[sign](row[column], value))


def joined(first, word, second):
    combine = all if word == "AND" else any
    return Condition(
        f"({first.sql}) {word} ({second.sql})", lambda row: combine([first.holds(row), second.holds(row)])
    )


def conditions(**values):
    """Compare the named columns with their values, once or twice."""
    signs = st.sampled_from(list(COMPARISONS))
    simple = st.one_of(st.builds(compared, st.just(name), signs, own) for name, own in values.items())
    return simple | st.builds(joined, simple, st.sampled_from(["AND", "OR"]), simple)


line_conditions = conditions(
    order_id=st.integers(2, 12),
    income=st.sampled_from([21, 52.5, 100]),
    item=st.sampled_from([*ITEMS, "m; -- :x %"]),
)


def glued(*pieces, most=7):
    return st.lists(st.sampled_from(pieces), max_size=most).map("".join)


def check_garbage(call, expected):
    """Any error but ours escapes. Only the explicit examples have an expected outcome; the rest give None."""
    try:
        call()
    except relmine.RelmineError:
        assert expected != ANSWERED
    else:
        assert expected != REFUSED
