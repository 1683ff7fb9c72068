"""What shops' exports and warehouses do that misleads a plain reading of their columns."""

from datetime import UTC, datetime

import duckdb
import pandas as pd
import pytest

import relmine
from tests.support import counts, sets, singles, table

NOON = datetime(2025, 1, 3, 12)
ORDERS = range(1, 21)
LINES = table("order_id product", *((n, name) for n in ORDERS for name in ("tea", "jam")))


def model(source, **options):
    return relmine.connect(source, **options).itemsets(max_length=1).info.model


def with_orders(header, row, **tables):
    return {
        "order_lines": LINES,
        "orders": table(f"order_id {header}", *((n, *row(n)) for n in ORDERS)),
        **tables,
    }


@pytest.mark.parametrize(("buyer", "seller"), [("partner_id", "user_id"), ("user_id", "partner_id")])
def test_of_two_vague_keys_the_one_with_more_people_is_the_customer(buyer, seller):
    assert model(with_orders(f"{seller} {buyer}", lambda n: (n % 2, n % 9)))["customer"] == f"orders.{buyer}"


def test_a_customer_row_for_each_order_leads_to_the_person_behind_it():
    people = table("customer_id customer_unique_id", *((n, n % 3) for n in ORDERS))
    found = model(with_orders("customer_id", lambda n: (n,), customers=people))
    assert found["customer"] == "customers.customer_unique_id"


def test_the_orders_own_date_beats_the_day_on_which_a_line_arrived():
    lines = LINES.append_column("receipt_date", [[NOON] * len(LINES)])
    found = model(with_orders("order_date", lambda n: (NOON,)) | {"order_lines": lines})
    assert found["time"] == "orders.order_date"


def test_a_key_that_every_table_calls_entity_id_links_no_order_to_a_customer_of_that_number():
    shop = {
        "sales_order_item": LINES,
        "sales_order": table("entity_id customer_id", *((n, 1) for n in ORDERS)),
        "customer_entity": table("entity_id gender", *((n, "f" if n == 1 else "m") for n in ORDERS)),
    }
    assert singles(relmine.connect(shop, attributes=["gender"])) == {"gender=f": 20, "tea": 20, "jam": 20}


@pytest.mark.parametrize(
    "on_second_line", [lambda total: total, lambda total: None], ids=["repeated", "once"]
)
def test_an_orders_total_is_not_a_lines_amount(on_second_line):
    rows = [
        row
        for n in ORDERS
        for row in ((n, "tea", n, 2, 2 * n + 3), (n, "jam", 1, 3, on_second_line(2 * n + 3)))
    ]
    assert model(table("order_id product quantity price total", *rows))["amount"] == "price * quantity"
    own = [(*row[:4], row[2] * row[3]) for row in rows]
    assert model(table("order_id product quantity price total", *own))["amount"] == "total"


def test_products_without_a_sku_are_not_lost():
    rows = [row for n in ORDERS for row in ((n, "T1", "tea"), (n, None, "jam"), (n, None, "egg"))]
    assert singles(relmine.connect(table("order_id sku product_name", *rows))) == {
        "tea": 20,
        "jam": 20,
        "egg": 20,
    }


def test_a_table_of_payments_or_of_orders_is_no_rival_to_the_lines():
    payments = table("order_id method", *((n // 2, "card") for n in ORDERS))
    found = model(with_orders("order_number source", lambda n: (n % 3, "web"), order_payments=payments))
    assert found["table"] == "order_lines"


def test_tables_of_one_shape_are_offered_together():
    database = duckdb.connect()
    for name in ("web_sales", "shop_sales"):
        database.execute(f"CREATE TABLE {name} AS FROM (VALUES (1, 'tea'), (1, 'jam')) t(order_id, product)")
    with pytest.raises(relmine.InputError, match="shop_sales UNION ALL SELECT"):
        relmine.connect(database).itemsets()


@pytest.mark.parametrize("value", [20250103, 1735905600, 1735905600_000])
def test_a_date_key_or_an_epoch_is_a_time(databases, value):
    source = databases.holding(
        {"lines": table("order_id item order_date", (1, "tea", value), (2, "tea", -1))}
    )
    assert singles(relmine.connect(source, attributes=["weekday"])) == {"weekday=Friday": 1, "tea": 2}


def test_a_customers_day_is_the_shops_day(databases):
    hours = {"egg": (3, 2), "tea": (3, 20), "jam": (4, 2)}
    rows = [(7, name, datetime(2025, 1, *at, tzinfo=UTC)) for name, at in hours.items()]
    source = databases.holding({"sales": table("customer_id product sold_at", *rows)})
    zones = {"stored_timezone": "UTC", "timezone": "America/New_York"}
    shop = relmine.connect(source, basket=["customer_id", "date(sold_at)"], **zones)
    assert counts(shop.itemsets()) == sets(egg=1, tea=1, jam=1, jam_tea=1)


def test_a_date_that_is_kept_as_its_midnight_stays_that_day():
    rows = table("order_id item ordered_at", (1, "tea", datetime(2025, 1, 3)))
    shop = relmine.connect(rows, attributes=["weekday"], stored_timezone="UTC", timezone="America/New_York")
    assert singles(shop) == {"weekday=Friday": 1, "tea": 1}


def test_an_empty_key_is_no_basket(databases):
    source = databases.holding({"lines": table("order_id item", ("", "tea"), ("", "jam"), ("a", "tea"))})
    assert counts(relmine.connect(source).itemsets()) == sets(tea=1)


def test_the_intervals_of_pandas_keep_their_names():
    frame = pd.DataFrame({"order_id": [1], "item": ["tea"], "band": pd.cut([20], [0, 30])})
    assert singles(relmine.connect(frame, attributes=["band"])) == {"band=(0, 30]": 1, "tea": 1}


def test_a_bare_attribute_is_the_customers_and_not_the_suppliers(data):
    shop = relmine.connect(data / "northwind/northwind.sqlite", attributes=["Country"])
    assert singles(shop)["Country=Germany"] == 122


def test_a_key_that_numbers_the_lines_is_named_as_the_cause():
    found = relmine.connect(table("transaction_id product", *((n, "tea") for n in ORDERS))).discover()
    assert any(note.startswith("No basket holds two items") for note in found.info.notes)


def test_inspect_names_keys_that_differ_in_case():
    rows = [(n, key, "tea", 1, 2.0, 0.1) for n in ORDERS for key in ("T1", "t1")]
    source = table("order_id sku name quantity price discount", *rows)
    text = " ".join(relmine.connect(source).inspect().info.problems)
    assert "item='upper(sku)', label='name'" in text
    assert singles(relmine.connect(source, item="upper(sku)", label="name")) == {"tea": 20}
