"""Rows that are no sales are left out and counted, unless all lines are asked for."""

from datetime import datetime

import pytest

import relmine
from tests.sales.shops import from_text, notes, revenues
from tests.support import singles, table


def with_orders(column, *values):
    """Order n holds only the product pn."""
    numbers = range(1, len(values) + 1)
    return {
        "orders": table(["order_id", column], *zip(numbers, values, strict=True)),
        "order_lines": table("order_id product", *((n, f"p{n}") for n in numbers)),
    }


@pytest.mark.parametrize(
    ("column", "sold", "unsold"),
    [
        ("status", "shipped", "Canceled"),
        ("status", "partially cancelled", "wc-cancelled"),
        ("order_state", "cancellation requested", "PAYMENT_FAILED"),
        ("Bestellstatus", "nicht storniert", "Storniert"),
        ("status", "not cancelled", "No show - cancelled"),
        ("statut", "livrée", "Annulée"),
        ("estado", "entregado", "borrador"),
        ("transaction_type", "sale", "void"),
        ("Статус чека", "Пробитый", "Аннулированный"),
        ("transaction_type", "Sale", "Return"),
        ("document_type", "Invoice", "Credit Memo"),
        ("Вид операции", "Продажа", "Возврат"),
        ("IsReturn", "N", "Y"),
        ("completed", True, False),
        ("is_test", False, True),
        ("voided", "N", "Y"),
        ("geloescht", 0, 1),
        ("deleted_at", None, datetime(2025, 3, 1)),
        ("deleted_at", "0000-00-00 00:00:00", "2025-03-01 10:00:00"),
        ("cancel_reason", "", "fraud"),
    ],
)
def test_a_status_or_flag_of_the_order_leaves_its_lines_out(column, sold, unsold):
    tables = with_orders(column, sold, unsold, sold)
    assert singles(relmine.connect(tables)) == {"p1": 1, "p3": 1}
    assert "Left out 1 line " in notes(relmine.connect(tables))
    assert len(singles(relmine.connect(tables, keep_all_lines=True))) == 3


@pytest.mark.parametrize(
    ("column", "values"),
    [
        ("email_status", ["sent", "failed"]),
        ("customer_status", ["active", "deleted"]),
        ("test_group", [0, 1]),
        ("free_cancellation", [False, True]),
        ("quote_date", [None, datetime(2025, 3, 1)]),
        ("status", ["pending", "refunded"]),
        ("status", ["draft", "draft"]),
        ("status", ["delivered", "return"]),
        ("returned", [False, True]),
        ("ticket_type", ["Single", "Return"]),
        ("payment_type", ["Cash", "Credit"]),
        ("completed", [False, True]),
    ],
)
def test_other_columns_and_words_leave_nothing_out(column, values):
    assert len(singles(relmine.connect(with_orders(column, *values)))) == 2


def test_a_status_can_be_named_in_a_table_of_its_own():
    tables = with_orders("status_id", 1, 2, 1)
    tables["statuses"] = table("status_id name", (1, "Complete"), (2, "Cancelled"))
    assert singles(relmine.connect(tables, joins=["orders.status_id=statuses.status_id"])) == {
        "p1": 1,
        "p3": 1,
    }


@pytest.mark.parametrize(
    ("column", "name"),
    [("status_id", "statuses"), ("status", "order_statuses"), ("status_id", "order_status")],
)
def test_the_orders_own_list_of_statuses_is_found(column, name):
    tables = with_orders(column, 1, 2, 1)
    tables[name] = table("id name", (1, "Complete"), (2, "Cancelled"))
    tables["payment_statuses"] = table("id name", (1, "Failed"), (2, "Paid"))
    assert singles(relmine.connect(tables)) == {"p1": 1, "p3": 1}


def test_a_list_of_other_statuses_leaves_nothing_out():
    tables = with_orders("status_id", 1, 2, 1)
    tables["shipment_statuses"] = table("id name", (1, "Failed"), (2, "Sent"))
    assert len(singles(relmine.connect(tables))) == 3


def test_statuses_may_be_listed_once_for_each_language(databases):
    tables = with_orders("order_status_id", 1, 2, 1)
    names = (1, 1, "Complete"), (1, 2, "Tamam"), (2, 1, "Canceled"), (2, 2, "Iptal")
    tables["order_status"] = table("order_status_id language_id name", *names)
    assert singles(relmine.connect(databases.holding(tables))) == {"p1": 1, "p3": 1}


