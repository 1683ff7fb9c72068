"""What only one server does is read right too."""

import pytest
import sqlalchemy as sa

import relmine
from tests.databases import marked
from tests.servers import execute
from tests.support import counts, sets, singles, table

on_each = pytest.mark.parametrize(
    "databases", marked("sqlite", "postgresql", "mariadb", "trino", "clickhouse"), indirect=True
)
on_mariadb = pytest.mark.parametrize("databases", ["mariadb"], indirect=True)
on_postgresql = pytest.mark.parametrize("databases", ["postgresql"], indirect=True)


@pytest.fixture(params=["auto", "sql"])
def engine(request):
    return request.param


@on_mariadb
@pytest.mark.parametrize("type_", ["DATE", "DATETIME", "TIMESTAMP"])
def test_a_zero_date_is_unknown(databases, engine, type_):
    friday = "'2025-01-03'" if type_ == "DATE" else "'2025-01-03 12:00'"
    rows = [(1, "'tea'", friday), (2, "'tea'", "'0000-00-00'"), (3, "'tea'", friday)]
    source = databases.declaring(sold=({"order_id": "INT", "item": "TEXT", "sold_at": type_}, rows))
    found = singles(relmine.connect(source, attributes=["weekday"], engine=engine))
    assert found == {"tea": 3, "weekday=Friday": 2}
    assert singles(relmine.connect(source, until="2026-01-01", engine=engine)) == {"tea": 2}


@on_mariadb
def test_a_bit_is_a_flag(databases, engine):
    rows = [(1, "'tea'", 1), (2, "'tea'", 1), (3, "'tea'", 0)]
    source = databases.declaring(sold=({"order_id": "INT", "item": "TEXT", "gift": "BIT(1)"}, rows))
    found = singles(relmine.connect(source, attributes=["gift"], engine=engine))
    assert found == {"tea": 3, "gift=true": 2, "gift=false": 1}


@on_each
def test_a_view_is_read_and_a_broken_one_does_no_harm(databases):
    source = databases.holding({"raw": table("x y", (1, "a"), (1, "b"), (2, "a")), "gone": table("z", (1,))})
    execute(
        databases.admin,
        "CREATE VIEW sold AS SELECT x AS order_id, y AS item FROM raw",
        "CREATE VIEW broken AS SELECT z FROM gone",
        "DROP TABLE gone" + " CASCADE" * (databases.kind == "postgresql"),
    )
    assert counts(relmine.connect(source).itemsets()) == sets(a=2, b=1, a_b=1)


@on_mariadb
def test_a_view_keeps_its_columns_types(databases, engine):
    rows = [(1, "'tea'", "'2025-01-04 13:30'")]
    source = databases.declaring(raw=({"x": "BIGINT UNSIGNED", "y": "TEXT", "z": "TIMESTAMP"}, rows))
    execute(databases.admin, "CREATE VIEW sold AS SELECT x AS order_id, y AS item, z AS sold_at FROM raw")
    shop = relmine.connect(
        source, table="sold", attributes=["hour"], timezone="America/New_York", engine=engine
    )
    assert singles(shop) == {"tea": 1, "hour=23": 1}


@on_mariadb
@pytest.mark.parametrize("mode", ["ANSI_QUOTES", "ANSI", "NO_BACKSLASH_ESCAPES"])
def test_the_sql_mode_changes_nothing(databases, engine, mode):
    databases.holding({"Sold Lines": table(["Order Id", "item"], (1, "a"), (1, "b\\"), (2, "a"))})
    own = sa.create_engine(
        databases.admin.url, poolclass=sa.NullPool, connect_args={"init_command": f"SET sql_mode = '{mode}'"}
    )
    assert singles(relmine.connect(own, engine=engine)) == {"a": 2, "b\\": 1}
    assert singles(relmine.connect(own, exclude=["b\\"], engine=engine)) == {"a": 2}


@on_postgresql
def test_citext_is_compared_exactly(databases, engine):
    source = databases.holding({})
    execute(
        databases.admin,
        "CREATE EXTENSION citext",
        "CREATE TABLE sold (order_no citext, sku citext)",
        "CREATE TABLE products (sku citext, name citext)",
        "INSERT INTO sold VALUES ('a1', 'p'), ('A1', 'P'), ('A1', 'p')",
        "INSERT INTO products VALUES ('p', 'tea'), ('P', 'jam')",
    )
    assert counts(relmine.connect(source, engine=engine).itemsets()) == sets(tea=2, jam=1, jam_tea=1)


@on_postgresql
def test_enums_and_domains(databases, engine):
    source = databases.holding({})
    execute(
        databases.admin,
        "CREATE TYPE goods AS ENUM ('tea', 'jam')",
        "CREATE DOMAIN moment AS timestamptz",
        "CREATE TABLE sold (order_id int, item goods, sold_at moment)",
        "INSERT INTO sold VALUES (1, 'tea', '2025-01-04 04:30Z'), (1, 'jam', '2025-01-04 04:30Z')",
    )
    shop = relmine.connect(source, attributes=["hour"], timezone="America/New_York", engine=engine)
    assert singles(shop) == {"tea": 1, "jam": 1, "hour=23": 1}


TWO_IN_THREE = {
    "sqlite": "random() % 3 <> 0",
    "postgresql": "random() < 0.67",
    "clickhouse": "rand() % 3 > 0",
}


@on_each
def test_a_query_whose_rows_change_is_read_once(databases):
    """Any subset of these baskets has only the pairs `nNa` with `nNb`, so another pair has a wrong name."""
    rows = [(basket, f"n{basket}{end}") for basket in range(1000) for end in "ab"]
    source = databases.holding({"sold": table("order_id item", *rows)})
    query = "SELECT * FROM sold WHERE " + TWO_IN_THREE.get(databases.kind, "rand() < 0.67")
    found = counts(relmine.connect(source, query=query, basket="order_id", item="item").itemsets(min_count=1))
    pairs = [sorted(items) for items in found if len(items) > 1]
    # One draw leaves 444 pairs, give or take 16. Two draws would leave about 200.
    assert len(pairs) > 330
    assert all(pair == [pair[0], pair[0][:-1] + "b"] for pair in pairs)
    assert set(found.values()) == {1}
