"""A column of text is recognised as numbers, with either decimal mark, thousands marks and currency signs."""

import re
from collections.abc import Iterator, Sequence

from relmine.sources.files import words
from relmine.sources.files.reading import Column, Reading
from relmine.sources.files.table import Target, literal
from relmine.sources.files.wide import stacked

_SPACES = " \u00a0\u202f\u2009"
_CURRENCY = r"(?:US\$|R\$|[$€£¥₹₩₽₺]|USD|EUR|GBP|CHF|CAD|AUD|JPY|INR|zł|kr\.?)"
_MARKS = {"point": ".", "comma": ","}


def _plain(mark: str) -> str:
    # `007` and `1E5` are codes: a number has no leading zero, and its exponent follows a mark or has a sign.
    whole = "(?:0|[1-9][0-9]*)"
    return rf"(?:{whole}(?:[eE][-+][0-9]+)?|{whole}?[{mark}][0-9]+(?:[eE][-+]?[0-9]+)?)"


def _dressed(mark: str) -> str:
    group = f"[{'.' if mark == ',' else ','}'’{_SPACES}]"
    grouped = rf"[1-9][0-9]{{0,2}}(?:(?:{group}[0-9]{{3}})+|(?:,[0-9]{{2}})+,[0-9]{{3}})(?:[{mark}][0-9]+)?"
    number, gap = f"(?:{_plain(mark)}|{grouped})", f"[{_SPACES}]*"
    money = f"(?:{_CURRENCY}{gap})?{number}(?:{gap}{_CURRENCY})?"
    return rf"[-+−]?{money}|{_CURRENCY}{gap}[-−]{number}|\({money}\)"


_PATTERNS = {name: re.compile(_dressed(mark)) for name, mark in _MARKS.items()}


def is_number(cell: str) -> bool:
    return cell.isdigit() or any(pattern.fullmatch(cell) for pattern in _PATTERNS.values())


def number_readings(target: Target, cells: str, columns: Sequence[Column]) -> Iterator[Reading]:
    """Yield a reading of each column for each decimal mark under which all of it converts."""
    # Under `items`, `101,102,103` is three things.
    columns = [column for column in columns if not words.names_a_list(column.name)]
    for choice, pattern in _PATTERNS.items():
        fitting = {c.key: c for c in columns if all(map(pattern.fullmatch, c.examples))}
        if not fitting:
            continue
        for key, plain, whole, fits, merges, marked in target.rows(_profile(cells, list(fitting), choice)):
            column = fitting[key]
            if (whole and not fits) or (merges and not words.names_a_measure(column.name)):
                continue
            digits = _digits(key, _MARKS[choice], plain)
            kind = "BIGINT" if whole else "DOUBLE"
            yield Reading(column, f"TRY_CAST({digits} AS {kind})", "decimal", choice, marked)


def _digits(cell: str, mark: str, plain: bool) -> str:
    """Return SQL that spells the number as a cast expects it."""
    if not plain:
        signed = f"regexp_replace(regexp_replace({cell}, {literal(_CURRENCY)}, '', 'g'), '[(−]', '-')"
        cell = f"regexp_replace({signed}, '[^-+0-9eE{mark}]', '', 'g')"
    return cell if mark == "." else f"replace({cell}, ',', '.')"


def _profile(cells: str, keys: Sequence[str], choice: str) -> str:
    """Return a query with one row for each column that holds only numbers, in at most one currency."""
    mark = _MARKS[choice]
    plain, dressed = literal("-?" + _plain(mark)), literal(_dressed(mark))
    return rf"""
        WITH spellings AS (
            SELECT DISTINCT key, cell
            FROM {stacked(cells, keys)}
            WHERE cell NOT IN {words.MISSING_SQL}
        ), stripped AS (
            SELECT key, cell, plain,
                CASE WHEN plain THEN {_digits("cell", mark, plain=True)}
                    WHEN regexp_full_match(cell, {dressed}) THEN {_digits("cell", mark, plain=False)}
                END AS digits,
                CASE WHEN NOT plain THEN nullif(regexp_extract(cell, '{_CURRENCY}'), '') END AS currency
            FROM (SELECT *, regexp_full_match(cell, {plain}) AS plain FROM spellings)
        ), numbers AS (
            SELECT *, TRY_CAST(digits AS DOUBLE) AS number, TRY_CAST(digits AS BIGINT) AS rounded,
                number = trunc(number) AS whole,
                CASE WHEN whole THEN regexp_replace(digits, '\.0+$', '') ELSE digits END AS code
            FROM stripped
        )
        SELECT key, bool_and(plain), bool_and(whole), count(rounded) = count(*) AS fits,
            count(DISTINCT code) FILTER (number <> 0)
                > count(DISTINCT (number, rounded)) FILTER (number <> 0) AS merges,
            min(cell) FILTER (contains(cell, '.') OR contains(cell, ',')) AS marked
        FROM numbers
        GROUP BY key
        HAVING count(*) FILTER (isfinite(number)) = count(*)
            AND min(currency) IS NOT DISTINCT FROM max(currency)
    """
