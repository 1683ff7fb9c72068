"""`compare` finds what was planted, tells links from products, and finds nothing in noise."""

import duckdb
import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array

import relmine
from relmine.shop.planted import CHANGE
from relmine.significance.changes import count_at
from relmine.significance.movements import clustered_z
from tests.jobs.conftest import Folder, shop_lines

JANUARY = "2025-01-01..2025-01-31"
FEBRUARY = "2025-01-31..2025-03-02"
BOTH_DATES = ("from 1 to 30 January 2025", "from 31 January to 1 March 2025")


def named(rows, kind):
    return {
        (row["change"], *sorted(row["antecedent"] + row["consequent"])) for row in rows if row["kind"] == kind
    }


@pytest.fixture(scope="module")
def lines():
    """After 30 days p16 starts to bring p17 along, and p10, which always brings p11, loses most of its baskets."""
    lines = shop_lines(0, 60, lambda day: {(10, 11): 0.6} | ({(16, 17): 0.5} if day >= 30 else {}))
    is_late = lines["sold_at"] >= "2025-01-31"
    lost = lines["order_id"][is_late & (lines["item"] == "p10") & (lines["order_id"] % 3 > 0)]
    lines = lines[~lines["order_id"].isin(lost)]
    return lines.assign(region=np.where(lines["sold_at"] >= "2025-01-31", "South", "North"))


@pytest.fixture(scope="module")
def shop(lines):
    with relmine.connect(lines).snapshot() as snapshot:
        yield snapshot


def test_a_changed_link_is_told_from_a_pair_whose_products_fell(shop, lines):
    found = shop.compare(first=JANUARY, second=FEBRUARY)
    assert named(found, "link") == {("new", "p16", "p17")}
    assert named(found, "pair") == {("fell", "p10", "p11")}
    assert named(found, "product") == {("fell", "p10"), ("fell", "p11"), ("rose", "p17")}
    for row in found:
        held = lines[lines["item"].isin(items := row["antecedent"] + row["consequent"])]
        sizes = held.groupby(["region", "order_id"]).size()
        counts = (sizes == len(items)).groupby("region").sum().tolist()
        assert [row["count_before"], row["count_after"]] == counts
        assert all(text in row["sentence"] for text in (*BOTH_DATES, *(f"{n:,} baskets" for n in counts)))
        assert (row["q_value"] <= 0.05, row["alert"]) == (True, row["kind"] == "link")


def test_groups_are_compared_as_periods_are(shop):
    periods = shop.compare(first=JANUARY, second=FEBRUARY)
    groups = shop.compare(first="region=North", second="region=south")
    assert [(row["rule"], row["count_after"]) for row in groups] == [
        (row["rule"], row["count_after"]) for row in periods
    ]
    assert all("where region=South, against" in row["sentence"] for row in groups)
    assert "rose" not in repr(groups)


def test_about_and_top_shorten_the_list(shop):
    about = shop.compare(first=JANUARY, second=FEBRUARY, about="p10")
    assert [row["kind"] for row in about] == ["product", "pair"]
    assert "no clear difference in its own sales" in repr(
        shop.compare(first=JANUARY, second=FEBRUARY, about="p3")
    )
    with pytest.raises(relmine.InputError, match="takes a product"):
        shop.compare(first=JANUARY, second=FEBRUARY, about="region=North")
    best = shop.compare(first="..2025-01-31", second="2025-01-31..", top=1)
    assert [row["kind"] for row in best] == ["link", "product", "pair"]


def test_a_result_is_drawn_and_read_back(shop, tmp_path):
    found = shop.compare(
        first=JANUARY, second=FEBRUARY, output=tmp_path / "a.parquet", plot=tmp_path / "a.svg"
    )
    assert repr(relmine.load_result(tmp_path / "a.parquet")) == repr(found)
    assert "Product: p10" in (tmp_path / "a.svg").read_text()


@pytest.mark.parametrize(
    ("first", "second", "cause"),
    [
        (JANUARY, None, "needs `first` and `second`"),
        (JANUARY, "2025-01-30..2025-03-02", "overlap in 1[0-9][0-9] of the baskets"),
        (JANUARY, "region=North", "overlap"),
        (JANUARY, "2026-01-01..2026-02-01", "has no baskets. The baskets run from 1 January to 1 March 2025"),
        (JANUARY, "region=West", "region has the values North and South"),
        (JANUARY, "2025-03-01..2025-02-01", "later than its start"),
        (JANUARY, "colour=red", "no attribute 'colour'. These baskets have .*region"),
        (JANUARY, "February", "give a period"),
        (JANUARY, "..", "give a period"),
    ],
)
def test_bad_sides_are_refused(shop, first, second, cause):
    with pytest.raises(relmine.InputError, match=cause):
        shop.compare(first=first, second=second)


def test_periods_need_dates_and_groups_need_no_customers(lines):
    bare = relmine.connect(lines[["order_id", "item", "region"]])
    with pytest.raises(relmine.InputError, match="needs dates"):
        bare.compare(first=JANUARY, second=FEBRUARY)
    assert named(bare.compare(first="region=North", second="region=South"), "link") == {("new", "p16", "p17")}


def test_one_customers_new_habit_is_no_rise():
    lines = shop_lines(0, 60)
    late = lines[lines["sold_at"] >= "2025-01-31"].drop_duplicates("order_id")[::150]
    own = late.assign(order_id=late["order_id"] + 10**6, item="figs")
    rows = [
        relmine.connect(pd.concat([lines, added]), attributes=["none"]).compare(
            first=JANUARY, second=FEBRUARY
        )
        for added in (own, own.assign(customer_id=7))
    ]
    assert [named(each, "product") for each in rows] == [{("rose", "figs")}, set()]


