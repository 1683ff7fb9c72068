"""Slips of a new user: nothing is lost, and the error names the way out."""

from datetime import datetime

import pytest

import relmine
from tests.support import run, table


def test_two_outputs_cannot_share_a_file_or_replace_the_model(fixtures, tmp_path):
    source, model = fixtures / "breakfast.csv", tmp_path / "model.toml"
    shared = run("rules", source, "--format", "csv", "-o", tmp_path / "a.html", "--plot", tmp_path / "a.html")
    assert (shared.returncode, "written twice" in shared.stderr) == (2, True)
    model.write_text('item = "item"\n')
    assert run("rules", source, "--model", model, "--format", "csv", "-o", model).returncode == 2
    assert ([*tmp_path.iterdir()], model.read_text()) == ([model], 'item = "item"\n')


def test_load_makes_no_database_with_the_name_of_a_data_file(fixtures, tmp_path):
    assert run("load", tmp_path / "orders.csv", fixtures / "breakfast.csv").returncode == 2
    assert not [*tmp_path.iterdir()]


def test_a_key_called_cluster_is_kept_beside_the_clusters():
    rows = table("cluster x", *((f"c{n}", float(n)) for n in range(30)))
    names = relmine.connect(rows).cluster(k=2).to_arrow().column_names
    assert names == ["source_cluster", "cluster"]


def test_python_errors_say_where_an_option_goes(fixtures):
    shop = relmine.connect(fixtures / "breakfast.csv")
    with pytest.raises(relmine.InputError, match=r"Give it to connect\(\)"):
        shop.rules(item="item")
    with pytest.raises(TypeError, match="by name, such as have"):
        shop.recommend("Bread")
    with pytest.raises(relmine.InputError, match="IN consequent"):
        shop.rules().filter("consequent = 'Bread'")
    with pytest.raises(relmine.InputError, match="needs a column of customers"):
        shop.recommend(have="Bread", for_customer="3")


def test_a_category_named_where_products_are_mined_gets_the_option(demo_shop):
    [category] = relmine.connect(demo_shop, item="category").itemsets()[0]["items"]
    with pytest.raises(relmine.InputError, match=r"add item='products\.category"):
        relmine.connect(demo_shop).recommend(have=["bananas", category])


def test_a_result_is_indexed_as_its_repr_shows_it(fixtures):
    rules = relmine.connect(fixtures / "breakfast.csv").rules()
    best = list(rules.sort())
    assert (rules[0], rules[-1], list(rules[1:3]), len(rules[:0])) == (best[0], best[-1], best[1:3], 0)


def test_a_tilde_that_names_no_user_is_part_of_the_files_name(fixtures, tmp_path):
    (tmp_path / "~old-orders.csv").write_bytes((fixtures / "breakfast.csv").read_bytes())
    done = run("itemsets", "~old-orders.csv", "-o", "~old-itemsets.csv", cwd=tmp_path)
    assert (done.returncode, (tmp_path / "~old-itemsets.csv").exists()) == (0, True), done.stderr


@pytest.mark.parametrize("since", ["2025-03-01", "2025-03-02", "2025-02-28T23:00-02:00"])
def test_a_period_that_ends_before_it_starts_is_refused_before_the_source_is_read(tmp_path, since):
    with pytest.raises(relmine.InputError, match="is not before"):
        relmine.connect(tmp_path / "missing.csv", since=since, until="2025-03-01")


def test_the_ends_of_a_period_are_compared_on_the_shops_clock():
    # This is 20:00 on 28 February in New York.
    rows = table("order_id item sold_at", *((1, item, datetime(2025, 2, 28, 21)) for item in "ab"))
    period = {"since": "2025-03-01T01:00Z", "until": "2025-03-01", "timezone": "America/New_York"}
    assert relmine.connect(rows, **period).itemsets().info.baskets == 1


def test_an_audience_cannot_start_after_the_data_is_cut_off():
    sales = ((n, item, n, datetime(2025, 1, 1 + n)) for n in range(9) for item in "ab")
    shop = relmine.connect(table("order_id item customer_id sold_at", *sales), until="2025-01-05")
    with pytest.raises(relmine.InputError, match="is not before"):
        shop.audience(about="a", since="2025-01-06")
