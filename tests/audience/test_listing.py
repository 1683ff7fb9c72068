"""`audience` lists the right customers, with true reasons and an honest backtest."""

from datetime import date, timedelta

import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import Ridge

import relmine
from relmine.commands.audience.affinity import ridge_weights
from tests.audience.journey import Journey
from tests.databases import KINDS, marked
from tests.support import table

HEADER = "order_id customer_id ordered_at product amount"
START = date(2025, 1, 1)
LAST_PERIOD = START + timedelta(364 - 91)


def shop(is_linked=True):
    """Every fifth customer has a cat and buys litter. If linked, they are also the likelier to buy a toy."""
    rng = np.random.default_rng(0)
    rows = []
    for order in range(4000):
        customer = int(rng.integers(1000, 2000))
        has_cat = customer % 5 == 0
        products = [f"food {rng.integers(10)}", *["litter"] * has_cat]
        products += ["toy"] * (rng.random() < ((0.25 if has_cat else 0.01) if is_linked else 0.06))
        rows += [(order, customer, START + timedelta(order % 364), product, 2.5) for product in products]
    return rows


@pytest.fixture(scope="module")
def cats():
    with relmine.connect(table(HEADER, *shop())).snapshot() as dataset:
        yield dataset


def buyers(product=None, since=START, until=date.max):
    return {who for _, who, day, own, _ in shop() if product in (own, None) and since <= day < until}


def customers(result):
    return [row["customer"] for row in result]


def test_who_is_listed(cats):
    expected = {
        "new": buyers() - buyers("toy"),
        "lapsed": buyers("toy") - buyers("toy", since=LAST_PERIOD),
        "any": buyers(),
    }
    for who, members in expected.items():
        assert sorted(customers(cats.audience(about="toy", who=who))) == sorted(members)


def test_since_leaves_out_earlier_orders(cats):
    july = date(2025, 7, 1)
    assert set(customers(cats.audience(about="toy", since=july))) == buyers(since=july) - buyers("toy", july)


def test_a_window_is_not_taken_for_a_customers_whole_history(cats):
    assert "have never bought toy" in " ".join(cats.audience(about="toy").info.notes)
    windowed = relmine.connect(table(HEADER, *shop()), since="2025-07-01").audience(about="toy")
    for result in (windowed, cats.audience(about="toy", since="2025-07-01")):
        assert "have not bought toy since 2025-07-01." in " ".join(result.info.notes)


def test_the_best_have_a_reason_that_can_be_counted(cats):
    best = cats.audience(about="toy", top=20)
    assert [customer % 5 for customer in customers(best)] == [0] * 20
    both = len(buyers("litter") & buyers("toy"))
    assert best[0]["because"].startswith(f"Bought litter: {both} of its {len(buyers('litter'))} customers")
    assert list(best.lines())[2].startswith(f"{best[0]['customer']} ")


def test_sorting_keeps_the_best_customers(cats):
    best = customers(cats.audience(about="toy", top=20))
    assert customers(cats.audience(about="toy", top=20, sort="customer:asc")) == sorted(best)


def test_a_buyer_has_their_own_orders_as_the_reason(cats):
    best = cats.audience(about="toy", who="any")[0]
    days = [day for _, who, day, product, _ in shop() if (who, product) == (best["customer"], "toy")]
    assert (
        best["because"]
        == f"Bought this in {len(days)} orders, the last on {max(days).day} {max(days):%B %Y}."
    )


def test_the_backtest_counts_what_was_then_bought(cats):
    test = cats.audience(about="toy").info.backtest
    could = buyers(until=LAST_PERIOD) - buyers("toy", until=LAST_PERIOD)
    later = [
        who for _, who, day, product, _ in shop() if product == "toy" and day >= LAST_PERIOD and who in could
    ]
    assert test["all"] == {
        "customers": len(could),
        "buyers": len(set(later)),
        "revenue": 2.5 * len(later),
        "lift": 1,
    }
    assert (test["since"], test["beats_chance"], test["against_active"]) == (str(LAST_PERIOD), True, "better")


def test_a_ranking_that_is_no_better_says_so():
    result = relmine.connect(table(HEADER, *shop(is_linked=False))).audience(about="toy")
    assert "not clearly better than choosing at random" in repr(result)


