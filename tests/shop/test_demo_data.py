"""What the example shop holds, measured with plain SQL."""

import duckdb
import pytest

from relmine.observer import Observer
from relmine.options.shop import DemoOptions
from relmine.shop import generator, planted
from relmine.shop.demo import build_demo
from relmine.shop.planted import DECOYS, PLANTED

BASKETS = """
CREATE TEMP TABLE baskets AS
SELECT order_id, customer_id, store_id, ordered_at, items, len(items) AS size, [
    'age=' || CASE WHEN age < 25 THEN '18-24' WHEN age < 35 THEN '25-34' WHEN age >= 65 THEN '65+'
                   WHEN age < 65 THEN '35-64' END,
    'region=' || region,
    'store=' || store_id,
    'month=' || month(ordered_at),
    'weekday=' || dayname(ordered_at),
    'daypart=' || if(hour(ordered_at) >= 17, 'evening', 'day')
] AS attributes
FROM (SELECT order_id, list(name) AS items FROM order_items JOIN products USING (product_id) GROUP BY ALL)
JOIN orders USING (order_id) LEFT JOIN customers USING (customer_id)
"""
IN_RANGE = "store_id IN (2, 5)"
IN_SEASON = "ordered_at::DATE BETWEEN '2025-06-23' AND '2025-08-17'"


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    path = tmp_path_factory.mktemp("demo") / "shop.duckdb"
    build_demo(path, DemoOptions(), Observer())
    with duckdb.connect(path, read_only=True) as connection:
        connection.execute(BASKETS)
        yield lambda query, *parameters: connection.execute(query, parameters).fetchall()


def has(*items):
    return " AND ".join(f"'{i}' IN {'attributes' if '=' in i else 'items'}" for i in items) or "true"


def confidence(ask, given, item):
    return ask(f"SELECT avg(({has(item)})::INT) FROM baskets WHERE {given}")[0][0]


def lift_given_size(ask, one, other, given="true"):
    """How often the two meet, over how often they would if independent among baskets of each size."""
    return ask(
        f"SELECT sum(together) / sum(expected) FROM (SELECT count_if({has(one, other)}) AS together, "
        f"count_if({has(one)}) * count_if({has(other)}) / count(*) AS expected "
        f"FROM baskets WHERE {given} GROUP BY size)"
    )[0][0]


def test_the_shop_has_a_grocers_shape(ask):
    [(orders, mean, median, largest, guests, customers)] = ask(
        "SELECT count(*), avg(size), median(size), max(size), count_if(customer_id IS NULL), "
        "count(DISTINCT customer_id) FROM baskets"
    )
    assert orders == 50_000
    assert median < mean == pytest.approx(5, abs=0.1)
    assert largest > 30
    assert 500 < guests < 2_500
    assert 4_000 < customers <= 5_000
    [(products, skew)] = ask(
        "SELECT count(*), max(n) / min(n) FROM (SELECT name, count(*) AS n FROM order_items "
        "JOIN products USING (product_id) WHERE name = lower(name) AND unit_price = price GROUP BY ALL)"
    )
    assert 150 <= products <= 200
    assert skew > 30
    assert ask("SELECT count(DISTINCT ordered_at::DATE), max(year(ordered_at)) FROM orders") == [(365, 2025)]


@pytest.mark.parametrize("rule", PLANTED, ids=lambda rule: rule.consequent)
def test_a_planted_rule_needs_each_of_its_conditions(ask, rule):
    conditions = (*rule.segment, *rule.antecedent)
    inside = confidence(ask, has(*conditions), rule.consequent)
    for left_out in conditions:
        others = has(*(condition for condition in conditions if condition != left_out))
        assert inside > 2.5 * confidence(ask, f"{others} AND NOT {has(left_out)}", rule.consequent)


