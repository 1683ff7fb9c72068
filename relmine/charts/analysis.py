"""Charts of correlations, trees and clusters."""

from collections.abc import Mapping, Sequence
from typing import Any

import altair as alt
import numpy as np

from relmine.arrays import Floats, Ints
from relmine.charts import style
from relmine.charts.style import WIDTH, Chart, column_name, data, wrapped
from relmine.output.analysis import leaf_text
from relmine.wording import counted, figure, listed

Rows = Sequence[Mapping[str, Any]]
MOST_COLUMNS = 20
_MOST_POINTS, _MOST_TREE_ROWS, _MOST_TREE_DEPTH = 1200, 32, 6
_COLUMN, _BOX = 200, 176


def matrix(pairs: Rows, order: Sequence[str], width: int = WIDTH) -> Chart:
    """The lower triangle, for the columns of the first pairs."""
    chosen = list(dict.fromkeys(name for pair in pairs for name in (pair["a"], pair["b"])))[:MOST_COLUMNS]
    names = {name: wrapped(column_name(name), 200, 1) for name in order if name in chosen}
    cells = [
        {
            "a": names[pair["a"]],
            "b": names[pair["b"]],
            "r": pair["r"],
            "text": f"{round(pair['r'], 2) + 0:.2f}",
        }
        for pair in pairs
        if pair["a"] in names and pair["b"] in names and pair["r"] is not None
    ]
    labels = list(names.values())
    step = min(52, (width - min(7 * max(map(len, labels)), 200) - 20) / max(len(names) - 1, 1))
    base = alt.Chart(data(cells)).encode(
        alt.X("a:N", sort=labels, axis=style.text_axis(labelAngle=-90 if step < 30 else -40)),
        alt.Y("b:N", sort=labels, axis=style.text_axis()),
    )
    colour = alt.Color("r:Q", title="−1: one falls as the other rises. 1: they rise together")
    layers = [
        base.mark_rect(stroke="white", aria=False).encode(
            colour.scale(domain=[-1, 0, 1], range=style.DIVERGING, interpolate="lab").legend(
                gradientLength=200
            )
        )
    ]
    ink = alt.condition("abs(datum.r) > 0.75", alt.value("white"), alt.value(style.INK))
    layers += [base.mark_text(fontSize=11).encode(text="text:N", color=ink)] if step >= 32 else []
    return alt.layer(*layers).properties(width=alt.Step(step), height=alt.Step(max(min(step, 34), 16)))


def pair_bars(pairs: Rows, width: int = WIDTH) -> Chart:
    bars = [{"pair": wrapped(f"{pair['a']} + {pair['b']}", width / 2, 2), "r": pair["r"]} for pair in pairs]
    return (
        alt.Chart(data(bars))
        .mark_bar(height=14)
        .encode(
            alt.X("r:Q", title="Correlation, allowing for basket size").axis(tickCount=6),
            alt.Y("pair:N", sort=None, axis=style.text_axis()),
            color=alt.condition("datum.r > 0", alt.value(style.ORANGE), alt.value(style.BLUE)),
        )
        .properties(
            width=width / 2 - 30,
            height=alt.Step(8 + style.LINE_HEIGHT * style.lines(bar["pair"] for bar in bars)),
        )
    )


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


