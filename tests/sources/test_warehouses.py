"""A warehouse that is only asked plain questions gives the same answers as DuckDB."""

import sys

import duckdb
import pytest

import relmine
from tests.databases import WAREHOUSES, databases_of, marked
from tests.servers import free_port


@pytest.fixture(scope="module", params=marked(*WAREHOUSES))
def warehouse(request, demo_shop, tmp_path_factory):
    """The URL of a copy of the demo shop."""
    with duckdb.connect(demo_shop, read_only=True) as shop:
        names = ("customers", "orders", "order_items", "products")
        tables = {name: shop.table(name).to_arrow_table() for name in names}
    return databases_of(request.param, request, tmp_path_factory.mktemp("warehouse")).holding(tables)


def answer(source, command, **model):
    result = getattr(relmine.connect(source, **model), command)()
    return result.info.baskets, list(result)


def assert_same(found, expected):
    """Sums of money differ in their last bits with the order of the rows."""
    assert found[0] == expected[0]
    assert expected[1]
    for row, expected_row in zip(found[1], expected[1], strict=True):
        assert row == {
            name: pytest.approx(value) if isinstance(value, float) else value
            for name, value in expected_row.items()
        }


@pytest.mark.parametrize("command", ["rules", "discover"])
def test_the_demo_shop_needs_no_options(warehouse, demo_shop, command):
    assert_same(answer(warehouse, command), answer(demo_shop, command))


@pytest.mark.parametrize(
    "model",
    [
        {"where": "channel <> 'phone' AND name NOT LIKE '%soup' AND age >= 30"},
        {"since": "2025-03-01", "until": "2025-06-01"},
        {"since": "2025-03-01", "timezone": "America/New_York", "stored_timezone": "UTC"},
        {"query": "SELECT order_id, product_id FROM order_items WHERE order_id % 2 = 0;"},
    ],
    ids=" ".join,
)
def test_lines_can_be_chosen(warehouse, demo_shop, model):
    expected = answer(demo_shop, "itemsets", **model)
    assert 0 < expected[0] < 50_000
    assert_same(answer(warehouse, "itemsets", **model), expected)


def test_wrong_sql_is_an_input_error(warehouse):
    with pytest.raises(relmine.InputError, match="no_such"):
        relmine.connect(warehouse, where="no_such(quantity) > 1").itemsets()


@pytest.mark.parametrize(
    ("scheme", "module", "package"),
    [
        ("mssql", "pyodbc", "pyodbc"),
        ("mssql+pymssql", "pymssql", "pymssql"),
        ("oracle", "oracledb", "oracledb"),
        ("snowflake", "snowflake", "snowflake-sqlalchemy"),
        ("bigquery", "sqlalchemy_bigquery", "sqlalchemy-bigquery"),
    ],
)
def test_a_missing_driver_names_its_package(scheme, module, package, monkeypatch):
    """The driver is hidden, so nothing is connected to even where it is installed."""
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(relmine.InputError, match=package):
        relmine.connect(f"{scheme}://127.0.0.1:{free_port()}/shop").rules()
