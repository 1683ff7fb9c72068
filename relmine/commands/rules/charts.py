"""Charts of rules and findings."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import altair as alt

from relmine.output import style
from relmine.output.style import WIDTH, Chart, data, wrapped
from relmine.output.terminal import rule_text

Rows = Sequence[Mapping[str, Any]]
MOST_POINTS = 2000
_MOST_LINKED, _LINKS_PER_PRODUCT, _ARC_POINTS = 28, 3, 24
_STARTING_LINKS = 8


def scatter(rules: Rows, width: int = WIDTH) -> Chart:
    """The first rules are drawn on top."""
    points: Rows = [
        {name: float(f"{rule[name]:.4g}") for name in ("support", "confidence", "lift")}
        | {"rule": style.label(rule_text(rule))}
        for rule in reversed(rules[:MOST_POINTS])
    ]
    supports, lifts = ([point[name] for point in points] for name in ("support", "lift"))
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
            description="rule:N",
            tooltip=["rule:N", "support:Q", "confidence:Q", "lift:Q"],
        )
        .properties(width=width - 70, height=320)
    )


def network(rules: Rows, width: int = WIDTH) -> Chart | None:
    """The first pairs, as arcs beside a list: names never overlap, and groups that link up sit together."""
    links = _links(rules)
    if not links:
        return None
    groups = _groups(list(links))
    names = {name: wrapped(name, 0.62 * width, 2) for group in groups for name in group}
    step, places = 6 + style.LINE_HEIGHT * style.lines(names.values()), {}
    nodes: list[dict[str, Any]] = []
    for number, members in enumerate(groups):
        for name in members:
            places[name] = number, (len(nodes) + 0.5) * step + 10 * number
            lift = (names[name].count("\n") * style.LINE_HEIGHT) / 2
            nodes.append(
                {
                    "name": names[name],
                    "group": number % 6,
                    "y": places[name][1],
                    "top": places[name][1] - lift,
                }
            )
    room, arcs = 0.3 * width, []
    for number, ((a, b), lift) in enumerate(links.items()):
        (group, start), (_, end) = places[a], places[b]
        bulge = min(room, width / 30 + width / 500 * abs(end - start))
        for point in range(_ARC_POINTS + 1):
            angle = math.pi * point / _ARC_POINTS
            where = {
                "x": round(bulge * math.sin(angle), 1),
                "y": round(start + (end - start) * (1 - math.cos(angle)) / 2, 1),
            }
            arcs.append(where | {"link": number, "point": point, "group": group % 6, "lift": lift})
    colour = alt.Color("group:N", legend=None).scale(range=style.CATEGORIES)
    y = alt.Y("y:Q", scale=None, axis=None)
    thickness = alt.StrokeWidth("lift:Q", legend=None).scale(
        type="log", domain=[1, 30], range=[1, 6], clamp=True
    )
    return alt.layer(
        alt.Chart(data(arcs))
        .mark_line(opacity=0.75, aria=False)
        .encode(
            alt.X("x:Q", scale=None, axis=None),
            y,
            colour,
            thickness,
            detail="link:N",
            order="point:Q",
        ),
        alt.Chart(data(nodes)).mark_circle(size=80, opacity=1, x=0, aria=False).encode(y, colour),
        alt.Chart(data(nodes))
        .mark_text(align="right", x=-10)
        .encode(alt.Y("top:Q", scale=None, axis=None), text="name:N"),
    ).properties(width=room, height=len(nodes) * step + 10 * len(groups))


def _links(rules: Rows) -> dict[tuple[str, str], float]:
    """The first few pairs; then, in the rules' order, those that touch them; then any others that there is room for."""
    pairs = {
        (min(own), max(own)): rule.get("adjusted_lift") or rule["lift"]
        for rule in rules
        if len(own := rule["antecedent"] + rule["consequent"]) == 2 and not rule["segment"]
    }
    links: dict[tuple[str, str], float] = {}
    degrees: Counter[str] = Counter()
    for must_touch in (True, False):
        for pair, lift in list(pairs.items())[: 10 * _MOST_LINKED]:
            strangers = sum(name not in degrees for name in pair)
            fits = (
                len(degrees) + strangers <= _MOST_LINKED
                and max(degrees[name] for name in pair) < _LINKS_PER_PRODUCT
            )
            if (
                fits
                and pair not in links
                and not (must_touch and strangers == 2 and len(links) >= _STARTING_LINKS)
            ):
                links[pair] = lift
                degrees.update(pair)
    return links


def _groups(links: list[tuple[str, str]]) -> list[list[str]]:
    """The linked groups, largest first, each in an order that keeps its arcs short."""
    neighbours: dict[str, list[str]] = {}
    for a, b in links:
        neighbours.setdefault(a, []).append(b)
        neighbours.setdefault(b, []).append(a)
    groups: list[list[str]] = []
    for start in sorted(neighbours, key=lambda name: len(neighbours[name])):
        if all(start not in group for group in groups):
            groups.append(group := [start])
            for name in group:
                group += [other for other in neighbours[name] if other not in group]
    return sorted(groups, key=len, reverse=True)


def _ticks(low: float, high: float, most: int) -> list[float]:
    """Round numbers for a logarithmic scale."""
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    choices = (
        [float(f"{digit}e{power}") for power in powers for digit in digits]
        for digits in ((1, 1.5, 2, 3, 5, 7), (1, 2, 5), (1, 3), (1,))
    )
    fitting = [[tick for tick in ticks if low <= tick <= high] for ticks in choices]
    return next((ticks for ticks in fitting if len(ticks) <= most), fitting[-1])
