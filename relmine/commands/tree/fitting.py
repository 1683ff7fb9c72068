"""A tree is fitted on all the training rows, and measured on rows that the fit has not seen."""

from typing import Any

import numpy as np
import pyarrow as pa

from relmine.arrays import Ints, lists_to_arrow, table_of
from relmine.caller import setting, settings
from relmine.commands.tree import TreeOptions, sql
from relmine.commands.tree.binning import binned
from relmine.commands.tree.growth import Grower
from relmine.commands.tree.nodes import Tree
from relmine.commands.tree.target import Target
from relmine.errors import InputError
from relmine.features.features import Feature, FeatureTable
from relmine.mining.threads import in_parallel
from relmine.observer import Observer
from relmine.wording import counted

# With many rows, fewer folds measure as well.
_FOLDS = 5
_FOLDS_OF_MANY = 3
_MANY = 100_000
_RARE = 0.25


def fit(
    table: FeatureTable, name: str, options: TreeOptions, test: FeatureTable | None, observer: Observer
) -> tuple[Tree, dict[str, Any], list[str]]:
    """Fit a tree that predicts the named feature, and return it, the entries that it adds to `info`, and notes."""
    notes: list[str] = []
    outcome, table = _labelled(table, name, notes)
    if not table.features:
        raise InputError(
            f"there is no column to predict {outcome.name} from. Give {setting('columns')} a column."
        )
    notes += table.missing_note(
        table.features, "They are a category of their own, or take a number's better side."
    )
    observer.stage("Grow the tree")
    target = Target.of(outcome)
    bins = binned(table.features, len(table))
    rows = np.arange(len(table), dtype=np.int32)
    folds = _FOLDS if len(table) < _MANY else _FOLDS_OF_MANY
    fold = np.random.default_rng(options.seed).permutation(len(table)) % folds
    held_out = [] if test or len(table) < 2 else [fold == n for n in range(min(folds, len(table)))]

    def trees(grower: Grower) -> list[Tree]:
        parts = [rows, *(rows[~own] for own in held_out)]
        roots = in_parallel(grower.grow, parts, observer, lambda: setattr(grower, "stopped", True))
        return [Tree(target.name, root) for root in roots]

    grower = Grower(bins, target, options)
    tree, *folded = trees(grower)
    is_balanced = False
    if not tree.root.children and (tree.root.confidence or 0) > 1 - _RARE and len(target.classes) > 1:
        balanced = trees(Grower(bins, target.balanced(), options))
        is_balanced = bool(balanced[0].root.children)
        if is_balanced:
            notes.append(
                f"{tree.root.prediction!r} is the likeliest outcome everywhere, so each leaf instead names the class "
                "that is commoner there than overall. That lowers accuracy; see the balanced accuracy."
            )
            tree, *folded = balanced
    observer.stage("Test the tree")
    if test:
        outcome, test = _labelled(test, name, notes)
        predicted = tree.apply(test)
        measured_on = f"{counted(len(test), 'test row')}"
    else:
        predicted = tree.apply(table)
        measured_on = f"{len(folded)}-fold cross-validation" if folded else "the training row"
        for own, other in zip(held_out, folded, strict=True):
            predicted[own] = other.apply(table, rows[own])
    score = _class_scores if target.classes else _number_scores
    scores = score(target, outcome, predicted)
    info = {
        "target": target.name,
        "criterion": options.criterion if target.classes else "variance",
        "gains": grower.gains(rows),
        "measured_on": measured_on,
    }
    if not tree.root.children and options.prune != "none":
        notes.append(
            f"No split is worth what it costs, so pruning left one leaf. {settings(prune='none')} shows the full tree."
        )
    elif target.classes and not is_balanced and scores["accuracy"] <= scores["baseline"]:
        notes.append(
            "On rows that it has not seen, the tree does no better than guessing. Do not rely on its rules."
        )
    return tree, info | scores, notes


def leaf_table(tree: Tree) -> pa.Table:
    leaves = list(tree.root.leaves())
    predictions = [leaf.prediction for leaf, _ in leaves]
    is_class = isinstance(tree.root.prediction, str)
    columns = {
        "conditions": lists_to_arrow([sql.conditions(path) for _, path in leaves]),
        "prediction": predictions if is_class else np.array(predictions),
        "count": np.array([leaf.count for leaf, _ in leaves]),
    }
    if is_class:
        columns["confidence"] = np.array([leaf.confidence for leaf, _ in leaves])
    return table_of(columns)


def _labelled(table: FeatureTable, name: str, notes: list[str]) -> tuple[Feature, FeatureTable]:
    """Return the target and the table of the other features, keeping only the rows that have a target."""
    outcome, others = table.take(name, "target")
    missing = outcome.is_missing
    if missing.all():
        raise InputError(f"no {table.noun} has a value of {outcome.name}.")
    if missing.any():
        notes.append(f"Left out {counted(int(missing.sum()), table.noun)} without {outcome.name}.")
        return table.where(~missing).take(name, "target")
    return outcome, others


def _class_scores(target: Target, outcome: Feature, predicted: Ints) -> dict[str, Any]:
    codes, values = outcome.as_categories().categories
    classes = list(dict.fromkeys([*target.classes, *values]))
    number = {name: index for index, name in enumerate(classes)}
    actual = np.array([number[value] for value in values])[codes]
    cells = actual * len(classes) + np.fromiter(map(number.__getitem__, predicted), np.int64, len(predicted))
    matrix = np.bincount(cells, minlength=len(classes) ** 2).reshape(len(classes), -1)
    totals = matrix.sum(axis=1)
    majority = np.bincount(target.values.astype(int)).argmax()
    return {
        "accuracy": float(matrix.trace() / len(actual)),
        "baseline": float(totals[majority] / len(actual)),
        "balanced_accuracy": float((matrix.diagonal()[totals > 0] / totals[totals > 0]).mean()),
        "classes": classes,
        "confusion": matrix.tolist(),
    }


def _number_scores(target: Target, outcome: Feature, predicted: Ints) -> dict[str, Any]:
    """Score a regression tree. Its accuracy is R², the share of the mean's squared error that the tree saves."""
    if not outcome.is_number:
        raise InputError(f"{outcome.name} holds text in the test rows, and numbers in the training rows.")
    error, baseline = (float(np.mean((outcome.numbers - guess) ** 2)) for guess in (predicted, target.centre))
    return {
        "accuracy": 1 - error / baseline if baseline else None,
        "rmse": error**0.5,
        "baseline_rmse": baseline**0.5,
    }
