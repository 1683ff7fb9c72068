"""These charts compare each finding with what was expected."""

from collections.abc import Mapping
from typing import Any

import altair as alt

from relmine.output import style
from relmine.output.style import WIDTH, Chart, Rows, data, wrapped
from relmine.output.terminal import rule_text
from relmine.wording import percent


def comparison(finding: Mapping[str, Any], width: int = 300) -> Chart:
    """Draw two bars that compare a rule's share of baskets with the share that was expected."""
    shares = {"Observed": finding["confidence"], "Expected": finding["confidence"] / finding["adjusted_lift"]}
    figures = ", ".join(f"{who.lower()} {percent(share)}" for who, share in shares.items())
    tip = f"{rule_text(finding)}: {figures}"
    bars = [{"who": who, "share": share, "text": percent(share), "tip": tip} for who, share in shares.items()]
    base = alt.Chart(data(bars)).encode(
        alt.X("share:Q", axis=None).scale(domain=[0, 1.25 * max(shares.values())], nice=False),
        alt.Y("who:N", sort=None, axis=style.text_axis(minExtent=68)),
        **style.TIP,
    )
    colour = alt.Color("who:N", legend=None).scale(domain=list(shares), range=[style.BLUE, style.FAINT])
    layers = base.mark_bar(height=14).encode(colour), base.mark_text(align="left", dx=4).encode(text="text:N")
    return alt.layer(*layers).properties(width=width - 80, height=38)


def comparisons(findings: Rows, width: int = WIDTH) -> Chart:
    titles = (wrapped(rule_text(each), width / 2 - 30).split("\n") for each in findings)
    charts = (
        comparison(each, width // 2 - 10).properties(title=alt.Title(title, fontSize=12, offset=4))
        for each, title in zip(findings, titles, strict=True)
    )
    return alt.concat(*charts, columns=2, spacing=18).resolve_scale(color="independent")
