"""The column types of each database, with two values that a careless reader would merge or misread.

A value is an SQL literal. Where it is not shown as it is written, it is a pair of the literal and the text.
"""

DUCKDB, SQLITE, POSTGRESQL, MARIADB = "duckdb", "sqlite", "postgresql", "mariadb"
TRINO, CLICKHOUSE, SPARK = "trino", "clickhouse", "spark"

SMALL = ("1", "2")
# A double cannot tell the two apart.
LARGE = ("9007199254740992", "9007199254740993")
UNSIGNED = ("18446744073709551614", "18446744073709551615")
HUGE = ("100000000000000000000000000001", "100000000000000000000000000002")
FRACTIONS = ("1.1", "2.25")
CENTS = ("1.15", "2.25")
WORDS = ("'Café'", "'cafe'")
CASES = ("'Tea'", "'tea'")
LETTERS = ("'a'", "'b'")
UUIDS = ("'12151fd2-7586-11e9-8f9e-2a86e4085a59'", "'12151fd2-7586-11e9-8f9e-2a86e4085a5a'")
ADDRESSES = ("'10.0.0.1'", "'10.0.0.2'")
FLAGS = ("true", "false")


def _bytes(template):
    """Sixteen bytes that are not UTF-8 are shown as a UUID."""
    texts = (uuid.strip("'") for uuid in UUIDS)
    return tuple((template.format(text.replace("-", "")), text) for text in texts)


# These serve as keys, labels and attributes.
NAMES = {
    DUCKDB: {
        "TINYINT": SMALL,
        "BIGINT": LARGE,
        "UBIGINT": UNSIGNED,
        "HUGEINT": HUGE,
        "DECIMAL(38, 0)": HUGE,
        "DECIMAL(9, 2)": CENTS,
        "FLOAT": FRACTIONS,
        "DOUBLE": FRACTIONS,
        "VARCHAR": WORDS,
        "VARCHAR COLLATE NOCASE": CASES,
        "ENUM('a', 'b')": LETTERS,
        "UUID": UUIDS,
        "BLOB": _bytes("unhex('{}')"),
    },
    SQLITE: {
        "BIGINT": LARGE,
        "INTEGER": SMALL,
        "NUMERIC": SMALL,
        "DECIMAL(9, 2)": CENTS,
        "REAL": FRACTIONS,
        "TEXT": WORDS,
        "TEXT COLLATE NOCASE": CASES,
        "UUID": UUIDS,
        "": WORDS,
        "BLOB": _bytes("X'{}'"),
    },
    POSTGRESQL: {
        "smallint": SMALL,
        "bigint": LARGE,
        "oid": SMALL,
        "numeric": HUGE,
        "numeric(38, 0)": HUGE,
        "numeric(9, 2)": CENTS,
        "real": FRACTIONS,
        "double precision": FRACTIONS,
        "text": WORDS,
        "char(8)": WORDS,
        "uuid": UUIDS,
        "macaddr": ("'08:00:2b:01:02:03'", "'08:00:2b:01:02:04'"),
        "bytea": _bytes("'\\x{}'"),
    },
    MARIADB: {
        "TINYINT(1)": SMALL,
        "BIGINT": LARGE,
        "BIGINT UNSIGNED": UNSIGNED,
        "YEAR": ("2024", "2025"),
        "DECIMAL(38, 0)": HUGE,
        "DECIMAL(9, 2)": CENTS,
        "FLOAT": FRACTIONS,
        "DOUBLE": FRACTIONS,
        "VARCHAR(8)": WORDS,
        "CHAR(8)": WORDS,
        "TEXT CHARACTER SET latin1": WORDS,
        "ENUM('a', 'b')": LETTERS,
        "SET('a', 'b')": LETTERS,
        "UUID": UUIDS,
        "INET6": ("'2001:db8::1'", "'2001:db8::2'"),
        "BINARY(16)": _bytes("X'{}'"),
        "VARBINARY(8)": (("X'ff'", "0xff"), "'tea'"),
        "BLOB": _bytes("X'{}'"),
    },
    TRINO: {
        "tinyint": SMALL,
        "bigint": LARGE,
        "decimal(38, 0)": tuple(f"'{number}'" for number in HUGE),
        "decimal(9, 2)": CENTS,
        "real": FRACTIONS,
        "double": FRACTIONS,
        "varchar": WORDS,
        "char(8)": WORDS,
        "uuid": UUIDS,
        "ipaddress": ADDRESSES,
        "varbinary": _bytes("X'{}'"),
    },
    CLICKHOUSE: {
        "UInt8": SMALL,
        "Nullable(Int64)": LARGE,
        "UInt64": UNSIGNED,
        "Int128": HUGE,
        "UInt128": (str(2**128 - 2), str(2**128 - 1)),
        "UInt256": ("1" + "0" * 50, "1" + "0" * 49 + "1"),
        "Decimal(38, 0)": HUGE,
        "Decimal(9, 2)": CENTS,
        "Float32": FRACTIONS,
        "Float64": FRACTIONS,
        "String": WORDS,
        "LowCardinality(Nullable(String))": WORDS,
        "FixedString(8)": WORDS,
        "Enum8('a' = 7, 'b' = 3)": LETTERS,
        "UUID": UUIDS,
        "IPv4": ADDRESSES,
        "FixedString(16)": _bytes("unhex('{}')"),
    },
    SPARK: {
        "TINYINT": SMALL,
        "BIGINT": LARGE,
        "DECIMAL(38, 0)": HUGE,
        "DECIMAL(9, 2)": CENTS,
        "FLOAT": FRACTIONS,
        "DOUBLE": FRACTIONS,
        "STRING": WORDS,
        "STRING COLLATE UTF8_LCASE": CASES,
        "BINARY": _bytes("X'{}'"),
    },
}

