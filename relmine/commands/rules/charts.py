"""These charts show rules as a scatter plot, or as a network of products."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import altair as alt

from relmine.commands.rules.linking import groups_of, links_among
from relmine.output import style
from relmine.output.style import WIDTH, Chart, Rows, data, wrapped
from relmine.output.terminal import rule_text
from relmine.wording import percent

MOST_POINTS = 2000
_ARC_POINTS = 24
_ARC_SHARE = 0.3


def scatter(rules: Rows, width: int = WIDTH) -> Chart:
    """Plot each rule by its support and confidence, coloured by its lift. The first rules are drawn on top."""
    points: Rows = [
        {name: float(f"{rule[name]:.4g}") for name in ("support", "confidence", "lift")} | {"tip": _tip(rule)}
        for rule in reversed(rules[:MOST_POINTS])
    ]
    supports = [point["support"] for point in points]
    lifts = [point["lift"] for point in points]
    x = alt.X("support:Q", title="Support: share of all baskets that hold the rule")
    y = (
        alt.Y("confidence:Q", title="Confidence: how often it comes true")
        .scale(domain=[0, 1])
        .axis(format="%", tickCount=5)
    )
    colour = alt.Color("lift:Q", title="Lift: times more often than by chance").scale(
        type="log", scheme=alt.SchemeParams("viridis", extent=[0.85, 0])
    )
    span = [min(supports) / 1.2, min(max(supports) * 1.2, 1)]
    return (
        alt.Chart(data(points))
        .mark_circle(size=36 if len(points) > 200 else 90, opacity=0.8)
        .encode(
            x.scale(type="log", domain=span, nice=False).axis(
                format=".3~%", values=_ticks(span[0], span[1], width // 80)
            ),
            y,
            colour.legend(
                gradientLength=220, values=_ticks(min(lifts), max(lifts), 5) or alt.Undefined, format="~g"
            ),
            **style.TIP,
        )
        .properties(width=width - 70, height=320)
    )


def _tip(rule: Mapping[str, Any]) -> str:
    shares = f"support {percent(rule['support'])}, confidence {percent(rule['confidence'])}"
    return f"{rule_text(rule)}: {shares}, lift {rule['lift']:.2f}"


def network(rules: Rows, width: int = WIDTH) -> Chart | None:
    """Draw the first pairs of products as arcs beside a list of their names, in which linked products sit together."""
    links = links_among(rules)
    if not links:
        return None
    groups = groups_of(list(links))
    names = {name: wrapped(name, 0.62 * width) for group in groups for name in group}
    step = 6 + style.text_height(names.values())
    nodes: dict[str, dict[str, Any]] = {}
    for number, members in enumerate(groups):
        for name in members:
            middle = (len(nodes) + 0.5) * step + 10 * number
            top = middle - names[name].count("\n") * style.LINE_HEIGHT / 2
            nodes[name] = {"name": names[name], "group": number % 6, "y": middle, "top": top}
    arcs = [
        point | {"link": number, "group": nodes[a]["group"], "lift": lift}
        for number, ((a, b), lift) in enumerate(links.items())
        for point in _arc(nodes[a]["y"], nodes[b]["y"], width)
    ]
    colour = alt.Color("group:N", legend=None).scale(range=style.CATEGORIES)
    y = alt.Y("y:Q", scale=None, axis=None)
    thickness = alt.StrokeWidth("lift:Q", legend=None).scale(
        type="log", domain=[1, 30], range=[1, 6], clamp=True
    )
    return alt.layer(
        alt.Chart(data(arcs))
        .mark_line(opacity=0.75, aria=False)
        .encode(alt.X("x:Q", scale=None, axis=None), y, colour, thickness, detail="link:N", order="point:Q"),
        alt.Chart(data(nodes.values())).mark_circle(size=80, opacity=1, x=0, aria=False).encode(y, colour),
        alt.Chart(data(nodes.values()))
        .mark_text(align="right", x=-10)
        .encode(alt.Y("top:Q", scale=None, axis=None), text="name:N"),
    ).properties(width=_ARC_SHARE * width, height=len(nodes) * step + 10 * len(groups))


def _arc(start: float, end: float, width: int) -> Iterator[dict[str, float]]:
    """Yield the points of half an ellipse between two heights."""
    bulge = min(_ARC_SHARE * width, width / 30 + width / 500 * abs(end - start))
    for point in range(_ARC_POINTS + 1):
        angle = math.pi * point / _ARC_POINTS
        y = start + (end - start) * (1 - math.cos(angle)) / 2
        yield {"x": round(bulge * math.sin(angle), 1), "y": round(y, 1), "point": point}


def _ticks(low: float, high: float, most: int) -> list[float]:
    """Return round numbers between `low` and `high` for a logarithmic scale, no more than `most` if possible."""
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    for digits in ((1, 1.5, 2, 3, 5, 7), (1, 2, 5), (1, 3), (1,)):
        numbers = (float(f"{digit}e{power}") for power in powers for digit in digits)
        ticks = [number for number in numbers if low <= number <= high]
        if len(ticks) <= most:
            break
    return ticks
