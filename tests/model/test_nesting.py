"""A level that relmine chooses keeps apart the goods that share a name under several parents."""

import pytest

import relmine
from tests.support import run, singles, table

# Each kind of goods has 40 products, which are each sold once.
KINDS = [
    ("Bacon", "Premium"),
    ("Eggs", "Large eggs"),
    ("Ice cream", "Premium"),
    ("Ice cream", "Cones"),
    ("Bread", "Rolls"),
    ("Eggs", "Small eggs"),
    ("Bread", "Rye"),
    ("Bacon", "Pancetta"),
]
NESTED = "products.product_type within products.category"
RULE = {"if_": "Premium (Bacon)", "then": "Large eggs"}


def shop_tables(level="product_type"):
    """An order holds two kinds that follow each other in `KINDS`, such as premium bacon and large eggs."""
    products = [(n, f"p{n}", *KINDS[n % 8]) for n in range(320)]
    return {
        "products": table(["product_id", "name", "category", level], *products),
        "order_lines": table("order_id product_id", *((n // 2, n) for n in range(320))),
    }


def test_a_chosen_level_names_shared_names_with_their_parent():
    found = relmine.connect(shop_tables()).discover()
    pairs = {frozenset(row["antecedent"] + row["consequent"]): row["count"] for row in found}
    assert pairs[frozenset({"Premium (Bacon)", "Large eggs"})] == 40
    assert pairs[frozenset({"Premium (Ice cream)", "Cones"})] == 40


def test_a_column_that_is_asked_for_is_counted_as_it_is():
    assert singles(relmine.connect(shop_tables(), item="product_type"))["Premium"] == 80


def test_the_chosen_level_can_be_asked_for():
    found = singles(relmine.connect(shop_tables(), item="product_type within category"))
    assert (found["Premium (Bacon)"], found["Premium (Ice cream)"], found["Rye"]) == (40, 40, 40)


def test_a_shared_name_alone_is_asked_about():
    with pytest.raises(relmine.InputError, match=r"'Premium \(Bacon\)' or 'Premium \(Ice cream\)'"):
        relmine.connect(shop_tables()).product(about="Premium")


def test_a_shared_name_is_excluded_under_every_parent():
    found = singles(relmine.connect(shop_tables(), item=NESTED, exclude="Premium"))
    assert set(found) == {kind for _, kind in KINDS} - {"Premium"}


def test_a_maker_is_one_in_every_category():
    [row] = relmine.connect(shop_tables("manufacturer_group")).explain(if_="Premium", then="Cones")
    assert row["confidence"] == 0.5


def test_a_misfiled_product_does_not_split_its_name():
    tables = shop_tables()
    rows = [tuple(row.values()) for row in tables["products"].to_pylist()]
    rows[3] = (3, "p3", "Bread", "Cones")
    tables["products"] = table(tables["products"].column_names, *rows)
    assert singles(relmine.connect(tables, item=NESTED))["Cones"] == 40


def test_one_category_of_many_in_two_departments_stays_whole():
    products = [(n, f"t{n % 60}", f"c{n % 30}", f"d{n % 5}" if n != 30 else "d1") for n in range(120)]
    tables = {
        "products": table("product_id product_type category department", *products),
        "order_lines": table("order_id product_id", *((n // 2, n) for n in range(120))),
    }
    assert relmine.connect(tables).explain(if_="c0", then="c1")[0]["count"] == 4


def test_a_kind_of_sale_is_no_parent():
    rows = [
        (n // 2, f"p{n % 80}", f"c{n % 8}", "takeaway" if n % 8 == 0 and n < 80 else "table")
        for n in range(320)
    ]
    shop = relmine.connect(table("order_id product category service_type", *rows))
    assert shop.explain(if_="c0", then="c1")[0]["count"] == 40


def test_every_database_and_its_snapshot_give_the_counts_and_sql_that_runs_there(databases):
    source = databases.holding(shop_tables())
    shop = relmine.connect(source)
    with shop.snapshot() as held:
        results = [held.explain(**RULE)]
    for found in [*results, shop.explain(**RULE), relmine.connect(source, item=NESTED).explain(**RULE)]:
        assert (found[0]["count"], found.info.left_count) == (40, 40)
        assert databases.query(source, found.info.sql)[0]["left_count"] == 40


def test_a_flat_file_is_kept_apart_too(tmp_path):
    rows = (f"{n // 2},p{n},{','.join(KINDS[n % 8])}" for n in range(320))
    path = tmp_path / "sales.csv"
    path.write_text("\n".join(["order_id,product,category,product_type", *rows]))
    assert "Premium (Bacon)" in run("discover", path).stdout
