"""Every command, on each odd table, gives the answer or the refusal that is stated here."""

import csv
import io
import json
from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from operator import itemgetter

import numpy as np
import openpyxl
import pyarrow as pa
import pytest
from pyarrow import parquet

import relmine

pytestmark = pytest.mark.slow

LONG = "x" * 20_000
FOREIGN = "молоко 牛奶 حليب 🥛\x1b[31m"
NOON = datetime(2025, 1, 3, 12)
SCHEMA = pa.schema(
    {
        "order_id": pa.int64(),
        "item": pa.string(),
        "customer_id": pa.int64(),
        "sold_at": pa.timestamp("us"),
        "price": pa.float64(),
        "age": pa.int64(),
    }
)
TABLES = {
    "empty": [],
    "one_row": [(1, "a", 1, NOON, 1.0, 30)],
    "all_null": [(None,) * 6] * 3,
    "only_keys": [(n, None, None, None, None, None) for n in range(20) for _ in range(2)],
    "all_alike": [(n, item, n, NOON, 1.0, 30) for n in range(40) for item in "ab"],
    "extreme": [
        (n, item, n, NOON, price, -(2**62) * (n % 2))
        for n in range(40)
        for item, price in [("a", np.inf), (LONG, np.nan), (FOREIGN, 1e308)]
    ],
}
WITHOUT_A_CHART = {"inspect", "itemsets", "explain", "recommend"}


@dataclass
class Refused:
    cause: str


def cases(command, options, summary, *, otherwise=None, **outcomes):
    """State what `summary` makes of the result for each table; `otherwise` holds for those not named."""
    assert set(outcomes) <= set(TABLES)
    for table in TABLES:
        outcome = outcomes.get(table, otherwise)
        assert outcome is not None
        name = "-".join([command, *options, table])
        yield pytest.param(table, command, options, summary, outcome, id=name)


def fields(*names):
    return lambda result: list(map(itemgetter(*names), result))


def lines_baskets_items(result):
    sizes = {row["name"]: row["value"] for row in result if row["section"] == "Sizes"}
    return int(sizes["lines"]), int(sizes["baskets"]), int(sizes["items"])


def rows_and_baskets(result):
    return len(result), result.info.baskets


def scores(result):
    return {row["item"]: row["score"] for row in result}


def pairs_by_r_and_n(result):
    return Counter((row["r"], row["n"]) for row in result)


def cluster_sizes(result):
    return sorted(Counter(row["cluster"] for row in result).values())


# Where there are items at all, every basket holds the same ones, so no rule beats chance.
NO_FINDING = {
    "empty": (0, 0),
    "one_row": (0, 1),
    "all_null": (0, 0),
    "only_keys": (0, 20),
    "all_alike": (0, 40),
    "extreme": (0, 40),
}
# A score is the chance of being the next item, which two items that are alike share.
HALF = pytest.approx(0.5)

