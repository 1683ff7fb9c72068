"""Databases spell these SQL functions differently, but each has one meaning everywhere.

Spark's SQL passes through SQLGlot, so it has a spelling here only where that translation would be wrong.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

import sqlalchemy as sa
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement

from relmine.sources.binary import PRINTABLE, spelled_bytes

Expression: TypeAlias = sa.ColumnElement[Any]

_NUMBER = "'^ *[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)? *$'"
_ISO_DATE = "'^ *[0-9]{{4}}-[0-9]{{2}}-[0-9]{{2}}'"


def _function(returns: Any, default: str, **by_dialect: str) -> Callable[..., Expression]:
    by_dialect.setdefault("mariadb", by_dialect.get("mysql", default))

    class Function(FunctionElement[Any]):
        type = returns()
        inherit_cache = False

    @compiles(Function)
    def spell(call: Function, compiler: SQLCompiler, **kw: Any) -> str:
        template = by_dialect.get(compiler.dialect.name, default)
        return template.format(*(compiler.process(argument, **kw) for argument in call.clauses))

    return Function


class ExactText(sa.String):
    """Text of this type compares and sorts by code point."""


_cast_to_text = _function(
    ExactText,
    "CAST({0} AS VARCHAR)",
    duckdb='(CAST({0} AS VARCHAR) COLLATE "C")',
    postgresql='(CAST({0} AS TEXT) COLLATE "C")',
    sqlite="(CAST({0} AS TEXT) COLLATE BINARY)",
    mysql="(CONVERT({0} USING utf8mb4) COLLATE utf8mb4_0900_bin)",
    mariadb="(CONVERT({0} USING utf8mb4) COLLATE utf8mb4_nopad_bin)",
)
_hexadecimal = _function(
    sa.String,
    "lower(hex({0}))",
    postgresql="encode({0}, 'hex')",
    sqlite="lower(nullif(hex({0}), ''))",
    mysql="lower(hex(CAST({0} AS BINARY)))",
)
_printable_text = _function(
    sa.String,
    f"CASE WHEN regexp_matches(lower(hex({{0}})), '{PRINTABLE}') THEN decode({{0}}) END",
    postgresql=f"CASE WHEN encode({{0}}, 'hex') ~ '{PRINTABLE}' THEN convert_from({{0}}, 'UTF8') END",
    sqlite=f"CASE WHEN lower(hex({{0}})) REGEXP '{PRINTABLE}' THEN CAST({{0}} AS TEXT) END",
    mysql=f"CASE WHEN lower(hex(CAST({{0}} AS BINARY))) REGEXP '{PRINTABLE}' THEN CONVERT({{0}} USING utf8mb4) END",
)


def as_text(value: Expression) -> Expression:
    """Cast to text that compares by code point, whatever the column's type and collation."""
    if isinstance(value.type, sa.LargeBinary):
        value = spelled_bytes(_hexadecimal(value), _printable_text(value))
    return value if isinstance(value.type, ExactText) else _cast_to_text(value)


as_integer = _function(sa.BigInteger, "CAST({0} AS BIGINT)", mysql="CAST({0} AS SIGNED)")
as_code = _function(sa.Integer, "CAST({0} AS INTEGER)", mysql="CAST({0} AS SIGNED)")
as_float = _function(sa.Double, "CAST({0} AS DOUBLE)", postgresql="CAST({0} AS DOUBLE PRECISION)")
without_nan = _function(sa.Double, "nullif({0}, 'NaN')", sqlite="{0}", mysql="{0}")
as_decimal = _function(sa.types.NullType, "{0}", postgresql="nullif(CAST({0} AS NUMERIC), 'NaN')")
"""PostgreSQL's `money` becomes a number, and its NaN becomes NULL."""
as_truth = _function(
    sa.types.NullType,
    "{0}",
    sqlite="CASE WHEN typeof({0}) <> 'text' THEN {0} <> 0 "
    "WHEN lower({0}) IN ('t', 'true', 'y', 'yes', 'on', '1') THEN 1 "
    "WHEN lower({0}) IN ('f', 'false', 'n', 'no', 'off', '0') THEN 0 END",
)
"""SQLite has no type for true and false, so programs also store words in a BOOLEAN column."""

