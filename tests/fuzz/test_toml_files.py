"""Model files and job files mean what they say, and one wrong value refuses the whole file."""

import inspect
import json
from collections import Counter
from datetime import date

import pytest
import tomli_w
from hypothesis import Phase, example, given, settings
from hypothesis import strategies as st
from pyarrow import parquet

import relmine
from tests import oracle
from tests.fuzz.inputs import (
    ANSWERED,
    ITEMS,
    LINES,
    REFUSED,
    ROWS,
    baskets_of,
    check_garbage,
    glued,
    line_conditions,
)
from tests.support import counts

JOB = {"name": "nightly", "source": "lines.parquet", "store": "runs.duckdb"}
# Each command, with a valid value of the options that it cannot do without.
COMMANDS = {
    "inspect": {},
    "itemsets": {},
    "rules": {},
    "discover": {},
    "explain": {"if_": "tea", "then": "jam"},
    "recommend": {"have": ["tea"]},
    "correlate": {},
    "tree": {"target": "income"},
    "cluster": {},
    "report": {},
}
FITS_NO_OPTION = [{"nested": [{}]}]
WRONG_IN_A_MODEL = [
    ("colour", "red"),
    ("layout", "spiral"),
    ("engine", "steam"),
    ("max_basket_size", 0),
    ("max_basket_size", 2.5),
    ("since", "2025-13-45"),
    ("timezone", "Mars/Olympus"),
    ("encoding", "morse"),
    ("memory_limit", "plenty"),
    ("bins", ["income"]),
]
WRONG_IN_A_STEP = [
    ("command", "dance"),
    ("min_support", "150%"),
    ("min_support", float("nan")),
    ("min_count", -1),
    ("max_length", 0),
    ("sort", "colour"),
    ("format", "papyrus"),
    ("target", "income"),
]
WRONG_IN_A_JOB = [
    ("colour", "red"),
    ("window", "3 fortnights"),
    ("keep", 0),
    ("steps", []),
    ("source", "missing.csv"),
    ("store", "lines.parquet"),
    *((key, FITS_NO_OPTION) for key in ("name", "source", "store", "window", "keep", "model", "steps")),
]


def options_of(function):
    return [name for name in inspect.signature(function).parameters if name not in ("self", "source")]


MODEL_OPTIONS = options_of(relmine.connect)
STEP_OPTIONS = {command: options_of(getattr(relmine.Dataset, command)) for command in COMMANDS}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("toml")
    parquet.write_table(LINES, path / "lines.parquet")
    return path


def saved(values, path):
    path.write_text(tomli_w.dumps(values), encoding="utf-8")
    return path


def itemsets_by(model, folder):
    return relmine.connect(LINES, model=saved(model, folder / "model.toml")).itemsets()


def checked(folder, step, top=None):
    job = JOB | {"steps": [step]} | (top or {})
    return relmine.run(saved(job, folder / "job.toml"), check=True)


@st.composite
def models(draw):
    """Draw a valid model, and work out the baskets that it leaves."""
    model = {"basket": ["order_id"], "item": "item"}
    rows = ROWS
    if draw(st.booleans()):
        since = date(2025, 1, draw(st.integers(1, 7)))
        until = date(2025, 1, draw(st.integers(8, 16)))
        model |= {"since": since, "until": until.isoformat()}
        rows = [row for row in rows if since <= row.sold_at < until]
    if draw(st.booleans()):
        condition = draw(line_conditions)
        model["where"] = condition.sql
        rows = [row for row in rows if condition.holds(row._asdict())]
    if draw(st.booleans()):
        model["max_basket_size"] = draw(st.integers(1, 3))
        sizes = Counter(row.order_id for row in rows)
        rows = [row for row in rows if sizes[row.order_id] <= model["max_basket_size"]]
    elif draw(st.booleans()):
        model["exclude"] = [draw(st.sampled_from(ITEMS))]
        rows = [row for row in rows if row.item not in model["exclude"]]
    return model, baskets_of(rows)


@settings(max_examples=8)
@given(models())
def test_a_model_file_chooses_the_baskets(folder, drawn):
    model, baskets = drawn
    assert counts(itemsets_by(model, folder)) == oracle.itemsets(baskets, 1)


