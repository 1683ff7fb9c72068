from datetime import date, datetime
from decimal import Decimal
from uuid import UUID

import duckdb
import polars as pl
import pytest

import relmine

BASKETS = [(1, 0), (1, 1), (2, 0), (2, 1), (3, 0), (3, 2)]
UUIDS = [str(UUID(int=number)) for number in (9, 8, 7)]


def shop_with(type_, keys, **options):
    connection = duckdb.connect()
    connection.execute(f"CREATE TABLE lines (basket INTEGER, code {type_}, name TEXT, town TEXT)")
    rows = [(basket, keys[item], ["tea", "jam", "ham"][item], "Ely") for basket, item in BASKETS]
    connection.executemany("INSERT INTO lines VALUES (?, ?, ?, ?)", rows)
    model = {"basket": "basket", "item": "code", "label": "name", "time": "none"}
    return connection, relmine.connect(connection, **model | options)


@pytest.mark.parametrize(
    ("type_", "keys"),
    [
        ("BIGINT", [30, 2**60, 10]),
        ("TEXT", ["007", "7", "=1"]),
        ("DATE", [date(2025, 1, day) for day in (3, 2, 1)]),
        ("TIMESTAMP", [datetime(2025, 1, 1, hour) for hour in (3, 2, 1)]),
        ("DECIMAL(9, 2)", [Decimal("1.25"), Decimal(2), Decimal("0.5")]),
        ("UUID", UUIDS),
    ],
)
def test_keys_keep_their_type_and_join_back(type_, keys, tmp_path):
    connection, shop = shop_with(type_, keys)
    rules = shop.rules(min_count=2)
    found = {row["antecedent"][0]: (row["antecedent_keys"], row["consequent_keys"]) for row in rules}
    assert found == {"tea": ([keys[0]], [keys[1]]), "jam": ([keys[1]], [keys[0]])}
    connection.register("found", rules.to_arrow())
    joined = "SELECT DISTINCT consequent[1], name FROM found JOIN lines ON code = consequent_keys[1]"
    assert sorted(connection.execute(joined).fetchall()) == [("jam", "jam"), ("tea", "tea")]
    for suffix in (".json", ".csv", ".xlsx", ".md", ".parquet"):
        rules.write(tmp_path / f"out{suffix}")
    assert list(relmine.load_result(tmp_path / "out.parquet")) == list(rules.sort())


@pytest.mark.parametrize("options", [{}, {"closed": True}, {"min_length": 2}])
def test_an_attribute_value_has_no_key(options, tmp_path):
    _, shop = shop_with("INTEGER", [30, 20, 10], attributes="town")
    itemsets = shop.itemsets(min_count=1, **options)
    key_of = {"town=Ely": None, "tea": 30, "jam": 20, "ham": 10}
    expected = [[key_of[name] for name in row["items"]] for row in itemsets]
    assert [None, 20, 30] in expected
    assert [row["item_keys"] for row in itemsets] == expected
    assert itemsets.to_pandas()["item_keys"].tolist() == expected
    assert pl.DataFrame(itemsets)["item_keys"].to_list() == expected
    itemsets.write(tmp_path / "out.parquet")
    assert [None, 20, 30] in pl.read_parquet(tmp_path / "out.parquet")["item_keys"].to_list()


@pytest.mark.parametrize(("type_", "keys", "jam"), [("INTEGER", [3, 2, 1], "2"), ("TEXT", "tjh", "'j'")])
def test_rules_can_be_chosen_by_key_and_a_terminal_shows_none(type_, keys, jam):
    _, shop = shop_with(type_, keys, attributes="town")
    rules = shop.rules(min_count=2, having=f"{jam} IN consequent_keys")
    assert {row["consequent"][0] for row in rules} == {"jam"}
    assert "keys" not in repr(rules)


def test_findings_explanations_and_correlations_have_keys(demo_shop):
    with duckdb.connect(demo_shop, read_only=True) as connection:
        key_of = dict(connection.execute("SELECT name, product_id FROM products").fetchall())
    with relmine.connect(demo_shop).snapshot() as shop:
        for row in [*shop.discover(), *shop.explain(if_=["pasta", "age=25-44"], then="pasta sauce")]:
            for side in row.keys() & {"antecedent", "consequent", "family", "likewise"}:
                assert row[f"{side}_keys"] == [key_of.get(name) for name in row[side]]
        pair = shop.correlate(items=True)[0]
    assert (pair["a_key"], pair["b_key"]) == (key_of[pair["a"]], key_of[pair["b"]])


def test_the_values_of_records_have_no_keys(tmp_path):
    rules = relmine.connect(pl.DataFrame({"sky": ["sun"] * 2, "play": ["yes"] * 2}), layout="table").rules()
    rules.write(tmp_path / "out.parquet")
    assert pl.read_parquet(tmp_path / "out.parquet")["consequent_keys"].to_list() == [[None], [None]]
