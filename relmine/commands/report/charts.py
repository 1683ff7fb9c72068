"""This chart shows how rules fare in each segment."""

import math

import altair as alt

from relmine.output import style
from relmine.output.style import WIDTH, Chart, Rows, data, wrapped


def heat_map(attribute: str, cells: Rows, width: int = WIDTH) -> Chart:
    """Draw each rule's confidence for each value of an attribute.

    A cell has a `rule`, a `value` and its `place` on the axis, the `confidence`, and its `ratio` to the overall one.
    """
    room = 0.38 * width
    columns = len({cell["value"] for cell in cells})
    step = min(78, (width - room - 30) / columns)
    rows: Rows = [
        {
            "rule": wrapped(cell["rule"], room, 5),
            "value": wrapped(cell["value"], 130, 1),
            "text": _short_percent(cell["confidence"]),
            "ratio": max(min(math.log2(cell["ratio"] or 0.01), 1.5), -1.5),
        }
        for cell in cells
    ]
    is_tight = max(len(row["value"]) for row in rows) * 7 > step
    axis = style.text_axis(
        orient="top", labelAngle=-90 if is_tight else 0, title=style.label(style.column_name(attribute))
    )
    places = {row["value"]: cell["place"] for row, cell in zip(rows, cells, strict=True)}
    values = sorted(places, key=places.__getitem__)
    base = alt.Chart(data(rows)).encode(
        alt.X("value:N", sort=values, axis=axis), alt.Y("rule:N", sort=None, axis=style.text_axis())
    )
    colour = alt.Color("ratio:Q", title="Compared with all groups together").scale(
        domain=[-2.4, 0, 2.4], range=style.DIVERGING, interpolate="lab"
    )
    legend = alt.Legend(
        values=[-1, 0, 1], labelExpr="['half', 'same', 'double'][datum.value + 1]", gradientLength=180
    )
    layers = [base.mark_rect(stroke="white", aria=False).encode(colour.legend(legend))]
    if step >= 26:
        layers.append(base.mark_text(fontSize=11).encode(text="text:N"))
    height = 12 + style.text_height(row["rule"] for row in rows)
    return alt.layer(*layers).properties(width=alt.Step(step), height=alt.Step(height))


def _short_percent(share: float) -> str:
    return "<1%" if 0 < share < 0.01 else f"{share:.0%}"
