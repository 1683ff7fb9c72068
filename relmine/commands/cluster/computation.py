"""`cluster` turns the feature table into points, groups them, and describes each group."""

from dataclasses import replace
from typing import NamedTuple

from relmine.arrays import Floats, to_arrow
from relmine.caller import settings
from relmine.commands.cluster import ClusterOptions, clustering
from relmine.commands.cluster.points import points_of
from relmine.commands.cluster.profiles import name_leaves, profiles
from relmine.commands.cluster.result import Clusters
from relmine.commands.cluster.stability import stable_k
from relmine.commands.cluster.tastes import directions, tastes_of
from relmine.commands.featured import feature_info, feature_table
from relmine.commands.run import Run
from relmine.errors import InputError
from relmine.features.built import Wanted
from relmine.features.features import FeatureTable
from relmine.observer import Observer


class Grouped(NamedTuple):
    """These are the clusters, the points that they were formed from, and the names of the points' coordinates."""

    found: clustering.Clustering
    points: Floats
    names: list[str]
    notes: list[str]


def cluster(run: Run, options: ClusterOptions) -> Clusters:
    by_taste = options.per == "customer" and not (options.columns or options.no_scale)
    features = feature_table(run.snapshot, options, wanted=Wanted(products=by_taste))
    if not len(features):
        raise InputError(f"there is no {features.noun} to cluster.")
    found, points, names, notes = grouped(features, options, run.snapshot.memory, run.observer)
    run.note(*notes)
    name_leaves(found.info.get("dendrogram"), features)
    info = feature_info(
        run, features, options, **found.info, columns=names, clusters=profiles(features, found.labels)
    )
    result = Clusters(features.keyed("cluster", to_arrow(found.labels)), info)
    result.linkage = found.linkage
    result.points = points
    return result


def grouped(features: FeatureTable, options: ClusterOptions, memory: int, observer: Observer) -> Grouped:
    """Group the rows by what they bought where the table knows that and they differ in it, or else by its columns."""
    tastes = features.bought and tastes_of(features.bought)
    if not tastes:
        points, names, notes = points_of(features, bool(options.columns), not options.no_scale)
        return Grouped(clustering.cluster(points, options, memory, observer), points, names, notes)
    places, names = tastes
    points = directions(places)
    notes = [
        "Customers are grouped by what they buy. To group them by other columns, name those, as in "
        f"{settings(columns=['frequency', 'basket_size'])}."
    ]
    if options.height is not None:
        return Grouped(clustering.cluster(points, options, memory, observer), points, names, notes)
    observer.stage("Test the clusters")
    k, trust = stable_k(places, options.k, options.seed)
    found = clustering.cluster(points, replace(options, k=k), memory, observer)
    # The verdict is on the clusters of K-Means, which a hierarchy need not share.
    found.info |= trust if options.method == "kmeans" else trust | {"are_real": None}
    return Grouped(found, points, names, notes)
