"""These charts draw each row of `next` as bars."""

from collections.abc import Callable, Mapping

import altair as alt

from relmine.commands.next.text import Row
from relmine.output import style
from relmine.output.style import WIDTH, Chart, Rows, data, wrapped

_LABEL_ROOM = 260
_BAR_HEIGHT = 14


def sequels(rows: Rows) -> Chart:
    names = [f"{row['antecedent'][0]}, then {row['consequent'][0]}" for row in rows]
    series = {"After": lambda row: row["count"], "Before": lambda row: row["count_before"]}
    return _bars(rows, names, series, "Times bought", ",.0f")


def repeats(rows: Rows) -> Chart:
    series = {"Bought it again": lambda row: row["repeat_rate"]}
    return _bars(rows, [row["item"] for row in rows], series, "Customers", ".0%")


def openers(rows: Rows) -> Chart:
    series = {
        "Observed": lambda row: row["return_rate"],
        "Expected": lambda row: row["return_rate"] / row["adjusted_lift"],
    }
    return _bars(rows, [row["item"] for row in rows], series, "New customers", ".0%")


def _bars(
    rows: Rows, names: list[str], series: Mapping[str, Callable[[Row], float]], title: str, spelling: str
) -> Chart:
    labels = [wrapped(name, _LABEL_ROOM) for name in names]
    bars = (
        {
            "name": label,
            "series": kind,
            "value": value(row),
            "tip": f"{name}. {kind}: {value(row):{spelling}}",
        }
        for name, label, row in zip(names, labels, rows, strict=True)
        for kind, value in series.items()
    )
    step = max(style.text_height(labels), _BAR_HEIGHT * len(series)) + _BAR_HEIGHT
    chart = alt.Chart(data(bars), width=WIDTH - _LABEL_ROOM, height=step * len(rows))
    return chart.mark_bar().encode(
        alt.X("value:Q", title=title).axis(format=spelling, tickCount=6),
        alt.Y("name:N", sort=None, axis=style.text_axis()),
        alt.YOffset("series:N", sort=None),
        alt.Color("series:N", title=None).scale(domain=list(series), range=[style.BLUE, style.FAINT]),
        **style.TIP,
    )
