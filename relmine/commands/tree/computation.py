"""`tree` grows a decision tree on the feature table, or applies a saved one to it."""

from dataclasses import replace

from relmine.arrays import table_of
from relmine.commands.featured import feature_info, feature_table
from relmine.commands.run import Run
from relmine.commands.tree import TreeOptions, fitting
from relmine.commands.tree.nodes import load_tree
from relmine.commands.tree.result import FittedTree
from relmine.commands.tree.sql import case
from relmine.errors import InputError
from relmine.features.built import BUYS
from relmine.features.features import FeatureTable
from relmine.features.plain import bare_column
from relmine.output.result import Result
from relmine.snapshot import Snapshot
from relmine.sources.locate import locate


def tree(run: Run, options: TreeOptions) -> FittedTree | Result:
    if options.apply:
        return _predictions(run, options)
    if options.target_item and not options.per:
        options = replace(options, per="customer")
    target = options.target or BUYS
    features = feature_table(run.snapshot, options, [target], options.target_item)
    test = None if options.test is None else _test_rows(run, options, features)
    if options.target_item:
        _require_rows(features, "to learn from")
        if test is not None:
            _require_rows(test, "to test on")
    grown, own, notes = fitting.fit(features, target, options, test, run.observer)
    run.note(*notes)
    if options.target_item:
        grown.target = own["target"] = f"buys {options.target_item}"
    database = run.snapshot.database
    sql = case(
        grown, {feature.name: bare_column(feature, database) for feature in features.features}, database
    )
    return FittedTree(
        fitting.leaf_table(grown), feature_info(run, features, options, **own, sql=sql, tree=grown.to_dict())
    )


def _require_rows(table: FeatureTable, purpose: str) -> None:
    """Refuse a table that has no rows, and give its notes, which say why they were left out."""
    if not len(table):
        raise InputError(" ".join([f"no {table.noun} is left {purpose}.", *table.notes]))


def _test_rows(run: Run, options: TreeOptions, training: FeatureTable) -> FeatureTable:
    with Snapshot.opened(locate(options.test), run.snapshot.options, run.observer) as other:
        if options.per:
            return feature_table(other, replace(options, columns=()), (), options.target_item)
        if len(other.database.tables) == 1:
            other = other.with_options(replace(other.options, table=None, query=None))
        return feature_table(other, replace(options, columns=[feature.name for feature in training.features]))


def _predictions(run: Run, options: TreeOptions) -> Result:
    saved = load_tree(str(options.apply))
    features = feature_table(run.snapshot, replace(options, columns=saved.features), (), options.target_item)
    predicted = saved.apply(features)
    [column] = table_of(
        {"prediction": predicted.tolist() if predicted.dtype == object else predicted}
    ).columns
    return Result(
        features.keyed("prediction", column), feature_info(run, features, options, target=saved.target)
    )