CASES = [
    *cases(
        "inspect",
        {},
        lines_baskets_items,
        empty=(0, 0, 0),
        one_row=(1, 1, 1),
        all_null=(0, 0, 0),
        only_keys=(40, 20, 0),
        all_alike=(80, 40, 2),
        extreme=(120, 40, 3),
    ),
    *cases(
        "itemsets",
        {"closed": True, "measures": "revenue"},
        fields("items", "count", "revenue"),
        one_row=[(["a"], 1, 1.0)],
        all_alike=[(["a", "b"], 40, 80.0)],
        extreme=[(["a", LONG, FOREIGN], 40, None)],
        empty=[],
        otherwise=Refused("no column looks like one"),
    ),
    *cases(
        "itemsets",
        {"top_k": 3},
        fields("count"),
        one_row=[1],
        all_alike=[40] * 3,
        extreme=[40] * 3,
        otherwise=[],
    ),
    *cases(
        "rules",
        {"measures": "all", "non_redundant": True, "consequent": "*"},
        fields("count", "confidence", "lift", "jaccard"),
        # There is a rule for each ordered pair of items; a second condition adds nothing.
        all_alike=[(40, 1, 1, 1)] * 2,
        extreme=[(40, 1, 1, 1)] * 6,
        otherwise=[],
    ),
    *cases("rules", {"significant": True}, rows_and_baskets, **NO_FINDING),
    *cases("discover", {}, rows_and_baskets, **NO_FINDING),
    *cases("report", {}, rows_and_baskets, **NO_FINDING),
    *cases(
        "explain",
        {"if_": "a", "then": "b"},
        fields("count", "confidence", "lift"),
        all_alike=[(40, 1, 1)],
        otherwise=Refused("no basket holds 'b'"),
    ),
    *cases(
        "recommend",
        {"have": "a"},
        scores,
        one_row={},
        all_alike={"b": 1},
        extreme={LONG: HALF, FOREIGN: HALF},
        otherwise=Refused("no basket holds 'a'"),
    ),
    *cases(
        "recommend",
        {"evaluate": True},
        fields("hits"),
        # Each of the five methods finds the hidden item in the latest fifth of 40 baskets.
        all_alike=[8] * 5,
        extreme=[8] * 5,
        otherwise=Refused("holds two items"),
    ),
    *cases(
        "correlate",
        {},
        fields("a", "b", "r", "n"),
        one_row=[("price", "age", None, 1)],
        all_alike=[("price", "age", None, 80)],
        extreme=Refused("price has numbers beyond"),
        otherwise=[("price", "age", None, 0)],
    ),
    *cases(
        "correlate",
        {"per": "customer", "method": "spearman"},
        pairs_by_r_and_n,
        # Recency, frequency, spend and basket size are constant, and make six pairs.
        one_row={(None, 1): 6},
        all_alike={(None, 40): 6},
        # Age varies, so it is a fifth column. No spend is finite, which empties four of the ten pairs.
        extreme={(None, 40): 6, (None, 0): 4},
        empty={(None, 0): 6},
        # A column with no value is no amount, so there is no spend.
        otherwise={(None, 0): 3},
    ),
    *cases("correlate", {"items": True}, len, otherwise=0),
    *cases(
        "tree",
        {"target": "price"},
        fields("conditions", "prediction", "count"),
        one_row=[([], "1", 1)],
        all_alike=[([], "1", 80)],
        extreme=Refused("price has numbers beyond"),
        otherwise=Refused("no row has a value of price"),
    ),
    *cases(
        "tree",
        {"target_item": "a"},
        fields("conditions", "prediction", "count"),
        one_row=Refused("no customer is left to learn from.*1 customer with nothing but a"),
        all_alike=[([], "yes", 40)],
        extreme=Refused("spend has numbers beyond"),
        otherwise=Refused("no basket holds 'a'"),
    ),
    *cases(
        "cluster",
        {"per": "customer"},
        cluster_sizes,
        one_row=Refused("1 row cannot form 2 clusters"),
        all_alike=[40],
        # Only age varies, and an attribute describes clusters without forming them.
        extreme=[40],
        otherwise=Refused("no customer to cluster"),
    ),
    *cases(
        "cluster",
        {"method": "divisive"},
        cluster_sizes,
        empty=Refused("no row to cluster"),
        one_row=Refused("1 row cannot form 2 clusters"),
        all_null=[3],
        only_keys=[40],
        all_alike=[80],
        extreme=Refused("price has numbers beyond"),
    ),
]


@pytest.mark.parametrize(("table", "command", "options", "summary", "outcome"), CASES)
def test_a_command_answers_or_refuses_as_stated(table, command, options, summary, outcome, tmp_path):
    rows = [dict(zip(SCHEMA.names, row, strict=True)) for row in TABLES[table]]
    shop = relmine.connect(pa.Table.from_pylist(rows, SCHEMA), basket="order_id", item="item")
    method = getattr(shop, command)
    if isinstance(outcome, Refused):
        with pytest.raises(relmine.InputError, match=outcome.cause):
            method(**options)
        return
    result = method(**options)
    assert summary(result) == outcome
    assert "\x1b" not in repr(result)
    check_files(result, tmp_path)
    check_page(result, command, tmp_path / "out.html")
    check_chart(result, command)


@pytest.mark.parametrize("method", ["kmeans", "single", "complete", "average", "ward", "divisive"])
@pytest.mark.parametrize("k", [None, 2, 4])
def test_identical_rows_share_a_cluster(method, k):
    result = relmine.connect(pa.table({"x": [1.5] * 4 + [7.5] * 3})).cluster(method=method, k=k)
    assert [row["cluster"] for row in result] == [1, 1, 1, 1, 2, 2, 2]
    assert result.info.k == 2


def check_files(result, folder):
    """Each format holds all the rows, below a heading where it has one."""

    def written(format):
        path = folder / f"out.{format}"
        result.write(path, format)
        return path

    def text(format):
        return written(format).read_text(encoding="utf-8")

    columns = result.to_arrow().column_names
    assert [list(row) for row in json.loads(text("json"))["rows"]] == [columns] * len(result)
    assert parquet.read_table(written("parquet")).to_pylist() == list(result.sort())
    sheet = map(list, openpyxl.load_workbook(written("xlsx")).worksheets[0].values)
    for heading, *rows in (sheet, csv.reader(io.StringIO(text("csv")))):
        assert [name for name in heading if name != "rule"] == columns
        assert len(rows) == len(result)
    assert sum(line.startswith("|") for line in text("markdown").splitlines()) == 2 + len(result)
    assert "\x1b" not in text("table")


def check_page(result, command, path):
    if command == "report":
        result.write(path)
        reason = "No rule survives testing" if result.info.baskets else "There are no baskets"
        assert reason in path.read_text(encoding="utf-8")
    else:
        with pytest.raises(relmine.InputError, match="only a report"):
            result.write(path)


def check_chart(result, command):
    if len(result) == 0:
        assert "to draw" in result.plot().to_json()
    elif command in WITHOUT_A_CHART:
        with pytest.raises(relmine.InputError, match="can be plotted"):
            result.plot()
    else:
        assert "vega-lite" in result.plot().to_dict()["$schema"]