def test_a_key_with_two_meanings_leaves_nothing_out():
    tables = with_orders("status_id", 1, 2, 1)
    tables["status"] = table("status_id name", (1, "Complete"), (2, "Cancelled"), (2, "Shipped"))
    shop = relmine.connect(tables)
    assert len(singles(shop)) == 3
    assert "still count" in notes(shop)


def test_lines_and_orders_may_share_a_list_of_statuses():
    tables = with_orders("status_id", 1, 2, 1)
    tables["order_lines"] = table("order_id product status_id", (1, "p1", 1), (2, "p2", 1), (3, "p3", 2))
    tables["status"] = table("id name", (1, "Open"), (2, "Cancelled"))
    assert singles(relmine.connect(tables)) == {"p1": 1}


def test_what_is_taken_in_exchange_on_a_return_is_sold():
    rows = (1, "sale", "tea", 1), (1, "sale", "jam", 1), (2, "return", "tea", -1), (2, "return", "figs", 1)
    lines = table("order_id order_type product quantity", *rows)
    assert singles(relmine.connect(lines)) == {"tea": 1, "jam": 1, "figs": 1}


def test_a_product_that_was_deleted_later_was_still_sold():
    tables = {
        "order_lines": table("order_id product_id", (1, 1), (1, 2)),
        "products": table("product_id name status", (1, "tea", "deleted"), (2, "jam", "active")),
    }
    assert singles(relmine.connect(tables)) == {"tea": 1, "jam": 1}


def test_a_mark_on_an_orders_first_line_holds_for_all_of_them(tmp_path):
    text = """order_id,payment,cancelled_at,product
        1,card,,tea
        1,,,jam
        2,cash,2025-03-01 10:00,tea
        2,,,figs
        3,card,,jam"""
    assert singles(from_text(tmp_path, text)) == {"tea": 1, "jam": 2}


def test_a_mark_on_one_line_holds_for_that_line(tmp_path):
    text = "order_id,status,product\n1,void,tea\n1,,jam\n2,,tea\n2,,figs"
    assert singles(from_text(tmp_path, text)) == {"tea": 1, "jam": 1, "figs": 1}


TILL = table(
    "order_id line_no product quantity unit_price status",
    (1, 1, "tea", 2, 3.0, "paid"),
    (1, 2, "jam", 1, 5.0, "paid"),
    (1, 3, "tea", -2, 3.0, "paid"),
    (2, 1, "tea", 3, 3.0, "paid"),
    (2, 2, "jam", 1, 5.0, "paid"),
    (2, 3, "tea", -1, 3.0, "paid"),
    (3, 1, "figs", 1, 7.0, "paid"),
    (3, 2, "NONE", 1, 0.0, "paid"),
    (3, 1, "figs", 1, 7.0, "paid"),
    (4, 1, "jam", -1, 5.0, "paid"),
    (5, 1, "figs", 1, 7.0, "failed"),
    (6, 1, "tea", 1, 3.0, "paid"),
    (6, 2, None, 1, 1.0, "paid"),
)


def test_every_database_counts_only_what_was_sold(databases):
    source = databases.holding({"order_lines": TILL})
    shop = relmine.connect(source)
    assert singles(shop) == {"tea": 2, "jam": 2, "figs": 1}
    assert revenues(shop) == {"tea": 9, "jam": 10, "figs": 7}
    [proved] = databases.query(source, shop.explain(if_=["tea"], then=["jam"]).info.sql)
    assert proved == {"baskets": 4, "left_count": 2, "right_count": 2, "count": 1}


def test_a_snapshot_and_a_repeated_run_leave_out_the_same():
    shop = relmine.connect(TILL)
    with shop.snapshot() as snapshot:
        assert revenues(snapshot) == {"tea": 9, "jam": 10, "figs": 7}
        assert notes(snapshot) == notes(shop)
    again = relmine.connect(TILL, **shop.itemsets(min_count=1).info.model)
    assert revenues(again) == {"tea": 9, "jam": 10, "figs": 7}


def test_all_lines_can_be_kept():
    shop = relmine.connect(TILL, keep_all_lines=True)
    assert revenues(shop) == {"tea": 18, "jam": 10, "figs": 21, "NONE": 0}


def test_a_void_meets_its_own_product_when_categories_are_mined():
    lines = table("order_id product category quantity", (1, "tea", "drinks", 1), (1, "cola", "drinks", -1))
    assert singles(relmine.connect(lines, item="category")) == {"drinks": 1}


def test_a_negative_amount_voids_a_line_only_if_it_repays_all():
    lines = table(
        "order_id product amount", (1, "tea", 3.0), (1, "tea", -3.0), (1, "jam", 5.0), (1, "jam", -1.0)
    )
    assert revenues(relmine.connect(lines)) == {"jam": 4}


