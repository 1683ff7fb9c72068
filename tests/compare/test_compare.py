"""`compare` finds what was planted, tells links from products, and finds nothing in noise."""

import duckdb
import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from scipy.stats import binom, fisher_exact, norm

import relmine
from relmine.shop.planted import CHANGE
from relmine.significance.changes import count_at
from relmine.significance.rates import clustered_z, customer_weights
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
        (JANUARY, "2025-03-01..2025-03-01", "later than its start"),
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
    own = late.assign(order_id=late["order_id"] + 10**6, item="figs", customer_id=np.arange(66) % 11 + 10**6)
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


def test_without_customers_the_z_is_near_that_of_fishers_test():
    held = [csr_array([[30.0]]), csr_array([[70.0]])]
    exact = norm.isf(fisher_exact([[70, 30], [30, 70]], alternative="greater").pvalue)
    z = clustered_z(held, [np.array([100.0])] * 2, np.ones(1))
    assert z == pytest.approx(exact, rel=0.02)


def z_of(bought, baskets, is_second):
    """`bought` has a row for each product and a column for each known customer."""
    held = [csr_array(np.pad(bought * side, ((0, 0), (1, 0)))) for side in (~is_second, is_second)]
    trials = [np.append(0.0, baskets * side) for side in (~is_second, is_second)]
    return clustered_z(held, trials, customer_weights(trials[0] + trials[1]))


@pytest.mark.parametrize(("among_many", "among_few"), [(40, 6), (40, 12), (800, 0), (800, 2)])
def test_a_small_groups_z_is_near_that_of_the_exact_tail(among_many, among_few):
    # Of 4,000 customers with one basket each, 100 are the small group, so a buyer is among them one time in 40.
    bought = np.zeros((1, 4000))
    bought[0, :among_few] = bought[0, 100 : 100 + among_many] = 1
    buyers = binom(among_many + among_few, 1 / 40)
    exact = norm.isf(buyers.sf(among_few - 1)) if among_many == 40 else norm.ppf(buyers.cdf(among_few))
    assert z_of(bought, np.ones(4000), np.arange(4000) < 100) == pytest.approx(exact, rel=0.12)


@pytest.mark.parametrize("group", [10, 80, 1000])
def test_random_groups_of_uneven_customers_reach_a_large_z_no_more_often_than_is_due(group):
    chance = np.random.default_rng(group)
    baskets = np.ceil(chance.lognormal(0.7, 1.2, 2000)).astype(int)
    bought = chance.binomial(baskets, chance.beta(0.05, 2, (500, 2000))).astype(float)
    z = np.concatenate([z_of(bought, baskets, chance.permutation(2000) < group) for _ in range(20)])
    assert (np.abs(z) > 3).sum() <= binom.isf(0.01, len(z), 2 * norm.sf(3))


def test_the_demos_december_change_is_found(demo_shop):
    found = relmine.connect(demo_shop).compare(
        first="2025-11-01..2025-12-01", second="2025-12-01..2026-01-01"
    )
    assert named(found, "link") == {("new", *sorted(CHANGE))}


def halves(lines, customer, seed, share=0.5):
    """Compare a random share of the customers with the rest."""
    people = np.sort(lines[customer].dropna().unique())
    half = pd.Series(
        np.random.default_rng(seed).choice(["a", "b"], len(people), p=[1 - share, share]), people
    )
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
@pytest.mark.parametrize(("seed", "share"), [(0, 0.5), (1, 0.5), (2, 0.04)])
def test_random_groups_of_complete_journeys_households_do_not_differ(journey, seed, share):
    found = halves(journey, "household_id", seed, share)
    assert (list(found), found.info.examined > 500) == ([], True)


@pytest.mark.slow
def test_baking_needs_and_canned_milk_rose_with_their_products(journey):
    quarters = {"first": "2017-07-01..2017-10-01", "second": "2017-10-01..2018-01-01"}
    found = relmine.connect(journey).compare(**quarters, about="canned milk")
    [row] = [row for row in found if "BAKING NEEDS" in row["rule"]]
    assert (row["kind"], row["change"], row["count_before"], row["count_after"]) == ("pair", "rose", 43, 222)


@pytest.mark.slow
def test_what_france_hardly_buys_and_what_it_favours_are_found(data):
    shop = relmine.connect(data / "online_retail" / "online_retail.csv.gz")
    found = named(shop.compare(first="Country=United Kingdom", second="Country=France", top=0), "product")
    assert {
        ("fell", "WHITE HANGING HEART T-LIGHT HOLDER"),
        ("rose", "PLASTERS IN TIN WOODLAND ANIMALS"),
    } <= found
