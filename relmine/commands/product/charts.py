"""This chart shows a product's sales over time."""

import altair as alt

from relmine.output import style
from relmine.output.style import WIDTH, Chart, Rows
from relmine.wording import percent


def over_time(periods: Rows) -> Chart:
    if not periods:
        return style.nothing("The baskets have no dates.")
    bars = ({**row, "tip": f"{row['period']}: {percent(row['share'])} of baskets"} for row in periods)
    return (
        alt.Chart(style.data(bars))
        .mark_bar(color=style.BLUE)
        .encode(
            alt.X("period:N", sort=None, title=None, axis=alt.Axis(labelAngle=-40, labelOverlap=True)),
            alt.Y("share:Q", title="Share of baskets", axis=alt.Axis(format="~%")),
            **style.TIP,
        )
        .properties(width=WIDTH - 70, height=220)
    )
