"""Merged lines must give the answers that the single lines would."""

import duckdb
import pytest

import relmine

SHOP = """
CREATE TABLE customers AS FROM (VALUES (1, 'north'), (2, 'south')) AS t (customer_id, region);
CREATE TABLE orders AS FROM (VALUES (10, 1), (11, 2), (12, 1), (13, 9)) AS t (order_id, customer_id);
CREATE TABLE products AS FROM (VALUES (1, 'tea'), (2, 'jam')) AS t (product_id, name);
CREATE TABLE order_items AS FROM (
    VALUES (10, 1), (10, 2), (11, 1), (12, 1), (12, 7), (13, 1), (13, 2), (13, 7), (14, 2)
) AS t (order_id, product_id);
"""
JOINS = [
    "order_items.order_id=orders.order_id",
    "orders.customer_id=customers.customer_id",
    "order_items.product_id=products.product_id",
]


def database(script):
    connection = duckdb.connect()
    connection.execute(script)
    return connection


def test_links_that_lead_nowhere_are_counted_in_lines():
    shop = relmine.connect(database(SHOP), table="order_items", joins=JOINS, attributes=["region"])
    notes = shop.itemsets().info["notes"]
    assert "customers has no row for the customer_id of 3 lines." in notes
    assert "orders has no row for the order_id of 1 line." in notes
    assert "products has no row for the product_id of 2 lines." in notes
    assert "region is known for 3 of 5 baskets (60.0%)." in notes


def test_a_customer_attribute_that_varies_in_a_basket_is_still_refused():
    connection = database("""
        CREATE TABLE customers AS FROM (VALUES (1, 'north'), (2, 'south')) AS t (customer_id, region);
        CREATE TABLE sold AS FROM (
            VALUES (10, 1, 'tea'), (10, 2, 'jam'), (11, 2, 'tea'), (11, 2, 'jam')
        ) AS t (order_id, customer_id, item);
    """)
    shop = relmine.connect(connection, table="sold", basket="order_id", item="item", attributes=["region"])
    with pytest.raises(relmine.InputError, match=r"varies within basket 10 \(north and south\)"):
        shop.itemsets()


def test_a_collation_does_not_merge_baskets_whose_keys_differ_in_case():
    connection = database("""
        CREATE TABLE customers AS FROM (VALUES (1, 'north')) AS t (customer_id, region);
        CREATE TABLE sold (order_id VARCHAR COLLATE NOCASE, customer_id INTEGER, item VARCHAR);
        INSERT INTO sold VALUES ('a', 1, 'tea'), ('A', 1, 'tea'), ('A', 1, 'jam');
    """)
    shop = relmine.connect(connection, table="sold", basket="order_id", item="item", attributes=["region"])
    counts = {frozenset(row["items"]): row["count"] for row in shop.itemsets(min_count=1)}
    assert counts[frozenset({"region=north", "tea"})] == 2
