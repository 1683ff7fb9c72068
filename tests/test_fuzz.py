"""Seeded fuzzing of the parsers that we wrote: whatever they are given, they answer or raise one of our errors."""

from contextlib import suppress
from dataclasses import fields

import tomli_w
from hypothesis import example, given, settings
from hypothesis import strategies as st

import relmine
from relmine.infer.ranges import are_neighbours, covered, parse_range, spanning
from relmine.options.commands import COMMANDS
from relmine.options.source import ConnectOptions
from tests.support import singles, table

LINES = table("order_id item income", *((n // 2, "ab"[n % 2], 10.5 * (n // 2)) for n in range(30)))


def glued(*pieces, most=7):
    return st.lists(st.sampled_from(pieces), max_size=most).map("".join)


scalars = st.one_of(
    glued(
        "a",
        "item",
        "income",
        "none",
        "=",
        ",",
        "1",
        "%",
        " ",
        "*",
        "\0",
        "../",
        "2025-01-01",
        "${",
        "}",
        "UTC",
        most=3,
    ),
    st.sampled_from([0, -1, 2, 10**18, 0.5, float("nan"), float("inf"), True, False]),
    st.dates(),
)
values = st.one_of(
    scalars,
    st.lists(scalars, max_size=2),
    st.dictionaries(st.sampled_from(["income", ""]), scalars, max_size=1),
)


def settings_of(*groups):
    return st.dictionaries(
        st.sampled_from([f.name for group in groups for f in fields(group)]), values, max_size=2
    )


@settings(max_examples=40)
@given(
    glued(
        "quantile:",
        "width:",
        "none",
        "3",
        "0",
        "-",
        ".",
        ",",
        "e",
        "999",
        "nan",
        "inf",
        " ",
        "=",
        "²",
        most=5,
    )
)
@example("1e308,1.7e308")
def test_bins(spec):
    with suppress(relmine.InputError):
        found = singles(relmine.connect(LINES, attributes=["income"], bins=[f"income={spec}"]))
        assert sum(count for name, count in found.items() if "=" in name) == 15


@given(*[glued("<", "-", "+", " to ", "1", "2", "0", ".5", "K", "Under ", most=4)] * 2)
@example("<18", "18-24")
def test_ranges(lower, upper):
    if are_neighbours(lower, upper) and (whole := spanning(lower, upper)) != "any" and parse_range(whole):
        assert covered(whole, [lower, upper]) == [0, 1]


@settings(max_examples=30)
@given(
    glued(
        "income",
        "lift",
        "item",
        " > ",
        "1",
        "'",
        '"',
        "(",
        ")",
        ";",
        "--",
        " AND ",
        ":x",
        "%",
        "*",
        ".",
        "SELECT ",
        "[",
        "\\",
    )
)
def test_filters(text):
    for model, own in (
        ({"where": text}, {}),
        ({}, {"having": text}),
        ({}, {"sort": text}),
        ({"exclude": text}, {}),
        ({"query": text}, {}),
    ):
        with suppress(relmine.RelmineError):
            assert len(relmine.connect(LINES, **model).rules(**own)) <= 2


@settings(max_examples=150)
@given(settings_of(ConnectOptions))
def test_model_files(tmp_path_factory, model):
    (path := tmp_path_factory.getbasetemp() / "model.toml").write_text(tomli_w.dumps(model))
    with suppress(relmine.RelmineError):
        assert relmine.connect(LINES, model=path).itemsets().info.baskets <= 30


@settings(max_examples=300)
@given(
    st.dictionaries(
        st.sampled_from(["name", "store", "window", "keep", "model", "steps", "source"]), values, max_size=1
    ),
    st.sampled_from(list(COMMANDS)).flatmap(
        lambda name: settings_of(COMMANDS[name], ConnectOptions).map({"command": name}.__or__)
    ),
)
def test_job_files(tmp_path_factory, fixtures, top, step):
    job = {
        "name": "x",
        "source": str(fixtures / "breakfast.csv"),
        "store": "runs.duckdb",
        "steps": [step],
    } | top
    (path := tmp_path_factory.getbasetemp() / "job.toml").write_text(tomli_w.dumps(job))
    with suppress(relmine.InputError):
        assert "is valid" in relmine.run(path, check=True).info.notes[0]


@settings(max_examples=70)
@given(
    st.lists(
        glued(
            "order_id",
            "item",
            "items",
            "tea",
            "1",
            "0",
            "2.5",
            ",",
            ",",
            ";",
            "\t",
            '"',
            " ",
            "|",
            "[",
            "]",
            "2025-01-03",
        ),
        max_size=6,
    ),
    st.sampled_from([None, "lines", "baskets", "onehot", "table"]),
)
def test_layouts(tmp_path_factory, rows, layout):
    (path := tmp_path_factory.getbasetemp() / "lines.csv").write_text("\n".join(rows))
    with suppress(relmine.RelmineError):
        assert relmine.connect(path, layout=layout).itemsets(max_length=2).info.baskets <= len(rows)
