"""This chart shows where each item's sales might go."""

from collections.abc import Mapping
from itertools import groupby
from typing import Any

import altair as alt

from relmine.output import style
from relmine.output.style import WIDTH, Chart, Rows, data
from relmine.significance.substitution import ALIKE, APART
from relmine.wording import percent

_KINDS = {APART: "Substitute", ALIKE: "Look-alike"}
_AT_RISK = "At risk"


def shares(rows: Rows) -> Chart:
    """Draw a panel for each item, with a bar and a range for each substitute and a bar for what is at risk."""
    return style.stacked([_panel(item, list(own)) for item, own in groupby(rows, lambda row: row["item"])])


def _tip(row: Mapping[str, Any]) -> str:
    known = row["share_low"] is not None and row["share_high"] is not None
    span = f" ({percent(row['share_low'])} to {percent(row['share_high'])})" if known else ""
    return f"{row['substitute']}: {percent(row['share'])}{span}"


def _panel(item: str, rows: Rows) -> Chart:
    bars: list[dict[str, Any]] = [
        {"to": style.wrapped(row["substitute"], WIDTH / 3), "kind": _KINDS[row["evidence"]], "tip": _tip(row)}
        | {name: row[name] for name in ("share", "share_low", "share_high")}
        for row in rows
    ]
    at_risk = rows[0]["at_risk"]
    tip = f"{_AT_RISK}: {percent(at_risk)}"
    bars.append({"to": "(no substitute)", "kind": _AT_RISK, "share": at_risk, "tip": tip})
    order = [bar["to"] for bar in bars]
    base = alt.Chart(data(bars)).encode(
        alt.Y("to:N", axis=style.text_axis()).scale(domain=order), **style.TIP
    )
    colour = alt.Color("kind:N", title=None).scale(
        domain=[*_KINDS.values(), _AT_RISK], range=[style.BLUE, style.FAINT, style.ORANGE]
    )
    share = alt.X("share:Q", title=None).axis(format="%").scale(domain=[0, 1])
    ranges = base.mark_rule(color=style.INK).encode(alt.X("share_low:Q", title=None), alt.X2("share_high:Q"))
    title = alt.Title(style.wrapped(f"Without {item}", WIDTH / 2).split("\n"), fontSize=12)
    layers = base.mark_bar(height=14).encode(share, colour) + ranges
    return layers.properties(title=title, width=WIDTH // 2, height=alt.Step(style.text_height(order) + 10))