@pytest.mark.parametrize(
    ("model", "cause"), [({"until": "2025-01-21"}, "the data covers 20 days"), ({"time": "none"}, "no dates")]
)
def test_data_that_is_too_short_says_so(model, cause):
    dataset = relmine.connect(table(HEADER, *shop()), **model)
    result = dataset.audience(about="toy")
    assert cause in result.info.backtest["why_not"]
    assert "The ranking is untested" in repr(result)
    assert result.plot().to_dict()
    with pytest.raises(relmine.InputError, match="who has lapsed"):
        dataset.audience(about="toy", who="lapsed")


def test_a_customer_keeps_their_group_until_the_seed_changes(cats):
    def held(dataset, **options):
        listed = dataset.audience(about="toy", who="any", holdout="20%", **options)
        return {row["customer"] for row in listed if row["group"] == "holdout"}

    first = held(cats)
    assert 160 < len(first) < 240
    earlier = relmine.connect(table(HEADER, *shop()), until="2025-03-01")
    assert held(earlier) == first & buyers(until=date(2025, 3, 1))
    assert len(held(cats, seed=1) & first) < 70


def test_guests_are_never_listed():
    rows = [(order, {0: "GUEST", 1: None}.get(order % 9, f"c{who}"), *rest) for order, who, *rest in shop()]
    listed = customers(relmine.connect(table(HEADER, *rows)).audience(about="toy", who="any"))
    assert set(listed) == {row[1] for row in rows} - {"GUEST", None}


def test_a_product_that_everyone_has_gives_an_empty_list():
    rows = [(order, order % 3, START + timedelta(order * 9), "tea", 1.0) for order in range(12)]
    result = relmine.connect(table(HEADER, *rows), item="product", basket="order_id").audience(about="tea")
    assert len(result) == 0
    assert "lists everyone" in repr(result)


def test_a_category_is_found_at_its_level_and_in_a_taxonomy(small_shop):
    category = small_shop["products"]["category"][0].as_py()
    found = relmine.connect(small_shop).audience(about=category)
    taxonomy = relmine.connect(small_shop, item=["products.category", "products.name"]).audience(
        about=category
    )
    assert len(found) > 0
    assert set(customers(found)) == set(customers(taxonomy))
    assert found.plot().to_dict()


def test_the_sparse_solver_agrees_with_a_dense_one():
    rng = np.random.default_rng(0)
    rows = np.log1p(rng.poisson(rng.random((300, 1)) * rng.random(40)))
    target = rows[:, 0] + rng.random(300)
    lengths = (rows**2).sum(axis=1)
    say = (lengths + lengths.mean()) ** -0.5
    scales = ((rows**2).sum(axis=0) + 1) ** -0.25
    ridge = 15 * np.average(((rows * scales) ** 2).sum(axis=1), weights=say)
    expected = Ridge(ridge).fit(rows * scales, target, say / say.mean()).coef_ * scales
    assert ridge_weights(sparse.csr_array(rows), target) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("databases", marked(*KINDS, "spark"), indirect=True)
def test_every_database_gives_the_same_list(databases):
    lines = table(HEADER, *shop()[:1500])
    expected = relmine.connect(lines).audience(about="toy")
    found = relmine.connect(databases.holding({"sales": lines})).audience(about="toy")
    assert {row["customer"]: row["because"] for row in found} == {
        row["customer"]: row["because"] for row in expected
    }


@pytest.mark.slow
def test_the_best_tenth_of_households_buy_far_more_often(data):
    assert Journey(data).lift_of_relmine() >= 2.45


@pytest.mark.parametrize(("about", "is_noted"), [("toy", True), ("litter", False)])
def test_a_note_says_that_the_item_is_no_longer_sold(about, is_noted):
    names = sorted({product for *_, product, _ in shop()})
    tables = {
        "order_lines": table(
            "order_id customer_id ordered_at product_id",
            *((order, who, day, names.index(product)) for order, who, day, product, _ in shop()),
        ),
        "products": table(
            "product_id name discontinued", *((n, name, name == "toy") for n, name in enumerate(names))
        ),
    }
    notes = relmine.connect(tables).audience(about=about).info.notes
    assert (f"The catalogue marks {about} as no longer sold." in notes) == is_noted