# These serve as attributes only. The first value is true, and the second false.
TRUTHS = {
    DUCKDB: [("BOOLEAN", FLAGS)],
    SQLITE: [("BOOLEAN", ("1", "0")), ("BOOLEAN", ("'t'", "'f'")), ("BOOLEAN", ("'TRUE'", "'false'"))],
    POSTGRESQL: [("boolean", FLAGS)],
    TRINO: [("boolean", FLAGS)],
    CLICKHOUSE: [("Bool", FLAGS)],
    SPARK: [("BOOLEAN", FLAGS)],
}

# These serve as quantities and amounts.
WHOLE_NUMBERS = {
    DUCKDB: ["TINYINT", "UBIGINT", "HUGEINT"],
    SQLITE: ["INTEGER"],
    POSTGRESQL: ["smallint", "bigint"],
    MARIADB: ["TINYINT", "BIGINT UNSIGNED"],
    TRINO: ["tinyint", "bigint"],
    CLICKHOUSE: ["UInt8", "Int128", "SimpleAggregateFunction(sum, UInt64)"],
    SPARK: ["TINYINT", "BIGINT"],
}
OTHER_NUMBERS = {
    DUCKDB: ["DECIMAL(9, 2)", "DECIMAL(38, 20)", "FLOAT", "DOUBLE", "VARCHAR"],
    SQLITE: ["DECIMAL(9, 2)", "REAL", "TEXT", ""],
    POSTGRESQL: ["numeric", "numeric(9, 2)", "numeric(60, 30)", "real", "double precision", "money", "text"],
    MARIADB: ["DECIMAL(9, 2)", "DECIMAL(65, 36)", "FLOAT", "DOUBLE", "VARCHAR(8)"],
    TRINO: ["decimal(9, 2)", "real", "double", "varchar"],
    CLICKHOUSE: ["Decimal(9, 2)", "Decimal(76, 30)", "Float32", "Nullable(Float64)", "String"],
    SPARK: ["DECIMAL(9, 2)", "FLOAT", "DOUBLE", "STRING"],
}

