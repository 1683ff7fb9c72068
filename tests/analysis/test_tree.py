import json
from itertools import product

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import relmine
from relmine.caller import calling_from
from tests.support import run, table


def rules(tree):
    return {" and ".join(row["conditions"]): row["prediction"] for row in tree}


def test_football():
    days = product(["cloudy", "rainy", "sunny"], ["cool", "hot", "mild"])
    rows = [(sky, heat, "no" if (sky, heat) == ("sunny", "hot") else "yes") for sky, heat in days]
    assert rules(relmine.connect(table("weather temperature play", *rows)).tree(target="play")) == {
        "weather = cloudy or rainy": "yes",
        "weather = sunny and temperature = cool or mild": "yes",
        "weather = sunny and temperature = hot": "no",
    }


def test_higher_studies():
    cases = product(["yes", "no"], ["passed", "failed"], ["low", "high"])
    rows = [
        (*case, "yes" if case[:2] == ("no", "passed") or case[::2] == ("yes", "low") else "no")
        for case in cases
    ]
    students = table("placed gate package studies", *rows)
    assert relmine.connect(students).tree(target="studies").predict(students) == [row[-1] for row in rows]


def test_quinlans_weather(data):
    tree = relmine.connect(data / "weather/weather.nominal.csv").tree(target="play")
    expected = {"outlook": 0.247, "humidity": 0.152, "windy": 0.048, "temperature": 0.029}
    assert tree.info.gains == pytest.approx(expected, abs=5e-4)
    assert (len(tree), json.dumps(tree.info.tree).count('"children"')) == (5, 8)


@pytest.mark.parametrize("criterion", ["entropy", "gain_ratio"])
def test_numeric_weather(data, criterion):
    found = rules(
        relmine.connect(data / "weather/weather.numeric.csv").tree(target="play", criterion=criterion)
    )
    assert (len(found), found["outlook = sunny and humidity ≤ 80"]) == (5, "yes")


@pytest.mark.parametrize(("criterion", "least"), [("entropy", 0.835), ("gain_ratio", 0.845)])
def test_adult(data, criterion, least):
    tree = relmine.connect(data / "adult/train.parquet").tree(
        target="income", test=data / "adult/test.parquet", criterion=criterion
    )
    assert len(tree) < 100
    assert tree.info.accuracy >= least > tree.info.baseline
    assert (sum(row["count"] for row in tree), np.sum(tree.info.confusion)) == (30_162, 15_060)


def messy(seed, colours):
    chance = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "row_id": range(600),
            "weight": np.where(chance.random(600) < 0.1, np.nan, chance.normal(size=600).round(2)),
            "its 'colour'": chance.choice(np.array(colours, object), 600),
            "legs": chance.integers(0, 9, 600),
            "flies": chance.random(600) < 0.5,
        }
    )
    score = (
        frame["weight"].fillna(2)
        + frame["its 'colour'"].isin(["red", None]) * 2
        + frame["flies"] * frame["legs"] / 3
    )
    return pa.Table.from_pandas(
        frame.assign(score=score, kind=np.where(score + chance.normal(size=600) / 2 > 1.5, "big's", "small"))
    )


@pytest.mark.parametrize("target", ["kind", "score"])
def test_the_sql_predicts_as_the_tree_does_also_for_missing_and_unseen_values(databases, target):
    later = messy(1, ["red", "Red", "it's blue", "unseen", None])
    source = databases.holding({"known": messy(0, ["red", "Red", "it's blue", None]), "later": later})
    columns = ["weight", "its 'colour'", "legs", "flies"]
    tree = relmine.connect(source, table="known").tree(
        target=target, columns=columns, prune="none", max_depth=6
    )
    scored = [
        row["scored"]
        for row in databases.query(source, f"SELECT {tree.info.sql} AS scored FROM later ORDER BY row_id")
    ]
    assert len(tree) > 15
    assert (scored if target == "kind" else list(map(float, scored))) == pytest.approx(tree.predict(later))


def test_regression_finds_a_step():
    x = np.arange(400)
    noise = np.random.default_rng(0).normal(size=400)
    tree = relmine.connect(pd.DataFrame({"x": x, "y": np.where(x <= 100, 10, 50) + noise})).tree(target="y")
    assert rules(tree) == pytest.approx({"x ≤ 100": 10, "x > 100": 50}, abs=0.3)
    assert tree.info.accuracy > 0.95


@pytest.mark.parametrize("rows", [200, 20_000])
def test_noise_is_pruned_away_unless_pruning_is_off(rows):
    chance = np.random.default_rng(rows)
    shop = relmine.connect(
        pd.DataFrame(chance.normal(size=(rows, 4)), columns=list("abcd")).assign(y=chance.random(rows) < 0.5)
    )
    assert len(shop.tree(target="y")) == 1
    assert len(shop.tree(target="y", prune="none", max_depth=6)) > 5


@pytest.mark.parametrize(
    ("shell", "advice"), [(True, "--column 'x / 1e100'"), (False, "columns=['x / 1e100']")]
)
def test_an_error_in_a_worker_thread_is_in_the_callers_terms(shell, advice):
    huge = relmine.connect(table("x z y", (1e200, 1.5, "a"), (2.0, 2.5, "b"), (3.0, 0.5, "a")))
    with calling_from(shell=shell), pytest.raises(relmine.InputError) as refusal:
        huge.tree(target="y")
    assert advice in str(refusal.value)


def test_a_saved_tree_predicts_new_rows(data, tmp_path):
    source, path = data / "weather/weather.numeric.csv", tmp_path / "tree.json"
    assert "├─ outlook = overcast → yes" in run("tree", source, "--target", "play", "--save", path).stdout
    new = table(
        "outlook humidity windy", ("sunny", 90, "TRUE"), ("sunny", 60, None), ("foggy", None, "FALSE")
    )
    assert relmine.load_tree(path).predict(new) == ["no", "yes", "yes"]
    applied = json.loads(run("tree", source, "--apply", path, "--format", "json").stdout)["rows"]
    assert [row["prediction"] for row in applied] == pd.read_csv(source)["play"].tolist()
    path.write_text('{"format": 1, "root": []}')
    with pytest.raises(relmine.InputError, match="is not a tree"):
        relmine.load_tree(path)


def test_a_target_item_does_not_leak_through_the_features():
    chance = np.random.default_rng(0)
    lines = [(n, n, f"x{k}", 1.0) for n in range(2000) for k in range(chance.integers(1, 3))]
    lines += [(n, n, "caviar", 500.0) for n in range(0, 2000, 2)]
    tree = relmine.connect(table("order_id customer_id item amount", *lines)).tree(target_item="caviar")
    assert (len(tree), max(tree.info.gains.values()) < 0.01) == (1, True)


def test_who_buys_a_rare_product_is_still_told(demo_shop):
    tree = relmine.connect(demo_shop).tree(target_item="black tea", per="basket")
    assert any("age > 64" in row["conditions"] and row["prediction"] == "yes" for row in tree)
    assert tree.info.balanced_accuracy > 0.7
