"""Trees, correlation and clustering from a DuckDB table of a million rows, beside the usual library calls."""

import duckdb
import numpy as np

from benchmarks.timing import heading, measure, row

ROWS = 1_000_000


def run(options):
    path = options.cache / "features.duckdb"
    if not path.exists():
        _make(path)
    heading("Workload", "relmine", "Library", "Ratio", "Agreement")
    for name, (ours, theirs) in WORKLOADS.items():
        if options.only in name:
            own = measure(ours, path)
            other = measure(theirs, path, own.answer)
            row(name, own, other, f"{other.seconds / own.seconds:.2f}×", f"{own.answer} and {other.answer}")


def _make(path):
    import pandas as pd

    chance = np.random.default_rng(0)
    x = chance.normal(size=(ROWS + 100_000, 30)) + chance.normal(size=(ROWS + 100_000, 1)) / 2
    x[:, 20:] += 2 * chance.normal(size=(5, 10))[chance.integers(5, size=len(x))]
    score = (
        x[:, 0] * x[:, 1]
        + np.sin(2 * x[:, 2])
        + (x[:, 3] > 0.5)
        - np.abs(x[:, 4])
        + chance.normal(size=len(x)) / 2
    )
    frame = pd.DataFrame(x).add_prefix("x").assign(y=score > 0)
    with duckdb.connect(path) as database:
        database.from_df(frame[:ROWS]).create("cases")
        database.from_df(frame[ROWS:]).create("later")
        database.from_df(frame[:10_000]).create("few")


def _columns(start, stop):
    return [f"x{n}" for n in range(start, stop)]


def _ours(path, table="cases"):
    import relmine

    return relmine.connect(duckdb.connect(path, read_only=True), table=table)


def _fetch(path, columns, table="cases"):
    return duckdb.connect(path, read_only=True).table(table).select(*columns).df()


def _standardized(path, table):
    points = _fetch(path, _columns(20, 30), table).to_numpy()
    return np.ascontiguousarray((points - points.mean(axis=0)) / points.std(axis=0))


def tree(path):
    """With its cross-validation, which scikit-learn is spared."""
    shop, later = _ours(path), _fetch(path, [*_columns(0, 20), "y"], "later")
    return (
        lambda: shop.tree(target="y", columns=_columns(0, 20)),
        lambda found: (
            len(found),
            round(float(np.mean((np.array(found.predict(later)) == "true") == later["y"])), 4),
        ),
    )


def library_tree(path, ours):
    from sklearn.tree import DecisionTreeClassifier

    later = _fetch(path, [*_columns(0, 20), "y"], "later")

    def work():
        frame = _fetch(path, [*_columns(0, 20), "y"])
        return DecisionTreeClassifier(criterion="entropy", max_leaf_nodes=ours[0]).fit(
            frame.iloc[:, :20], frame["y"]
        )

    return work, lambda found: (
        int(found.get_n_leaves()),
        round(found.score(later.iloc[:, :20], later["y"]), 4),
    )


def pearson(path):
    shop = _ours(path)
    return lambda: shop.correlate(columns=_columns(0, 30)), lambda found: round(
        sum(each["r"] for each in found), 6
    )


def library_pearson(path, _):
    return lambda: _fetch(path, _columns(0, 30)).corr(), lambda found: round(
        float(np.triu(found, 1).sum()), 6
    )


def kmeans(path):
    shop = _ours(path)
    return lambda: shop.cluster(columns=_columns(20, 30), k=8), lambda found: round(found.info.inertia)


def library_kmeans(path, _):
    from sklearn.cluster import KMeans

    from relmine.commands.cluster.clustering import kmeans_starts

    points = _standardized(path, "cases")
    return lambda: KMeans(8, n_init=kmeans_starts(ROWS), random_state=0).fit(points), lambda found: round(
        found.inertia_
    )


def linkage(path):
    shop = _ours(path, "few")
    return lambda: shop.cluster(columns=_columns(20, 30), method="ward", k=5), lambda found: round(
        found.info.heights[-1], 6
    )


def library_linkage(path, _):
    from scipy.cluster import hierarchy

    points = _standardized(path, "few")
    return lambda: hierarchy.linkage(points, "ward"), lambda found: round(float(found[-1, 2]), 6)


WORKLOADS = {
    "tree, 20 columns (leaves, accuracy)": (tree, library_tree),
    "Pearson, 30 columns (sum of r)": (pearson, library_pearson),
    "K-Means, 10 columns, k = 8 (inertia)": (kmeans, library_kmeans),
    "Ward linkage, 10,000 rows (height)": (linkage, library_linkage),
}