parse_number = _function(
    sa.Double,
    "nullif(TRY_CAST({0} AS DOUBLE), 'NaN')",
    postgresql=f"CASE WHEN CAST({{0}} AS TEXT) ~ {_NUMBER} THEN CAST({{0}} AS DOUBLE PRECISION) END",
    sqlite="CASE WHEN CAST({0} AS NUMERIC) = {0} THEN CAST({0} AS REAL) END",
    mysql=f"CASE WHEN {{0}} REGEXP {_NUMBER} THEN CAST({{0}} AS DOUBLE) END",
)
"""The result is NULL where the text is not a number."""

ZONE_SUFFIX = (
    "[0-9]:[0-9][0-9]([.][0-9]+)? ?(Z|UTC|GMT|[A-Z][a-z]+/[A-Za-z_/-]+|[+-][0-9][0-9](:?[0-9][0-9])?) *$"
)
_TEXT = "CAST({0} AS VARCHAR)"
# DuckDB's cast takes no space before an offset.
_INSTANT = f"TRY_CAST(replace(replace({_TEXT}, ' +', '+'), ' -', '-') AS TIMESTAMPTZ)"
# MariaDB's cast drops an offset, so it is taken off by hand. A zone's name gives NULL.
_OFFSET = "'(Z|UTC|GMT|[+-][0-9][0-9](:?[0-9][0-9])?) *$'"
_HHMM = f"rpad(regexp_replace(nullif(regexp_substr({{0}}, {_OFFSET}), ''), '[^0-9+-]', ''), 5, '0')"
_MYSQL_INSTANT = f"CAST(regexp_replace({{0}}, {_OFFSET}, '') AS DATETIME) - INTERVAL insert({_HHMM}, 4, 0, ':') HOUR_MINUTE"


def _timestamp_or(instant_in_utc: str) -> str:
    """A plain cast would drop an offset, and a zoned one would give the session's zone to text without any."""
    return (
        f"CASE WHEN regexp_matches({_TEXT}, {_ISO_DATE}) THEN "
        f"CASE WHEN regexp_matches({_TEXT}, '{ZONE_SUFFIX}') THEN {instant_in_utc} "
        "ELSE TRY_CAST({0} AS TIMESTAMP) END END"
    )


parse_timestamp = _function(
    sa.DateTime,
    _timestamp_or(f"make_timestamp(epoch_us({_INSTANT}))"),
    spark=_timestamp_or(
        f"timestampadd(MICROSECOND, unix_micros({_INSTANT}), CAST('1970-01-01' AS TIMESTAMP))"
    ),
    postgresql=f"CASE WHEN {{0}} ~ {_ISO_DATE} THEN CASE WHEN {{0}} ~ '{ZONE_SUFFIX}' "
    "THEN timezone('UTC', CAST({0} AS TIMESTAMPTZ)) ELSE CAST({0} AS TIMESTAMP) END END",
    sqlite="CASE WHEN {0} GLOB '[0-9][0-9][0-9][0-9]-*' THEN datetime({0}) END",
    mysql=f"CASE WHEN {{0}} REGEXP {_ISO_DATE} THEN CASE WHEN {{0}} REGEXP '{ZONE_SUFFIX}' "
    f"THEN {_MYSQL_INSTANT} ELSE CAST({{0}} AS DATETIME) END END",
)
"""The result is NULL where the text is not an ISO date or time. Text with an offset gives the time in UTC."""

