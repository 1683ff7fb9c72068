"""The kernels choose their way by the size of the input. Every way must give the SQL counter's answer."""

import numpy as np
import pyarrow as pa
import pytest

import relmine
from relmine.mining.bitmap import pair_table, projection
from relmine.mining.bitmap.fetch import locate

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


@pytest.mark.parametrize(
    "keys", [[7, 3, 5], [-2, 1, 0], [2**63 - 1, 2**63 - 3], [-(2**63), 2 - 2**63], [1, 10**12], [4]]
)
def test_baskets_are_found_by_close_keys_and_by_scattered_ones(keys):
    wanted = [*keys[::-1], -(2**63), -3, 0, 4, 6, 8, 2**63 - 2, 2**63 - 1, keys[0]]
    baskets, found = locate(pa.array(keys), pa.chunked_array([wanted[:4], wanted[4:]]))
    assert found.tolist() == [key in keys for key in wanted]
    assert baskets.tolist() == [keys.index(key) for key in wanted if key in keys]
