"""All charts share these labels, this look, and colours that colour-blind readers can tell apart."""

import re
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import altair as alt

from relmine.deferred import deferred
from relmine.output.chart_page import page_of
from relmine.output.text import harmless

vl_convert = deferred("vl_convert")

Chart = Any
Rows = Sequence[Mapping[str, Any]]
WIDTH = 720
"""A whole chart, with its labels, is this many pixels wide."""
FONT = "Liberation Sans, Arial, Helvetica, sans-serif"
INK = "#1f2933"
MUTED = "#52606d"
FAINT = "#b8c2cc"
BLUE = "#0072b2"
ORANGE = "#d55e00"
# The colours are Okabe and Ito's, and then Paul Tol's.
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
TIP: dict[str, Any] = {"tooltip": "tip:N", "description": "tip:N"}
"""These encodings show a row's `tip` to whoever points at its mark, or hears the chart read out."""
_CHARACTER_PIXELS = 6.2
_CAPITAL_PIXELS = 8.0
# A title's letters are larger and bold.
_TITLE_ROOM = 0.8 * WIDTH


def data(rows: Iterable[Mapping[str, Any]]) -> alt.Data:
    """Hold a chart's rows, and make their tips safe."""
    return alt.Data(values=[{**row, "tip": label(row["tip"])} if "tip" in row else row for row in rows])


def label(text: str) -> str:
    """Make text safe for a chart. A notebook puts a chart's data in a script element, which `</` could end."""
    return re.sub("<(?=[/!])", "<\u200b", harmless(text))


def wrapped(text: str, pixels: float) -> str:
    """Break a label into lines that are no wider than `pixels`."""
    capitals = 1 if text.isupper() else sum(map(str.isupper, text)) / (len(text) or 1)
    each = _CHARACTER_PIXELS + (_CAPITAL_PIXELS - _CHARACTER_PIXELS) * capitals
    return "\n".join(textwrap.wrap(label(text), max(int(pixels / each), 8)))


def text_height(texts: Iterable[str]) -> int:
    """Return the height in pixels of the label with the most lines."""
    return LINE_HEIGHT * max((text.count("\n") + 1 for text in texts), default=1)


def text_axis(**more: Any) -> alt.Axis:
    """Return an axis whose labels may have several lines."""
    count = "length(split(datum.label, '\\n'))"
    shift = (
        {}
        if more.get("labelAngle", -90) != -90
        else {"labelOffset": alt.ExprRef(f"-({count} - 1) * {LINE_HEIGHT / 2}")}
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
            title=alt.Title(
                wrapped(title, _TITLE_ROOM).split("\n"), subtitle=wrapped(subtitle or "", WIDTH).split("\n")
            )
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
    return str(vl_convert.vegalite_to_svg(chart.to_dict(validate=False), allowed_base_urls=[]))


def rendered(chart: Chart, suffix: str) -> bytes:
    """Return a chart as an `.svg`, `.png` or `.html` file."""
    picture = svg(chart)
    if suffix == ".png":
        return bytes(vl_convert.svg_to_png(picture, scale=2))
    if suffix == ".html":
        return page_of(picture).encode()
    return picture.encode()
