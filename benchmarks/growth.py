"""Each question through the Python API, on the demo shop and on ten times its baskets, products or customers."""

import time

import duckdb

import relmine
from benchmarks.inputs import shop_file
from benchmarks.timing import heading, row

ABOUT = "ground coffee"
QUESTIONS = {
    "discover": lambda shop: shop.discover(),
    "explain": lambda shop: shop.explain(if_=["pasta"], then=["pasta sauce"]),
    "recommend": lambda shop: shop.recommend(have=[ABOUT]),
    "recommend --each product": lambda shop: shop.recommend(each="product"),
    "audience": lambda shop: shop.audience(about=ABOUT),
    "substitutes": lambda shop: shop.substitutes(),
    "next": lambda shop: shop.next(),
    "compare": lambda shop: shop.compare(first="2025-01-01..2025-07-01", second="2025-07-01..2026-01-01"),
    "product": lambda shop: shop.product(about=ABOUT),
    "report": lambda shop: shop.report(),
}
# A shape has so many orders, this many customers taken as one, and so many variants of each product.
SHAPES = {
    "Demo shop": (50_000, 1, 1),
    "10× baskets": (500_000, 10, 1),
    "and 10× customers": (500_000, 1, 1),
    "and 10× products": (500_000, 1, 10),
}


def run(options):
    shops = [relmine.connect(_shop(options.cache, *shape), item="product") for shape in SHAPES.values()]
    heading("Question", *SHAPES, "Demo shop's snapshot, asked again")
    with shops[0].snapshot() as snapshot:
        for name, ask in QUESTIONS.items():
            if options.only in name:
                # This loads the question's code, and leaves in the snapshot what it shares with others.
                ask(snapshot)
                row(name, *(f"{_seconds(ask, shop):.2f} s" for shop in [*shops, snapshot]))


def _shop(cache, orders, merged, variants):
    """Write the demo shop as one table of lines."""
    path = cache / f"growth_{orders}_{merged}_{variants}.parquet"
    if path.exists():
        return path
    variant = f"nullif(hash(order_id, product_id) % {variants}, 0)"
    with duckdb.connect(shop_file(cache, orders), read_only=True) as database:
        database.sql(f"""
            SELECT order_id, customers.customer_id, concat_ws(' ', name, {variant}) AS product,
                   ordered_at, age, quantity, unit_price
            FROM order_items JOIN orders USING (order_id)
            JOIN (SELECT product_id, name FROM products) USING (product_id)
            LEFT JOIN customers ON customers.customer_id = orders.customer_id - (orders.customer_id - 1) % {merged}
            ORDER BY order_id""").write_parquet(str(path))
    return path


def _seconds(ask, shop):
    started = time.perf_counter()
    ask(shop)
    return time.perf_counter() - started
