import sqlite3
from contextlib import closing

import duckdb
import pytest

from relmine import migrations
from relmine.errors import InputError
from relmine.shop.schema import init


def test_init_makes_four_tables_and_their_keys(shop, sql):
    init(shop)
    columns = sql(
        shop,
        "SELECT table_name, list(column_name ORDER BY ordinal_position) FROM information_schema.columns "
        "WHERE table_schema = 'main' GROUP BY ALL",
    )
    assert dict(columns) == {
        "customers": ["customer_id", "age", "gender", "region", "income"],
        "products": ["product_id", "name", "category", "department", "price"],
        "orders": ["order_id", "customer_id", "ordered_at", "channel", "store_id"],
        "order_items": ["order_id", "product_id", "quantity", "unit_price"],
    }
    keys = sql(
        shop,
        "SELECT table_name, constraint_column_names FROM duckdb_constraints() "
        "WHERE schema_name = 'main' AND constraint_type LIKE '%KEY'",
    )
    assert dict(keys) == {"customers": ["customer_id"], "products": ["product_id"], "orders": ["order_id"]}
    assert list(shop.parent.iterdir()) == [shop]


def test_a_second_init_keeps_the_rows_and_restores_a_dropped_table(shop, sql):
    init(shop)
    sql(shop, "INSERT INTO customers (customer_id) VALUES (7); DROP TABLE orders")
    init(shop)
    assert sql(shop, "SELECT customer_id FROM customers") == [(7,)]
    assert sql(shop, "SELECT count(ordered_at) FROM orders") == [(0,)]


def test_init_leaves_other_tables_and_another_alembic_history_alone(shop, sql):
    sql(shop, "CREATE TABLE alembic_version AS SELECT 'theirs' AS version_num")
    init(shop)
    assert sql(shop, "FROM alembic_version") == [("theirs",)]
    assert sql(shop, "SELECT count(*) FROM order_items") == [(0,)]


@pytest.mark.parametrize("kind", ["TABLE", "VIEW"])
def test_init_refuses_a_file_with_its_own_orders(shop, sql, kind):
    sql(shop, f"CREATE {kind} Orders AS SELECT 1 AS id")
    with pytest.raises(InputError, match="already has its own Orders"):
        init(shop)
    assert sql(shop, "SELECT table_name FROM information_schema.tables") == [("Orders",)]


@pytest.mark.parametrize("name", ["notes.txt", "sales.csv", "old.db"])
def test_init_refuses_a_file_that_is_not_duckdb(tmp_path, name):
    path = tmp_path / name
    if name == "old.db":
        with closing(sqlite3.connect(path)) as connection:
            connection.execute("CREATE TABLE t (a)")
    else:
        path.write_text("a,b\n1,2\n")
    before = path.read_bytes()
    with pytest.raises(InputError, match="not a DuckDB database"):
        init(path)
    assert path.read_bytes() == before


def test_init_names_a_missing_folder(tmp_path):
    with pytest.raises(InputError, match="no folder"):
        init(tmp_path / "nowhere" / "shop.duckdb")


def test_init_refuses_a_schema_from_a_later_version(shop, sql):
    init(shop)
    sql(shop, "UPDATE relmine_meta.alembic_version SET version_num = 'shop_9999'")
    with pytest.raises(InputError, match="shop_9999"):
        init(shop)


def test_an_upgrade_belongs_to_the_callers_transaction():
    with duckdb.connect() as connection:
        connection.begin()
        migrations.upgrade(connection, "shop")
        assert migrations.revisions(connection) == {"shop_0002"}
        assert migrations.has_branch(connection, "shop")
        assert not migrations.has_branch(connection, "store")
        connection.rollback()
        assert migrations.revisions(connection) == set()
        assert connection.execute("FROM information_schema.tables").fetchall() == []
