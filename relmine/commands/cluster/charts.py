"""These charts show clusters as a dendrogram or as a scatter plot."""

from collections.abc import Mapping, Sequence
from typing import Any

import altair as alt
import numpy as np

from relmine.arrays import Floats, Ints
from relmine.output import style
from relmine.output.style import WIDTH, Chart, Rows, data, wrapped
from relmine.wording import column_words, figure, listed

_MOST_POINTS = 1200


def dendrogram(top: Mapping[str, Any], cut: float, width: int = WIDTH) -> Chart:
    leaves: list[dict[str, Any]] = []
    edges: list[dict[str, float]] = []

    def place(node: Mapping[str, Any]) -> tuple[float, float]:
        if "children" not in node:
            cluster = f"Cluster {node['cluster']}"
            texts = {"name": wrapped(node["name"], 160), "tip": f"{cluster}: {node['name']}"}
            leaves.append({"x": 0, "y": len(leaves), "cluster": cluster} | texts)
            return 0, len(leaves) - 1
        height = node["height"]
        ends = [place(child) for child in node["children"]]
        edges.append({"x": height, "x2": height, "y": ends[0][1], "y2": ends[1][1]})
        edges.extend({"x": x, "x2": height, "y": y, "y2": y} for x, y in ends)
        return height, (ends[0][1] + ends[1][1]) / 2

    place(top)
    step = 4 + style.text_height(leaf["name"] for leaf in leaves)
    lifted = alt.ExprRef(f"-(length(split(datum.name, '\\n')) - 1) * {style.LINE_HEIGHT / 2}")
    x = alt.X("x:Q", title="Distance at which the groups join").axis(grid=False, tickCount=8)
    y = alt.Y("y:Q", axis=None).scale(domain=[len(leaves) - 0.3, -1], nice=False)
    line = alt.Chart(data([{"x": cut, "text": f"cut at {figure(cut)}"}])).encode(x)
    return alt.layer(
        alt.Chart(data(edges)).mark_rule(color=style.MUTED, aria=False).encode(x, y, x2="x2", y2="y2"),
        alt.Chart(data(leaves))
        .mark_point(filled=True, size=70, opacity=1)
        .encode(x, y, *_cluster_marks(leaves), **style.TIP),
        alt.Chart(data(leaves))
        .mark_text(align="right", dx=-10, dy=lifted)
        .encode(x, y, text="name:N", **style.TIP),
        line.mark_rule(color=style.ORANGE, strokeDash=[5, 4], strokeWidth=1.5, aria=False),
        line.mark_text(color=style.ORANGE, y=0, dy=-6).encode(text="text:N", description="text:N"),
    ).properties(width=width - 150, height=step * (len(leaves) + 1))


def cluster_scatter(points: Floats, labels: Ints, names: Sequence[str], width: int = WIDTH) -> Chart:
    """Plot a sample of the points on their first two principal components. `names` labels the coordinates."""
    rows = np.random.default_rng(0).permutation(len(points))[:_MOST_POINTS]
    flat = points[rows]
    titles = [column_words(name) for name in names]
    if flat.shape[1] == 1:
        flat = np.column_stack([flat, labels[rows]])
        titles.append("cluster")
    elif flat.shape[1] > 2:
        flat = flat - flat.mean(axis=0)
        directions = np.linalg.svd(flat, full_matrices=False)[2][:2]
        directions *= np.sign(directions[[0, 1], np.abs(directions).argmax(axis=1)])[:, None]
        flat = flat @ directions.T
        titles = [_meaning(direction, titles) for direction in directions]
    dots = [
        {"x": float(f"{x:.5g}"), "y": float(f"{y:.5g}"), "cluster": f"Cluster {n}"}
        for (x, y), n in zip(flat, labels[rows], strict=True)
    ]
    axis = alt.Axis(labels=points.shape[1] <= 2, ticks=False, tickCount=6)
    x = alt.X("x:Q", title=wrapped(titles[0], width - 90).split("\n"), axis=axis).scale(zero=False)
    y = alt.Y("y:Q", title=wrapped(titles[1], 320).split("\n"), axis=axis).scale(zero=False)
    marks = alt.Chart(data(dots)).mark_point(filled=True, size=26 if len(dots) > 200 else 80, opacity=0.7)
    return marks.encode(
        x, y, *_cluster_marks(dots, width // 100), tooltip="cluster:N", description="cluster:N"
    ).properties(width=width - 70, height=340)


def _cluster_marks(rows: Rows, columns: int = 6) -> tuple[alt.Color, alt.Shape]:
    """Give each cluster a colour, and also a shape, which survives printing in black and white."""
    names = sorted({row["cluster"] for row in rows}, key=lambda name: int(name.split()[1]))
    legend = alt.Legend(title=None, columns=columns, symbolOpacity=1)
    colour = alt.Color("cluster:N", legend=legend).scale(domain=names, range=style.CATEGORIES)
    return colour, alt.Shape("cluster:N", legend=legend).scale(domain=names)


def _meaning(direction: Floats, names: Sequence[str]) -> str:
    weights = np.abs(direction)
    strongest = [n for n in np.argsort(-weights)[:2] if weights[n] > 0.5 * weights.max()]
    return listed(f"{'higher' if direction[n] > 0 else 'lower'} {names[n]}" for n in strongest) + " →"
