from datetime import datetime, timedelta

import duckdb
import pyarrow as pa
import pytest

import relmine
from relmine.shop import planted
from tests.support import run


@pytest.fixture(scope="module")
def shop(demo_shop):
    with relmine.connect(demo_shop).snapshot() as snapshot:
        yield snapshot


def on(topic, facts):
    return [row for row in facts if row["topic"] == topic]


def test_the_sales_are_those_of_plain_sql(shop, demo_shop):
    facts = shop.product(about="pasta")
    with duckdb.connect(demo_shop, read_only=True) as source:
        months = source.sql("""
            SELECT count(DISTINCT order_id), sum(quantity * unit_price)::DOUBLE FROM order_items
            JOIN orders USING (order_id) JOIN products USING (product_id) WHERE name = 'pasta'
            GROUP BY month(ordered_at) ORDER BY month(ordered_at)""").fetchall()
    assert [(each["count"], pytest.approx(each["revenue"])) for each in facts.info.periods] == months
    [sales] = on("sales", facts)
    assert (sales["count"], sales["revenue"]) == pytest.approx(tuple(map(sum, zip(*months, strict=True))))


@pytest.mark.parametrize(
    ("about", "topic", "words"),
    [
        ("pasta", "goes_with", "baskets with pasta also have pasta sauce"),
        ("pasta sauce", "goes_with", "baskets with pasta sauce also have pasta,"),
        ("protein bars", "goes_with", "aged 25-34"),
        ("black tea", "who", "aged 65+"),
        ("tofu", "when", "In store "),
        ("watermelon", "sales", "It peaked in July 2025"),
        (planted.SUBSTITUTES[0], "substitutes", planted.SUBSTITUTES[1]),
        (planted.SEQUEL[0], "next", planted.SEQUEL[1]),
        ("milk", "repeats", "buy it again"),
    ],
)
def test_each_planted_pattern_is_on_its_products_screen(shop, about, topic, words):
    assert any(words in row["sentence"] for row in on(topic, shop.product(about=about)))


def test_a_pair_is_counted_from_the_products_own_side(shop):
    facts = shop.product(about="pasta")
    [pair] = on("goes_with", facts)
    assert pair["share"] == pair["count"] / on("sales", facts)[0]["count"]
    assert (pair["item"], pair["item_key"]) == (
        "pasta sauce",
        shop.product(about="pasta sauce").info.about_key,
    )


def test_an_ordinary_product_has_only_plain_figures(shop):
    facts = shop.product(about="carrots")
    assert {row["topic"] for row in facts if row["count"] is not None} == {"sales", "repeats"}
    assert "Nothing is clearly in its baskets" in repr(facts).replace("\n", " ")


def test_a_launch_and_an_end_are_named_by_the_week():
    rows = [
        {"order_id": n, "sold_at": datetime(2025, 3, 3) + timedelta(days=n // 10), "product": name}
        for n in range(700)
        for name in ("tea", *(["jam"] if 140 <= n < 350 else []))
    ]
    said = [
        row["sentence"]
        for row in on("sales", relmine.connect(pa.Table.from_pylist(rows)).product(about="jam"))
    ]
    assert said[1:] == [
        "It was first sold in the week of 17 March 2025.",
        "It was last sold in the week of 31 March 2025.",
    ]


def test_plain_baskets_say_what_they_lack():
    shop = relmine.connect([["tea", "jam"]] * 20 + [["egg"]])
    assert "no customers" in on("next", shop.product(about="tea"))[0]["sentence"]
    assert "fewer than 10 baskets" in shop.product(about="egg")[-1]["sentence"]


def test_it_needs_a_product(shop):
    for about in (None, "age=25-34"):
        with pytest.raises(relmine.InputError, match="product"):
            shop.product(about=about)


def test_a_category_has_a_screen_and_a_chart(demo_shop, tmp_path):
    done = run("product", demo_shop, "--about", "fruit", "--plot", tmp_path / "fruit.svg")
    assert done.stdout.startswith("fruit\n")
    assert "December 2025" in (tmp_path / "fruit.svg").read_text()
