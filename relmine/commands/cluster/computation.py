"""`cluster` turns the feature table into points, groups them, and describes each group."""

from relmine.arrays import to_arrow
from relmine.commands.cluster import ClusterOptions, clustering
from relmine.commands.cluster.points import points_of
from relmine.commands.cluster.profiles import name_leaves, profiles
from relmine.commands.cluster.result import Clusters
from relmine.commands.featured import feature_info, feature_table
from relmine.commands.run import Run
from relmine.errors import InputError


def cluster(run: Run, options: ClusterOptions) -> Clusters:
    features = feature_table(run.snapshot, options)
    if not len(features):
        raise InputError(f"there is no {features.noun} to cluster.")
    points, names, notes = points_of(features, bool(options.columns), not options.no_scale)
    run.note(*notes)
    found = clustering.cluster(points, options, run.snapshot.memory, run.observer)
    name_leaves(found.info.get("dendrogram"), features)
    info = feature_info(
        run, features, options, **found.info, columns=names, clusters=profiles(features, found.labels)
    )
    result = Clusters(features.keyed("cluster", to_arrow(found.labels)), info)
    result.linkage = found.linkage
    result.points = points
    return result
