"""These charts show how well a ranking finds buyers, and how a campaign's two groups compare."""

from collections.abc import Mapping, Sequence

import altair as alt

from relmine.commands.audience import CONTACT, HOLDOUT
from relmine.commands.audience.intervals import wilson
from relmine.output import style
from relmine.output.style import WIDTH, Chart, Rows, data
from relmine.wording import percent

_HEIGHT = 300
_MOST_POINTS = 200
_AXIS_ROOM = 70


def gains(curves: Mapping[str, Sequence[float]]) -> Chart:
    """Draw the share of the buyers that each way of choosing reaches, as it takes more of the customers."""
    lines = {"This ranking": curves["best"], "Most active first": curves["active"], "At random": [0, 1]}
    points = []
    for name, shares in lines.items():
        for step, share in enumerate(shares):
            chosen = step / (len(shares) - 1)
            tip = f"{name}: {percent(chosen)} of the customers, {percent(share)} of the buyers"
            points.append({"choice": name, "chosen": chosen, "reached": share, "tip": tip})
    colours = [style.BLUE, style.ORANGE, style.FAINT]
    chart = alt.Chart(data(points), width=WIDTH - _AXIS_ROOM, height=_HEIGHT).encode(
        alt.X("chosen:Q", title="Customers chosen").axis(format="%", tickCount=10),
        alt.Y("reached:Q", title="Buyers reached").axis(format="%"),
        alt.Color("choice:N", title=None).scale(domain=list(lines), range=colours).legend(symbolOpacity=1),
    )
    return chart.mark_line(aria=False) + _targets(chart)


def _targets(chart: Chart) -> Chart:
    """Return unseen points along a line, each with its own tip."""
    return chart.mark_circle(size=200).encode(opacity=alt.value(0), **style.TIP)


def scores(values: Sequence[float]) -> Chart:
    """Draw how the score falls down the list."""
    ordered = sorted(values, reverse=True)
    places = range(0, len(ordered), len(ordered) // _MOST_POINTS + 1)
    points = (
        {
            "place": place + 1,
            "score": ordered[place],
            "tip": f"Place {place + 1:,}: score {ordered[place]:.3f}",
        }
        for place in places
    )
    chart = alt.Chart(data(points), width=WIDTH - _AXIS_ROOM, height=_HEIGHT).encode(
        alt.X("place:Q", title="Place in the list").axis(tickMinStep=1), alt.Y("score:Q", title="Score")
    )
    return chart.mark_line(color=style.BLUE, point=len(ordered) == 1, aria=False) + _targets(chart)


def groups(rows: Rows) -> Chart:
    """Draw the share of each group that bought, with its 95% interval."""
    bars = []
    for row in rows:
        low, high = wilson(row["rate"], row["customers"])
        tip = f"{row['group']}: {percent(row['rate'])} ({percent(float(low))} to {percent(float(high))})"
        bars.append(
            {"group": row["group"], "rate": row["rate"], "low": float(low), "high": float(high), "tip": tip}
        )
    title = "Customers who bought it, with a 95% interval"
    base = alt.Chart(data(bars), width=WIDTH - _AXIS_ROOM, height=90).encode(
        alt.Y("group:N", axis=style.text_axis()), **style.TIP
    )
    colour = alt.Color("group:N", legend=None).scale(
        domain=[CONTACT, HOLDOUT], range=[style.BLUE, style.FAINT]
    )
    rates = base.mark_bar(height=24).encode(alt.X("rate:Q", title=title).axis(format="~%"), colour)
    return rates + base.mark_rule(color=style.INK).encode(alt.X("low:Q", title=title), alt.X2("high:Q"))
