"""Conditions, queries, orders and globs choose the rows that plain Python chooses."""

from fnmatch import fnmatchcase

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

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
    conditions,
    glued,
    line_conditions,
)
from tests.support import counts

RULES = oracle.rules(baskets_of(ROWS), min_count=1, min_confidence=0.5)
# No rule has one of these confidences or lifts, so rounding cannot decide.
rule_conditions = conditions(
    count=st.integers(1, 5), confidence=st.sampled_from([0.52, 0.61]), lift=st.sampled_from([0.91, 1.01])
)
BROKEN = ["({}", "{})", "{} AND", "{} AND 'open", "({}) AND colour > 1", "{}; SELECT 1"]


def rules_with(option, text):
    if option in ("having", "sort"):
        return relmine.connect(LINES).rules(**{option: text})
    return relmine.connect(LINES, **{option: text}).rules()


def key_of(rule):
    return frozenset(rule["antecedent"]), *rule["consequent"]


@pytest.mark.parametrize(("option", "form"), [("where", "{}"), ("query", "SELECT * FROM data WHERE {}")])
@settings(max_examples=5)
@given(condition=line_conditions)
def test_a_condition_keeps_its_lines(option, form, condition):
    kept = baskets_of(row for row in ROWS if condition.holds(row._asdict()))
    shop = relmine.connect(LINES, basket="order_id", item="item", **{option: form.format(condition.sql)})
    assert counts(shop.itemsets()) == oracle.itemsets(kept, 1)


@settings(max_examples=5)
@given(rule_conditions)
def test_having_keeps_its_rules(condition):
    expected = {key for key, measures in RULES.items() if condition.holds(measures)}
    assert set(map(key_of, rules_with("having", condition.sql))) == expected


@settings(max_examples=5)
@given(st.dictionaries(st.sampled_from(["count", "confidence", "lift"]), st.booleans(), min_size=1))
def test_sort_orders_by_each_field_in_turn(ascends):
    def rank(measures):
        return [round(measures[name] if up else -measures[name], 9) for name, up in ascends.items()]

    order = ",".join(f"{name}:asc" if up else name for name, up in ascends.items())
    assert list(map(rank, rules_with("sort", order))) == sorted(map(rank, RULES.values()))


@settings(max_examples=5)
@given(st.sampled_from(ITEMS), st.sampled_from(["{0}", "{0[0]}*", "*{0[1]}*"]))
def test_exclude_leaves_out_what_matches(item, form):
    glob = form.format(item)
    kept = baskets_of(row for row in ROWS if not fnmatchcase(row.item, glob))
    assert counts(relmine.connect(LINES, exclude=glob).itemsets()) == oracle.itemsets(kept, 1)


@pytest.mark.parametrize("broken", BROKEN)
@settings(max_examples=2)
@given(on_lines=line_conditions, on_rules=rule_conditions)
def test_a_broken_condition_is_refused(broken, on_lines, on_rules):
    texts = {
        "where": broken.format(on_lines.sql),
        "query": f"SELECT * FROM data WHERE {broken.format(on_lines.sql)}",
        "having": broken.format(on_rules.sql),
    }
    for option, text in texts.items():
        with pytest.raises(relmine.InputError):
            rules_with(option, text)


@settings(max_examples=5)
@given(st.sampled_from(["count", "lift"]), st.sampled_from(["{}x", "{}:up", "{},colour", "{} > 1"]))
def test_an_unknown_order_is_refused(field, broken):
    with pytest.raises(relmine.InputError):
        rules_with("sort", broken.format(field))


@settings(max_examples=12)
@given(
    st.sampled_from(["where", "having", "sort", "exclude", "query"]),
    glued("income", "lift", "item", " > ", "--", " AND ", ":x", "SELECT ", *"1'\"();%*.[\\"),
    st.none(),
)
@example("where", "income > 1", ANSWERED)
@example("having", "lift > (", REFUSED)
def test_garbage_filters_raise_no_foreign_error(option, text, expected):
    check_garbage(lambda: rules_with(option, text), expected)
