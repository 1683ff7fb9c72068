"""Each column is scored as the time of the sale."""

import re
from collections.abc import Iterator

from relmine.infer import names, namings
from relmine.infer.evidence import Evidence
from relmine.infer.names import Role
from relmine.infer.profile import Profile
from relmine.infer.scoring import Clue
from relmine.infer.times import counted_time
from relmine.infer.vocabulary import NOT_THE_SALE, TIMES
from relmine.sources.catalog import MOMENTS, Column, Kind, Table

_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_CLOCK = re.compile(r"\d\d:\d\d(:\d\d)?$")


def time_clues(evidence: Evidence, table: Table, column: Column) -> Iterator[Clue]:
    """Yield what speaks for and against the column as the time of the sale, or nothing if it holds no dates."""
    name = column.name
    if names.has(name, NOT_THE_SALE) or not _holds_dates(evidence, table, column):
        return
    profile = evidence.profile(table)
    yield Clue(8, "it holds dates")
    points = namings.TIME.points(name)
    yield Clue(points, "it is named after the sale" if points > 0 else "its name suggests another event")
    # A line's own `receipt_date` is when its goods arrived, if the order has a date too.
    if points >= 1 and names.role_of_table(table.name) is Role.BASKET:
        yield Clue(1, "it is the order's own")
    if column.kind is Kind.INTEGER:
        yield Clue(-4, "they are written as numbers")
    elif column.kind is not Kind.DATE and has_clock(profile, name):
        yield Clue(0.2, "it has the time of day")
    if profile.rows and not evidence.has_values(table, name):
        yield Clue(-4.5, "it is empty")
    elif profile.rows and (filled := profile.filled(name)) < 0.9:
        yield Clue(-1 * (1 - filled), "it is often blank")


def clock_of(evidence: Evidence, table: Table) -> str | None:
    """Find the time of day where that is a column of its own."""
    columns = (column for column in table.columns if not names.has(column.name, NOT_THE_SALE))
    return next((column.name for column in columns if _holds_clocks(evidence, table, column)), None)


def has_clock(profile: Profile, column: str) -> bool:
    """Tell whether the column's times are more than the midnights of their days."""
    return len({text[11:16] for text in profile.values(column)}) > 1


def has_dates(table: Table) -> bool:
    audit = "update updated modified modification last"
    return any(column.kind in MOMENTS and not names.has(column.name, audit) for column in table.columns)


def _holds_dates(evidence: Evidence, table: Table, column: Column) -> bool:
    if column.kind not in (Kind.TEXT, Kind.INTEGER) or not names.has(
        column.name, TIMES | {"data", "created"}
    ):
        return column.kind in MOMENTS
    sample = evidence.values(table, column.name)
    if column.kind is Kind.INTEGER:
        return counted_time(sample) is not None
    # Text that is named as a date counts, so that a value which cannot be read is reported.
    return names.has(column.name, "date timestamp datetime") or any(_ISO_DATE.match(str(v)) for v in sample)


def _holds_clocks(evidence: Evidence, table: Table, column: Column) -> bool:
    if column.kind is Kind.TEXT and names.has(column.name, "time"):
        sample = evidence.values(table, column.name)
        return bool(sample) and all(_CLOCK.match(str(value)) for value in sample)
    return column.kind is Kind.CLOCK
