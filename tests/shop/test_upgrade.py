"""Shop files that relmine 0.1.0 made still open whole.

Its `init` made the empty fixture, its `init` and `load` the loaded one, and its `demo --orders 60` the third.
"""

import gzip

import pytest

import relmine
from relmine.errors import InputError
from relmine.observer import Observer
from relmine.options.shop import DemoOptions, LoadOptions
from relmine.shop.demo import build_demo
from relmine.shop.load import load
from relmine.shop.schema import init
from tests.support import counts, sets

REVISION = "FROM relmine_meta.alembic_version"
OLD_ROWS = (
    "FROM customers",
    "FROM products",
    "SELECT order_id, customer_id, ordered_at, channel FROM orders",
    "FROM order_items",
)


@pytest.fixture
def unpack(shop, fixtures):
    def write(kind):
        shop.write_bytes(gzip.decompress((fixtures / f"stores/shop_0001_{kind}.duckdb.gz").read_bytes()))

    return write


def load_text(shop, name, text, **options):
    path = shop.parent.parent / f"{name}.csv"
    path.write_text(text)
    load(shop, [path], LoadOptions(**options), Observer())


def load_notes(shop):
    load_text(shop, "notes", "note_id,note\n1,mine\n")


def rebuild(shop):
    build_demo(shop, DemoOptions(orders=20), Observer())


@pytest.mark.parametrize(("kind", "baskets"), [("loaded", 3), ("demo", 60)])
def test_mining_leaves_an_old_file_as_it_is(shop, unpack, engine, kind, baskets):
    unpack(kind)
    before = shop.read_bytes()
    found = relmine.connect(shop, engine=engine).itemsets(min_count=2)[0]
    assert found["support"] == pytest.approx(found["count"] / baskets)
    assert shop.read_bytes() == before
    assert list(shop.parent.iterdir()) == [shop]


@pytest.mark.parametrize(
    "change",
    [
        "SELECT 1",
        "ALTER TABLE order_items ADD store_id BIGINT DEFAULT 4",
    ],
)
def test_an_empty_store_column_changes_no_count(shop, unpack, sql, change):
    unpack("loaded")
    sql(shop, change)
    init(shop)
    found = relmine.connect(shop, where="channel = 'web'").itemsets(min_count=1)
    assert counts(found) == sets(tea=1, jam=1, tea_jam=1)


@pytest.mark.parametrize("upgrade", [init, load_notes])
@pytest.mark.parametrize("kind", ["empty", "loaded", "demo"])
def test_an_upgrade_adds_an_empty_column_and_keeps_every_row(shop, unpack, sql, kind, upgrade):
    unpack(kind)
    assert sql(shop, REVISION) == [("shop_0001",)]
    before = [sql(shop, query) for query in OLD_ROWS]
    upgrade(shop)
    assert sql(shop, REVISION) == [("shop_0002",)]
    assert [sql(shop, query) for query in OLD_ROWS] == before
    assert sql(shop, "SELECT count(store_id) FROM orders") == [(0,)]
    assert sql(shop, "SELECT column_name FROM (DESCRIBE orders) WHERE key = 'PRI'") == [("order_id",)]


@pytest.mark.parametrize("is_upgraded", [False, True])
def test_an_unchanged_old_demo_is_rebuilt(shop, unpack, sql, is_upgraded):
    unpack("demo")
    if is_upgraded:
        init(shop)
    rebuild(shop)
    assert sql(shop, "SELECT count(*) FROM orders") == [(20,)]
    assert sql(shop, REVISION) == [("shop_0002",)]


@pytest.mark.parametrize("is_upgraded", [False, True])
@pytest.mark.parametrize(
    ("kind", "change", "objection"),
    [
        ("empty", "SELECT 1", "did not make it"),
        ("loaded", "SELECT 1", "did not make it"),
        ("demo", "DELETE FROM orders WHERE order_id = 3", "has changed since"),
        ("demo", "ALTER TABLE orders ADD store_id BIGINT", "has changed since"),
    ],
)
def test_the_users_old_file_stays_the_users(shop, unpack, sql, kind, change, objection, is_upgraded):
    unpack(kind)
    sql(shop, change)
    if is_upgraded:
        init(shop)
    before = shop.read_bytes()
    with pytest.raises(InputError, match=objection):
        rebuild(shop)
    assert shop.read_bytes() == before


def test_loading_into_an_old_demo_makes_it_the_users(shop, unpack):
    unpack("demo")
    load_text(shop, "orders", "order_id,channel\n61,web\n", append=True)
    with pytest.raises(InputError, match="has changed since"):
        rebuild(shop)


def test_a_failed_load_undoes_the_upgrade(shop, unpack, sql):
    unpack("demo")
    with pytest.raises(InputError, match="already in orders"):
        load_text(shop, "orders", "order_id,channel\n1,web\n", append=True)
    assert sql(shop, REVISION) == [("shop_0001",)]
    assert len(sql(shop, "DESCRIBE orders")) == 4
    rebuild(shop)


@pytest.mark.parametrize(
    ("text", "store"), [("order_id,channel\n9,web\n", None), ("order_id,store_id\n9,4\n", 4)]
)
@pytest.mark.parametrize(
    ("kind", "options", "rows"),
    [("empty", {}, 1), ("loaded", {"append": True}, 4), ("loaded", {"replace": True}, 1)],
)
def test_orders_load_with_or_without_a_store(shop, unpack, sql, kind, options, rows, text, store):
    unpack(kind)
    load_text(shop, "orders", text, **options)
    assert sql(shop, "SELECT count(*), max(store_id) FROM orders") == [(rows, store)]


def test_an_upgraded_empty_table_still_takes_the_files_types(shop, unpack, sql):
    unpack("empty")
    load_text(shop, "orders", "order_id,store_id\n007,Leeds\n")
    assert sql(shop, "SELECT order_id, store_id FROM orders") == [("007", "Leeds")]


@pytest.mark.parametrize("upgrade", [init, load_notes])
@pytest.mark.parametrize(
    ("change", "stores"),
    [
        ("ALTER TABLE orders ADD Store_ID VARCHAR DEFAULT 'Leeds'", ["Leeds"] * 3),
        ("CREATE INDEX mine ON orders (channel)", [None] * 3),
        ("CREATE VIEW mine AS FROM orders", [None] * 3),
        ("CREATE TABLE mine (order_id BIGINT REFERENCES orders (order_id))", [None] * 3),
        ("DROP TABLE orders; CREATE VIEW orders AS SELECT 5 AS store_id", [5]),
    ],
)
def test_an_upgrade_keeps_what_the_user_added(shop, unpack, sql, change, stores, upgrade):
    unpack("loaded")
    sql(shop, change)
    upgrade(shop)
    assert sql(shop, "SELECT list(store_id) FROM orders") == [(stores,)]
    assert sql(shop, REVISION) == [("shop_0002",)]


def test_init_restores_an_old_files_dropped_orders_with_the_column(shop, unpack, sql):
    unpack("loaded")
    sql(shop, "DROP TABLE orders")
    init(shop)
    assert sql(shop, "SELECT count(store_id) FROM orders") == [(0,)]


def test_load_adds_no_column_to_the_users_own_orders(shop, sql):
    sql(shop, "CREATE TABLE orders AS SELECT 1 AS order_id")
    load_notes(shop)
    assert sql(shop, "FROM orders") == [(1,)]
