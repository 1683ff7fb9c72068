"""Where a name says nothing or the wrong thing, the values decide."""

import pytest

import relmine
from tests.model.sales import LINES, distinct, export, read_right

FACTS = [
    line
    | {
        "tags": [line["group"], "stocked"],
        "labels": f"{line['group']}|stocked|{line['seller']}",
        "ledger": 4000 + line["seller"],
        "one": 1,
        "listed": round(line["total"] * 1.25, 2),
        "off": round(line["total"] * 0.25, 2),
        "firm": 500 + line["order"] % 24,
    }
    for line in LINES
]


@pytest.mark.parametrize(
    "money",
    [
        "amount=quantity, sales_price=total",
        "amount=quantity, price=price",
        "kpl=quantity, price=total",
        "qty=quantity, Charged=total",
        "qty=quantity, Sold at=price",
        "qty=quantity, unit_net=price",
        "qty=quantity, total_before_discount=listed, discount=off, total_after_discount=total",
        "qty=quantity, Total inc VAT=taxed, Total ex VAT=total, VAT=tax, tax_included=one",
        "qty=quantity, total_before_tax=total, discount_amount=off",
    ],
)
def test_the_revenue_is_found(money):
    read_right(export(f"order_id=order, product=name, {money}", FACTS))


def test_an_amount_with_no_price_beside_it_stays_money():
    lines = export("order_id=order, product=name, amount=quantity")
    found = relmine.connect(lines).itemsets(min_count=1, max_length=1, measures=["revenue"])
    assert sum(row["revenue"] for row in found) == sum(line["quantity"] for line in LINES)


@pytest.mark.parametrize(
    "header",
    [
        "_id=code, name=name, tags=tags",
        "customer=person, sold_at=moment, product=name, tags=tags",
        "customer=person, sold_at=moment, product=name, collections=labels",
    ],
)
def test_the_tags_of_a_line_are_not_its_items(header):
    read_right(export(f"{header}, quantity=quantity, price=price", FACTS))


@pytest.mark.parametrize("rival", ["account_code=one", "account_code=ledger", "client=one"])
def test_a_ledger_account_or_a_flag_is_no_customer(rival):
    lines = export(f"order_id=order, product=name, email=email, {rival}", FACTS)
    assert relmine.connect(lines).inspect().info.sizes["customers"] == 11


def test_a_table_of_names_and_addresses_holds_the_customers():
    firms = [{"key": 500 + n, "name": f"Firm {n}", "email": f"f{n}@example.org"} for n in range(24)]
    source = {
        "sales": export("order_id=order, product=name, debtor_id=firm", FACTS),
        "debtors": export("id=key, name=name, email=email", firms),
    }
    assert relmine.connect(source).inspect().info.sizes["customers"] == 24


def test_lines_may_call_their_order_a_parent():
    source = {
        "rows": export("parent=code, item_code=name, qty=quantity, amount=total"),
        "invoices": distinct("name=code, customer=person, posting_date=day"),
    }
    read_right(source)


def test_numbers_start_again_in_a_shop_that_is_named_after_the_sale():
    read_right(export("receipt_no=in_shop, sale_branch=shop, sold_at=moment, product=name, total=total"))
