"""The kernels choose their way by the size of the input. Every way must give the SQL counter's answer."""

import numpy as np
import pytest

import relmine
from relmine.mining.bitmap import pair_table, projection

WAYS = {
    "as chosen": [],
    "pairs item by item": [(pair_table, "_WIDEST", 0)],
    "bitmaps in many blocks": [(projection, "_BLOCK_LINES", 700), (projection, "_LINES_PER_FIRST", 0)],
}


@pytest.fixture(scope="module")
def baskets():
    held = np.random.default_rng(3).random((3000, 30)) < np.geomspace(0.6, 0.002, 30)
    return [[f"item {item}" for item in np.flatnonzero(basket)] for basket in held]


@pytest.mark.parametrize("way", WAYS)
def test_every_way_counts_alike(way, baskets, monkeypatch):
    for change in WAYS[way]:
        monkeypatch.setattr(*change)
    by_sql, by_kernels = (
        list(relmine.connect(baskets, engine=engine).itemsets(min_count=25)) for engine in ("sql", "bitmap")
    )
    assert len(by_sql) > 200
    assert by_kernels == by_sql
