"""This chart draws a decision tree."""

from collections.abc import Mapping
from typing import Any

import altair as alt

from relmine.commands.tree.text import leaf_text
from relmine.output import style
from relmine.output.style import Chart, data, wrapped
from relmine.wording import counted

_MOST_ROWS = 32
_MOST_DEPTH = 6
_COLUMN = 200
_BOX = 176


def tree(outline: Mapping[str, Any]) -> Chart:
    """Draw a tree from left to right. Where it is too deep to fit, a box says how many leaves it stands for."""
    depth = next((n for n in range(_MOST_DEPTH, 1, -1) if _leaves(outline, n) <= _MOST_ROWS), 1)
    boxes: list[dict[str, Any]] = []
    edges: list[dict[str, float]] = []
    bottom = 0.0
    is_class = outline["confidence"] is not None

    def place(node: Mapping[str, Any], level: int) -> float:
        nonlocal bottom
        children = node["children"] if level < depth else []
        parts = node["condition"] or "All rows", _outcome(node, is_open=bool(children))
        text = "\n".join(wrapped(part, _BOX - 14) for part in parts)
        height = 8 + style.text_height([text])
        if children:
            ys = [place(child, level + 1) for child in children]
            y = (ys[0] + ys[-1]) / 2
            elbow = level * _COLUMN + (_BOX + _COLUMN) / 2
            edges.append({"x": level * _COLUMN + _BOX, "x2": elbow, "y": y, "y2": y})
            edges.append({"x": elbow, "x2": elbow, "y": ys[0], "y2": ys[-1]})
            edges.extend({"x": elbow, "x2": (level + 1) * _COLUMN, "y": own, "y2": own} for own in ys)
        else:
            y = bottom + height / 2
            bottom += height + 8
        prediction = style.label(node["prediction"]) if is_class else node["prediction"]
        box = {"x": level * _COLUMN, "x2": level * _COLUMN + _BOX, "y": y - height / 2, "y2": y + height / 2}
        texts = {"text": text, "tip": ": ".join(parts)}
        boxes.append(box | texts | {"prediction": None if node["children"] else prediction})
        return y

    place(outline, 0)
    corners = alt.X("x:Q", scale=None, axis=None), alt.Y("y:Q", scale=None, axis=None)
    fill = alt.Fill(f"prediction:{'N' if is_class else 'Q'}", legend=None)
    fill = fill.scale(range=style.CATEGORIES) if is_class else fill.scale(scheme="blues")
    ends = [box for box in boxes if box["prediction"] is not None]
    return alt.layer(
        alt.Chart(data(edges)).mark_rule(color=style.MUTED, aria=False).encode(*corners, x2="x2", y2="y2"),
        alt.Chart(data(boxes))
        .mark_rect(fill="white", stroke=style.FAINT, cornerRadius=4)
        .encode(*corners, x2="x2", y2="y2", **style.TIP),
        alt.Chart(data(ends))
        .mark_rect(opacity=0.3, cornerRadius=4)
        .encode(*corners, fill, x2="x2", y2="y2", **style.TIP),
        alt.Chart(data(boxes))
        .mark_text(align="left", baseline="top", dx=7, dy=5)
        .encode(*corners, text="text:N", **style.TIP),
    ).properties(width=max(box["x2"] for box in boxes), height=bottom)


def _outcome(node: Mapping[str, Any], is_open: bool) -> str:
    if is_open:
        return counted(node["count"], "row")
    if node["children"]:
        return f"{_leaves(node, 10**6):,} leaves below"
    return f"→ {leaf_text(node)}"


def _leaves(node: Mapping[str, Any], depth: int) -> int:
    return sum(_leaves(child, depth - 1) for child in node["children"]) if depth and node["children"] else 1
