"""`tree` grows a decision tree on the feature table, or applies a saved one to it."""

from dataclasses import replace

from relmine.arrays import table_of, to_arrow
from relmine.commands.featured import feature_info, feature_table
from relmine.commands.run import Run
from relmine.commands.tree import TreeOptions, fitting
from relmine.commands.tree.nodes import load_tree
from relmine.commands.tree.result import FittedTree
from relmine.commands.tree.sql import case
from relmine.errors import InputError
from relmine.features.built import Wanted
from relmine.features.features import FeatureTable
from relmine.features.plain import bare_column
from relmine.features.plan import BUYS
from relmine.output.result import Result
from relmine.snapshot import Snapshot
from relmine.sources.locate import locate


def tree(run: Run, options: TreeOptions) -> FittedTree | Result:
    if options.apply:
        return _predictions(run, options)
    if options.target_item and not options.per:
        options = replace(options, per="customer")
    target = options.target or BUYS
    wanted = Wanted(options.target_item, products=bool(options.target_item and not options.columns))
    features = feature_table(run.snapshot, options, [target], wanted)
    test = None if options.test is None else _test_rows(run, options, features)
    if options.target_item:
        _require_rows(features, "to learn from")
        if test is not None:
            _require_rows(test, "to test on")
    grown, own, notes = fitting.fit(features, target, options, test, run.observer)
    run.note(*notes)
    grown.item = options.target_item
    grown.per = options.per
    if options.target_item:
        grown.target = own["target"] = f"buys {options.target_item}"
    if bought := features.bought:
        grown.level = bought.level
        features = replace(features.with_products(grown.features), sql=bought.sql_with(grown.features))
    database = run.snapshot.database
    columns = {feature.name: bare_column(feature, database) for feature in features.features}
    own["sql"] = case(grown, columns, database)
    if grown.event is not None:
        own["probability_sql"] = case(grown, columns, database, probability=True)
    return FittedTree(
        fitting.leaf_table(grown), feature_info(run, features, options, **own, tree=grown.to_dict())
    )


def _require_rows(table: FeatureTable, purpose: str) -> None:
    """Refuse a table that has no rows, and give its notes, which say why they were left out."""
    if not len(table):
        raise InputError(" ".join([f"no {table.noun} is left {purpose}.", *table.notes]))


def _test_rows(run: Run, options: TreeOptions, training: FeatureTable) -> FeatureTable:
    with Snapshot.opened(locate(options.test), run.snapshot.options, run.observer) as other:
        if options.per:
            level = training.bought.level if training.bought else None
            return feature_table(
                other, replace(options, columns=()), (), Wanted(options.target_item, bool(level), level)
            )
        if len(other.database.tables) == 1:
            other = other.with_options(replace(other.options, table=None, query=None))
        return feature_table(other, replace(options, columns=[feature.name for feature in training.features]))


def _predictions(run: Run, options: TreeOptions) -> Result:
    saved = load_tree(str(options.apply))
    features = saved.rows_of(run.snapshot, options, options.target_item)
    predicted = saved.apply(features)
    [column] = table_of(
        {"prediction": predicted.tolist() if predicted.dtype == object else predicted}
    ).columns
    rows = features.keyed("prediction", column)
    if saved.event is not None:
        chances = to_arrow(saved.apply(features, probability=True))
        rows = replace(features, keys=rows).keyed("probability", chances)
    return Result(rows, feature_info(run, features, options, target=saved.target, event=saved.event))