@pytest.mark.parametrize(
    ("segment", "one", "other"),
    [
        (["age=25-34"], "protein bars", "bottled water"),
        (["weekday=Friday", "daypart=evening"], "diapers", "beer"),
    ],
)
def test_a_segments_pair_is_frequent_there_and_unrelated_elsewhere(ask, segment, one, other):
    assert ask(f"SELECT count(*) FROM baskets WHERE {has(*segment, one, other)}")[0][0] > 150
    assert lift_given_size(ask, one, other, f"NOT coalesce({has(*segment)}, false)") < 1.2


@pytest.mark.parametrize("decoy", DECOYS, ids=lambda decoy: decoy.items[0])
def test_a_decoy_has_lift(ask, decoy):
    one, other = decoy.items
    assert confidence(ask, has(one), other) > 1.2 * confidence(ask, "true", other)


def test_the_popular_decoy_is_explained_by_basket_size(ask):
    assert lift_given_size(ask, "toothpaste", "bananas") < 1.05


def test_the_age_decoy_is_explained_by_age(ask):
    assert lift_given_size(ask, "energy drinks", "instant noodles") > 1.5
    assert lift_given_size(ask, "energy drinks", "instant noodles", has("age=18-24")) < 1.1


@pytest.mark.parametrize(
    ("one", "other", "given"), [("tofu", "dumplings", IN_RANGE), ("watermelon", "ice pops", IN_SEASON)]
)
def test_a_strong_decoy_is_explained_by_the_store_or_the_date(ask, one, other, given):
    assert ask(f"SELECT count(*) FROM baskets WHERE {has(one, other)}")[0][0] > 80
    assert confidence(ask, has(one), other) > max(0.07, 3 * confidence(ask, "true", other))
    assert lift_given_size(ask, one, other) > 2
    assert 0.7 < lift_given_size(ask, one, other, given) < 1.15


@pytest.mark.parametrize("product", ["tofu", "dumplings"])
def test_only_two_stores_carry_the_range(ask, product):
    assert ask(f"SELECT DISTINCT store_id FROM baskets WHERE {has(product)} ORDER BY 1") == [(2,), (5,)]


@pytest.mark.parametrize("product", ["watermelon", "ice pops"])
def test_a_summer_product_sells_a_little_all_year(ask, product):
    assert ask(f"SELECT count(DISTINCT month(ordered_at)) FROM baskets WHERE {has(product)}") == [(12,)]
    assert confidence(ask, IN_SEASON, product) > 8 * confidence(ask, f"NOT ({IN_SEASON})", product)


def test_each_customer_mostly_uses_one_of_six_stores(ask):
    assert ask("SELECT DISTINCT store_id FROM orders ORDER BY 1") == [(store,) for store in range(1, 7)]
    [(share,)] = ask(
        "SELECT avg((store_id = usual)::INT) FROM orders JOIN (SELECT customer_id, mode(store_id) AS usual "
        "FROM orders GROUP BY ALL HAVING count(*) >= 10) USING (customer_id)"
    )
    assert share == pytest.approx(0.85 + 0.15 / 6, abs=0.01)


@pytest.mark.parametrize("attribute", ["age // 20", "gender", "region", "income > 52000"])
def test_a_customers_store_depends_on_no_attribute(ask, attribute):
    [(farthest,)] = ask(f"""
        WITH usual AS (SELECT customer_id, mode(store_id) AS store FROM orders GROUP BY ALL),
        cells AS (
            SELECT {attribute} AS value, store, count(*) AS seen
            FROM usual JOIN customers USING (customer_id) GROUP BY ALL)
        SELECT max(abs(seen - expected) / sqrt(expected))
        FROM (SELECT seen, sum(seen) OVER (PARTITION BY value) / 6 AS expected FROM cells)
    """)
    assert farthest < 4


def test_the_odd_pair_is_one_customers_weekly_habit(ask):
    buyers = ask(
        f"SELECT count(*) FROM baskets WHERE {has('anchovies', 'marshmallows')} "
        "GROUP BY customer_id ORDER BY 1 DESC"
    )
    assert buyers[0][0] == 52
    assert sum(count for (count,) in buyers[1:]) < 6


