"""What all charts share: colours that colour-blind readers can tell apart, labels, and how they become files."""

import re
import textwrap
from collections.abc import Iterable, Mapping
from typing import Any

import altair as alt

from relmine.output.text import harmless

Chart = Any
WIDTH = 720
"""Of a whole chart, with its labels."""
FONT = "Liberation Sans, Arial, Helvetica, sans-serif"
INK, MUTED, FAINT, BLUE, ORANGE = "#1f2933", "#52606d", "#b8c2cc", "#0072b2", "#d55e00"
# Okabe and Ito's palette, and Paul Tol's where that runs out.
CATEGORIES = (
    BLUE,
    "#e69f00",
    "#009e73",
    "#cc79a7",
    "#56b4e9",
    ORANGE,
    "#332288",
    "#999933",
    "#882255",
    "#777777",
)
DIVERGING = (BLUE, "#f5f5f2", ORANGE)
LINE_HEIGHT = 14
_CHARACTER, _CAPITAL = 6.2, 8.0


def data(rows: Iterable[Mapping[str, Any]]) -> alt.Data:
    return alt.Data(values=list(rows))


def label(text: str) -> str:
    """A notebook puts a chart's data inside a script element, which `</` could end."""
    return re.sub("<(?=[/!])", "<\u200b", harmless(text))


def wrapped(text: str, pixels: float, most: int = 4) -> str:
    """Broken into lines that fit."""
    each = (
        _CAPITAL
        if text.isupper()
        else _CHARACTER + (_CAPITAL - _CHARACTER) * sum(map(str.isupper, text)) / (len(text) or 1)
    )
    return "\n".join(textwrap.wrap(label(text), max(int(pixels / each), 8), max_lines=most, placeholder="…"))


def lines(texts: Iterable[str]) -> int:
    return max((text.count("\n") + 1 for text in texts), default=1)


def text_axis(**more: Any) -> alt.Axis:
    """For labels that `wrapped` has broken."""
    count = "length(split(datum.label, '\\n'))"
    shift = (
        {} if "labelAngle" in more else {"labelOffset": alt.ExprRef(f"-({count} - 1) * {LINE_HEIGHT / 2}")}
    )
    plain = {
        "title": None,
        "labelLimit": 0,
        "domain": False,
        "ticks": False,
        "labelPadding": 6,
        "labelLineHeight": LINE_HEIGHT,
    }
    return alt.Axis(labelExpr="split(datum.label, '\\n')", **plain | shift | more)


def column_name(name: str) -> str:
    known = {"recency": "days since last order", "frequency": "orders", "basket_size": "items per basket"}
    return known.get(name) or re.sub("^share_", "share of ", name).replace("_", " ")


def nothing(message: str) -> Chart:
    return (
        alt.Chart(data([{"text": message}]))
        .mark_text(color=MUTED)
        .encode(text="text:N")
        .properties(width=320, height=60)
    )


def stacked(charts: list[Chart]) -> Chart:
    return alt.vconcat(*charts, spacing=30) if charts else nothing("A saved result has no points to draw.")


def styled(chart: Chart, title: str | None = None, subtitle: str | None = None) -> Chart:
    if title:
        chart = chart.properties(
            title=alt.Title(label(title), subtitle=wrapped(subtitle or "", WIDTH).split("\n"))
        )
    return (
        chart.configure(font=FONT, background="white", lineBreak="\n")
        .configure_view(stroke=None)
        .configure_text(color=INK, fontSize=12, lineHeight=LINE_HEIGHT)
        .configure_title(
            anchor="start", color=INK, fontSize=15, subtitleColor=MUTED, subtitleFontSize=12, offset=14
        )
        .configure_axis(
            labelColor=INK,
            titleColor=MUTED,
            labelFontSize=12,
            titleFontSize=12,
            titleFontWeight="normal",
            gridColor="#e9edf1",
            domainColor=FAINT,
            tickColor=FAINT,
        )
        .configure_legend(
            orient="bottom",
            labelFontSize=12,
            titleFontSize=12,
            titleFontWeight="normal",
            titleColor=MUTED,
            titleLimit=0,
            labelLimit=0,
        )
    )


def svg(chart: Chart) -> str:
    import vl_convert

    return str(vl_convert.vegalite_to_svg(chart.to_dict(validate=False), allowed_base_urls=[]))


def rendered(chart: Chart, suffix: str) -> bytes:
    """As `.svg`, `.png` or `.html`. The page needs no script and no network."""
    import vl_convert

    picture = svg(chart)
    if suffix == ".png":
        return bytes(vl_convert.svg_to_png(picture, scale=2))
    head = '<!doctype html><meta charset="utf-8"><title>relmine chart</title>'
    return (
        f"{head}<style>svg{{max-width:100%;height:auto}}</style>{picture}" if suffix == ".html" else picture
    ).encode()
