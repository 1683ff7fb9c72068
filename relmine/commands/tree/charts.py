"""This chart draws a decision tree."""

from collections.abc import Mapping
from typing import Any

import altair as alt

from relmine.commands.tree.text import leaf_text
from relmine.output import style
from relmine.output.style import Chart, data, wrapped
from relmine.wording import counted

_MOST_POINTS, _MOST_TREE_ROWS, _MOST_TREE_DEPTH = 1200, 32, 6

_COLUMN, _BOX = 200, 176


def tree(outline: Mapping[str, Any]) -> Chart:
    """From left to right. Below the depth that still fits, a box says how many leaves it stands for."""
    depth = next((n for n in range(_MOST_TREE_DEPTH, 1, -1) if _leaves(outline, n) <= _MOST_TREE_ROWS), 1)
    boxes: list[dict[str, Any]] = []
    edges: list[dict[str, float]] = []
    bottom = 0.0

    def place(node: Mapping[str, Any], level: int) -> float:
        nonlocal bottom
        children = node["children"] if level < depth else []
        is_class = node["confidence"] is not None
        outcome = (
            f"{counted(_leaves(node, 10**6), 'leaf')} below".replace("leafs", "leaves")
            if node["children"]
            else f"→ {leaf_text(node)}"
        )
        text = (
            wrapped(node["condition"] or "All rows", _BOX - 14, 3)
            + "\n"
            + wrapped(counted(node["count"], "row") if children else outcome, _BOX - 14, 2)
        )
        height = 8 + style.LINE_HEIGHT * style.lines([text])
        if children:
            ys = [place(child, level + 1) for child in children]
            y, elbow = (ys[0] + ys[-1]) / 2, level * _COLUMN + (_BOX + _COLUMN) / 2
            edges.append({"x": level * _COLUMN + _BOX, "x2": elbow, "y": y, "y2": y})
            edges.append({"x": elbow, "x2": elbow, "y": ys[0], "y2": ys[-1]})
            edges.extend({"x": elbow, "x2": (level + 1) * _COLUMN, "y": own, "y2": own} for own in ys)
        else:
            y, bottom = bottom + height / 2, bottom + height + 8
        prediction = (
            None if node["children"] else style.label(node["prediction"]) if is_class else node["prediction"]
        )
        box = {"x": level * _COLUMN, "x2": level * _COLUMN + _BOX, "y": y - height / 2, "y2": y + height / 2}
        boxes.append(box | {"text": text, "prediction": prediction})
        return y

    place(outline, 0)
    corners = alt.X("x:Q", scale=None, axis=None), alt.Y("y:Q", scale=None, axis=None)
    is_class = outline["confidence"] is not None
    fill = alt.Fill(f"prediction:{'N' if is_class else 'Q'}", legend=None)
    ends = [box for box in boxes if box["prediction"] is not None]
    return alt.layer(
        alt.Chart(data(edges)).mark_rule(color=style.MUTED).encode(*corners, x2="x2", y2="y2"),
        alt.Chart(data(boxes))
        .mark_rect(fill="white", stroke=style.FAINT, cornerRadius=4)
        .encode(*corners, x2="x2", y2="y2"),
        alt.Chart(data(ends))
        .mark_rect(opacity=0.3, cornerRadius=4)
        .encode(
            *corners,
            fill.scale(range=style.CATEGORIES) if is_class else fill.scale(scheme="blues"),
            x2="x2",
            y2="y2",
        ),
        alt.Chart(data(boxes))
        .mark_text(align="left", baseline="top", dx=7, dy=5)
        .encode(*corners, text="text:N"),
    ).properties(width=max(box["x2"] for box in boxes), height=bottom)


def _leaves(node: Mapping[str, Any], depth: int) -> int:
    return sum(_leaves(child, depth - 1) for child in node["children"]) if depth and node["children"] else 1
