"""This chart shows a product's sales over time."""

import altair as alt

from relmine.output import style
from relmine.output.style import WIDTH, Chart, Rows


def over_time(periods: Rows) -> Chart:
    if not periods:
        return style.nothing("The baskets have no dates.")
    return (
        alt.Chart(style.data(periods))
        .mark_bar(color=style.BLUE)
        .encode(
            alt.X("period:N", sort=None, title=None, axis=alt.Axis(labelAngle=-40, labelOverlap=True)),
            alt.Y("share:Q", title="Share of baskets", axis=alt.Axis(format="~%")),
        )
        .properties(width=WIDTH - 70, height=220)
    )
