"""These sentences say what each substitute might take, and on what evidence."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from typing import Any

from relmine.output.text import wrapped
from relmine.significance.substitution import ALIKE
from relmine.wording import counted, percent

Row = Mapping[str, Any]

_ESTIMATES = (
    "These are estimates from past purchases, not the results of a trial. Shares are of known customers' baskets, "
    "and assume that buyers still want something of the kind."
)
LEGEND = (
    f"{_ESTIMATES} The ranges allow for chance, and for buyers with no substitute either leaving or switching "
    "as the others do."
)
_ALIKE_TITLE = (
    "Look-alikes, for you to judge. They keep the same company but are also bought together, "
    "which is true of flavours and of mere neighbours on a shelf:"
)
_LEAST_SHOWN = 0.005


def sentence(row: Row) -> str:
    """Say what one substitute might take, in words that stand alone."""
    if row["evidence"] == ALIKE:
        return (
            f"If {row['substitute']} can replace {row['item']}, it might take {percent(row['share'])} of its "
            "sales."
        )
    return f"Without {row['item']}, {row['substitute']} might take {_share(row)} of its sales."


def risk_sentence(row: Row) -> str:
    """Say how much of an item's sales is to customers who have no substitute for it."""
    return (
        f"{percent(row['at_risk'])} of the sales of {row['item']} are at risk: "
        "their buyers never bought any of its substitutes."
    )


def nothing_found(about: str | None, tested: int) -> str:
    opening = f"No substitute was found for {about}" if about else "No substitutes were found"
    if not tested:
        what = "it and one other product" if about else "the same two products"
        return f"{opening}: too few customers came back and bought {what} for a test."
    among = counted(tested, "other product" if about else "pair")
    return (
        f"{opening}. Of {among} with enough shared customers for a test, none is clearly bought in place of "
        f"{'it' if about else 'each other'}. That does not show that the sales would be lost."
    )


def substitute_lines(rows: Iterable[Row], width: int | None) -> Iterator[str]:
    """Yield a paragraph for each item with substitutes, and then a line for each pair that is only alike."""
    rows = list(rows)
    for _, group in groupby((row for row in rows if row["evidence"] != ALIKE), lambda row: row["item"]):
        own = list(group)
        first = own[0]
        yield from wrapped(f"Without {first['item']} ({counted(first['baskets'], 'basket')}):", width)
        for row in own:
            yield from wrapped(
                f"{row['substitute']} might take {_share(row)}. {_backing(row)}", width, "  - "
            )
        if (rest := 1 - first["at_risk"] - sum(row["share"] for row in own)) >= _LEAST_SHOWN:
            yield from wrapped(f"Others might take {percent(rest)}.", width, "  - ")
        yield from wrapped(risk_sentence(first), width, "  - ")
        yield ""
    alike: dict[frozenset[str], Row] = {}
    for row in rows:
        if row["evidence"] == ALIKE:
            alike.setdefault(frozenset((row["item"], row["substitute"])), row)
    if alike:
        yield from wrapped(_ALIKE_TITLE, width)
        for row in alike.values():
            yield from wrapped(f"{sentence(row)} {_backing(row)}", width, "  - ")
        yield ""
    has_ranges = any(row["evidence"] != ALIKE for row in rows)
    yield from wrapped(LEGEND if has_ranges else _ESTIMATES, width)


def _share(row: Row) -> str:
    return f"{percent(row['share'])} ({percent(row['share_low'])} to {percent(row['share_high'])})"


def _backing(row: Row) -> str:
    return (
        f"{counted(row['shared_customers'], 'customer')} bought both; they met in "
        f"{counted(row['count'], 'basket')}, against {row['expected_count']:,.0f} by chance."
    )
