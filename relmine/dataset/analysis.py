"""`correlate`, `tree` and `cluster`."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from relmine.arrays import table_of, to_arrow
from relmine.commands.cluster import ClusterOptions, clustering
from relmine.commands.cluster.points import points_of
from relmine.commands.cluster.profiles import name_leaves, profiles
from relmine.commands.cluster.result import Clusters
from relmine.commands.correlate import CorrelateOptions, correlation
from relmine.commands.correlate.item_correlation import correlate_items
from relmine.commands.correlate.result import Correlations
from relmine.commands.discover.discovery import chosen_model
from relmine.commands.tree import TreeOptions, fitting
from relmine.commands.tree.nodes import load_tree
from relmine.commands.tree.result import FittedTree
from relmine.commands.tree.sql import case
from relmine.dataset.base import Connected, takes
from relmine.errors import InputError
from relmine.features.built import BUYS, built_features
from relmine.features.features import FeatureTable
from relmine.features.plain import bare_column, plain_features
from relmine.infer.build import build_model
from relmine.mining.budget import default_memory
from relmine.options.analysis import FeatureOptions
from relmine.options.source import ModelOptions
from relmine.output.result import Info, Result
from relmine.output.sql import pretty_sql
from relmine.sources.database import Database
from relmine.sources.locate import locate
from relmine.version import __version__

_ITEM_PAIRS = 10


class Analysing(Connected):
    @takes(CorrelateOptions)
    def correlate(self, options: CorrelateOptions) -> Correlations:
        if options.items:
            with self._search(options, lambda model: chosen_model(model, with_attributes=False)) as search:
                table, notes = correlate_items(search, _ITEM_PAIRS if options.top is None else options.top)
                return Correlations(
                    table, self._info(search, notes=search.notes() + notes), self._files(search)
                )
        with self._featured(options) as (database, features, sources):
            table, own, notes = correlation.correlate(features, options.method, options.drop_redundant)
            result = Correlations(table, self._feature_info(database, features, options, own, notes), sources)
        return result.sort(top=options.top) if options.top else result

    @takes(TreeOptions)
    def tree(self, options: TreeOptions) -> Result:
        if options.apply:
            return self._predictions(options)
        options = replace(options, per=options.per or ("customer" if options.target_item else None))
        target = options.target or BUYS
        with self._featured(options, [target], options.target_item) as (database, features, sources):
            test = None if options.test is None else self._test_rows(options, features, database)
            tree, own, notes = fitting.fit(features, target, options, test, database.observer)
            tree.target = own["target"] = (
                f"buys {options.target_item}" if options.target_item else tree.target
            )
            columns = {feature.name: bare_column(feature, database) for feature in features.features}
            own |= {
                "sql": case(tree, columns, database),
                "tree": tree.to_dict(),
            }
            return FittedTree(
                fitting.leaf_table(tree), self._feature_info(database, features, options, own, notes), sources
            )

    @takes(ClusterOptions)
    def cluster(self, options: ClusterOptions) -> Clusters:
        with self._featured(options) as (database, features, sources):
            if not len(features):
                raise InputError(f"there is no {features.noun} to cluster.")
            points, names, notes = points_of(features, bool(options.columns), not options.no_scale)
            found = clustering.cluster(
                points, options, int(self._options.memory_limit or default_memory()), database.observer
            )
            own = found.info | {
                "columns": names,
                "clusters": profiles(features, found.labels),
            }
            name_leaves(found.info.get("dendrogram"), features)
            table = features.keyed("cluster", to_arrow(found.labels))
            result = Clusters(table, self._feature_info(database, features, options, own, notes), sources)
        result.linkage, result.points = found.linkage, points
        return result

    @contextmanager
    def _featured(
        self, options: FeatureOptions, also: Sequence[str] = (), target_item: str | None = None
    ) -> Iterator[tuple[Database, FeatureTable, list[Path]]]:
        with self._snapshot(options) as database:
            sources = self._source.files([table.name for table in database.tables], self._options)
            yield database, _features(database, self._options, options, also, target_item), sources

    def _feature_info(
        self,
        database: Database,
        features: FeatureTable,
        options: FeatureOptions,
        own: dict[str, Any],
        notes: list[str],
    ) -> Info:
        settings = {
            name: value
            for name, value in options.given().items()
            if name not in ("test", "save", "plot", "show_sql")
        }
        built = {"features_sql": pretty_sql(features.sql, database.sqlglot_dialect)} if features.sql else {}
        common = {
            "source": self._source.location,
            "model": (features.model or self._options).given(),
            "settings": settings,
            "version": __version__,
        }
        return Info(rows=len(features), notes=features.notes + notes, **own, **built, **common)

    def _test_rows(self, options: TreeOptions, training: FeatureTable, database: Database) -> FeatureTable:
        reading = self._options
        with locate(options.test).snapshot(reading, database.observer) as other:
            if len(other.tables) == 1 and not options.per:
                reading = replace(reading, table=None, query=None)
            wanted = replace(
                options, columns=[] if options.per else [feature.name for feature in training.features]
            )
            return _features(other, reading, wanted, [], options.target_item)

    def _predictions(self, options: TreeOptions) -> Result:
        tree = load_tree(str(options.apply))
        with self._featured(replace(options, columns=tree.features), (), options.target_item) as (
            database,
            features,
            sources,
        ):
            predictions = tree.apply(features)
            column = table_of(
                {"prediction": predictions.tolist() if predictions.dtype == object else predictions}
            )[0]
            info = self._feature_info(database, features, options, {"target": tree.target}, [])
            return Result(features.keyed("prediction", column), info, sources)


def _features(
    database: Database,
    reading: ModelOptions,
    options: FeatureOptions,
    also: Sequence[str],
    target_item: str | None,
) -> FeatureTable:
    if not options.per:
        return plain_features(database, reading, options.columns, also)
    model = build_model(database, reading)
    database.observer.say(model.summary())
    return built_features(
        model, options.per, [*options.columns, *also] if options.columns else [], target_item
    )
