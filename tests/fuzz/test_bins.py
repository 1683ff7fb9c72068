"""Bins are read from their specification, and ranges from their labels."""

import math
from bisect import bisect_right
from collections import Counter
from itertools import pairwise

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import relmine
from relmine.infer.ranges import are_neighbours, covered, parse_range, spanning
from tests.fuzz.inputs import ANSWERED, LINES, REFUSED, check_garbage, glued
from tests.support import singles

INCOMES = [10.5 * order for order in range(15)]


def rising(numbers, fewest):
    return st.lists(numbers, min_size=fewest, max_size=5, unique=True).map(sorted)


def binned(spec):
    found = singles(relmine.connect(LINES, attributes=["income"], bins=[f"income={spec}"]))
    return {name.removeprefix("income="): count for name, count in found.items() if "=" in name}


@settings(max_examples=6)
@given(rising(st.integers(0, 160) | st.sampled_from(INCOMES), 1), st.sampled_from([",", ", "]))
@example([21, 52.5], ",")
def test_listed_edges_close_bins_on_the_left(edges, comma):
    labels = [f"<{edges[0]:g}", *(f"{low:g}-<{high:g}" for low, high in pairwise(edges)), f"{edges[-1]:g}+"]
    expected = Counter(labels[bisect_right(edges, income)] for income in INCOMES)
    assert binned(comma.join(map(str, edges))) == expected


def test_edges_near_the_largest_float_leave_one_bin():
    assert list(binned("1e308,1.7e308").values()) == [15]


@settings(max_examples=4)
@given(st.integers(2, 15))
def test_quantile_bins_are_equally_full(bins):
    sizes = binned(f"quantile:{bins}").values()
    assert len(sizes) == bins
    assert sum(sizes) == 15
    assert max(sizes) - min(sizes) <= 1


@settings(max_examples=4)
@given(st.integers(2, 14))
def test_width_bins_are_equally_wide(bins):
    expected = Counter(min(order * bins // 14, bins - 1) for order in range(15))
    assert sorted(binned(f"width:{bins}").values()) == sorted(expected.values())


@pytest.mark.parametrize(
    "specs",
    [
        st.builds("quantile:{}".format, st.integers(max_value=1) | st.integers(min_value=201)),
        st.builds("width:{}".format, st.sampled_from(["", "2.5", "²", "many"])),
        st.builds(lambda edge, fall: f"{edge},{edge - fall}", st.integers(0, 99), st.integers(0, 9)),
        st.builds("{},{}".format, st.integers(0, 99), st.sampled_from(["nan", "inf", "1e999", "ten"])),
    ],
    ids=["too few or too many", "no count", "not rising", "not finite"],
)
@settings(max_examples=4)
@given(data=st.data())
def test_invalid_bins_are_refused(specs, data):
    with pytest.raises(relmine.InputError, match="income"):
        binned(data.draw(specs))


@settings(max_examples=6)
@given(glued("quantile:", "width:", "none", "999", "nan", "inf", *"30-.,e =²", most=5), st.none())
@example("none", ANSWERED)
@example("-.e", REFUSED)
def test_garbage_bins_raise_no_foreign_error(spec, expected):
    check_garbage(lambda: binned(spec), expected)


@st.composite
def scales(draw):
    """Draw rising edges, a unit, and the labels of the ranges below, between and above the edges."""
    edges = draw(rising(st.integers(-50, 200), 2))
    unit = draw(st.sampled_from(["", "K"]))
    below = draw(st.sampled_from(["<", "Under "]))
    dash = draw(st.sampled_from(["-", " to "]))
    between = [
        draw(st.sampled_from([f"{low}{dash}{high - 1}{unit}", f"{low}{dash}<{high}{unit}"]))
        for low, high in pairwise(edges)
    ]
    return edges, unit, [f"{below}{edges[0]}{unit}", *between, f"{edges[-1]}{unit}+"]


@settings(max_examples=25)
@given(scales())
@example(([18, 25], "", ["<18", "18-24", "25+"]))
def test_neighbouring_ranges_join(scale):
    edges, unit, labels = scale
    ends = [-math.inf, *edges, math.inf]
    assert [parse_range(label) for label in labels] == [(low, high, unit) for low, high in pairwise(ends)]
    for place, (lower, upper) in enumerate(pairwise(labels)):
        assert are_neighbours(lower, upper)
        whole = spanning(lower, upper)
        assert parse_range(whole) == (ends[place], ends[place + 2], unit)
        assert covered(whole, labels) == [place, place + 1]
    assert spanning(labels[0], labels[-1]) == "any"


@settings(max_examples=10)
@given(scales(), st.sampled_from(["about {}", "{}!", "{}-", "{} or so"]))
def test_other_labels_do_not_join(scale, prose):
    edges, _, (first, second, third, *_) = scale
    assert not are_neighbours(second, first)
    assert not are_neighbours(first, third)
    assert not are_neighbours(first, f"{edges[0]}M+")
    assert parse_range(prose.format(second)) is None
    assert covered(spanning(first, second), [first, third]) == []


@settings(max_examples=25)
@given(*[glued(" to ", ".5", "Under ", *"<-+120K", most=4)] * 2, st.none())
@example("<18", "18-24", True)
@example("<+", "K to ", False)
def test_garbage_labels_raise_no_error(lower, upper, expected):
    joins = are_neighbours(lower, upper)
    assert expected in (None, joins)
    if joins:
        covered(spanning(lower, upper), [lower, upper])
