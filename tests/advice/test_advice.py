import json
import shlex

import pytest

import relmine
from tests.support import run, singles, table


def test_an_empty_result_has_every_column_and_says_what_bound():
    shop = relmine.connect([["a", "b"]] * 12 + [["a"]] * 28 + [["b"]] * 36 + [["c"]] * 24)
    found = shop.rules(min_support=0.2)
    assert (len(found), found.to_pandas().columns[2], len(found.to_pandas().columns)) == (0, "consequent", 10)
    assert "minimum support of 20 baskets (20%): the commonest, b → a, is in 12" in found.info.notes[0]
    assert found.info.notes[1].endswith("relmine.connect(source).rules(min_count=10, min_confidence=0.25)")
    assert "`min_confidence` 0.5: the best pair, a → b, has 0.3" in shop.rules().info.notes[0]
    assert (
        "`min_lift` 2: the best pair, b → a, has 0.625"
        in shop.rules(min_confidence=0, min_lift=2).info.notes[0]
    )
    assert "the commonest, b, is in 48" in shop.itemsets(min_support=0.5).info.notes[0]


def test_no_count_below_ten_is_suggested():
    notes = relmine.connect([["a", "b"]] * 9 + [[n] for n in range(2000)]).rules().info.notes
    assert "is in 9" in notes[0]
    assert "too little data" in notes[1]


@pytest.mark.slow
def test_the_command_suggested_for_complete_journey_gives_rules(data):
    empty = run("rules", data / "completejourney", "--format", "json")
    assert (empty.returncode, json.loads(empty.stdout)["rows"]) == (0, [])
    promise, _, command = empty.stderr.splitlines()[-1].partition(": relmine ")
    rows = json.loads(run(*shlex.split(command), "--format", "json").stdout)["rows"]
    assert promise.endswith(f"gives {len(rows)} rules")


def test_outsized_baskets_are_named_with_the_option_that_leaves_them_out(engine):
    usual = [["tea", "jam", f"x{n % 50}"] for n in range(500)]
    wholesale = [[f"x{n}" for n in range(50)]] * 12
    [note] = relmine.connect(usual + wholesale, engine=engine).itemsets(max_length=2).info.notes
    assert "12 baskets" in note and "91% of all pairs" in note and "max_basket_size=30" in note
    assert relmine.connect(usual, engine=engine).itemsets().info.notes == []


@pytest.mark.parametrize(
    ("shared", "which"), [("Postage", "with Postage"), ("tote bag", "of more than 30 items")]
)
def test_a_charge_can_mark_the_outsized_baskets_but_a_product_cannot(shared, which):
    usual = [["tea", "jam", f"x{n % 50}"] for n in range(500)]
    wholesale = [[shared, *(f"x{n}" for n in range(50))]] * 12
    note = relmine.connect(usual + wholesale).itemsets(max_length=2).info.notes[-1]
    assert note.startswith(f"The 12 baskets {which} ")


def test_online_retails_postage_is_found_out(data):
    note = relmine.connect(data / "online_retail/online_retail.csv.gz").rules(min_support=0.02).info.notes[-1]
    assert "70% of all pairs" in note
    assert "exclude_baskets_with='DOTCOM POSTAGE'" in note


def test_inspect_describes_the_demo_shop(demo_shop):
    found = relmine.connect(demo_shop).inspect()
    info = found.info
    assert [each["name"] for each in info.attributes] == [
        "age",
        "gender",
        "region",
        "income",
        "channel",
        "store_id",
        "weekday",
        "daypart",
    ]
    assert list(info.attributes[0]["values"])[:2] == ["18-24", "25-34"]
    assert sum(info.orders_by_hour) == info.sizes["baskets"] == 50_000
    assert info.item_levels == ["products.category", "products.department"]
    assert "   └─ customers" in repr(found)
    assert run(*shlex.split(info.suggestion["command"])[1:]).stdout.count("→") >= 10


def test_inspect_reports_problems_that_would_stop_other_commands():
    source = {
        "lines": table(
            "order_id sku description quantity",
            *[
                (1, "A", "Tea", 1),
                (1, "B", "tea", 1),
                (2, "A", "Tea bags", 1),
                (2, "B", "tea", -1),
                (3, "A", "Tea", 1),
            ],
        ),
        "orders": table("order_id customer_id", (1, 7), (2, 8)),
        "customers": table("customer_id age", (7, 30), (7, 31)),
    }
    problems = " ".join(relmine.connect(source).inspect().info.problems)
    for expected in (
        "customer_id 7 appears 2 times",
        "orders has no row",
        "returns",
        "'Tea' and 'Tea bags'",
        "'Tea' and 'tea'",
    ):
        assert expected in problems


def test_identifiers_names_and_contact_details_are_never_offered():
    people = [
        (n, f"name {n % 2}", f"{n % 2}@example.org", f"0{n % 2}", n % 2, "gold" if n % 2 else "iron")
        for n in range(20)
    ]
    source = {
        "lines": table(
            "order_id item customer_id colour",
            *((n // 2, n % 3, n // 2 % 20, "ab"[n % 2]) for n in range(200)),
        ),
        "customers": table("customer_id last_name reach_me zip card_no tier", *people),
    }
    assert [each["name"] for each in relmine.connect(source).inspect().info.attributes] == ["tier"]


def test_a_saved_model_is_read_back_and_can_be_overruled(demo_shop, tmp_path):
    path = tmp_path / "model.toml"
    given = relmine.connect(demo_shop, attributes=["income"], bins={"income": "quantile:3"}, exclude=["milk"])
    given.inspect(save=path)
    assert list(relmine.connect(demo_shop, model=path).itemsets()) == list(given.itemsets())
    overruled = singles(relmine.connect(demo_shop, model=path, item="department", attributes=["gender"]))
    assert {"produce", "gender=female"} <= set(overruled)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("tabel = 'x'", "Did you mean 'table'"),
        ("item = ", "not valid TOML"),
        ("basket = 1", "`basket` cannot be 1"),
    ],
)
def test_a_wrong_model_file_is_named(text, message, tmp_path):
    (tmp_path / "m.toml").write_text(text)
    with pytest.raises(relmine.InputError, match=rf"m\.toml.*{message}"):
        relmine.connect([["a"]], model=tmp_path / "m.toml")
