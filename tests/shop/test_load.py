from decimal import Decimal

import pytest

from relmine.errors import InputError
from relmine.observer import Observer
from relmine.options.shop import LoadOptions
from relmine.shop.load import load
from relmine.shop.schema import init

PRODUCTS = "product_id,name\n1,tea\n2,jam\n"


@pytest.fixture
def csv(tmp_path):
    def write(name, text):
        path = tmp_path / f"{name}.csv"
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
        return path

    return write


def run(shop, *inputs, **options):
    return load(shop, inputs, LoadOptions(**options), Observer())


def test_load_creates_a_database_with_only_the_files_tables(shop, csv, sql):
    loaded = run(shop, csv("products", PRODUCTS), csv("my sales", "basket,item\n1,tea\n"))
    assert loaded == {"products": 2, "my sales": 1}
    assert sql(shop, "SHOW TABLES") == [("my sales",), ("products",)]
    assert sql(shop, "FROM products") == [(1, "tea"), (2, "jam")]


def test_a_folder_loads_each_of_its_files(shop, csv, tmp_path):
    csv("export/products", PRODUCTS)
    csv("export/orders", "order_id,channel\n5,web\n")
    assert run(shop, tmp_path / "export") == {"orders": 1, "products": 2}


def test_a_failed_load_leaves_no_file(shop, csv, tmp_path):
    with pytest.raises(InputError, match=r"typo\.csv"):
        run(shop, csv("products", PRODUCTS), tmp_path / "typo.csv")
    assert list(shop.parent.iterdir()) == []


def test_a_failed_load_undoes_the_files_before_it(shop, csv, sql):
    init(shop)
    run(shop, csv("products", PRODUCTS))
    with pytest.raises(InputError, match="order_id 5 appears 2 times"):
        run(
            shop,
            csv("products", "product_id,name\n9,rye\n"),
            csv("orders", "order_id,channel\n5,web\n5,app\n"),
            replace=True,
        )
    assert sql(shop, "SELECT name FROM products") == [("tea",), ("jam",)]


def test_rows_are_replaced_or_added_to_only_when_asked(shop, csv, sql):
    run(shop, csv("products", PRODUCTS))
    more = csv("Products", "name,product_id\nrye,3\n")
    with pytest.raises(InputError, match=r"append=True.*replace=True"):
        run(shop, more)
    with pytest.raises(InputError, match="only one"):
        run(shop, more, append=True, replace=True)
    assert run(shop, more, append=True) == {"products": 1}
    assert sql(shop, "FROM products") == [(1, "tea"), (2, "jam"), (3, "rye")]
    run(shop, more, replace=True)
    assert sql(shop, "FROM products") == [("rye", 3)]


def test_two_files_share_a_table_only_with_append(shop, csv):
    files = csv("may/products", PRODUCTS), csv("june/products", "product_id,name\n3,rye\n")
    with pytest.raises(InputError, match="would both become"):
        run(shop, *files, replace=True)
    assert run(shop, *files, append=True) == {"products": 3}


def test_an_empty_shop_table_takes_the_files_types_and_extra_columns(shop, csv, sql):
    init(shop)
    run(shop, csv("products", "brand,Name,product_id,price\nAcme,tea,007,\nAcme,jam,7,\n"))
    assert sql(shop, "FROM products") == [
        ("007", "tea", None, None, None, "Acme"),
        ("7", "jam", None, None, None, "Acme"),
    ]
    assert sql(shop, "SELECT DISTINCT typeof(price) FROM products") == [("DECIMAL(10,2)",)]
    assert sql(shop, "SELECT column_name FROM (DESCRIBE products) WHERE key = 'PRI'") == [("product_id",)]


