"""The same baskets are read from a text file in each layout."""

import csv

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import relmine
from tests import oracle
from tests.fuzz.inputs import ANSWERED, REFUSED, check_garbage, glued
from tests.support import counts

NAMES = ["tea", "rye bread", "jam, red", 'the "best" milk', "crème"]
# The two fixed baskets differ in size and share an item, which tells the layouts apart.
shops = st.lists(st.sets(st.sampled_from(NAMES), min_size=1), max_size=5).map(
    lambda baskets: [{"tea", "rye bread", "crème"}, {"tea"}, *baskets]
)
delimiters = st.sampled_from(",;\t|")


def as_lines(baskets):
    lines = ([order, item] for order, basket in enumerate(baskets) for item in sorted(basket))
    return [["order_id", "item"], *lines]


def as_baskets(baskets):
    return list(map(sorted, baskets))


def as_onehot(baskets):
    return [NAMES, *([int(name in basket) for name in NAMES] for basket in baskets)]


LAYOUTS = {"lines": as_lines, "baskets": as_baskets, "onehot": as_onehot}


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("layouts") / "lines.csv"


def itemsets_in(rows, delimiter, layout, path):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows(rows)
    return counts(relmine.connect(path, layout=layout).itemsets())


@pytest.mark.parametrize("layout", LAYOUTS)
@settings(max_examples=5)
@given(baskets=shops, delimiter=delimiters, is_named=st.booleans())
def test_a_layout_gives_back_its_baskets(path, layout, baskets, delimiter, is_named):
    found = itemsets_in(LAYOUTS[layout](baskets), delimiter, layout if is_named else None, path)
    assert found == oracle.itemsets(baskets, 1)


@settings(max_examples=5)
@given(
    st.lists(st.tuples(*[st.sampled_from(["dry", "hot", "mild"])] * 2), min_size=2, max_size=6), delimiters
)
def test_the_cells_of_a_table_become_items(path, records, delimiter):
    baskets = [{f"spring={spring}", f"autumn={autumn}"} for spring, autumn in records]
    found = itemsets_in([("spring", "autumn"), *records], delimiter, "table", path)
    assert found == oracle.itemsets(baskets, 1)


@pytest.mark.parametrize(
    ("rows_of", "layout"),
    [
        pytest.param(lambda baskets: [[]] * len(baskets), None, id="only blank rows"),
        pytest.param(lambda baskets: [row[:1] for row in as_lines(baskets)], "lines", id="no item column"),
        pytest.param(lambda baskets: [["tea", "jam"]] * len(baskets), None, id="equal rows without a header"),
        pytest.param(as_onehot, "lines", id="flags as lines"),
        pytest.param(as_lines, "onehot", id="lines as flags"),
    ],
)
@settings(max_examples=2)
@given(baskets=shops, delimiter=delimiters)
def test_a_file_that_does_not_fit_its_layout_is_refused(path, rows_of, layout, baskets, delimiter):
    with pytest.raises(relmine.InputError):
        itemsets_in(rows_of(baskets), delimiter, layout, path)


@settings(max_examples=10)
@given(
    st.lists(glued("order_id", "item", "items", "tea", "2.5", "2025-01-03", *'10,,;\t" |[]'), max_size=6),
    st.sampled_from([None, *LAYOUTS, "table"]),
    st.none(),
)
@example(["order_id;item", "1;tea", "1;[2.5]"], None, ANSWERED)
@example([",,", " "], "lines", REFUSED)
def test_garbage_files_raise_no_foreign_error(path, rows, layout, expected):
    path.write_text("\n".join(rows))
    check_garbage(lambda: relmine.connect(path, layout=layout).itemsets(max_length=2), expected)
