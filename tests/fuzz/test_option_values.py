"""Any text for any option gives a value, or an error that names the option."""

from datetime import date, timedelta

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from relmine import InputError
from relmine.api import COMMANDS
from relmine.commands.compare import CompareOptions, ends_of
from relmine.commands.rules import RuleOptions
from relmine.jobs.options import DiffOptions, JobOptions, RunOptions, RunsOptions
from relmine.jobs.variables import Variables
from relmine.options.shop import DemoOptions
from relmine.options.source import ConnectOptions
from tests.fuzz.inputs import glued

GROUPS = [ConnectOptions, JobOptions, RunOptions, RunsOptions, DiffOptions, DemoOptions]
GROUPS += [command.options for command in COMMANDS.values()]
NUMBERS = ["0", "1", "30", "1e400", "nan", "inf", "²", "٣", "9" * 30]
WORDS = ["days", "month", "MB", "GiB", "UTC", "Europe", "utf-8", "lift", "https://", "~nobody-here", ".svg"]
MOMENTS = ["2025-01-31", "0001-01-01", "9999-12-31", "T18:00", "+02:00", "Z", ".."]
texts = glued(*NUMBERS, *WORDS, *MOMENTS, *" -.,%=:/[~\0\n", "\udcff", "x" * 300, most=4)
# Most options are declared once and inherited by many groups.
OPTIONS = {declared: group for group in GROUPS for declared in group.declared()}


@settings(max_examples=100)
@given(texts)
@example("\udcff")
@example("\0.svg")
@example("~nobody-here.svg")
def test_any_text_gives_a_value_or_our_error(text):
    for declared, group in OPTIONS.items():
        try:
            group.of({declared.name: text})
        except InputError as error:
            assert str(error).strip()


@given(st.integers(1, 10_000), st.sampled_from(["%", " %"]))
def test_a_percentage_is_its_share_exactly(hundredths, sign):
    text = f"{hundredths // 100}.{hundredths % 100:02}{sign}"
    assert RuleOptions.of({"min_support": text}).min_support == hundredths / 10_000


@given(st.integers(1, 999), st.sampled_from([("MB", 10**6), ("gb", 10**9), (" MiB", 2**20), ("GiB", 2**30)]))
def test_a_size_is_its_bytes(number, unit):
    assert ConnectOptions.of({"memory_limit": f"{number}{unit[0]}"}).memory_limit == number * unit[1]


@given(
    st.integers(1, 9999), st.sampled_from(["day", "week", "month", "year"]), st.sampled_from(["", "s", "S "])
)
def test_a_length_of_time_has_one_spelling(number, unit, ending):
    assert JobOptions.of({"window": f"{number}{unit.title()}{ending}"}).window == f"{number} {unit}s"


@given(st.dates(date(1900, 1, 1), date(2100, 1, 1)), st.integers(-3, 3), st.sampled_from(["..", " .. "]))
def test_a_period_must_end_after_it_starts(start, days, dots):
    end = start + timedelta(days)
    values = {"first": f"{start}{dots}{end}", "second": "region=South"}
    if days > 0:
        assert ends_of(CompareOptions.of(values).first) == (str(start), str(end))
    else:
        with pytest.raises(InputError, match="later than its start"):
            CompareOptions.of(values)


@settings(max_examples=100)
@given(
    glued("${SECRET}", "${UNSET}", "${", "}", "$", "postgresql://me:", "@host/db", " "),
    glued(*"ab\\'%@/$({ ", "\\1", "é", "\udcff", most=5).map("pass{}".format),
)
@example("postgresql://me:${SECRET}@host/db", "pass@/\udcff")
def test_a_variable_is_filled_in_and_hidden_again(text, secret):
    variables = Variables()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SECRET", secret)
        patch.delenv("UNSET", raising=False)
        if "${UNSET}" in text:
            with pytest.raises(InputError, match="variable UNSET"):
                variables.expanded(text, "source")
            return
        filled = variables.expanded(text, "source")
    assert ("pass" in filled) == ("${SECRET}" in text)
    assert variables.hidden(filled) == text
    assert "pass" not in variables.hidden(f"cannot open {filled}.")
