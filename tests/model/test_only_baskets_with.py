import duckdb
import pytest

import relmine

BASKETS = [["tea", "jam"], ["tea", "ham"], ["jam", "ham"], ["egg"]]


@pytest.mark.parametrize(
    ("options", "baskets", "counts"),
    [
        ({"only_baskets_with": "tea"}, 2, {"tea": 2, "jam": 1, "ham": 1}),
        ({"only_baskets_with": ["t*", "egg"]}, 3, {"tea": 2, "jam": 1, "ham": 1, "egg": 1}),
        ({"only_baskets_with": "tea", "exclude": "tea"}, 2, {"jam": 1, "ham": 1}),
        ({"only_baskets_with": "tea", "exclude_baskets_with": "ham"}, 1, {"tea": 1, "jam": 1}),
        ({"only_baskets_with": "gin"}, 0, {}),
    ],
)
def test_only_the_baskets_with_an_item_count(options, baskets, counts):
    shop = relmine.connect(BASKETS, **options)
    with shop.snapshot() as snapshot:
        for found in (shop.itemsets(max_length=1), snapshot.itemsets(max_length=1)):
            assert (found.info.baskets, {row["items"][0]: row["count"] for row in found}) == (baskets, counts)
            assert any("matches no item" in note for note in found.info.notes) == (not baskets)


def test_proofs_and_saved_models_keep_the_same_baskets(tmp_path):
    source = tmp_path / "shop.duckdb"
    with duckdb.connect(source) as connection:
        connection.execute("CREATE TABLE lines (order_id INTEGER, product TEXT)")
        lines = [(number, item) for number, basket in enumerate(BASKETS) for item in basket]
        connection.executemany("INSERT INTO lines VALUES (?, ?)", lines)
    relmine.connect(source, only_baskets_with="tea").inspect(save=tmp_path / "model.toml")
    proof = relmine.connect(source, model=tmp_path / "model.toml").explain(if_="jam", then="ham").info.sql
    with duckdb.connect(source) as connection:
        assert connection.execute(proof).fetchall() == [(2, 1, 1, 0)]
