"""What counts as a basket, an item and an attribute."""

from datetime import UTC, date, datetime

import pytest

import relmine
from tests.support import singles, table


def attribute_counts(source, **options):
    return {name: n for name, n in singles(relmine.connect(source, **options)).items() if "=" in name}


def one_per_basket(column, values):
    return table(
        ["order_id", "item", column], *((n // 2, "x", values[n // 2]) for n in range(2 * len(values)))
    )


def test_repeats_count_once_and_returns_and_nulls_are_accounted_for(engine):
    lines = table(
        "order_id item quantity",
        *[(1, "a", 5), (1, "a", 1), (2, "a", None), (2, "b", 0), (3, "b", -1), (None, "b", 1), (4, None, 1)],
    )
    found = relmine.connect(lines, engine=engine).itemsets(min_count=1)
    assert [(row["items"], row["count"]) for row in found] == [(["a"], 2)]
    assert found.info.baskets == 3
    assert found.info.notes == [
        "Left out 1 line without a basket key.",
        "Left out 2 lines with a quantity of zero or less (returns).",
        "No item on 1 line; such a basket still counts.",
    ]


def test_nan_is_neither_an_item_nor_a_basket():
    nan = float("nan")
    lines = table("order_id item", (1.0, 7.0), (1.0, nan), (nan, 7.0), (nan, 8.0), (2.0, 7.5))
    assert singles(relmine.connect(lines)) == {"7": 1, "7.5": 1}


def test_an_item_is_its_key_and_labels_are_unique():
    lines = table(
        "order_id sku description",
        *[
            (1, "007", "tea"),
            (2, "007", "tea"),
            (3, "007", "tee"),
            (1, "7", "tea"),
            (1, "8", None),
            (2, "9", "jam"),
        ],
    )
    assert singles(relmine.connect(lines)) == {"tea [007]": 3, "tea [7]": 1, "8": 1, "jam": 1}
    assert singles(relmine.connect(lines, item="description")) == {"tea": 2, "tee": 1, "jam": 1}


def test_a_join_that_would_multiply_rows_names_the_duplicate():
    shop = {
        "lines": table("order_id item customer_id", (1, "a", 1042), (1, "b", 1042)),
        "customers": table("customer_id age", (1042, 30), (1042, 40), (7, 50)),
    }
    with pytest.raises(relmine.InputError, match="customer_id 1042 appears 2 times"):
        relmine.connect(shop, attributes=["age"]).rules()
    assert singles(relmine.connect(shop)) == {"a": 1, "b": 1}


def test_an_attribute_that_varies_names_the_basket():
    lines = table("order_id item colour", (1, "a", "red"), (52, "a", "red"), (52, "b", "blue"))
    with pytest.raises(relmine.InputError, match="colour varies within basket 52"):
        relmine.connect(lines, attributes=["colour"]).rules()


def test_ages_fall_into_bins_that_are_closed_on_the_left():
    lines = one_per_basket("age", [17, 18, 24, 25, 34, 35, 64, 65, None])
    assert attribute_counts(lines, attributes=["age"]) == {
        "age=<18": 1, "age=18-24": 2, "age=25-34": 2, "age=35-44": 1, "age=55-64": 1, "age=65+": 1,
    }  # fmt: skip
    assert attribute_counts(lines, attributes=["age"], bins={"age": [25, 60]}) == {
        "age=<25": 3,
        "age=25-59": 3,
        "age=60+": 2,
    }


def test_age_is_the_customers_on_the_day_of_the_order():
    shop = {
        "lines": table("order_id item", (1, "a"), (1, "b"), (2, "a")),
        "orders": table(
            "order_id customer_id employee_id ordered_at",
            (1, 1, 1, date(2025, 6, 14)),
            (2, 1, 1, date(2025, 6, 15)),
        ),
        "customers": table("customer_id birth_date", (1, date(2000, 6, 15))),
        "employees": table("employee_id birth_date", (1, date(1950, 1, 1))),
    }
    assert attribute_counts(shop, attributes=["age"]) == {"age=18-24": 1, "age=25-34": 1}
    shop["customers"] = table("customer_id", (1,))
    with pytest.raises(relmine.InputError, match="no column 'age'"):
        attribute_counts(shop, attributes=["age"])


def test_other_numbers_get_round_quantile_bins_or_are_categories():
    incomes = one_per_basket("income", [20_013 + 200 * n for n in range(400)])
    assert attribute_counts(incomes, attributes=["income"]) == {
        "income=<40000": 100, "income=40000-59999": 100, "income=60000-79999": 100, "income=80000+": 100,
    }  # fmt: skip
    assert len(attribute_counts(incomes, attributes=["income"], bins=["income=quantile:8"])) == 8
    scores = one_per_basket("score", [0.0, 0.5, 1.0, 2.5, 3.0])
    assert attribute_counts(scores, attributes=["score"], bins=["score=width:3"]) == {
        "score=<1": 2,
        "score=1-<2": 1,
        "score=2+": 2,
    }
    assert attribute_counts(one_per_basket("kids", [0.0, 2.0, 2.0]), attributes=["kids"]) == {
        "kids=0": 1,
        "kids=2": 2,
    }


@pytest.mark.parametrize("bins", ["age=35,25", "age=quantile:1", "age=soon", "age=nan", "size=1,2", "age"])
def test_bad_bins_are_refused(bins):
    with pytest.raises(relmine.InputError, match=r"`bins`|bins="):
        attribute_counts(one_per_basket("age", [30]), attributes=["age"], bins=[bins])


def test_a_baskets_time_is_its_earliest_lines():
    times = [
        (1, datetime(2025, 1, 3, 16, 59)),
        (1, datetime(2025, 1, 4, 1)),
        (2, datetime(2025, 2, 2, 17)),
        (3, datetime(2025, 2, 3, 5, 59)),
    ]
    lines = table("order_id sold_at item", *((*row, "a") for row in times))
    assert attribute_counts(lines, attributes=["weekday", "daypart", "month"]) == {
        "weekday=Friday": 1, "weekday=Sunday": 1, "weekday=Monday": 1, "month=January": 1, "month=February": 2,
        "daypart=afternoon": 1, "daypart=evening": 1, "daypart=night": 1,
    }  # fmt: skip


def test_there_is_no_daypart_where_every_time_is_midnight():
    with pytest.raises(relmine.InputError, match="midnight"):
        attribute_counts(one_per_basket("day", [date(2025, 1, 3)]), attributes=["daypart"])


def test_zoned_times_are_read_in_the_shops_zone_across_a_clock_change():
    moments = [datetime(2025, 3, 30, 0, 59), datetime(2025, 3, 30, 1), datetime(2025, 12, 31, 23, 30)]
    zoned = one_per_basket("sold_at", [moment.replace(tzinfo=UTC) for moment in moments])
    in_berlin = {"hour=1": 1, "hour=3": 1, "hour=0": 1}
    assert attribute_counts(zoned, attributes=["hour"]) == {"hour=0": 1, "hour=1": 1, "hour=23": 1}
    assert attribute_counts(zoned, attributes=["hour"], timezone="Europe/Berlin") == in_berlin
    plain = one_per_basket("sold_at", moments)
    assert attribute_counts(plain, attributes=["hour"], timezone="Europe/Berlin") == {
        "hour=0": 1,
        "hour=1": 1,
        "hour=23": 1,
    }
    assert (
        attribute_counts(plain, attributes=["hour"], timezone="Europe/Berlin", stored_timezone="UTC")
        == in_berlin
    )


SHOP = {
    "lines": table("order_id product_id", (1, 1), (1, 2), (1, 3), (2, 1), (2, 4), (3, 2), (4, 4)),
    "products": table(
        "product_id name price", (1, "tea", 3), (2, "jam", 5), (3, "it's 100%", 1), (4, "POSTAGE [EU]", 9)
    ),
    "orders": table("order_id day", *((n, date(2025, 1, n)) for n in range(1, 5))),
}


@pytest.mark.parametrize(
    ("options", "baskets", "items"),
    [
        ({"where": "price > 3 and name like '%a%' -- jam only"}, 2, {"jam": 2}),
        ({"where": "products.name = 'it''s 100%'"}, 1, {"it's 100%": 1}),
        ({"since": "2025-01-02", "until": date(2025, 1, 4)}, 2, {"tea": 1, "jam": 1, "POSTAGE [EU]": 1}),
        ({"exclude": ["post*", "3"]}, 3, {"tea": 2, "jam": 2}),
        ({"exclude_baskets_with": "POSTAGE [EU]"}, 2, {"tea": 1, "jam": 2, "it's 100%": 1}),
        ({"max_basket_size": 1}, 2, {"jam": 1, "POSTAGE [EU]": 1}),
        ({"max_basket_size": 1, "exclude": "POSTAGE*"}, 2, {"jam": 1, "tea": 1}),
    ],
)
def test_options_leave_out_lines_items_and_baskets(options, baskets, items, engine):
    shop = relmine.connect(SHOP, engine=engine, **options)
    assert singles(shop) == items
    info = shop.itemsets().info
    assert info.baskets == baskets
    assert any(note.startswith("Left out") for note in info.notes)


def test_several_columns_and_expressions_form_one_basket_key(engine):
    lines = table("a b item", ("x |", "y", "p"), ("x", "| y", "p"), ("x", "| y", "q"), ("x", None, "q"))
    assert singles(relmine.connect(lines, basket=["a", "b"], item="item", engine=engine)) == {"p": 2, "q": 1}
    assert singles(relmine.connect(lines, basket="left(a, 1)", item="item", engine=engine)) == {
        "p": 1,
        "q": 1,
    }


@pytest.mark.parametrize(
    "where", ["1=1; DROP TABLE lines", "price >", "1=1) OR (1=1", "cost > 1", "nosuch(price)"]
)
def test_a_bad_condition_is_an_input_error(where):
    with pytest.raises(relmine.InputError):
        relmine.connect(SHOP, where=where).rules()


def test_the_recorded_model_repeats_the_run(demo_shop):
    first = relmine.connect(demo_shop, attributes=["age", "income", "weekday"]).rules(min_confidence=0.3)
    again = relmine.connect(demo_shop, **first.info.model).rules(**first.info.thresholds)
    assert len(first) > 10
    assert again.to_arrow().equals(first.to_arrow())
