"""A tree is fitted on all the training rows, and measured on rows that the fit has not seen."""

from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from relmine.arrays import Ints, lists_to_arrow, table_of
from relmine.caller import setting, settings
from relmine.commands.tree import TreeOptions, sql
from relmine.commands.tree.binning import binned
from relmine.commands.tree.growth import Grower
from relmine.commands.tree.nodes import Tree
from relmine.commands.tree.ranking import ranking_scores
from relmine.commands.tree.screening import with_products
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
_CHANCE_AUC = 0.55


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
    target = Target.of(outcome, "yes" if options.target_item else None)
    rows = np.arange(len(table), dtype=np.int32)
    folds = _FOLDS if len(table) < _MANY else _FOLDS_OF_MANY
    fold = np.random.default_rng(options.seed).permutation(len(table)) % folds
    held_out = [] if test or len(table) < 2 else [fold == n for n in range(min(folds, len(table)))]
    parts = [rows, *(rows[~own] for own in held_out)]
    offered = len(table.features) + (len(table.bought.names) if table.bought else 0)
    table, allowed = with_products(
        replace(table, bought=None) if options.columns else table, target.values, parts
    )
    bins = binned(table.features, len(table))

    def trees(aim: Target) -> list[Tree]:
        growers = [Grower(bins, aim, options, own, offered) for own in allowed]

        def stop() -> None:
            for grower in growers:
                grower.stopped = True

        roots = in_parallel(lambda n: growers[n].grow(parts[n]), range(len(parts)), observer, stop)
        return [Tree(aim.name, root, aim.event) for root in roots]

    tree, *folded = trees(target)
    is_balanced = False
    if _says_one_thing(tree) and (tree.root.confidence or 0) > 1 - _RARE and len(target.classes) > 1:
        balanced = trees(target.balanced())
        is_balanced = not _says_one_thing(balanced[0])
        if is_balanced:
            notes.append(
                f"{tree.root.prediction!r} is the likeliest outcome everywhere, so each leaf instead names the class "
                "that is commoner there than overall. That lowers accuracy; see the balanced accuracy."
            )
            tree, *folded = balanced
    observer.stage("Test the tree")
    if test:
        outcome, test = _labelled(test, name, notes)
        test = test.with_products(tree.features)
        predicted = tree.apply(test)
        trials = [(tree, test, np.arange(len(test)))]
        measured_on = f"{counted(len(test), 'test row')}"
    else:
        predicted = tree.apply(table)
        measured_on = f"{len(folded)}-fold cross-validation" if folded else "the training row"
        trials = [(other, table, rows[own]) for own, other in zip(held_out, folded, strict=True)]
        for other, _, own in trials:
            predicted[own] = other.apply(table, own)
    score = _class_scores if target.classes else _number_scores
    scores = score(target, outcome, predicted)
    if target.event is not None:
        codes, values = outcome.as_categories().categories
        happened = np.array([value == target.event for value in values])[codes]
        ranked = ((each.apply(cases, own, probability=True), happened[own]) for each, cases, own in trials)
        scores |= ranking_scores(ranked) | {"event": target.event}
    info = {
        "target": target.name,
        "criterion": options.criterion if target.classes else "variance",
        "gains": Grower(bins, target, options, allowed[0], offered).gains(rows),
        "measured_on": measured_on,
    }
    if not tree.root.children and options.prune != "none":
        notes.append(
            f"No split is worth what it costs, so pruning left one leaf. {settings(prune='none')} shows the full tree."
        )
    elif _is_no_better(target, scores, is_balanced):
        notes.append(
            "On rows that it has not seen, the tree does no better than guessing. Do not rely on its rules."
        )
    return tree, info | scores, notes


def _says_one_thing(tree: Tree) -> bool:
    return len({leaf.prediction for leaf, _ in tree.root.leaves()}) == 1


def _is_no_better(target: Target, scores: dict[str, Any], is_balanced: bool) -> bool:
    if target.ranks or is_balanced:
        return bool((scores.get("auc") or 1) < _CHANCE_AUC)
    return bool(target.classes and scores["accuracy"] <= scores["baseline"])


def leaf_table(tree: Tree) -> pa.Table:
    leaves = list(tree.root.leaves())
    predictions = [leaf.prediction for leaf, _ in leaves]
    is_class = isinstance(tree.root.prediction, str)
    columns = {
        "conditions": lists_to_arrow([sql.conditions(path, bool(tree.per)) for _, path in leaves]),
        "prediction": predictions if is_class else np.array(predictions),
        "count": np.array([leaf.count for leaf, _ in leaves]),
    }
    if is_class:
        columns["confidence"] = np.array([leaf.confidence for leaf, _ in leaves])
    if tree.event is not None:
        columns["probability"] = np.array([leaf.probability for leaf, _ in leaves])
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
