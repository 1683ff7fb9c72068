"""A snapshot gives the source's own answers without the source."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest
from pyarrow import parquet

import relmine
from relmine import snapshot
from relmine.baskets import baskets
from tests.support import counts, sets, table

QUESTIONS = [
    ("inspect", {}),
    ("itemsets", {"min_count": 20, "measures": "revenue"}),
    ("rules", {"min_count": 8, "min_confidence": 0.3, "antecedent": "age=25-34"}),
    ("discover", {"min_count": 30}),
    ("explain", {"if_": ["age=25-54", "pasta"], "then": "pasta sauce"}),
    ("recommend", {"have": "pasta", "segment": "age=25-34", "for_customer": 3}),
    ("correlate", {"per": "customer"}),
    ("correlate", {"items": True}),
    ("tree", {"target_item": "pasta"}),
    ("cluster", {"per": "basket", "k": 2}),
]


def assert_same(found, expected):
    pd.testing.assert_frame_equal(found.to_pandas(), expected.to_pandas())
    for entry in ("notes", "model", "sql", "features_sql"):
        assert found.info.get(entry) == expected.info.get(entry)


@pytest.fixture
def folder(small_shop, tmp_path):
    (tmp_path / "shop").mkdir()
    for name, rows in small_shop.items():
        parquet.write_table(rows, tmp_path / "shop" / f"{name}.parquet")
    return tmp_path / "shop"


@pytest.mark.parametrize(
    "model",
    [{}, {"item": "category"}, {"exclude": "milk", "exclude_baskets_with": "salsa", "since": "2025-02-01"}],
)
def test_every_command_answers_after_the_files_are_deleted(folder, model):
    questions = QUESTIONS if "item" not in model else [QUESTIONS[n] for n in (0, 1, 3, 6)]
    shop = relmine.connect(folder, **model)
    expected = [getattr(shop, command)(**options) for command, options in questions]
    with shop.snapshot() as held:
        shutil.rmtree(folder)
        for (command, options), answer in zip(questions, expected, strict=True):
            assert_same(getattr(held, command)(**options), answer)
        assert len(held.recommender().recommend([[]], top=3)) == 3


def test_a_snapshot_of_any_database_gives_its_counts_and_sql_that_runs_there(databases, small_shop):
    source = databases.holding(small_shop)
    shop = relmine.connect(source, where="channel <> 'app'", max_basket_size=12)
    rule = {"if_": ["age=25-54", "daypart=evening", "bananas"], "then": "milk"}
    with shop.snapshot() as held:
        found = held.explain(**rule)
    [expected] = relmine.connect(small_shop, where="channel <> 'app'", max_basket_size=12).explain(**rule)
    assert (found[0]["count"], found[0]["revenue"]) == (expected["count"], pytest.approx(expected["revenue"]))
    assert databases.query(source, found.info.sql)[0]["count"] == expected["count"] > 0


def test_a_later_change_of_the_source_does_not_reach_a_snapshot():
    frame = pd.DataFrame({"order_id": [1, 1, 2], "item": ["a", "b", "a"]})
    with relmine.connect(frame).snapshot() as held:
        frame.loc[2, "item"] = "b"
        assert counts(held.itemsets()) == sets(a=2, b=1, a_b=1)


def test_a_column_that_was_not_read_is_named_with_the_way_to_read_it():
    rows = [(n, item, f"{n % 2}@example.com") for n in range(20) for item in ("tea", "jam")]
    shop = relmine.connect(table("order_id item email", *rows))
    rule = {"if_": "email=0@example.com", "then": "tea"}
    with pytest.raises(relmine.InputError, match=r"did not read email.*columns=\['email'\]"):
        shop.snapshot().explain(**rule)
    assert shop.snapshot(columns=["email"]).explain(**rule)[0]["count"] == 10


def test_a_table_without_baskets_can_be_held_too(tmp_path):
    (path := tmp_path / "people.csv").write_text("person_id,x,y\n1,1,2\n2,2,4\n3,3,6.5\n")
    shop = relmine.connect(path)
    expected = shop.correlate()
    with shop.snapshot() as held:
        path.unlink()
        assert_same(held.correlate(), expected)
        with pytest.raises(relmine.InputError, match="did not read person_id"):
            held.correlate(columns=["x", "person_id"])


def test_a_snapshot_survives_a_refusal_serves_threads_and_says_when_it_is_closed(small_shop):
    with relmine.connect(small_shop).snapshot() as held:
        with pytest.raises(relmine.InputError, match="no basket holds 'caviar'"):
            held.explain(if_="caviar", then="milk")
        with ThreadPoolExecutor(3) as pool:
            found = list(pool.map(lambda _: list(held.rules(min_count=20)), range(6)))
    assert found == [list(relmine.connect(small_shop).rules(min_count=20))] * 6
    with pytest.raises(relmine.InputError, match="closed"):
        held.rules()


def test_a_report_and_the_steps_of_a_job_infer_and_code_the_lines_once(folder, tmp_path, monkeypatch):
    calls = []
    for module, name in ((snapshot, "model_of"), (baskets, "Coding")):
        real = getattr(module, name)
        monkeypatch.setattr(
            module, name, lambda *given, real=real, name=name: calls.append(name) or real(*given)
        )
    relmine.connect(folder).report()
    assert calls == ["model_of", "Coding"]
    calls.clear()
    steps = "".join(f'[[steps]]\ncommand = "{name}"\n' for name in ("rules", "itemsets", "recommend"))
    (job := tmp_path / "job.toml").write_text(f'name = "x"\nsource = "shop"\nstore = "runs.duckdb"\n{steps}')
    relmine.run(job)
    # A first run also reads each of the two models that it freezes, to record the data's health as later runs will see it.
    assert calls == ["model_of", "Coding", "model_of", "model_of"]
