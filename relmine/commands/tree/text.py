"""A tree is shown as branches, rules, scores and SQL."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from relmine.deferred import deferred
from relmine.output.layout import aligned, plain_lines
from relmine.output.text import harmless, wrapped
from relmine.wording import counted, figure, percent

rich_tree = deferred("rich.tree")

_GAIN_NAMES = {
    "entropy": "Information gain",
    "gain_ratio": "Gain ratio",
    "gini": "Gini gain",
    "variance": "Variance saved",
}
_GUIDES = ("   ", "│  ", "├─ ", "└─ ")
_MOST_GAINS = 10
_MOST_CLASSES = 10


def tree_lines(
    outline: Mapping[str, Any], rules: Sequence[Mapping[str, Any]], info: Mapping[str, Any], width: int | None
) -> Iterator[str]:
    tree = _branches(outline, info["target"], width)
    tree.TREE_GUIDES = [_GUIDES]
    yield from plain_lines(tree)
    yield f"\n{_GAIN_NAMES[info['criterion']]} at the root"
    gains = [(name, f"{gain:,.3f}") for name, gain in info["gains"].items()]
    yield from aligned(gains[:_MOST_GAINS], "<>")
    yield "\nRules"
    for rule in sorted(rules, key=lambda rule: -rule["probability"]) if outline["ranks"] else rules:
        condition = f"If {' and '.join(rule['conditions'])}" if rule["conditions"] else "Always"
        yield from wrapped(f"{condition}: {leaf_text({**rule, 'ranks': outline['ranks']})}", width, "- ")
    yield ""
    yield from _scores(info, width)
    yield "\nSQL"
    yield harmless(info["probability_sql" if outline["ranks"] else "sql"], keep_lines=True)


def leaf_text(leaf: Mapping[str, Any]) -> str:
    if leaf["ranks"]:
        return f"{percent(leaf['probability'])} of {leaf['count']:,} buy"
    if leaf.get("confidence") is None:
        return f"{figure(leaf['prediction'])} ({counted(leaf['count'], 'row')})"
    return f"{leaf['prediction']} ({percent(leaf['confidence'])} of {leaf['count']:,})"


def _branches(node: Mapping[str, Any], label: str, width: int | None) -> Any:
    text = label if node["children"] else f"{label} → {leaf_text(node)}"
    # Rich's own wrapping would drop a branch that is nested deeper than the terminal is wide.
    tree = rich_tree.Tree("\n".join(wrapped(text, width)))
    narrower = width and max(width - len(_GUIDES[0]), 1)
    tree.children = [_branches(child, child["condition"], narrower) for child in node["children"]]
    return tree


def _scores(info: Mapping[str, Any], width: int | None) -> Iterator[str]:
    if "classes" not in info:
        explained = "" if info["accuracy"] is None else f"; R² is {info['accuracy']:.2f}"
        errors = f"{figure(info['rmse'])}, against {figure(info['baseline_rmse'])} for always the mean"
        yield from wrapped(
            f"By {info['measured_on']}, the typical error (RMSE) is {errors}{explained}.", width
        )
        return
    if info.get("auc") is not None:
        yield from wrapped(
            f"AUC by {info['measured_on']}: {info['auc']:.2f}, where guessing gives 0.5. The tenth of the rows that the "
            f"tree ranks first has {info['top_tenth_lift']:.1f} times the average rate of {info['event']!r}.",
            width,
        )
    yield from wrapped(
        f"Accuracy by {info['measured_on']}: {info['accuracy']:.1%}, against {info['baseline']:.1%} for always the "
        f"commonest class. Balanced accuracy: {info['balanced_accuracy']:.1%}.",
        width,
    )
    names = info["classes"]
    if len(names) <= _MOST_CLASSES:
        rows = (
            [name, *map("{:,}".format, counts)] for name, counts in zip(names, info["confusion"], strict=True)
        )
        yield from aligned([["actual / predicted", *names], *rows], "<" + ">" * len(names))
