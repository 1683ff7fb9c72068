import pytest

import relmine
from tests.support import run


def test_the_sql_gives_the_reported_counts_on_every_database(databases, small_shop):
    source = databases.holding(small_shop)
    shop = relmine.connect(source, exclude_baskets_with="salsa", max_basket_size=12, where="channel <> 'app'")
    found = shop.explain(if_=["age=25-54", "daypart=evening", "bananas"], then="milk")
    [row], info = found, found.info
    assert 0 < row["count"] < info.left_count < info.right_count
    reported = {
        "baskets": info.baskets,
        "left_count": info.left_count,
        "right_count": info.right_count,
        "count": row["count"],
    }
    assert databases.query(source, info.sql) == [reported]
    assert sum(part["count"] for part in info.breakdown["month"]) == row["count"]


@pytest.mark.parametrize(
    ("left", "right", "verdict"),
    [
        (["pasta"], "pasta sauce", "Real"),
        (["toothpaste"], "bananas", "Not a finding"),
        (["energy drinks"], "instant noodles", "Explained by age"),
        (["anchovies"], "marshmallows", "Could be chance"),
        (
            ["gender=male", "pasta"],
            "pasta sauce",
            "Not a finding: among baskets of the same size, gender=male",
        ),
    ],
)
def test_the_verdict(demo_shop, left, right, verdict):
    assert relmine.connect(demo_shop).explain(if_=left, then=right).info.verdict.startswith(verdict)


def test_the_terminal_shows_the_two_by_two_table(fixtures):
    shown = run("explain", fixtures / "diapers.csv", "--if", "diaper", "--then", "Beer").stdout
    assert [line.split()[-3:] for line in shown.splitlines()[5:8]] == [
        ["3", "1", "4"],
        ["0", "1", "1"],
        ["3", "2", "5"],
    ]


@pytest.mark.parametrize(
    ("name", "hint"), [("pasta suace", "Did you mean 'pasta sauce'"), ("age=30", "has the values 18-24")]
)
def test_a_mistyped_item_gets_suggestions(small_shop, name, hint):
    with pytest.raises(relmine.InputError, match=hint):
        relmine.connect(small_shop).explain(if_=name, then="pasta")
