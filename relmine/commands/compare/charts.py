"""This chart shows each difference as two bars, one for each side."""

from collections.abc import Sequence

import altair as alt

from relmine.output import style
from relmine.output.style import WIDTH, Chart, Rows, data, label, wrapped
from relmine.wording import percent

_PANEL = WIDTH // 2 - 30


def differences(rows: Rows, phrases: Sequence[str]) -> Chart:
    """Draw a panel for each row, on a scale of its own, since shares of baskets differ a hundredfold."""
    names = list(map(label, phrases))
    colour = alt.Color("side:N", title=None).scale(domain=names, range=[style.FAINT, style.BLUE])
    panels = []
    for row in rows:
        measure = "confidence" if row["kind"] == "link" else "support"
        shares = [row[f"{measure}_{when}"] or 0 for when in ("before", "after")]
        bars = (
            {
                "side": name,
                "share": share,
                "text": percent(share),
                "tip": f"{row['rule']}: {percent(share)} {name}",
            }
            for name, share in zip(names, shares, strict=True)
        )
        base = alt.Chart(data(bars)).encode(
            alt.X("share:Q", axis=None).scale(domain=[0, 1.25 * max(shares)], nice=False),
            alt.Y("side:N", sort=None, axis=None),
            **style.TIP,
        )
        marks = base.mark_bar(height=14).encode(colour.legend(orient="top", labelLimit=0))
        figures = base.mark_text(align="left", dx=4).encode(text="text:N")
        lines = wrapped(f"{row['kind'].capitalize()}: {row['rule']}", _PANEL).split("\n")
        title = alt.Title(lines, fontSize=12, offset=4)
        panels.append((marks + figures).properties(width=_PANEL, height=38, title=title))
    return alt.concat(*panels, columns=2, spacing=18)
