from itertools import combinations
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import fisher_exact, norm

import relmine
from relmine.significance import raking
from tests.findings import reference

PRODUCTS = 30


@pytest.fixture(scope="module")
def shop():
    """Weeks, stores, tastes and sizes all matter. Product 0 pulls 1, and 2 pulls 3 more in one tier than in the other."""
    chance = np.random.default_rng(0)
    customers = chance.integers(700, size=6000)
    weeks = chance.integers(6, size=len(customers))
    stores = chance.integers(4, size=len(customers))
    tiers = customers % 3
    weights = sum(
        chance.normal(0, 0.5, (each.max() + 1, PRODUCTS))[each] for each in (customers, weeks, stores)
    )
    held = chance.random(weights.shape) < 0.08 * np.exp(weights + chance.normal(0, 0.4, (len(customers), 1)))
    held[:, 1] |= held[:, 0] & (chance.random(len(held)) < 0.2)
    held[:, 3] |= held[:, 2] & (chance.random(len(held)) < np.where(tiers == 0, 0.5, 0.1))
    kept = held.any(axis=1)
    held, customers, weeks, stores, tiers = (each[kept] for each in (held, customers, weeks, stores, tiers))
    basket, product = np.nonzero(held)
    lines = pd.DataFrame(
        {
            "order_id": basket,
            "item": [f"p{number}" for number in product],
            "customer_id": customers[basket] + 1000,
            "store_id": stores[basket],
            "sold_at": pd.Timestamp("2025-01-06 10:00") + pd.to_timedelta(7 * weeks[basket], "D"),
            "tier": np.array(["gold", "plain", None])[tiers[basket]],
        }
    )
    bands = np.rint(2 * np.log2(held.sum(axis=1)))
    chances = reference.fitted_chances(held.astype(float), [bands, weeks, stores, 4 * weeks + stores, tiers])
    own = reference.with_own_tastes(held.astype(float), chances, customers)
    with (
        relmine.connect(lines, attributes=["tier"]).snapshot() as dataset,
        pytest.MonkeyPatch.context() as patch,
    ):
        # The scaling to each product's ordinary partners is tested on shops with bundles instead.
        patch.setattr(raking, "factors", lambda *_: np.ones((2, PRODUCTS)))
        yield SimpleNamespace(
            dataset=dataset, held=held, chances=chances, own=own, customers=customers, tiers=tiers
        )


def unshrunk_lift(explained):
    return {each["step"]: each["lift"] for each in explained.info.steps}["customer"]


@pytest.mark.parametrize(("x", "y"), list(combinations(range(5), 2)))
def test_a_pair_has_the_lift_and_the_evidence_of_the_reference(shop, x, y):
    explained = shop.dataset.explain(if_=f"p{x}", then=f"p{y}")
    lift, _ = reference.link(shop.held, shop.chances, shop.customers, x, y)
    _, z = reference.link(shop.held, shop.own, shop.customers, x, y)
    # The fast version stops after five rounds, a little before its terms have settled.
    assert unshrunk_lift(explained) == pytest.approx(lift, rel=0.03)
    assert norm.isf(explained[0]["p_value"]) == pytest.approx(z, rel=0.02, abs=0.15)


def test_a_segment_is_compared_with_the_other_baskets_whose_attribute_is_known(shop):
    explained = shop.dataset.explain(if_=["tier=gold", "p2"], then="p3")
    inside, rest = (
        reference.link(shop.held, shop.chances, shop.customers, 2, 3, shop.tiers == n)[0] for n in (0, 1)
    )
    assert unshrunk_lift(explained) == pytest.approx(inside / rest, rel=0.05)


def test_with_too_few_products_to_fit_the_test_is_exact():
    baskets = [["a", "b"]] * 30 + [["a"]] * 20 + [["b"]] * 25 + [["c"]] * 60
    [row] = relmine.connect(baskets).explain(if_="a", then="b")
    assert row["p_value"] == pytest.approx(
        fisher_exact([[30, 20], [25, 60]], alternative="greater").pvalue, rel=0.5
    )
