"""These charts show how well a ranking finds buyers, and how a campaign's two groups compare."""

from collections.abc import Mapping, Sequence

import altair as alt

from relmine.commands.audience import CONTACT, HOLDOUT
from relmine.commands.audience.intervals import wilson
from relmine.output import style
from relmine.output.style import WIDTH, Chart, Rows, data

_HEIGHT = 300
_MOST_POINTS = 200
_AXIS_ROOM = 70


def gains(curves: Mapping[str, Sequence[float]]) -> Chart:
    """Draw the share of the buyers that each way of choosing reaches, as it takes more of the customers."""
    lines = {"This ranking": curves["best"], "Most active first": curves["active"], "At random": [0, 1]}
    points = (
        {"choice": name, "chosen": step / (len(shares) - 1), "reached": share}
        for name, shares in lines.items()
        for step, share in enumerate(shares)
    )
    colours = [style.BLUE, style.ORANGE, style.FAINT]
    chart = alt.Chart(data(points), width=WIDTH - _AXIS_ROOM, height=_HEIGHT).mark_line()
    return chart.encode(
        alt.X("chosen:Q", title="Customers chosen").axis(format="%", tickCount=10),
        alt.Y("reached:Q", title="Buyers reached").axis(format="%"),
        alt.Color("choice:N", title=None).scale(domain=list(lines), range=colours),
    )


def scores(values: Sequence[float]) -> Chart:
    """Draw how the score falls down the list."""
    ordered = sorted(values, reverse=True)
    places = range(0, len(ordered), len(ordered) // _MOST_POINTS + 1)
    points = ({"place": place + 1, "score": ordered[place]} for place in places)
    chart = alt.Chart(data(points), width=WIDTH - _AXIS_ROOM, height=_HEIGHT)
    return chart.mark_line(color=style.BLUE, point=len(ordered) == 1).encode(
        alt.X("place:Q", title="Place in the list").axis(tickMinStep=1), alt.Y("score:Q", title="Score")
    )


def groups(rows: Rows) -> Chart:
    """Draw the share of each group that bought, with its 95% interval."""
    bars = []
    for row in rows:
        low, high = wilson(row["rate"], row["customers"])
        bars.append({"group": row["group"], "rate": row["rate"], "low": float(low), "high": float(high)})
    title = "Customers who bought it, with a 95% interval"
    base = alt.Chart(data(bars), width=WIDTH - _AXIS_ROOM, height=90).encode(
        alt.Y("group:N", axis=style.text_axis())
    )
    colour = alt.Color("group:N", legend=None).scale(
        domain=[CONTACT, HOLDOUT], range=[style.BLUE, style.FAINT]
    )
    rates = base.mark_bar(height=24).encode(alt.X("rate:Q", title=title).axis(format="~%"), colour)
    return rates + base.mark_rule(color=style.INK).encode(alt.X("low:Q", title=title), alt.X2("high:Q"))