as_timestamp = _function(
    sa.DateTime,
    "CAST({0} AS TIMESTAMP)",
    sqlite="datetime({0})",
    # The addition turns a date with a day or a month of zero into NULL.
    mysql="(CAST({0} AS DATETIME) + INTERVAL 0 SECOND)",
)
date = _function(sa.Date, "CAST({0} AS DATE)", sqlite="date({0})")
date_literal = _function(sa.Date, "DATE {0}", mssql="CAST({0} AS DATE)", bigquery="{0}")
"""A server can compare the result with any of its dates and timestamps."""
epoch_day = _function(
    sa.Integer,
    "(CAST({0} AS DATE) - DATE '1970-01-01')",
    sqlite="(julianday(date({0})) - 2440587.5)",
    mysql="DATEDIFF({0}, '1970-01-01')",
    spark="unix_date(CAST({0} AS DATE))",
)
in_utc = _function(
    sa.DateTime,
    "timezone('UTC', {0})",
    # Its time zone library is many times slower than this.
    duckdb="make_timestamp(epoch_us({0}))",
    sqlite="{0}",
    mysql="(TIMESTAMP'1970-01-01 00:00:00' + INTERVAL nullif(UNIX_TIMESTAMP({0}), 0) SECOND)",
    spark="timestampadd(MICROSECOND, unix_micros({0}), CAST('1970-01-01' AS TIMESTAMP))",
)
plus_seconds = _function(
    sa.DateTime,
    "({0} + ({1}) * INTERVAL '1 second')",
    sqlite="datetime({0}, ({1}) || ' seconds')",
    mysql="({0} + INTERVAL ({1}) SECOND)",
)
at_clock = _function(
    sa.DateTime,
    "(CAST({0} AS DATE) + coalesce(CAST({1} AS TIME), TIME '00:00'))",
    sqlite="datetime(date({0}) || ' ' || coalesce({1}, '00:00'))",
    mysql="TIMESTAMP(DATE({0}), coalesce({1}, '00:00'))",
)
weekday = _function(
    sa.Integer,
    "EXTRACT(ISODOW FROM {0})",
    sqlite="((CAST(strftime('%w', {0}) AS INTEGER) + 6) % 7 + 1)",
    mysql="(WEEKDAY({0}) + 1)",
    spark="EXTRACT(DAYOFWEEK_ISO FROM {0})",
)
"""Monday is 1."""


def _part(unit: str, code: str) -> Callable[..., Expression]:
    return _function(
        sa.Integer,
        f"EXTRACT({unit} FROM {{0}})",
        postgresql=f"CAST(EXTRACT({unit} FROM {{0}}) AS INTEGER)",
        sqlite=f"CAST(strftime('%{code}', {{0}}) AS INTEGER)",
    )


year = _part("YEAR", "Y")
month = _part("MONTH", "m")
day = _part("DAY", "d")
hour = _part("HOUR", "H")
minute = _part("MINUTE", "M")

quotient = _function(
    sa.BigInteger,
    "({0} / {1})",
    duckdb="({0} // {1})",
    spark="({0} // {1})",
    portable="({0} // {1})",
    mysql="({0} DIV {1})",
)
bit = _function(sa.BigInteger, "(CAST(1 AS BIGINT) << {0})", mysql="(1 << {0})")
all_bits = _function(sa.BigInteger, "bit_or({0})", sqlite="sum({0})")
"""This aggregate combines bit masks, no two of which may share a bit."""
bit_count = _function(sa.Integer, "bit_count({0})", postgresql="bit_count(CAST({0} AS BIT(64)))")


def count_if(condition: Expression) -> Expression:
    return sa.func.count(sa.case((condition, 1)))


def total(value: Expression) -> Expression:
    """Add up whole numbers. The sum of none is 0."""
    return as_integer(sa.func.coalesce(sa.func.sum(value), 0))


def count_distinct(value: Expression) -> Expression:
    return sa.func.count(value.distinct())


def numbered(*order: Expression, first: int = 0) -> Expression:
    """Number the rows consecutively in this order, starting at `first`."""
    position = sa.func.row_number().over(order_by=order)
    return as_code(position + (first - 1) if first else position - 1)