@settings(max_examples=2)
@given(models())
def test_one_wrong_value_refuses_a_model_file(folder, drawn):
    model, _ = drawn
    for key, value in [*WRONG_IN_A_MODEL, *((key, FITS_NO_OPTION) for key in MODEL_OPTIONS)]:
        with pytest.raises(relmine.InputError, match=key.replace("_", ".")):
            itemsets_by(model | {key: value}, folder)


# Shrinking a failure would run the job hundreds of times.
@settings(max_examples=2, phases=[Phase.generate])
@given(models(), st.integers(1, 3), st.integers(1, 3))
def test_a_job_writes_what_its_step_asks_for(tmp_path_factory, drawn, min_count, max_length):
    model, baskets = drawn
    folder = tmp_path_factory.mktemp("job")
    parquet.write_table(LINES, folder / "lines.parquet")
    step = {"command": "itemsets", "min_count": min_count, "max_length": max_length, "output": "out.json"}
    relmine.run(saved(JOB | {"model": model, "steps": [step]}, folder / "job.toml"))
    found = json.loads((folder / "out.json").read_text())["rows"]
    assert counts(found) == oracle.itemsets(baskets, min_count, max_length)


@pytest.mark.parametrize("command", COMMANDS)
@settings(max_examples=2)
@given(drawn=models(), keep=st.integers(1, 99))
def test_a_valid_job_passes_the_check(folder, command, drawn, keep):
    step = {"command": command, **COMMANDS[command]}
    assert "is valid" in checked(folder, step, {"model": drawn[0], "keep": keep}).info.notes[0]


@pytest.mark.parametrize("command", COMMANDS)
def test_a_step_refuses_a_value_that_fits_no_option(folder, command):
    for key in sorted(set(STEP_OPTIONS[command]) - {"test"}):
        step = {"command": command, **COMMANDS[command], key: FITS_NO_OPTION}
        with pytest.raises(relmine.InputError, match=key.strip("_").replace("_", ".")):
            checked(folder, step)


def test_the_check_refuses_test_rows_that_are_no_source(folder):
    with pytest.raises(relmine.InputError):
        checked(folder, {"command": "tree", "target": "income", "test": 5})


@settings(max_examples=2)
@given(models())
def test_one_wrong_value_refuses_a_job_file(folder, drawn):
    step = {"command": "rules", **drawn[0]}
    assert "is valid" in checked(folder, step).info.notes[0]
    for key, value in [*WRONG_IN_A_STEP, *WRONG_IN_A_MODEL]:
        with pytest.raises(relmine.InputError, match="step"):
            checked(folder, step | {key: value})
    for key, value in WRONG_IN_A_JOB:
        with pytest.raises(relmine.InputError, match=r"job\.toml"):
            checked(folder, step, {key: value})


scalars = st.one_of(
    glued("item", "income", "none", "2025-01-01", "${", "UTC", "a/", *"a=,1% *\0}", most=3),
    st.sampled_from([0, -1, 2, 10**18, 0.5, float("nan"), float("inf"), True, False]),
    st.dates(),
)
values = st.one_of(
    scalars,
    st.lists(scalars, max_size=2),
    st.dictionaries(st.sampled_from(["income", ""]), scalars, max_size=1),
)


def garbage(keys, most=2):
    return st.dictionaries(st.sampled_from(keys), values, max_size=most)


@st.composite
def garbage_steps(draw):
    command = draw(st.sampled_from(list(COMMANDS)))
    return {"command": command, **COMMANDS[command], **draw(garbage(STEP_OPTIONS[command] + MODEL_OPTIONS))}


@settings(max_examples=20)
@given(garbage(MODEL_OPTIONS), st.none())
@example({"timezone": "UTC"}, ANSWERED)
@example({"timezone": "\0"}, REFUSED)
def test_garbage_models_raise_no_foreign_error(folder, model, expected):
    check_garbage(lambda: itemsets_by(model, folder), expected)


@settings(max_examples=30)
@given(garbage_steps(), garbage([*JOB, "window", "keep", "model", "steps"], most=1), st.none())
@example({"command": "rules"}, {"keep": 2}, ANSWERED)
@example({"command": "rules"}, {"steps": "${"}, REFUSED)
def test_garbage_jobs_raise_no_foreign_error(folder, step, top, expected):
    check_garbage(lambda: checked(folder, step, top), expected)
