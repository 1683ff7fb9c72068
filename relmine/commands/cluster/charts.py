"""Charts of correlations, trees and clusters."""

from collections.abc import Mapping, Sequence
from typing import Any

import altair as alt
import numpy as np

from relmine.arrays import Floats, Ints
from relmine.output import style
from relmine.output.style import WIDTH, Chart, column_name, data, wrapped
from relmine.wording import figure, listed

Rows = Sequence[Mapping[str, Any]]
_MOST_POINTS, _MOST_TREE_ROWS, _MOST_TREE_DEPTH = 1200, 32, 6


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
