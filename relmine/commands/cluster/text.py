"""Clusters are shown as profiles, with their silhouettes or their dendrogram."""

from collections.abc import Iterator, Mapping
from typing import Any

from relmine.commands.cluster.stability import STABLE
from relmine.output.layout import aligned
from relmine.output.text import harmless, wrapped
from relmine.wording import figure

_DENDROGRAM_WIDTH = 44
_SCORES = {
    "silhouettes": "Silhouette by k (1 is best)",
    "stabilities": "Stability by k (from 0.8 on, other customers would give the same clusters)",
}


def verdict(info: Mapping[str, Any]) -> str:
    """Say whether clusters of taste are real, or nothing where that was not tested."""
    if info.get("stabilities") == {} and info["k"] > 1:
        return "These clusters are too small to test, so they may be chance."
    if info.get("are_real") is None:
        return ""
    if info["are_real"]:
        return "These are distinct kinds of customer."
    if info["stabilities"].get(info["k"], 0) >= STABLE:
        return "No real clusters were found: tastes shade into one another. The groups below are a steady way to divide them."
    return "No real clusters were found: other customers would give other groups than those below, so do not rely on them."


def cluster_lines(info: Mapping[str, Any], width: int | None) -> Iterator[str]:
    if said := verdict(info):
        yield from wrapped(said, width)
    for each in info["clusters"]:
        yield from wrapped(each["profile"], width, f"Cluster {each['cluster']}: ")
    if any(" against " in each["profile"] for each in info["clusters"]):
        yield from wrapped("Each figure is the cluster's average, against that of all rows.", width)
    if any(each.get("buys_more") for each in info["clusters"]):
        yield from wrapped("2× means twice as large a share of their purchases as of all customers'.", width)
    for entry, title in _SCORES.items():
        if scores := info.get(entry):
            yield f"\n{title}"
            rows = [map(str, scores), map("{:.2f}".format, scores.values())]
            yield from aligned(rows, ">" * len(scores), indent=4)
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
