"""Which files the example shop may overwrite."""

import subprocess
import sys
from pathlib import Path

import duckdb
import pytest

from relmine.errors import InputError, RelmineError
from relmine.observer import Observer
from relmine.options.shop import DemoOptions
from relmine.shop.demo import build_demo
from relmine.shop.schema import init
from relmine.sources import duckdb_file


def build(path, orders=20, observer=None):
    build_demo(path, DemoOptions(orders=orders), observer or Observer())


class Meanwhile(Observer):
    """Does something in the middle of a build."""

    def __init__(self, action):
        self.action = action

    def advance(self, share):
        if share == 1:
            self.action()


def test_an_unchanged_demo_is_rebuilt_without_litter(shop, sql):
    build(shop)
    assert sql(shop, "SHOW TABLES") == [("customers",), ("order_items",), ("orders",), ("products",)]
    init(shop)
    renamed = shop.rename(shop.with_name("orders.duckdb"))
    build(renamed, orders=30)
    assert sql(renamed, "SELECT count(*) FROM orders") == [(30,)]
    assert list(shop.parent.iterdir()) == [renamed]


@pytest.mark.parametrize(
    "change",
    [
        "UPDATE products SET price = price + 0.01 WHERE product_id = 5",
        "INSERT INTO order_items FROM order_items LIMIT 1",
        "DELETE FROM orders WHERE order_id = 3",
        "ALTER TABLE customers RENAME COLUMN income TO salary",
        "DROP TABLE products",
        "CREATE TABLE mine (a INT)",
        "CREATE SCHEMA mine",
        "CREATE VIEW mine AS FROM orders",
        "CREATE MACRO mine(a) AS a + 1",
        "COMMENT ON COLUMN orders.channel IS 'mine'",
    ],
)
def test_a_changed_demo_is_the_users(shop, sql, change):
    build(shop)
    sql(shop, change)
    before = shop.read_bytes()
    with pytest.raises(InputError, match="has changed since"):
        build(shop)
    assert shop.read_bytes() == before


@pytest.mark.parametrize("make", [init, Path.touch, lambda path: path.write_text("a,b\n1,2\n")])
def test_another_file_is_never_overwritten(shop, make):
    make(shop)
    before = shop.read_bytes()
    with pytest.raises(InputError, match="did not make it"):
        build(shop)
    assert shop.read_bytes() == before


def test_a_file_that_appears_during_the_build_is_kept(shop):
    with pytest.raises(InputError, match="did not make it"):
        build(shop, observer=Meanwhile(lambda: shop.write_text("mine")))
    assert shop.read_text() == "mine"


def test_a_pending_log_stops_the_build(shop):
    build(shop)
    shop.with_name("shop.duckdb.wal").write_bytes(b"pending")
    with pytest.raises(InputError, match="pending changes"):
        build(shop)


@pytest.mark.parametrize("read_only", [True, False])
def test_a_demo_that_another_process_has_open_is_kept(shop, monkeypatch, read_only):
    monkeypatch.setattr(duckdb_file, "LOCK_WAIT_SECONDS", 0)
    build(shop)
    script = f"import duckdb, sys; held = duckdb.connect(sys.argv[1], {read_only}); print(); sys.stdin.read()"
    command = [sys.executable, "-u", "-c", script, shop]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        holder.stdout.readline()
        with pytest.raises(RelmineError, match="another process"):
            build(shop)


def test_a_demo_that_this_program_has_open_is_kept(shop):
    build(shop)
    with duckdb.connect(shop, read_only=True), pytest.raises(RelmineError, match="open in this program"):
        build(shop)


def test_ctrl_c_keeps_the_old_shop_and_leaves_no_litter(shop, sql):
    def interrupt():
        raise KeyboardInterrupt

    build(shop)
    with pytest.raises(KeyboardInterrupt):
        build(shop, orders=30, observer=Meanwhile(interrupt))
    assert list(shop.parent.iterdir()) == [shop]
    assert sql(shop, "SELECT count(*) FROM orders") == [(20,)]


def test_a_link_is_followed_and_kept(shop, sql):
    build(shop)
    link = shop.with_name("link.duckdb")
    link.symlink_to(shop)
    build(link, orders=30)
    assert link.is_symlink()
    assert sql(shop, "SELECT count(*) FROM orders") == [(30,)]


def test_building_imports_neither_pandas_nor_numba(shop):
    script = """
import pathlib, sys
from relmine.observer import Observer
from relmine.options.shop import DemoOptions
from relmine.shop.demo import build_demo
build_demo(pathlib.Path(sys.argv[1]), DemoOptions(orders=20), Observer())
print(sorted({"numba", "pandas"} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", script, shop], text=True).strip() == "[]"
