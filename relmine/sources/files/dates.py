"""A column of text is recognised as dates or times, however they are spelled."""

import re
from collections.abc import Iterator

from relmine.sources.files import words
from relmine.sources.files.reading import Column, Reading
from relmine.sources.files.table import Target, literal, literals

_CLOCK = r"[0-9]{1,2}:[0-9]{2}(?::[0-9]{2}(?:\.[0-9]+)?)?(?: ?[AaPp][Mm])?"
_ISO = r"[0-9]{4}-[0-9]{2}-[0-9]{2}(?:[T ][0-9]{2}:[0-9]{2}(?::[0-9]{2}(?:\.[0-9]+)?)?)?"
_ZONED = _ISO.removesuffix("?") + r" ?(?:Z|UTC|[-+][0-9]{2}(?::?[0-9]{2})?)"
# A workbook keeps a time of day as a moment on its day zero.
_TIME = f"(?:1899-12-3[01] )?({_CLOCK})"
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_CLOCK_FORMATS = ("%H:%M:%S", "%H:%M", "%H:%M:%S.%n", "%I:%M:%S %p", "%I:%M %p", "%I:%M:%S%p", "%I:%M%p")

# A day's pattern, and its formats: `_` is the separator, and `%1` and `%2` are day and month in either order.
# `%y` comes before `%Y`, which would take `25` for a year of antiquity.
_DAYS = {
    r"\d{4}([-/.])\d\d?\1\d\d?": ("%Y_%m_%d",),
    r"\d\d?([-/.])\d\d?\1\d{4}": ("%1_%2_%y", "%1_%2_%Y"),
    r"\d\d?(/)\d\d?/\d\d": ("%1_%2_%y", "%1_%2_%Y"),
    r"\d\d([-.])\d\d\1\d\d": ("%1_%2_%y", "%1_%2_%Y"),
    rf"\d\d?([- /]){_MONTH}\1\d\d(?:\d\d)?": ("%d_%b_%y", "%d_%b_%Y", "%d_%B_%y", "%d_%B_%Y"),
    rf"{_MONTH}(-)\d\d?-\d\d(?:\d\d)?": ("%b-%d-%y", "%b-%d-%Y"),
    rf"{_MONTH}( )\d\d?,? \d{{4}}": ("%b %d, %Y", "%B %d, %Y", "%b %d %Y", "%B %d %Y"),
    rf"[a-z]+day,( ){_MONTH} \d\d?, \d{{4}}": ("%A, %B %d, %Y",),
}
_ORDERS = {"dmy": ("%d", "%m"), "mdy": ("%m", "%d")}
_ANY = re.compile(f"{_ZONED}|{_TIME}")
_SPELLINGS = {re.compile(f"{day}(?:(T|,? +){_CLOCK})?", re.IGNORECASE): forms for day, forms in _DAYS.items()}

# The days from 1927 to 2099, as a spreadsheet counts them.
_SERIALS = (10_000, 73_050)


def is_date(cell: str) -> bool:
    return any(pattern.fullmatch(cell) for pattern in (_ANY, *_SPELLINGS))


