"""Schemas of many shapes and vocabularies, all holding the same three baskets."""

import shlex
import sqlite3
from datetime import date, datetime

import duckdb
import pytest

import relmine
from tests.support import counts, run, sets, singles, table

SOLD = [(1, 1), (1, 2), (2, 1), (2, 2), (2, 3), (3, 1)]
NAMES = [(1, "tea"), (2, "jam"), (3, "egg")]
FOUND = sets(tea=3, jam=2, egg=1, jam_tea=2, egg_tea=1, egg_jam=1, egg_jam_tea=1)
NOON = datetime(2025, 1, 3, 12)
BUYERS = [(1, 7, NOON), (2, 7, NOON), (3, 8, NOON)]


def lines(header, *constants, numbered=False):
    return table(header, *((*[n][:numbered], *row, *constants) for n, row in enumerate(SOLD)))


def flat(header, spell=lambda basket, key, name: (basket, key, name)):
    return table(header, *(spell(basket, key, dict(NAMES)[key]) for basket, key in SOLD))


SCHEMAS = {
    "web shop": (
        {
            "line_items": lines("id order_id product_id quantity price", 1, 2.5, numbered=True),
            "orders": table("id user_id created_at", *BUYERS),
            "products": table("id title", *NAMES),
            "users": table("id email", (7, "a@example.org"), (8, "b@example.org")),
            "reviews": table("id product_id user_id stars", (1, 1, 7, 5), (2, 1, 8, 4)),
        },
        {"customer": "orders.user_id", "time": "orders.created_at", "amount": "price * quantity"},
    ),
    "music store": (
        {
            "InvoiceLine": lines(
                "InvoiceLineId InvoiceId TrackId UnitPrice Quantity", 0.99, 1, numbered=True
            ),
            "Invoice": table("InvoiceId CustomerId InvoiceDate", *BUYERS),
            "Track": table("TrackId Name", *NAMES),
            "PlaylistTrack": table("PlaylistId TrackId", (1, 1), (1, 2), (2, 1)),
            "Playlist": table("PlaylistId Name", (1, "calm"), (2, "loud")),
        },
        {"customer": "Invoice.CustomerId", "label": "Track.Name"},
    ),
    "warehouse star": (
        {
            "FACT_SALES": lines(
                "RECEIPT_NO ARTICLE_KEY DATE_KEY STORE_KEY QTY NET_AMOUNT", 20250103, 1, 2, 5.0
            ),
            "DIM_ARTICLE": table("ARTICLE_KEY ARTICLE_DESC", *NAMES),
            "DIM_DATE": table("DATE_KEY FULL_DATE", (20250103, date(2025, 1, 3))),
            "DIM_STORE": table("STORE_KEY STORE_NAME", (1, "north")),
        },
        {"time": "DIM_DATE.FULL_DATE", "quantity": "QTY", "amount": "NET_AMOUNT"},
    ),
    "benchmark initials": (
        {
            "lineitem": lines(
                "l_orderkey l_partkey l_suppkey l_quantity l_extendedprice l_shipdate", 1, 1, 2.0, NOON
            ),
            "orders": table("o_orderkey o_custkey o_orderdate", *BUYERS),
            "part": table("p_partkey p_name", *NAMES),
        },
        {"customer": "orders.o_custkey", "time": "orders.o_orderdate", "amount": "l_extendedprice"},
    ),
    "variants": (
        {
            "cart_items": table("cart_id sku", *((basket, f"S{key}") for basket, key in SOLD)),
            "catalog": table("sku name", *((f"S{key}", name) for key, name in NAMES)),
        },
        {"label": "catalog.name"},
    ),
    "spaces and quotes": (
        {
            'Bob\'s "Sale" Lines': lines(["Sale #", "Stock Item ID", "Units Sold"], 1),
            "Stock Items": table(["Stock Item ID", "Stock Item Name"], *NAMES),
        },
        {"quantity": "Units Sold"},
    ),
    "German": (
        {
            "positionen": lines("bestellung_id artikel_id menge", 1),
            "bestellungen": table("bestellung_id kunden_id datum", *BUYERS),
            "artikel": table("artikel_id bezeichnung", *NAMES),
        },
        {"customer": "bestellungen.kunden_id", "quantity": "menge"},
    ),
    "unknown nouns": (
        {
            "borrowed": lines("loan_id book_id"),
            "loans": table("loan_id member_id taken_on", *BUYERS),
            "books": table("book_id title", *NAMES),
        },
        {"customer": "loans.member_id"},
    ),
    "unknown nouns with a named event": (
        {
            "picks": lines("shipment_id widget_id"),
            "shipments": table("id client_id sent_at", *BUYERS),
            "widgets": table("id name", *NAMES),
        },
        {"customer": "shipments.client_id"},
    ),
    "flat export": (
        {
            "export": flat(
                ["Order ID", "Product ID", "Product Name", "Sales", "Customer Name"],
                lambda *r: (*r, 2.0, "x"),
            )
        },
        {"label": "Product Name", "amount": "Sales"},
    ),
    "flat names only": ({"t": flat("BillNo Itemname", lambda basket, _, name: (basket, name))}, {}),
    "flat with line numbers": (
        {
            "t": table(
                "item_id txn_id sku description",
                *((n, b, f"S{k}", dict(NAMES)[k]) for n, (b, k) in enumerate(SOLD)),
            )
        },
        {"item": "sku"},
    ),
    "receipts numbered by store": (
        {
            "receipt_lines": table(
                "store_id receipt_no product_id", *((b // 2, b % 2, key) for b, key in SOLD)
            ),
            "receipts": table("store_id receipt_no sold_at", *((b // 2, b % 2, NOON) for b in (1, 2, 3))),
            "products": table("product_id name", *NAMES),
        },
        {"basket": ["store_id", "receipt_no"]},
    ),
}


@pytest.mark.parametrize("name", SCHEMAS)
def test_the_model_is_inferred(name):
    tables, roles = SCHEMAS[name]
    found = relmine.connect(tables).itemsets()
    assert counts(found) == FOUND
    assert {role: found.info.model[role] for role in roles} == roles


def test_declared_keys_need_no_telling_names():
    database = sqlite3.connect(":memory:")
    database.executescript("""
        CREATE TABLE a (k INTEGER PRIMARY KEY, happened DATETIME);
        CREATE TABLE b (k INTEGER PRIMARY KEY, name TEXT);
        CREATE TABLE c (x INTEGER REFERENCES a, y INTEGER REFERENCES b);
        INSERT INTO a VALUES (1, '2025-01-03'), (2, '2025-01-03'), (3, '2025-01-04');""")
    database.executemany("INSERT INTO b VALUES (?, ?)", NAMES)
    database.executemany("INSERT INTO c VALUES (?, ?)", SOLD)
    database.commit()
    assert counts(relmine.connect(database).itemsets()) == FOUND


def test_a_snowflake_of_views_across_schemas():
    database = duckdb.connect()
    database.execute(f"""
        CREATE SCHEMA sales; CREATE SCHEMA stock;
        CREATE VIEW sales.order_lines AS FROM (VALUES {str(SOLD)[1:-1]}) t(order_id, product_id);
        CREATE VIEW stock.products AS SELECT *, product_id % 2 AS category_id FROM (VALUES {str(NAMES)[1:-1]}) t(product_id, name);
        CREATE TABLE stock.categories AS FROM (VALUES (0, 'sweet'), (1, 'plain')) t(id, name)""")
    assert counts(relmine.connect(database).itemsets()) == FOUND
    assert singles(relmine.connect(database, item="categories.name")) == {"plain": 3, "sweet": 2}


@pytest.mark.parametrize(
    ("tables", "choice"),
    [
        (
            {"web_sales": lines("order_id item_id"), "shop_sales": lines("order_id item_id")},
            "table='web_sales'",
        ),
        ({"t": table("order_id invoice_id item", *((b, b // 2, k) for b, k in SOLD))}, "basket='invoice_id'"),
        ({"t": lines("p q")}, "basket='p', item='q'"),
    ],
)
def test_where_two_readings_are_plausible_it_asks(tables, choice):
    with pytest.raises(relmine.InputError, match=choice):
        relmine.connect(tables).itemsets()


def test_a_duplicate_key_is_harmless_until_a_line_points_at_it():
    products = table("product_id name", *NAMES, (9, "old"), (9, "older"))
    assert (
        counts(relmine.connect({"lines": lines("order_id product_id"), "products": products}).itemsets())
        == FOUND
    )


def test_products_can_be_left_out_while_categories_are_mined():
    products = table("product_id name category", (1, "tea", "drink"), (2, "jam", "food"), (3, "egg", "food"))
    source = {"lines": lines("order_id product_id"), "products": products}
    assert singles(relmine.connect(source, item="category", exclude="jam")) == {"drink": 3, "food": 1}


PUBLIC = {
    "northwind/northwind.sqlite": (
        {"basket": ["OrderID"], "item": "ProductID", "label": "Products.ProductName"},
        'SELECT OrderID AS basket, ProductID AS item FROM "Order Details"',
    ),
    "completejourney": (
        {"basket": ["basket_id"], "item": "product_id", "customer": "household_id"},
        "SELECT basket_id AS basket, product_id AS item FROM '{}/transactions.parquet' WHERE quantity > 0",
    ),
    "online_retail/online_retail.csv.gz": (
        {"basket": ["InvoiceNo"], "item": "StockCode", "label": "Description", "customer": "CustomerID"},
        "SELECT InvoiceNo AS basket, StockCode AS item FROM read_csv('{}', all_varchar = true) WHERE Quantity::INT > 0",
    ),
}


@pytest.mark.parametrize("name", PUBLIC)
@pytest.mark.slow
def test_public_data_is_inferred_and_counted_as_by_hand(data, name):
    roles, rows = PUBLIC[name]
    found = relmine.connect(data / name, keep_all_lines=True, keep_case=True).itemsets(
        min_support=0.005, max_length=2
    )
    assert {role: found.info.model[role] for role in roles} == roles
    by_hand = (
        sqlite3.connect(f"file:{data / name}?mode=ro", uri=True) if "sqlite" in name else duckdb.connect()
    )
    held = f"WITH held AS (SELECT DISTINCT * FROM ({rows.format(data / name)}))"
    assert by_hand.execute(f"{held} SELECT count(DISTINCT basket) FROM held").fetchall() == [
        (found.info.baskets,)
    ]
    pairs = by_hand.execute(f"""{held} SELECT count(*) FROM held a JOIN held b ON a.basket = b.basket AND a.item <= b.item
        GROUP BY a.item, b.item HAVING count(*) >= {found.info.thresholds["min_count"]}""")
    assert sorted(counts(found).values()) == sorted(count for (count,) in pairs.fetchall())


def test_on_sakila_it_asks_and_each_offered_reading_runs(data):
    source = data / "sakila/sakila.sqlite"
    asked = run("itemsets", source)
    assert asked.returncode == 2
    assert "--table rental --basket customer_id --item film.title" in asked.stderr
    assert "--basket rental_id" not in asked.stderr
    assert run("itemsets", source, *shlex.split(asked.stderr.splitlines()[1])).returncode == 0
    by_hand = sqlite3.connect(f"file:{source}?mode=ro", uri=True).execute("""
        SELECT name, count(DISTINCT customer_id) FROM rental JOIN inventory USING (inventory_id)
        JOIN film_category USING (film_id) JOIN category USING (category_id) GROUP BY name""")
    assert singles(
        relmine.connect(source, table="rental", basket="customer_id", item="category.name")
    ) == dict(by_hand)
