"""The name of a server's column type says what kind of values it holds, and how DuckDB can store them."""

import re

from relmine.sources.catalog import Column, Kind

_KINDS = {
    Kind.LIST: r"array.*|.*\[\d*\]",
    Kind.BOOLEAN: r"bool(ean)?",
    Kind.INTEGER: r"(tiny|small|medium|big|byte|u)?int(eger|\d+)?|year",
    Kind.DECIMAL: r"dec(imal\d*)?|(big)?numeric|number|(small)?money",
    Kind.FLOAT: r"float\d*|real|double.*|binary_(float|double)",
    Kind.TEXT: r"n?(var)?char(acter)?2?( varying)?|(tiny|medium|long|n|ci)?text|(fixed)?string|enum\d*|set|name|bpchar",
    Kind.DATE: r"date(32)?",
    Kind.ZONED: r"timestamp with (local )?time zone|timestamp_?l?tz|datetimeoffset",
    Kind.TIMESTAMP: r"timestamp( without time zone|_ntz)?|(small)?datetime\d*",
    Kind.CLOCK: r"time(64| without time zone)?",
}
# These names mean something else in one database than in the others.
_OWN_MEANINGS = {
    "bigquery": {"timestamp": Kind.ZONED},
    # No number in DuckDB has 256 bits, so these are read as text.
    "clickhouse": {
        "datetime": Kind.ZONED,
        "datetime64": Kind.ZONED,
        "int256": Kind.OTHER,
        "uint256": Kind.OTHER,
    },
    "databricks": {"timestamp": Kind.ZONED},
    "mysql": {"timestamp": Kind.ZONED},
    "oracle": {"date": Kind.TIMESTAMP},
    "tsql": {"bit": Kind.BOOLEAN, "timestamp": Kind.OTHER},
}
_EXACT_TYPES = {
    "real": "FLOAT",
    "float32": "FLOAT",
    "binary_float": "FLOAT",
    "int128": "HUGEINT",
    "uint128": "UHUGEINT",
}
_BINARY = re.compile(r"(var)?binary|(tiny|medium|long)?blob|bytea|bytes|raw")
_PADDED = re.compile(r"n?char(acter)?")
_WRAPPER = re.compile(r"(?:nullable\(|lowcardinality\(|simpleaggregatefunction\(\w+, )(.*)\)")
_TRIMMINGS = re.compile(r"\(.*\)| (unsigned|zerofill)| (collate|character set) .*")
_DIGITS = re.compile(r"\((\d+)(?:, ?(\d+))?\)")
_MOST_DIGITS = 38


def column_of(name: str, type_name: str, dialect: str) -> Column:
    """Describe a column whose type the server calls `type_name`. The `dialect` is SQLGlot's name for the server."""
    declared = type_name.lower()
    while wrapped := _WRAPPER.fullmatch(declared):
        declared = wrapped[1]
    base = _TRIMMINGS.sub("", declared)
    if dialect == "mysql" and base == "bit":
        return (
            Column(name, Kind.BOOLEAN) if declared == "bit(1)" else Column(name, Kind.OTHER, is_binary=True)
        )
    matching = (kind for kind, pattern in _KINDS.items() if re.fullmatch(pattern, base))
    kind = _OWN_MEANINGS.get(dialect, {}).get(base) or next(matching, Kind.OTHER)
    if kind is Kind.DECIMAL and (digits := _DIGITS.search(declared)):
        precision = int(digits[1])
        scale = int(digits[2] or 0)
        if not scale:
            return Column(name, Kind.INTEGER)
        if scale <= precision <= _MOST_DIGITS:
            return Column(name, kind, stored_as=f"DECIMAL({precision}, {scale})")
    if base in _EXACT_TYPES:
        return Column(name, kind, stored_as=_EXACT_TYPES[base])
    if kind is Kind.INTEGER and not re.fullmatch(r"bigint.* unsigned.*|uint64", declared):
        return Column(name, kind, stored_as="BIGINT")
    return Column(
        name, kind, is_binary=bool(_BINARY.fullmatch(base)), is_padded=bool(_PADDED.fullmatch(base))
    )
