"""Revenue is what was paid, in one currency."""

import pytest

import relmine
from relmine.errors import InputError
from tests.sales.shops import from_text, notes, revenues
from tests.support import table


def discounted(column, *values):
    rows = [(1, "tea", 2, 10.0), (1, "jam", 1, 8.0), (2, "figs", 4, 5.0)]
    return table(
        ["order_id", "product", "quantity", "unit_price", column],
        *((*row, value) for row, value in zip(rows, values, strict=True)),
    )


@pytest.mark.parametrize(
    ("column", "values", "tea", "jam"),
    [
        ("discount", [0.25, 0.1, None], 15, 7.2),
        ("discount", [25, 10, 0], 15, 7.2),
        ("discount", ["5%", "0.5 %", None], 19, 7.96),
        ("discount", [-1.0, -0.5, 0.0], 19, 7.5),
        ("discount_pct", [5, 5, 0], 19, 7.6),
        ("discount_amount", [0.5, 1.0, 0.0], 19.5, 7),
        ("Rabatt", [-2.35, -1.2, 0.0], 17.65, 6.8),
        ("unit_discount_amount", [2.0, 1.0, 0.0], 16, 7),
    ],
)
def test_a_discount_is_taken_off_a_price_times_a_quantity(column, values, tea, jam):
    lines = discounted(column, *values)
    shop = relmine.connect(lines)
    assert revenues(shop) == {"tea": tea, "jam": jam, "figs": 20}
    again = relmine.connect(lines, **shop.itemsets(min_count=1).info.model)
    assert revenues(again) == {"tea": tea, "jam": jam, "figs": 20}
    assert revenues(relmine.connect(lines, discount="none")) == {"tea": 20, "jam": 8, "figs": 20}


def test_inspect_names_the_discount_that_it_takes_off():
    lines = discounted("discount", 0.25, 0.1, None)
    assert relmine.connect(lines).inspect().info.roles["discount"] == "discount"
    assert "discount" not in relmine.connect(lines, discount="none").inspect().info.roles


def test_every_database_takes_off_a_discount(databases):
    shop = relmine.connect(databases.holding({"order_lines": discounted("discount", 0.25, 0.1, None)}))
    assert revenues(shop) == {"tea": 15, "jam": 7.2, "figs": 20}


def test_a_discount_that_may_be_a_percentage_or_a_sum_is_only_noted():
    shop = relmine.connect(discounted("discount", 5, 2, 0))
    assert revenues(shop) == {"tea": 20, "jam": 8, "figs": 20}
    assert "may be a percentage or a sum" in notes(shop)


@pytest.mark.parametrize(("total", "paid"), [(20.0, 17), (17.0, 17)])
def test_a_total_loses_the_discount_only_if_it_is_the_full_price(total, paid):
    lines = table(
        "order_id product quantity unit_price discount_amount line_total",
        (1, "tea", 2, 10.0, 3.0, total),
        (1, "jam", 1, 8.0, 0.0, 8.0),
    )
    assert revenues(relmine.connect(lines)) == {"tea": paid, "jam": 8}


def test_a_total_with_no_price_beside_it_is_taken_as_paid():
    lines = table(
        "order_id product quantity sales_value retail_disc", (1, "tea", 1, 4.0, 0.5), (1, "jam", 1, 6.0, 0.0)
    )
    assert revenues(relmine.connect(lines)) == {"tea": 4, "jam": 6}


def test_an_orders_discount_is_not_taken_off_each_of_its_lines():
    rows = [
        (1, "tea", 1, 10.0, 2.0),
        (1, "jam", 1, 8.0, 2.0),
        (2, "tea", 1, 10.0, 3.0),
        (2, "jam", 1, 8.0, 3.0),
    ]
    shop = relmine.connect(table("order_id product quantity unit_price discount_amount", *rows))
    assert revenues(shop) == {"tea": 20, "jam": 16}
    assert "belongs to the whole order" in notes(shop)


def with_order_discounts(columns, first, second, line_discount=0.0):
    """The lines of the first order come to 40, and those of the second to 20."""
    return {
        "orders": table(f"order_id {columns}", (1, *first), (2, *second)),
        "order_lines": table(
            "order_id product quantity unit_price discount_amount",
            (1, "tea", 3, 10.0, line_discount),
            (1, "jam", 1, 10.0, 0.0),
            (2, "tea", 2, 10.0, 0.0),
        ),
    }