def date_readings(target: Target, cells: str, column: Column) -> Iterator[Reading]:
    """Yield the ways in which the whole column converts: none, one, or both day first and month first."""
    key = column.key
    values = f"(SELECT DISTINCT {key} FROM {cells} WHERE {key} NOT IN {words.MISSING_SQL})"

    def only(pattern: str) -> bool:
        if not all(re.fullmatch(pattern, example) for example in column.examples):
            return False
        return not target.rows(
            f"FROM {values} WHERE NOT regexp_full_match({key}, {literal(pattern)}) LIMIT 1"
        )

    def checked(moment: str, kind: str) -> str | None:
        """Return the SQL if every cell converts, cast to a date if no cell has a time of day."""
        timed = (
            "bool_or(moment <> moment::DATE), min(year(moment)) > 999"
            if kind == "TIMESTAMP"
            else "true, true"
        )
        [(converts, has_time, plausible)] = target.rows(
            f"SELECT count(moment) = count(*), {timed} FROM (SELECT {moment} AS moment FROM {values})"
        )
        return (moment if has_time else f"({moment})::DATE") if converts and plausible else None

    note = None
    if not all(map(is_date, column.examples)):
        moment, note = _numbered_days(column)
        sql = checked(moment, "TIMESTAMP") if moment else None
    elif only(_TIME):
        clock = f"regexp_extract({key}, {literal(_TIME)}, 1)"
        sql = checked(f"try_strptime({clock}, [{literals(_CLOCK_FORMATS)}])::TIME", "TIME")
    elif only(_ISO):
        sql = checked(f"TRY_CAST({key} AS TIMESTAMP)", "TIMESTAMP")
    elif only(_ZONED):
        # The cast wants seconds before an offset, and no space.
        tidy = rf"regexp_replace({key}, '^(.{{16}})(?:(:[0-9.]+)|) ?([-+ZU].*)$', '\1\2\3')"
        tidy = rf"regexp_replace(replace({tidy}, 'UTC', 'Z'), '^(.{{16}})([-+Z])', '\1:00\2')"
        sql = checked(f"TRY_CAST({tidy} AS TIMESTAMPTZ)", "TIMESTAMPTZ")
    else:
        # A spelling may first turn up far down, as where a sheet's real dates give way to text.
        spellings = (
            f"SELECT min({key}) FROM {values} GROUP BY translate({key}, '012345678', '999999999') LIMIT 1000"
        )
        examples = {example for (example,) in target.rows(spellings)}
        moments = {order: _parsed(key, examples, order) for order in _ORDERS}
        if moments["dmy"] != moments["mdy"]:
            differing = (
                f"SELECT min({key}) FROM {values} WHERE {moments['dmy']} IS DISTINCT FROM {moments['mdy']}"
            )
            [(example,)] = target.rows(differing)
            is_mixed = any(re.fullmatch(_ISO, spelling) for spelling in examples)
            for order, moment in moments.items():
                mended = _unswapped(target, values, key, moment) if is_mixed else None
                note = f"a spreadsheet had swapped day and month in some dates of {column.name!r}; they were swapped back"
                if sql := checked(mended or moment, "TIMESTAMP"):
                    yield Reading(column, sql, "date_order", order, example, note if mended else None)
            return
        sql = checked(moments["dmy"], "TIMESTAMP")
    if sql:
        yield Reading(column, sql, note=note)


def _parsed(key: str, examples: set[str], order: str) -> str:
    """Return SQL that tries each date format seen in the examples, with any time of day or none."""
    first, second = _ORDERS[order]
    days: dict[str, None] = {}
    joints = {" ": None}
    for example in sorted(examples):
        for pattern, forms in _SPELLINGS.items():
            if match := pattern.fullmatch(example):
                days |= dict.fromkeys(form.replace("_", match[1]) for form in forms)
                joints[match[2] or " "] = None
    # A year-first format comes last, since it too would take `01/02/25`.
    ordered = sorted(days | {"%Y-%m-%d": None}, key=lambda day: day.startswith("%Y"))
    clocks = ["", *(joint + clock for joint in joints for clock in _CLOCK_FORMATS)]
    formats = [day.replace("%1", first).replace("%2", second) + clock for day in ordered for clock in clocks]
    return f"try_strptime({key}, [{literals(formats)}])::TIMESTAMP"


def _unswapped(target: Target, values: str, key: str, moment: str) -> str | None:
    """Return SQL that undoes the work of a spreadsheet that expected day and month the other way round.

    It makes wrong dates of the days up to the 12th, and leaves the later ones as text. Where the two kinds part
    exactly there, the dates are swapped back unless that scatters them over more months.
    """
    is_real = f"regexp_full_match({key}, {literal(_ISO)})"
    swapped = f"try_strptime(strftime({moment}, '%Y-%d-%m %H:%M:%S'), '%Y-%m-%d %H:%M:%S')"
    mended = f"CASE WHEN {is_real} THEN {swapped} ELSE {moment} END"
    [(parts_there, real_days, before, after)] = target.rows(f"""
        SELECT bool_and(is_real = (day(moment) <= 12)), count(DISTINCT moment::DATE) FILTER (is_real),
            count(DISTINCT date_trunc('month', moment)), count(DISTINCT date_trunc('month', mended))
        FROM (SELECT {is_real} AS is_real, {moment} AS moment, {mended} AS mended FROM {values})
    """)
    return mended if parts_there and (after < before or (after == before and real_days > 12)) else None


def _numbered_days(column: Column) -> tuple[str | None, str | None]:
    """Return SQL and a note for dates that look like numbers, which only the column's name gives away."""
    key = column.key
    if not words.names_a_date(column.name):
        return None, None
    if all(re.fullmatch(r"(19|20)\d{6}", example) for example in column.examples):
        return f"CASE WHEN length({key}) = 8 THEN try_strptime({key}, '%Y%m%d') END", None
    days = f"TRY_CAST(replace({key}, ',', '.') AS DOUBLE)"
    moment = f"TIMESTAMP '1899-12-30' + to_seconds(round({days} * 86400))"
    return (
        f"CASE WHEN {days} BETWEEN {_SERIALS[0]} AND {_SERIALS[1]} THEN {moment} END",
        f"the numbers in {column.name!r} were read as a spreadsheet's dates",
    )
