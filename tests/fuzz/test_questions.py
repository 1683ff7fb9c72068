"""Any text that names an item, a column or a period gives an answer or our error."""

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import relmine
from tests.fuzz.inputs import ANSWERED, LINES, REFUSED, check_garbage, glued

QUESTIONS = {
    "explain": lambda shop, text: shop.explain(if_=text, then="jam"),
    "consequent": lambda shop, text: shop.rules(consequent=text, max_length=2),
    "include": lambda shop, text: shop.itemsets(include=text, max_length=2),
    "measures": lambda shop, text: shop.rules(measures=text, max_length=2),
    "segment": lambda shop, text: shop.recommend(have="tea", segment=text),
}
items = glued(
    "tea", "income", "income=", "weekday=", "Monday", "50", "nan", *"=*?[]-+<,\\' \0", "\udcff", most=4
)
columns = glued(
    "item", "income", "sold_at", "order_id", "weekday", "none", "lower(", *".)=\"' \0", "\udcff", most=4
)
moments = glued("2025-01-08", "0001-01-01", "9999-12-31", "20250108", most=1).flatmap(
    lambda day: st.sampled_from(["", "T00:00", "T23:59+14:00", "T00:00-12:00", "T12:00Z"]).map(day.__add__)
)


@pytest.fixture(scope="module")
def shop():
    with relmine.connect(LINES, attributes="income", bins="income=50,100").snapshot() as held:
        yield held


@settings(max_examples=25)
@given(st.sampled_from(list(QUESTIONS)), items, st.none())
@example("explain", "tea", ANSWERED)
@example("explain", "income=", REFUSED)
def test_garbage_items_raise_no_foreign_error(shop, question, text, expected):
    check_garbage(lambda: QUESTIONS[question](shop, text), expected)


@settings(max_examples=20)
@given(st.sampled_from(["attributes", "item", "label", "basket", "joins", "table"]), columns, st.none())
@example("attributes", "weekday", ANSWERED)
@example("item", "lower(", REFUSED)
def test_garbage_columns_raise_no_foreign_error(option, text, expected):
    check_garbage(lambda: relmine.connect(LINES, **{option: text}).itemsets(max_length=1), expected)


@settings(max_examples=15)
@given(moments, moments, st.sampled_from([None, "Asia/Tokyo"]), st.none())
@example("2025-01-02", "2025-01-08", None, ANSWERED)
@example("T00:00", "2025-01-02", None, REFUSED)
@example("0001-01-01T23:59+14:00", "9999-12-31T23:59-12:00", "Asia/Tokyo", REFUSED)
@example("0001-01-01", "9999-12-31T23:59", "Asia/Tokyo", None)
def test_any_period_raises_no_foreign_error(since, until, zone, expected):
    zones = {"timezone": zone, "stored_timezone": zone and "UTC"}
    period = {"since": since or None, "until": until or None}
    check_garbage(lambda: relmine.connect(LINES, **period, **zones).itemsets(max_length=1), expected)
    sides = {"first": f"{since}..{until}", "second": "..2025-01-02"}
    check_garbage(lambda: relmine.connect(LINES, **zones).compare(**sides), expected)