def dendrogram(top: Mapping[str, Any], cut: float, width: int = WIDTH) -> Chart:
    leaves: list[dict[str, Any]] = []
    edges: list[dict[str, float]] = []

    def place(node: Mapping[str, Any]) -> tuple[float, float]:
        if "children" not in node:
            leaves.append(
                {
                    "x": 0,
                    "y": len(leaves),
                    "name": wrapped(node["name"], 160, 1),
                    "cluster": f"Cluster {node['cluster']}",
                }
            )
            return 0, len(leaves) - 1
        height, ends = node["height"], [place(child) for child in node["children"]]
        edges.append({"x": height, "x2": height, "y": ends[0][1], "y2": ends[1][1]})
        edges.extend({"x": x, "x2": height, "y": y, "y2": y} for x, y in ends)
        return height, (ends[0][1] + ends[1][1]) / 2

    place(top)
    x = alt.X("x:Q", title="Distance at which the groups join").axis(grid=False, tickCount=8)
    y = alt.Y("y:Q", axis=None).scale(domain=[len(leaves) - 0.3, -1], nice=False)
    line = alt.Chart(data([{"x": cut, "text": f"cut at {figure(cut)}"}])).encode(x)
    return alt.layer(
        alt.Chart(data(edges)).mark_rule(color=style.MUTED).encode(x, y, x2="x2", y2="y2"),
        alt.Chart(data(leaves))
        .mark_point(filled=True, size=70, opacity=1)
        .encode(x, y, *_cluster_marks(leaves)),
        alt.Chart(data(leaves)).mark_text(align="right", dx=-10).encode(x, y, text="name:N"),
        line.mark_rule(color=style.ORANGE, strokeDash=[5, 4], strokeWidth=1.5),
        line.mark_text(color=style.ORANGE, y=0, dy=-6).encode(text="text:N"),
    ).properties(width=width - 150, height=18 * (len(leaves) + 1))


def cluster_scatter(points: Floats, labels: Ints, names: Sequence[str], width: int = WIDTH) -> Chart:
    """A sample, on the two directions in which the rows differ most. `names` has one for each coordinate."""
    rows = np.random.default_rng(0).permutation(len(points))[:_MOST_POINTS]
    flat, titles = points[rows], [column_name(name) for name in names]
    if flat.shape[1] == 1:
        flat, titles = np.column_stack([flat, labels[rows]]), [*titles, "cluster"]
    elif flat.shape[1] > 2:
        flat = flat - flat.mean(axis=0)
        directions = np.linalg.svd(flat, full_matrices=False)[2][:2]
        directions *= np.sign(directions[[0, 1], np.abs(directions).argmax(axis=1)])[:, None]
        flat, titles = flat @ directions.T, [_meaning(direction, titles) for direction in directions]
    dots = [
        {"x": float(f"{x:.5g}"), "y": float(f"{y:.5g}"), "cluster": f"Cluster {n}"}
        for (x, y), n in zip(flat, labels[rows], strict=True)
    ]
    shows_values = points.shape[1] <= 2
    x, y = (
        channel(f"{field}:Q", title=wrapped(title, room, 2).split("\n"))
        .scale(zero=False)
        .axis(labels=shows_values, ticks=False, tickCount=6)
        for channel, field, title, room in ((alt.X, "x", titles[0], width - 90), (alt.Y, "y", titles[1], 320))
    )
    marks = alt.Chart(data(dots)).mark_point(
        filled=True, size=26 if len(dots) > 200 else 80, opacity=0.7, aria=False
    )
    return marks.encode(x, y, *_cluster_marks(dots, width // 100)).properties(width=width - 70, height=340)


def _cluster_marks(rows: Rows, columns: int = 6) -> tuple[alt.Color, alt.Shape]:
    """Shape repeats what colour says, for print."""
    names = sorted({row["cluster"] for row in rows}, key=lambda name: int(name.split()[1]))
    legend = alt.Legend(title=None, columns=columns, symbolOpacity=1)
    return alt.Color("cluster:N", legend=legend).scale(domain=names, range=style.CATEGORIES), alt.Shape(
        "cluster:N", legend=legend
    ).scale(domain=names)


def _meaning(direction: Floats, names: Sequence[str]) -> str:
    strongest = [
        n for n in np.argsort(-np.abs(direction))[:2] if abs(direction[n]) > 0.5 * np.abs(direction).max()
    ]
    return listed(f"{'higher' if direction[n] > 0 else 'lower'} {names[n]}" for n in strongest) + " →"


def _leaves(node: Mapping[str, Any], depth: int) -> int:
    return sum(_leaves(child, depth - 1) for child in node["children"]) if depth and node["children"] else 1