# Each of these times is 23:30 on Friday, 3 January 2025, in New York, where the shop is.
PLAIN = "'2025-01-03 23:30:00'"
OFFSET = "'2025-01-04 06:30:00+02:00'"
UTC = "'2025-01-04T04:30:00Z'"
# The test's MariaDB is set to Tokyo.
IN_TOKYO = "'2025-01-04 13:30:00'"
TIMES = {
    DUCKDB: [
        *((type_, PLAIN) for type_ in ("TIMESTAMP", "TIMESTAMP_S", "TIMESTAMP_NS", "VARCHAR")),
        *((type_, OFFSET) for type_ in ("TIMESTAMPTZ", "VARCHAR")),
        ("VARCHAR", UTC),
    ],
    SQLITE: [(type_, time) for type_ in ("DATETIME", "TEXT") for time in (PLAIN, OFFSET, UTC)],
    POSTGRESQL: [("timestamp", PLAIN), ("timestamptz", OFFSET), ("text", PLAIN), ("text", OFFSET)],
    MARIADB: [
        ("DATETIME", PLAIN),
        ("DATETIME(6)", PLAIN),
        ("TIMESTAMP", IN_TOKYO),
        *(("VARCHAR(30)", time) for time in (PLAIN, OFFSET, UTC)),
        *(("TEXT", time) for time in ("'2025-01-04T01:00:00.5-0330'", "'2025-01-04 18:30:00 +14'")),
    ],
    TRINO: [
        *((type_, PLAIN) for type_ in ("timestamp(0)", "timestamp(12)", "varchar")),
        *((type_, OFFSET) for type_ in ("timestamp(3) with time zone", "varchar")),
    ],
    CLICKHOUSE: [
        # Every time is an instant there, and the zone only says how it is written.
        *((type_, f"toDateTime({IN_TOKYO}, 'Asia/Tokyo')") for type_ in ("DateTime", "DateTime64(3)")),
        ("String", PLAIN),
        ("DateTime('UTC')", "'2025-01-04 04:30:00'"),
        ("DateTime('Asia/Tokyo')", IN_TOKYO),
        ("Nullable(DateTime64(9, 'Asia/Tokyo'))", IN_TOKYO),
        ("String", OFFSET),
    ],
    SPARK: [("TIMESTAMP_NTZ", PLAIN), ("TIMESTAMP", OFFSET), ("STRING", PLAIN), ("STRING", OFFSET)],
}
DATES = {
    DUCKDB: ["DATE"],
    SQLITE: ["DATE"],
    POSTGRESQL: ["date"],
    MARIADB: ["DATE"],
    TRINO: ["date"],
    CLICKHOUSE: ["Date", "Date32"],
    SPARK: ["DATE"],
}
CLOCKS = {
    DUCKDB: ["TIME"],
    SQLITE: ["TIME"],
    POSTGRESQL: ["time"],
    MARIADB: ["TIME"],
    TRINO: ["time(3)"],
    CLICKHOUSE: ["Time"],
}

# These play no part, and must not stand in the way.
BYSTANDERS = {
    DUCKDB: {
        "INTERVAL": "'1 day'",
        "STRUCT(a INT)": "{a: 1}",
        "INT[]": "[1]",
        "BIT": "'101'",
        "DATE": "'infinity'",
    },
    SQLITE: {
        "JSON": "'{}'",
        "BLOB": "X'ff'",
        "DATETIME": "'soon'",
        "INTEGER": "'many'",
        "TEXT": "CAST(X'ff' AS TEXT)",
    },
    POSTGRESQL: {
        "interval": "'1 month'",
        "jsonb": "'{\"a\": 1}'",
        "json": "'[1, \"a\"]'",
        "int[]": "'{{1}, {2}}'",
        "point": "'(1, 2)'",
        "int4range": "'[1, 5)'",
        "xml": "'<a/>'",
        "bit(3)": "'101'",
        "timetz": "'10:00+02'",
        "time": "'24:00'",
        "date": "'infinity'",
        "timestamptz": "'-infinity'",
        "numeric": "'NaN'",
    },
    MARIADB: {
        "JSON": "'{}'",
        "POINT": "POINT(1, 2)",
        "BIT(3)": "5",
        "TIME": "'-800:00'",
        "DATE": "'2025-00-00'",
    },
    TRINO: {
        "json": "'{}'",
        "array(integer)": "ARRAY[1]",
        "map(integer, integer)": "MAP(ARRAY[1], ARRAY[2])",
        "row(a integer)": "ROW(1)",
        "time(0) with time zone": "'10:00:00+02:00'",
    },
    CLICKHOUSE: {
        "Array(UInt8)": "[1]",
        "Map(String, UInt8)": "{'a': 1}",
        "Tuple(UInt8, String)": "(1, 'a')",
        "Point": "(1, 2)",
        "JSON": "'{}'",
        "BFloat16": "1",
    },
    SPARK: {"ARRAY<INT>": "array(1)", "MAP<INT, INT>": "map(1, 2)", "STRUCT<a: INT>": "struct(1)"},
}
