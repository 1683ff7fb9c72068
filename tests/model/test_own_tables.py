"""Only the shop's own tables give attributes and levels, unless the user names another."""

import duckdb
import pytest

import relmine

SHOP = """
CREATE TABLE order_lines AS SELECT n // 2 AS order_id, n % 5 AS product_id FROM range(400) t(n);
CREATE TABLE orders AS SELECT n AS order_id, n % 40 AS customer_id FROM range(200) t(n);
CREATE TABLE products AS SELECT n AS product_id, 'product ' || n AS name FROM range(5) t(n);
"""
CUSTOMERS = "CREATE TABLE customers AS SELECT n AS customer_id, 'r' || n % 2 AS region FROM range(40) t(n);"


def shop(*statements):
    connection = duckdb.connect()
    connection.execute(SHOP + "".join(statements))
    return connection


def about_customers(name, key=""):
    return f"""
    CREATE TABLE {name} (customer_id BIGINT {key}, outcome VARCHAR, smoker VARCHAR, age INTEGER);
    INSERT INTO {name} SELECT n, 'o' || n % 2, 's' || n % 3, 20 + n FROM range(40) t(n);
    """


def offered(dataset):
    with dataset._running(show_sql=False) as run:
        return {each.text for each in run.lines.model.extras.possible_attributes}


@pytest.mark.parametrize("customers", ["", CUSTOMERS], ids=["alone", "beside customers"])
@pytest.mark.parametrize("key", ["", "PRIMARY KEY"])
@pytest.mark.parametrize("name", ["health_screenings", "customer_health_profiles", "medications", "patients"])
def test_a_table_that_merely_has_a_customer_id_is_neither_read_nor_offered(customers, key, name, monkeypatch):
    statements = []
    monkeypatch.setattr("relmine.output.console.Console.sql", lambda _, sql, *rest: statements.append(sql))
    dataset = relmine.connect(shop(customers, about_customers(name, key)))
    assert offered(dataset) == ({"customers.region"} if customers else set())
    assert name not in str(dataset.inspect())
    dataset.discover()
    assert statements
    assert not [sql for sql in statements if name in sql]


@pytest.mark.parametrize("customers", ["", CUSTOMERS], ids=["alone", "beside customers"])
@pytest.mark.parametrize("column", ["outcome", "health_screenings.outcome"])
def test_naming_a_column_brings_in_that_column_alone(customers, column):
    dataset = relmine.connect(shop(customers, about_customers("health_screenings")), attributes=[column])
    counts = {row["items"][0]: row["count"] for row in dataset.itemsets(min_count=1, max_length=1)}
    assert counts["outcome=o0"] == counts["outcome=o1"] == 100
    assert not [text for text in offered(dataset) if "health" in text]


@pytest.mark.parametrize("customers", ["", CUSTOMERS], ids=["alone", "beside customers"])
@pytest.mark.parametrize("name", ["demographics", "hh_demographic", "customer_profiles", "CustomerDetails"])
def test_a_table_that_says_more_about_the_customer_is_offered(customers, name):
    assert f"{name}.outcome" in offered(relmine.connect(shop(customers, about_customers(name))))


def test_a_table_that_merely_has_a_product_id_gives_no_level():
    recalls = "CREATE TABLE {} AS SELECT n AS product_id, 'c' || n % 2 AS category FROM range(5) t(n);"
    for name, expected in {"lawsuits": [], "product_categories": ["product_categories.category"]}.items():
        with relmine.connect(shop(recalls.format(name)))._running(show_sql=False) as run:
            model = run.lines.model
            assert [level.text for level in model.extras.levels_beside(model.item)] == expected


def test_a_join_makes_a_table_one_of_the_shops_own():
    source = shop(CUSTOMERS, about_customers("surveys"))
    assert "surveys.outcome" in offered(
        relmine.connect(source, joins=["surveys.customer_id=customers.customer_id"])
    )


def test_patients_are_the_customers_of_a_shop_that_calls_them_so():
    renamed = (f"ALTER TABLE {name} RENAME customer_id TO patient_id;" for name in ("orders", "patients"))
    assert "patients.age" in offered(relmine.connect(shop(about_customers("patients"), *renamed)))


@pytest.mark.parametrize(
    ("name", "is_header"),
    [
        ("support_tickets", False),
        ("sessions", False),
        ("sales_transactions", True),
        ("pos_transactions", True),
        ("web_sessions", False),
    ],
)
def test_a_table_is_not_the_orders_merely_because_its_numbers_cover_theirs(name, is_header):
    numbered = f"CREATE TABLE {name} AS SELECT n AS id, 'c' || n % 2 AS channel FROM range(300) t(n);"
    source = shop("DROP TABLE orders;", numbered)
    assert offered(relmine.connect(source)) == ({f"{name}.channel"} if is_header else set())


def test_the_orders_to_suppliers_are_not_taken_for_the_sales():
    bought = """CREATE TABLE purchase_order_lines AS
    SELECT n // 2 AS purchase_order_id, n % 5 AS product_id FROM range(100) t(n);"""
    assert relmine.connect(shop(bought)).itemsets().info.model["table"] == "order_lines"
