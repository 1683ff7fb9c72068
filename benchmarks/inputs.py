"""The inputs: each is a DuckDB file with one table, `lines(basket, item)`, whose items are names."""

import os
from pathlib import Path

import duckdb


def data():
    return Path(os.environ["RELMINE_DATA"])


def _fimi(name):
    return f"""
        SELECT basket, unnest(string_split(trim(line), ' ')) AS item
        FROM (SELECT row_number() OVER () AS basket, line
              FROM read_csv('{data()}/fimi/{name}.dat', header = false, delim = '|', columns = {{line: 'TEXT'}}))"""


def _journey(item):
    return f"""
        SELECT dense_rank() OVER (ORDER BY basket_id) AS basket, {item}::TEXT AS item
        FROM '{data()}/completejourney/transactions.parquet'
        LEFT JOIN '{data()}/completejourney/products.parquet' USING (product_id) ORDER BY basket"""


def _repeated(query, times):
    return f"""
        SELECT copy * 1000000 + basket AS basket, item
        FROM ({query}), range({times}) copies(copy) ORDER BY basket"""


def _skewed(baskets, size, items, power):
    """Items drawn independently, the low numbers much more often; the hash makes it repeatable."""
    return f"""
        SELECT line // {size} AS basket, 'item ' || floor({items} * (hash(line) / 2.0 ** 64) ** {power})::INT AS item
        FROM range({baskets * size}) lines(line)"""


def _dense(rows, columns):
    """Each row has one value of each column, and in the later columns nearly always the same one."""
    return f"""
        SELECT basket, 'c' || place || '=' || CASE
            WHEN hash(basket, place) / 2.0 ** 64 < 0.4 + 0.59 * (place / {columns}) ** 0.5 THEN 0
            ELSE 1 + hash(place, basket) % 2 END AS item
        FROM range({rows}) rows(basket), range({columns}) columns(place) ORDER BY basket"""


QUERIES = {
    **{name: lambda name=name: _fimi(name) for name in ("retail", "T10I4D100K", "mushroom", "chess", "BMS1")},
    "categories": lambda: _journey("product_category"),
    "products": lambda: _journey("product_id"),
    "categories_10m": lambda: _repeated(_journey("product_category"), 7),
    "categories_100m": lambda: _repeated(_journey("product_category"), 68),
    "invoices": lambda: (
        f"SELECT InvoiceNo AS basket, Description AS item "
        f"FROM read_csv('{data()}/online_retail/online_retail.csv.gz', all_varchar = true)"
    ),
    "shuffled": lambda: (
        f"SELECT md5(basket::TEXT) AS basket, item FROM ({_journey('product_type')}) ORDER BY hash(basket, item)"
    ),
    "long": lambda: _skewed(baskets=10_000, size=300, items=20_000, power=2),
    "dense": lambda: _dense(rows=70_000, columns=43),
    "rare": lambda: _skewed(baskets=500_000, size=10, items=1_000_000, power=6),
}


def lines_file(cache, name):
    path = cache / f"{name}.duckdb"
    if not path.exists():
        draft = path.with_suffix(".part")
        draft.unlink(missing_ok=True)
        with duckdb.connect(draft) as database:
            database.execute(f"CREATE TABLE lines AS {QUERIES[name]()}")
        draft.rename(path)
    return path


def shop_file(cache, orders):
    """The demo shop, which has about five lines to an order."""
    from relmine.observer import Observer
    from relmine.options.shop import DemoOptions
    from relmine.shop.demo import build_demo

    path = cache / f"shop_{orders}.duckdb"
    if not path.exists():
        build_demo(path, DemoOptions(orders=orders), Observer())
    return path
