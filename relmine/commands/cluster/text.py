"""Trees and clusters as text."""

from collections.abc import Iterator, Mapping
from typing import Any

from relmine.commands.tree.text import _DENDROGRAM_WIDTH
from relmine.output.text import harmless, wrapped
from relmine.wording import figure


def cluster_lines(info: Mapping[str, Any], width: int | None) -> Iterator[str]:
    for each in info["clusters"]:
        yield from wrapped(each["profile"], width, f"Cluster {each['cluster']}: ")
    yield from wrapped("Each figure is the cluster's average, against that of all rows.", width)
    if scores := info.get("silhouettes"):
        yield "\nSilhouette by k (1 is best)"
        yield "  " + "".join(f"{k:>6}" for k in scores)
        yield "  " + "".join(f"{score:>6.2f}" for score in scores.values())
    if "dendrogram" in info:
        top = info["dendrogram"].get("height", 0)
        coefficient = "" if info["coefficient"] is None else f"; coefficient {info['coefficient']:.3f}"
        yield f"\nDendrogram, from height {figure(top)} on the left to 0; cut at {figure(info['cut'])}{coefficient}"
        yield from (harmless(line) for line in _dendrogram(info["dendrogram"], -1, top or 1))


def _dendrogram(node: Mapping[str, Any], parent_column: int, top: float) -> list[str]:
    """The lines to the right of the parent's column; the first one joins it."""
    if "children" not in node:
        return [
            "─" * max(_DENDROGRAM_WIDTH - parent_column, 0) + f" {node['name']}  (cluster {node['cluster']})"
        ]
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
