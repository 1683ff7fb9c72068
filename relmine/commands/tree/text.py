"""A tree is shown as branches, rules, scores and SQL."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from relmine.output.text import harmless, wrapped
from relmine.wording import counted, figure, percent

_GAIN_NAMES = {
    "entropy": "Information gain",
    "gain_ratio": "Gain ratio",
    "gini": "Gini gain",
    "variance": "Variance saved",
}

_MOST_GAINS, _MOST_CLASSES, _DENDROGRAM_WIDTH = 10, 10, 44


def tree_lines(
    outline: Mapping[str, Any], rules: Sequence[Mapping[str, Any]], info: Mapping[str, Any], width: int | None
) -> Iterator[str]:
    yield harmless(f"{info['target']}" + ("" if outline["children"] else f" → {leaf_text(outline)}"))
    yield from _branches(outline, "", width)
    yield f"\n{_GAIN_NAMES[info['criterion']]} at the root"
    gains = {harmless(name): gain for name, gain in list(info["gains"].items())[:_MOST_GAINS]}
    yield from (f"  {name:<{max(map(len, gains))}}  {gain:,.3f}" for name, gain in gains.items())
    yield "\nRules"
    for rule in rules:
        condition = f"If {' and '.join(rule['conditions'])}" if rule["conditions"] else "Always"
        yield from wrapped(f"{condition}: {leaf_text(rule)}", width, "- ")
    yield ""
    yield from _scores(info, width)
    yield "\nSQL"
    yield harmless(info["sql"], keep_lines=True)


def leaf_text(leaf: Mapping[str, Any]) -> str:
    if leaf.get("confidence") is None:
        return f"{figure(leaf['prediction'])} ({counted(leaf['count'], 'row')})"
    return f"{leaf['prediction']} ({percent(leaf['confidence'])} of {leaf['count']:,})"


def _branches(node: Mapping[str, Any], indent: str, width: int | None) -> Iterator[str]:
    for child in node["children"]:
        is_last = child is node["children"][-1]
        below = indent + ("   " if is_last else "│  ")
        text = child["condition"] + ("" if child["children"] else f" → {leaf_text(child)}")
        first, *rest = wrapped(text, width, indent + ("└─ " if is_last else "├─ "))
        yield from (first, *(below + line[len(below) :] for line in rest))
        yield from _branches(child, below, width)


def _scores(info: Mapping[str, Any], width: int | None) -> Iterator[str]:
    if "classes" not in info:
        explained = "" if info["accuracy"] is None else f"; R² is {info['accuracy']:.2f}"
        errors = f"{figure(info['rmse'])}, against {figure(info['baseline_rmse'])} for always the mean"
        yield from wrapped(
            f"By {info['measured_on']}, the typical error (RMSE) is {errors}{explained}.", width
        )
        return
    yield from wrapped(
        f"Accuracy by {info['measured_on']}: {info['accuracy']:.1%}, against {info['baseline']:.1%} for always the "
        f"commonest class. Balanced accuracy: {info['balanced_accuracy']:.1%}.",
        width,
    )
    names = list(map(harmless, info["classes"]))
    if len(names) <= _MOST_CLASSES:
        first, room = max(18, *map(len, names)), max(9, *map(len, names)) + 2
        yield f"  {'actual / predicted':<{first}}" + "".join(name.rjust(room) for name in names)
        for name, counts in zip(names, info["confusion"], strict=True):
            yield f"  {name:<{first}}" + "".join(f"{count:>{room},}" for count in counts)