def test_a_large_difference_among_few_customers_is_a_near_miss():
    lines = shop_lines(0, 60)
    late = lines[lines["sold_at"] >= "2025-01-31"].drop_duplicates("order_id")[::40][:66]
    own = late.assign(order_id=late["order_id"] + 10**6, item="figs", customer_id=np.arange(66) % 22 + 10**6)
    shop = relmine.connect(pd.concat([lines, own]), attributes=["none"])
    found = shop.compare(first=JANUARY, second=FEBRUARY)
    [miss] = found.info.near_misses
    assert (len(found), miss["rule"], miss["count_before"], miss["count_after"]) == (0, "figs", 0, 66)
    assert "figs was in 66 baskets" in repr(found).partition("Nearest misses")[2]
    assert shop.compare(first=JANUARY, second=FEBRUARY, about="p3").info.near_misses == []


@pytest.mark.parametrize("early", [0, 4])
def test_a_launch_is_a_rise_of_products_and_no_change_of_their_link(early):
    lines = shop_lines(0, 60)
    orders = lines.drop_duplicates("order_id")
    chosen = pd.concat([orders[:early], orders[orders["sold_at"] >= "2025-01-31"][::20]])
    shop = relmine.connect(pd.concat([lines, chosen.assign(item="gin"), chosen.assign(item="tonic")]))
    found = shop.compare(first=JANUARY, second=FEBRUARY)
    assert (named(found, "link"), named(found, "product")) == (set(), {("rose", "gin"), ("rose", "tonic")})


def test_a_job_says_the_same_and_alerts_only_on_links(shop, lines, tmp_path):
    folder = Folder(tmp_path)
    folder.holds(lines)
    step = '[[steps]]\ncommand = "compare"\nfirst = "weekday=Monday"\nsecond = "weekday=Friday"\n'
    job = folder.runs(more=f"max_length = 2\n{step}")
    relmine.run(job, as_of="2025-01-31")
    [change] = relmine.run(job, as_of="2025-03-02")
    link = shop.compare(first=JANUARY, second=FEBRUARY)[0]
    assert change["sentence"].split("itself")[0] == link["sentence"].split("itself")[0]
    assert (change["alert"], change["q_value"] < 0.05, change["size"] > 5) == (True, True, True)
    # Version 0.1.0 kept no sentences.
    with duckdb.connect(folder.store) as store:
        store.execute("""UPDATE steps SET info = json_merge_patch(info, '{"evidence": null}')""")
    [older] = relmine.diff(folder.store)
    assert older["sentence"] == change["sentence"].rpartition(":")[0] + "."


def test_the_count_at_another_odds_ratio_keeps_the_margins():
    # With all margins at 50, the table 40, 40, 10, 10 has an odds ratio of 16. Each cell has half a basket more.
    assert count_at(np.full((4, 1), 25.0), np.log([16.0])) == pytest.approx(39.5)


def test_without_customers_the_z_is_that_of_two_proportions():
    held = [csr_array([[30.0]]), csr_array([[70.0]])]
    # The pooled share is a half, so the variance is 1/4 * 2/100.
    assert clustered_z(held, [np.array([100.0])] * 2) == pytest.approx(0.4 / np.sqrt(0.005))


def test_the_demos_december_change_is_found(demo_shop):
    found = relmine.connect(demo_shop).compare(
        first="2025-11-01..2025-12-01", second="2025-12-01..2026-01-01"
    )
    assert named(found, "link") == {("new", *sorted(CHANGE))}


def halves(lines, customer, seed):
    """Compare two random halves of the customers."""
    people = np.sort(lines[customer].dropna().unique())
    half = pd.Series(np.random.default_rng(seed).choice(["a", "b"], len(people)), people)
    shop = relmine.connect(lines.assign(half=lines[customer].map(half)), customer=customer)
    return shop.compare(first="half=a", second="half=b")


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
def test_random_halves_of_the_demos_customers_do_not_differ(demo_shop, seed):
    with duckdb.connect(demo_shop, read_only=True) as shop:
        lines = shop.sql("""
            SELECT o.*, p.name AS item FROM order_items JOIN orders o USING (order_id)
            JOIN products p USING (product_id)""").df()
    found = halves(lines, "customer_id", seed)
    assert (list(found), found.info.examined > 2) == ([], True)


@pytest.fixture(scope="module")
def journey(data):
    folder = data / "completejourney"
    return duckdb.sql(f"""
        SELECT basket_id, household_id, store_id, transaction_timestamp, product_category AS item
        FROM '{folder}/transactions.parquet' JOIN '{folder}/products.parquet' USING (product_id)
        WHERE quantity > 0 AND item IS NOT NULL""").df()


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
def test_random_halves_of_complete_journeys_households_do_not_differ(journey, seed):
    found = halves(journey, "household_id", seed)
    assert (list(found), found.info.examined > 500) == ([], True)


@pytest.mark.slow
def test_baking_needs_and_canned_milk_rose_with_their_products(journey):
    quarters = {"first": "2017-07-01..2017-10-01", "second": "2017-10-01..2018-01-01"}
    found = relmine.connect(journey).compare(**quarters, about="canned milk")
    [row] = [row for row in found if "BAKING NEEDS" in row["rule"]]
    assert (row["kind"], row["change"], row["count_before"], row["count_after"]) == ("pair", "rose", 43, 222)
