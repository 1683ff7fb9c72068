from dataclasses import dataclass

import pyarrow as pa
import pytest

import relmine
from relmine.api import COMMANDS
from relmine.commands import CommandOptions
from relmine.options.declare import option
from relmine.output.result import Info, Result

BASKETS = [["b", "C"], ["b", "a"], ["b", "C"]]


def test_every_command_can_sort():
    assert all("sort" in command.options.spellings() for command in COMMANDS.values())


def test_top_keeps_the_first_of_all_findings_in_that_order(demo_shop):
    with relmine.connect(demo_shop).snapshot() as shop:
        counts = sorted(row["count"] for row in shop.discover(top=0))
        found = shop.discover(sort="count:asc", top=3)
    assert [row["count"] for row in found] == counts[:3]
    assert [row["count"] for row in found.best(2)] == counts[:2]


@pytest.mark.parametrize(("order", "expected"), [("items", ["a", "b"]), ("items:desc", ["C", "b"])])
def test_names_sort_from_a_whatever_their_case(order, expected):
    found = relmine.connect(BASKETS).itemsets(max_length=1, sort=order, top=2)
    assert [row["items"][0] for row in found] == expected
    assert found.info.thresholds["top"] == 2


def test_a_wrong_field_lists_the_right_ones():
    with pytest.raises(relmine.InputError, match="Choose section, name or value"):
        relmine.connect(BASKETS).inspect(sort="lift")


def test_top_is_suggested_only_where_it_exists():
    assert "top=0" in list(relmine.connect(BASKETS).itemsets().lines(rows=1))[-1]
    assert "top" not in list(Result(pa.table({"n": [1, 2]}), Info(notes=[])).lines(rows=1))[-1]


def test_an_option_cannot_have_the_name_of_a_method():
    with pytest.raises(TypeError, match=r"clashes with Options\.given"):

        @dataclass(frozen=True, kw_only=True)
        class Clashing(CommandOptions):
            given: bool = option(False, "", "")
