"""`audience --measure` reads a saved list back, and its intervals hold the truth."""

import csv
import json
from datetime import date

import numpy as np
import openpyxl
import pytest
from click.testing import CliRunner
from pyarrow import parquet

import relmine
from relmine.cli.commands import app
from relmine.commands.audience.intervals import difference
from tests.support import table

KEYS = [f"{number:03}" for number in range(1, 41)]
ODD_KEYS = ["=1+1", "a|b", "Zoë, Ltd", "x_y*", 'say "hi"']
MODEL = {"basket": "order_id", "item": "product", "customer": "customer_id"}


def sales(keys):
    """Everyone buys bread in January, and every other customer buys tea for 3 in March."""
    rows = [(key, date(2025, 1, 5), "bread", 1.0) for key in keys] + [("own", date(2025, 1, 9), "tea", 3.0)]
    rows += [(key, date(2025, 3, 2), "tea", 3.0) for key in keys[::2]]
    return table("order_id customer_id ordered_at product amount", *((n, *row) for n, row in enumerate(rows)))


def write_list(keys, path):
    """Save a list, and return the customers, buyers and revenue that each group should then show."""
    listed = relmine.connect(sales(keys), until="2025-02-01", **MODEL).audience(
        about="tea", holdout=0.4, output=path
    )
    expected = {}
    for group in ("contact", "holdout"):
        members = {row["customer"] for row in listed if row["group"] == group}
        buyers = len(members & set(keys[::2]))
        expected[group] = (len(members), buyers, 3.0 * buyers)
    return expected


def measure(keys, path):
    return relmine.connect(sales(keys), **MODEL).audience(about="tea", measure=path, since="2025-02-01")


def figures(rows):
    return {row["group"]: (row["customers"], row["buyers"], row["revenue"]) for row in rows}


@pytest.mark.parametrize("suffix", ["csv", "json", "parquet", "xlsx", "md", "txt"])
def test_a_list_is_read_in_every_format(suffix, tmp_path):
    keys = [*ODD_KEYS, *KEYS, "7"]
    expected = write_list(keys, path := tmp_path / f"list.{suffix}")
    result = measure(keys, path)
    assert figures(result) == expected
    assert "no order at all" not in repr(result)


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_a_list_is_read_after_a_spreadsheet_dropped_its_zeros(suffix, tmp_path):
    keys = [*KEYS, "Zoë, Ltd"]
    expected = write_list(keys, tmp_path / "list.csv")
    with (tmp_path / "list.csv").open(encoding="utf-8-sig") as file:
        rows = [[int(cell) if cell.isdigit() else cell for cell in row] for row in csv.reader(file)]
    path = tmp_path / f"saved.{suffix}"
    if suffix == "csv":
        with path.open("w", encoding="cp1252", newline="") as file:
            csv.writer(file, delimiter=";").writerows([*rows, [""] * 4])
    else:
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save(path)
    result = measure(keys, path)
    assert figures(result) == expected
    assert "no order at all" not in repr(result)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("customer,group\n7,contact\n8,holdout", "could be '007' or '7'"),
        ("customer,group\n1.23457E+11,contact\n8,holdout", "has rounded the keys"),
        ("customer,group\n001,contact\n001,holdout", "in both groups"),
        ("customer,group\n001,contact", "has no holdout"),
        ("customer,group\n001,mailed", "in the group 'mailed'"),
        ("customer,group\nx,contact\ny,holdout", "none of the customers"),
        ("name,score\nx,1", "not a list that audience wrote"),
        ("", "not a list that audience wrote"),
    ],
)
def test_a_list_that_cannot_be_trusted_is_refused(text, cause, tmp_path):
    (path := tmp_path / "list.csv").write_text(text)
    with pytest.raises(relmine.InputError, match=cause):
        measure([*KEYS, "7"], path)


def test_the_shell_and_a_job_measure_from_a_date(tmp_path):
    expected = write_list(KEYS, tmp_path / "list.csv")
    parquet.write_table(sales(KEYS), source := tmp_path / "sales.parquet")
    words = [
        "audience",
        source,
        "--about",
        "tea",
        "--measure",
        tmp_path / "list.csv",
        "--since",
        "2025-02-01",
    ]
    done = CliRunner().invoke(app, [*map(str, words), "--basket", "order_id", "--format", "json"])
    assert figures(json.loads(done.stdout)["rows"]) == expected
    assert "no order at all" not in done.stderr
    (tmp_path / "job.toml").write_text(
        'name = "tea"\nsource = "sales.parquet"\nstore = "runs.duckdb"\n[model]\nbasket = "order_id"\n'
        '[[steps]]\ncommand = "audience"\nabout = "tea"\nmeasure = "list.csv"\nsince = 2025-02-01\n'
        'output = "effect.parquet"\n'
    )
    relmine.run(tmp_path / "job.toml")
    saved = relmine.load_result(tmp_path / "effect.parquet")
    assert figures(saved) == expected
    assert "no order at all" not in repr(saved)
    assert saved.plot().to_dict()


def test_the_interval_for_buyers_is_newcombes():
    # 56 of 70 against 48 of 80 is the first example in Newcombe (1998).
    found = difference(1.0 * (np.arange(70) < 56), 1.0 * (np.arange(80) < 48))
    assert found == pytest.approx((0.2, 0.0524, 0.3339), abs=1e-4)


@pytest.mark.parametrize(
    ("sizes", "rates", "skew", "larger"),
    [
        ((900, 100), (0.08, 0.05), 1.0, 1.0),
        ((4500, 500), (0.06, 0.04), 1.5, 1.0),
        ((1800, 200), (0.1, 0.1), 1.0, 1.3),
        ((500, 500), (0.1, 0.1), 1.2, 1.0),
        ((1800, 200), (0.3, 0.2), 1.0, 0.8),
    ],
)
def test_the_intervals_hold_the_truth_about_95_times_in_100(sizes, rates, skew, larger):
    rng = np.random.default_rng(0)
    truths = rates[0] - rates[1], (larger * rates[0] - rates[1]) * np.exp(skew**2 / 2)
    held = []
    for _ in range(1000):
        contact, holdout = (1.0 * (rng.random(size) < rate) for size, rate in zip(sizes, rates, strict=True))
        spent = (
            larger * contact * rng.lognormal(0, skew, sizes[0]),
            holdout * rng.lognormal(0, skew, sizes[1]),
        )
        found = difference(contact, holdout), difference(*spent)
        held.append([each.low <= truth <= each.high for each, truth in zip(found, truths, strict=True)])
    assert np.mean(held, axis=0) == pytest.approx([0.95, 0.95], abs=0.025)
