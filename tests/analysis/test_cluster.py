import numpy as np
import pandas as pd
import pytest
from scipy.cluster import hierarchy

import relmine
from tests.support import run, singles, table

LINE = table("x", *zip([1, 5, 8, 10, 19, 20], strict=True))


def labels(found):
    return [row["cluster"] for row in found]


def blobs(size):
    chance = np.random.default_rng(0)
    truth = chance.choice(3, size, p=[0.5, 0.3, 0.2])
    return pd.DataFrame(
        np.array([[0, 0], [12, 0], [0, 12]])[truth] + chance.normal(size=(size, 2)), columns=["x", "y"]
    ), truth + 1


def test_the_textbook_line():
    single = relmine.connect(LINE).cluster(method="single", k=2, no_scale=True)
    assert (single.info.heights, labels(single)) == ([1, 2, 3, 4, 9], [1, 1, 1, 1, 2, 2])
    assert labels(relmine.connect(LINE).cluster(method="divisive", k=2, no_scale=True)) == labels(single)
    assert labels(relmine.connect(LINE).cluster(method="single", height=3, no_scale=True)) == [
        3,
        1,
        1,
        1,
        2,
        2,
    ]


@pytest.mark.parametrize(("method", "coefficient"), [("divisive", 0.871106), ("average", 0.781893)])
def test_agriculture(data, method, coefficient):
    found = relmine.connect(data / "clustering/agriculture.csv").cluster(method=method, no_scale=True)
    assert found.info.coefficient == pytest.approx(coefficient, abs=1e-6)
    assert hierarchy.is_valid_linkage(found.linkage)
    assert "─ IRL  (cluster 2)" in repr(found)


@pytest.mark.parametrize("method", ["single", "complete", "average", "ward"])
def test_linkages_equal_scipys_on_standardized_features(method):
    frame = pd.DataFrame(np.random.default_rng(1).normal(size=(80, 3)) * [1, 50, 900], columns=list("abc"))
    expected = hierarchy.linkage((frame - frame.mean()) / frame.std(ddof=0), method)
    assert relmine.connect(frame).cluster(method=method, k=3).linkage == pytest.approx(expected)


@pytest.mark.parametrize("method", ["kmeans", "ward", "divisive"])
def test_k_is_chosen_by_silhouette_and_the_rest_of_a_sample_is_assigned(method):
    frame, truth = blobs(3000)
    found = relmine.connect(frame).cluster(method=method, sample=200)
    assert labels(found) == truth.tolist()
    assert max(found.info.silhouettes, key=found.info.silhouettes.get) == 3
    assert "high x" in found.info.clusters[1]["profile"]


def test_a_hierarchy_too_large_for_memory_is_refused_beforehand():
    with pytest.raises(relmine.BudgetError, match=r"sample=\d+ clusters.*method='kmeans'"):
        relmine.connect(blobs(300_000)[0]).cluster(method="ward")


def test_rows_with_gaps_stay_and_are_counted():
    found = relmine.connect(
        table("customer_id x y", (7, 1, 1), (5, 1, None), (6, 9, 9), (4, None, 9))
    ).cluster(k=2)
    assert [row["customer_id"] for row in found] == [7, 5, 6, 4]
    assert "x 1 and y 1" in found.info.notes[-1]


def test_clusters_go_back_into_rules(demo_shop, tmp_path):
    path = tmp_path / "clusters.parquet"
    assert run("cluster", demo_shop, "--per", "customer", "-k", 12, "-o", path).returncode == 0
    found = singles(relmine.connect(demo_shop, with_files=[path], attributes=["cluster"]))
    assert sum(found[f"cluster={n}"] for n in range(1, 13)) == 48_523