def test_replacing_a_shop_table_keeps_its_key_and_drops_the_old_extras(shop, csv, sql):
    init(shop)
    run(shop, csv("orders", "order_id,till\n1,4\n"))
    run(shop, csv("orders", "order_id,channel\n2,web\n"), replace=True)
    assert sql(shop, "FROM orders") == [(2, None, None, "web", None)]
    assert sql(shop, "SELECT column_name FROM (DESCRIBE orders) WHERE key = 'PRI'") == [("order_id",)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("product_id,name\n1,tea\n1,jam\n", "product_id 1 appears 2 times"),
        ("product_id,name\n1,tea\n,jam\n", "missing in 1 of"),
        ("sku,name\n1,tea\n", "no column product_id"),
    ],
)
def test_a_broken_key_is_named(shop, csv, sql, text, message):
    init(shop)
    with pytest.raises(InputError, match=message):
        run(shop, csv("products", text))
    assert sql(shop, "SELECT count(price) FROM products") == [(0,)]


def test_appending_a_key_twice_is_refused(shop, csv):
    init(shop)
    run(shop, csv("products", PRODUCTS))
    with pytest.raises(InputError, match=r"product_id 1 in .* is already in products"):
        run(shop, csv("products", PRODUCTS), append=True)


@pytest.mark.parametrize(
    ("kind", "value"),
    [
        ("INTEGER", "007"),
        ("INTEGER", "1.6"),
        ("INTEGER", "many"),
        ("INTEGER", "9999999999"),
        ("DECIMAL(10,2)", "0.12345"),
        ("DOUBLE", "9007199254740993"),
        ("DATE", "2025-01-31 18:00:00"),
        ("TIMESTAMPTZ", "2025-01-31 18:00:00"),
    ],
)
def test_append_never_changes_a_value(shop, csv, sql, kind, value):
    sql(shop, f"CREATE TABLE t (id INTEGER, v {kind}); INSERT INTO t VALUES (1, NULL)")
    with pytest.raises(InputError, match=f"could change .*'{value}'"):
        run(shop, csv("t", f"id,v\n2,{value}\n"), append=True)
    assert sql(shop, "SELECT id FROM t") == [(1,)]


def test_append_converts_values_that_fit(shop, csv, sql):
    sql(
        shop,
        "CREATE TABLE t (sku VARCHAR, price DECIMAL(6,2), n TINYINT); INSERT INTO t VALUES ('007', 1, 1)",
    )
    run(shop, csv("t", "sku,price,n\n8,2.49,3\n"), append=True)
    assert sql(shop, "FROM t") == [("007", 1, 1), ("8", Decimal("2.49"), 3)]


def test_append_refuses_a_column_that_the_table_lacks(shop, csv):
    run(shop, csv("products", PRODUCTS))
    with pytest.raises(InputError, match="no column nmae"):
        run(shop, csv("products", "product_id,nmae\n3,rye\n"), append=True)


def test_the_users_own_empty_table_keeps_its_constraints(shop, csv, sql):
    sql(shop, "CREATE TABLE products (product_id INTEGER CHECK (product_id > 1), name VARCHAR)")
    with pytest.raises(InputError, match="CHECK"):
        run(shop, csv("products", PRODUCTS))


def test_a_view_is_never_replaced(shop, csv, sql):
    sql(shop, "CREATE VIEW products AS SELECT 1")
    with pytest.raises(InputError, match="is a view"):
        run(shop, csv("products", PRODUCTS), replace=True)


def test_an_ambiguous_date_is_not_guessed(shop, csv, sql):
    orders = csv("orders", "order_id,ordered_at\n1,01/02/2025\n2,03/04/2025\n")
    with pytest.raises(InputError, match="date_order='dmy' or date_order='mdy'"):
        run(shop, orders)
    run(shop, orders, date_order="dmy")
    assert sql(shop, "SELECT month(ordered_at) FROM orders") == [(2,), (4,)]


def test_parquet_keeps_its_types(shop, tmp_path, sql):
    parquet = tmp_path / "products.parquet"
    sql(":memory:", f"COPY (SELECT '007' AS product_id, 1.234::DECIMAL(5,3) AS price) TO '{parquet}'")
    init(shop)
    run(shop, parquet)
    assert sql(shop, "SELECT product_id, price FROM products") == [("007", Decimal("1.234"))]


def test_a_data_file_is_not_taken_for_the_database(csv):
    first = csv("orders", "order_id,channel\n1,web\n")
    with pytest.raises(InputError, match="not a DuckDB database"):
        run(first, csv("products", PRODUCTS))
