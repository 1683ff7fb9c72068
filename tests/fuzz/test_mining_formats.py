"""The files of Weka and SPMF give back their baskets, and a damaged one gives an answer or our error."""

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import relmine
from tests import oracle
from tests.fuzz.inputs import ANSWERED, REFUSED, check_garbage, glued
from tests.support import counts

NAMES = ["11", "12", "13", "14"]
shops = st.lists(st.sets(st.sampled_from(NAMES), min_size=1), max_size=5).map(
    lambda baskets: [{"11", "12"}, {"13"}, *baskets]
)


def as_arff(baskets):
    rows = (", ".join(f"{NAMES.index(name)} t" for name in sorted(basket)) for basket in baskets)
    header = ["@relation shop", *(f"@attribute '{name}' {{t}} % a flag" for name in NAMES), "@data"]
    return "\n".join([*header, *(f"{{{row}}}" for row in rows)])


def as_utilities(baskets):
    return "\n".join(
        f"{' '.join(sorted(each))}:{2 * len(each)}:{' '.join('2' * len(each))}" for each in baskets
    )


def as_numbers(baskets):
    return "\n".join(" ".join(sorted(basket)) for basket in baskets)


def as_json_lines(baskets):
    return "\n".join(str(sorted(basket)).replace("'", '"') for basket in baskets)


WRITERS = {
    "shop.arff": as_arff,
    "shop.txt": as_utilities,
    "shop.dat": as_numbers,
    "shop.jsonl": as_json_lines,
}
each_format = pytest.mark.parametrize("name", WRITERS)
damage = glued(
    "@data", "@attribute ", "numeric", "-1", "-2", "9" * 30, "²", "null", *"{}[]'\",:%?\\ \n\0", most=3
)


def itemsets_in(text, name, folders):
    path = folders.mktemp("fuzz") / name
    path.write_text(text, "utf-8")
    return counts(relmine.connect(path).itemsets())


@each_format
@settings(max_examples=3)
@given(baskets=shops)
def test_a_file_gives_back_its_baskets(tmp_path_factory, name, baskets):
    assert itemsets_in(WRITERS[name](baskets), name, tmp_path_factory) == oracle.itemsets(baskets, 1)


@each_format
@settings(max_examples=8)
@given(place=st.integers(0, 200), cut=st.integers(0, 6), inserted=damage, expected=st.none())
@example(place=0, cut=0, inserted="", expected=ANSWERED)
@example(place=0, cut=1000, inserted="", expected=REFUSED)
def test_a_damaged_file_raises_no_foreign_error(tmp_path_factory, name, place, cut, inserted, expected):
    text = WRITERS[name]([{"11", "12"}, {"13"}, {"11", "13", "14"}])
    place %= len(text)
    damaged = text[:place] + inserted + text[place + cut :]
    check_garbage(lambda: itemsets_in(damaged, name, tmp_path_factory), expected)