def test_a_credit_note_within_the_hour_cancels_the_order_that_it_mirrors(databases):
    def line(order, customer, product, quantity, hour, minute):
        return order, customer, product, quantity, datetime(2025, 3, 1, hour, minute)

    lines = table(
        "order_id customer_id product quantity ordered_at",
        line(1, 7, "tea", 900, 9, 0),
        line(2, 8, "tea", 900, 9, 5),
        line(3, 7, "tea", -900, 9, 10),
        line(4, 8, "jam", 2, 10, 0),
        line(4, 8, "figs", 1, 10, 0),
        line(5, 8, "jam", -2, 10, 5),
        line(6, 8, "tea", -900, 15, 0),
    )
    shop = relmine.connect(databases.holding({"order_lines": lines}), basket="order_id")
    assert singles(shop) == {"tea": 1, "jam": 1, "figs": 1}


def test_equal_rows_without_a_line_key_are_two_purchases():
    rows = [(1, "tea", 3.0), (1, "tea", 3.0), (1, "jam", 5.0), (2, "jam", 5.0)]
    assert revenues(relmine.connect(table("order_id product amount", *rows))) == {"tea": 6, "jam": 10}


def test_a_products_key_is_no_line_key():
    rows = [
        (1, 11, "tea", 3.0),
        (1, 11, "tea", 3.0),
        (1, 12, "jam", 5.0),
        (2, 11, "tea", 3.0),
        (2, 12, "jam", 5.0),
    ]
    lines = table("order_id item_id item_name amount", *rows)
    assert revenues(relmine.connect(lines, item="item_name")) == {"tea": 9, "jam": 10}


def test_a_variants_unpriced_row_is_no_second_product_but_a_gift_is(databases):
    lines = table(
        "line_id order_id parent_line_id product amount",
        (1, 1, None, "shirt", 20.0),
        (2, 1, 1, "shirt, blue", 0.0),
        (3, 1, 1, "monogram", 4.0),
        (4, 1, None, "sticker", 0.0),
    )
    shop = relmine.connect(databases.holding({"order_lines": lines}))
    assert singles(shop) == {"shirt": 1, "monogram": 1, "sticker": 1}


def test_a_placeholder_is_a_key_of_its_own_and_not_a_missing_name():
    rows = [(1, 0, "N/A"), (1, 5, "tea"), (2, 5, "tea"), (3, 5, "?"), (3, 0, "N/A"), (3, 6, "jam")]
    assert singles(relmine.connect(table("order_id product_id product_name", *rows))) == {"tea": 3, "jam": 1}


def test_keys_that_differ_in_case_are_one_product_if_they_have_one_name(tmp_path):
    text = """order_id,sku,description,quantity
        1,7a,Candle,1
        1,9x,Vase,1
        2,7A,Candle,1
        2,9X,Bowl,1
        3,7a,Candle,1
        3,7A,Candle,-1"""
    assert singles(from_text(tmp_path, text)) == {"Candle": 2, "Vase": 1, "Bowl": 1}
    assert len(singles(from_text(tmp_path, text, keep_case=True))) == 4


@pytest.mark.parametrize(
    ("column", "usual", "rare", "condition"),
    [
        ("status", "C", "X", "orders.status <> 'X'"),
        ("order_status_code", 1, 9, "orders.order_status_code <> 9"),
        ("Order Status", "SHP", "CNL", """orders."Order Status" <> 'CNL'"""),
    ],
)
def test_status_codes_are_named_with_a_condition_that_works(column, usual, rare, condition):
    tables = with_orders(column, usual, usual, usual, rare)
    said = notes(relmine.connect(tables))
    assert f"'{usual}' (75%) and '{rare}' (25%)" in said
    assert f"where={condition!r}" in said
    filtered = relmine.connect(tables, where=condition)
    assert singles(filtered) == {"p1": 1, "p2": 1, "p3": 1}
    assert "holds codes" not in notes(filtered)


def test_the_condition_for_a_code_keeps_orders_without_a_status():
    said = notes(relmine.connect(with_orders("status", None, "C", "C", "X")))
    assert "orders.status <> 'X' OR orders.status IS NULL" in said


@pytest.mark.parametrize(
    ("column", "values"),
    [
        ("status", ("C", "C")),
        ("status", ("new", "shipped")),
        ("status", ("OK", "cancelled")),
        ("state", ("CA", "NY")),
        ("marital_status", ("M", "S")),
    ],
)
def test_other_statuses_get_no_note_about_codes(column, values):
    assert "holds codes" not in notes(relmine.connect(with_orders(column, *values)))
