"""Clusters are shown as profiles, with their silhouettes or their dendrogram."""

from collections.abc import Iterator, Mapping
from typing import Any

from relmine.output.layout import aligned
from relmine.output.text import harmless, wrapped
from relmine.wording import figure

_DENDROGRAM_WIDTH = 44


def cluster_lines(info: Mapping[str, Any], width: int | None) -> Iterator[str]:
    for each in info["clusters"]:
        yield from wrapped(each["profile"], width, f"Cluster {each['cluster']}: ")
    yield from wrapped("Each figure is the cluster's average, against that of all rows.", width)
    if scores := info.get("silhouettes"):
        yield "\nSilhouette by k (1 is best)"
        yield from aligned(
            [map(str, scores), map("{:.2f}".format, scores.values())], ">" * len(scores), indent=4
        )
    if "dendrogram" in info:
        top = info["dendrogram"].get("height", 0)
        coefficient = "" if info["coefficient"] is None else f"; coefficient {info['coefficient']:.3f}"
        yield f"\nDendrogram, from height {figure(top)} on the left to 0; cut at {figure(info['cut'])}{coefficient}"
        yield from (harmless(line) for line in _dendrogram(info["dendrogram"], -1, top or 1))


def _dendrogram(node: Mapping[str, Any], parent_column: int, top: float) -> list[str]:
    """Draw the part of a node's lines that lies to the right of its parent. The first line joins the parent."""
    if "children" not in node:
        stem = "─" * (_DENDROGRAM_WIDTH - parent_column)
        return [f"{stem} {node['name']}  (cluster {node['cluster']})"]
    column = max(parent_column + 1, round((1 - node["height"] / top) * (_DENDROGRAM_WIDTH - 1)))
    upper, lower = (_dendrogram(child, column, top) for child in node["children"])
    gap = column - parent_column - 1
    starts = [
        "─" * gap + "┬",
        *[" " * gap + "│"] * (len(upper) - 1),
        " " * gap + "└",
        *[" " * (gap + 1)] * (len(lower) - 1),
    ]
    return [start + line for start, line in zip(starts, upper + lower, strict=True)]