def test_no_other_pair_is_associated_once_size_is_allowed_for(ask):
    pairs = ask("""
        WITH lines AS (SELECT order_id, size, unnest(items) AS item FROM baskets),
        sizes AS (SELECT size, count(*) AS total FROM baskets GROUP BY ALL),
        singles AS (SELECT size, item, count(*) AS n FROM lines GROUP BY ALL),
        chance AS (
            SELECT a.item AS one, b.item AS other, sum(a.n * b.n / total) AS expected
            FROM singles a JOIN singles b USING (size) JOIN sizes USING (size) GROUP BY ALL),
        met AS (
            SELECT a.item AS one, b.item AS other, count(*) AS seen
            FROM lines a JOIN lines b USING (order_id) WHERE a.item < b.item GROUP BY ALL)
        SELECT one, other FROM met JOIN chance USING (one, other) WHERE sqrt(seen) - sqrt(expected) > 2.3
    """)
    rules = {frozenset((*rule.antecedent, rule.consequent)) for rule in PLANTED if rule.antecedent}
    assert set(map(frozenset, pairs)) - {frozenset(decoy.items) for decoy in DECOYS} == rules


def test_basket_size_depends_on_no_attribute(ask):
    [(farthest,)] = ask(
        "SELECT max(abs(z)) FROM (SELECT (avg(size) - 5) / stddev(size) * sqrt(count(*)) AS z "
        "FROM (SELECT size, unnest(attributes) AS attribute FROM baskets) GROUP BY attribute)"
    )
    assert farthest < 4


def test_the_seed_decides_the_shop(tmp_path, sql):
    def rows(name, seed):
        build_demo(tmp_path / name, DemoOptions(orders=200, seed=seed), Observer())
        return sql(
            tmp_path / name, "FROM order_items NATURAL JOIN orders NATURAL JOIN customers ORDER BY ALL"
        )

    assert rows("a.duckdb", 3) == rows("b.duckdb", 3) != rows("c.duckdb", 4)


@pytest.mark.parametrize("orders", [1, 250])
def test_chunks_join_into_one_consistent_shop(shop, sql, monkeypatch, orders):
    monkeypatch.setattr(generator, "CHUNK_ORDERS", 100)
    build_demo(shop, DemoOptions(orders=orders), Observer())
    by_time = sql(
        shop,
        "SELECT order_id FROM orders SEMI JOIN order_items USING (order_id) WHERE customer_id IS NULL "
        "OR customer_id IN (SELECT customer_id FROM customers) ORDER BY ordered_at, order_id",
    )
    assert by_time == [(number,) for number in range(1, orders + 1)]


def test_the_substitutes_share_their_buyers_and_no_basket(ask):
    one, other = planted.SUBSTITUTES
    assert ask(f"SELECT count(*) FROM baskets WHERE {has(one, other)}") == [(0,)]
    buyers = f"SELECT bool_or({has(one)}) AS a, bool_or({has(other)}) AS b FROM baskets GROUP BY customer_id"
    [(among, overall)] = ask(f"SELECT avg(b::INT) FILTER (a), avg(b::INT) FROM ({buyers})")
    assert among > 3 * overall


def test_the_sequel_follows_on_the_next_visit_and_does_not_precede(ask):
    first, second = planted.SEQUEL
    visits = f"""SELECT {has(first)} AS has_it, lead({has(second)}) OVER own AS later, lag({has(second)}) OVER own AS sooner
        FROM baskets WHERE customer_id IS NOT NULL WINDOW own AS (PARTITION BY customer_id ORDER BY order_id)"""
    [(later, sooner)] = ask(f"SELECT avg(later::INT), avg(sooner::INT) FROM ({visits}) WHERE has_it")
    assert later > 0.3 > 0.05 > sooner


def test_the_change_comes_in_december(ask):
    first, second = planted.CHANGE
    before, after = (
        confidence(ask, f"{has(first)} AND month(ordered_at) {when} 12", second) for when in "<="
    )
    assert after > 2 * before