@pytest.mark.parametrize(
    ("columns", "first", "second", "tea", "jam"),
    [
        ("discount total", (4.0, 36.0), (0.0, 20.0), 47, 9),
        ("discount total", (10.0, 36.0), (50.0, 10.0), 37, 9),
        ("discount_amount tax shipping total", (-4.0, 3.6, 5.0, 44.6), (None, 2.0, 5.0, 27.0), 47, 9),
        ("discount_pct", (10,), (0,), 47, 9),
        # The lines' prices allow for these already, or they are not about the goods.
        ("discount_amount total", (4.0, 40.0), (0.0, 20.0), 50, 10),
        ("discount_pct total", (10, 40.0), (0, 20.0), 50, 10),
        ("discount_amount shipping total", (5.0, 5.0, 40.0), (0.0, 5.0, 25.0), 50, 10),
        ("shipping_discount shipping total", (2.0, 5.0, 43.0), (0.0, 5.0, 25.0), 50, 10),
    ],
)
def test_lines_share_their_orders_discount_if_its_total_bears_that_out(columns, first, second, tea, jam):
    tables = with_order_discounts(columns, first, second)
    shop = relmine.connect(tables)
    assert revenues(shop) == {"tea": tea, "jam": jam}
    again = relmine.connect(tables, **shop.itemsets(min_count=1).info.model)
    assert revenues(again) == {"tea": tea, "jam": jam}


@pytest.mark.parametrize(("discount", "total", "tea", "jam"), [(3.0, 27.0, 38, 9), (10.0, 30.0, 40, 10)])
def test_an_orders_discount_follows_the_lines_unless_it_is_their_sum(discount, total, tea, jam):
    tables = with_order_discounts("discount_amount total", (discount, total), (0.0, 20.0), line_discount=10.0)
    shop = relmine.connect(tables)
    assert revenues(shop) == {"tea": tea, "jam": jam}
    again = relmine.connect(tables, **shop.itemsets(min_count=1).info.model)
    assert revenues(again) == {"tea": tea, "jam": jam}


def test_an_orders_discount_that_the_user_names_needs_no_total():
    tables = with_order_discounts("coupon_value", (4.0,), (0.0,))
    assert revenues(relmine.connect(tables, discount="coupon_value")) == {"tea": 47, "jam": 9}


def test_every_database_shares_an_orders_discount_among_all_its_lines(databases):
    source = databases.holding(with_order_discounts("discount total", (4.0, 36.0), (0.0, 20.0)))
    assert revenues(relmine.connect(source)) == {"tea": 47, "jam": 9}
    assert revenues(relmine.connect(source, where="product = 'jam'")) == {"jam": 9}


def test_an_orders_discount_may_stand_on_its_first_line(tmp_path):
    text = """order_id,subtotal,discount_amount,product,quantity,unit_price
        1,36.00,4.00,tea,3,10.00
        1,,,jam,1,10.00
        2,25.00,0.00,tea,2,10.00
        2,,,figs,1,5.00
        3,15.00,0.00,jam,1,10.00
        3,,,figs,1,5.00
        4,20.00,0.00,tea,1,10.00
        4,,,figs,2,5.00"""
    assert revenues(from_text(tmp_path, text)) == {"tea": 57, "jam": 19, "figs": 20}


ABROAD = {
    "orders": table("order_id currency", (1, "SEK"), (2, "sek"), (3, "CHF")),
    "order_lines": table("order_id product amount", (1, "tea", 40.0), (2, "tea", 45.0), (3, "tea", 4.0)),
}


@pytest.mark.parametrize("options", [{}, {"amount": "amount"}, {"keep_all_lines": True}])
def test_amounts_in_different_currencies_are_never_added(options):
    with pytest.raises(InputError, match="CHF and SEK"):
        revenues(relmine.connect(ABROAD, **options))


def test_one_currency_can_be_chosen_or_the_amounts_converted():
    assert revenues(relmine.connect(ABROAD, where="currency <> 'CHF'")) == {"tea": 85}
    converted = "amount * CASE WHEN currency = 'CHF' THEN 12 ELSE 1 END"
    assert revenues(relmine.connect(ABROAD, amount=converted, currency="none")) == {"tea": 133}
