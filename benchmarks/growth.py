"""Each question through the Python API, on the demo shop and on ten times its baskets, products or customers."""

import time

import duckdb

import relmine
from benchmarks.inputs import shop_file
from benchmarks.timing import heading, row

FIRST, SECOND = "ground coffee", "pasta"
QUESTIONS = {
    "discover": lambda shop, about: shop.discover(),
    "explain": lambda shop, about: shop.explain(if_=[about], then=["pasta sauce"]),
    "recommend": lambda shop, about: shop.recommend(have=[about]),
    "recommend --each product": lambda shop, about: shop.recommend(each="product"),
    "audience": lambda shop, about: shop.audience(about=about),
    "substitutes": lambda shop, about: shop.substitutes(),
    "next": lambda shop, about: shop.next(),
    "compare": lambda shop, about: shop.compare(
        first="2025-01-01..2025-07-01", second="2025-07-01..2026-01-01"
    ),
    "product": lambda shop, about: shop.product(about=about),
    "report": lambda shop, about: shop.report(),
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
    heading("Question", *SHAPES, "Demo shop's snapshot", "and its next question")
    for name, ask in QUESTIONS.items():
        if options.only in name:
            # This loads the question's code.
            ask(shops[0], FIRST)
            seconds = [_seconds(ask, shop, FIRST) for shop in shops]
            with shops[0].snapshot() as snapshot:
                seconds += [_seconds(ask, snapshot, about) for about in (FIRST, SECOND)]
            row(name, *(f"{each:.2f} s" for each in seconds))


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


def _seconds(ask, shop, about):
    started = time.perf_counter()
    ask(shop, about)
    return time.perf_counter() - started
