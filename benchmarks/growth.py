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
# Each shape is ten copies of the demo's orders, or one, and says whose keys differ between the copies.
SHAPES = {
    "Demo shop": (1, ()),
    "10× baskets": (10, ()),
    "and 10× products": (10, ("product",)),
    "or 10× customers": (10, ("customer",)),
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


def _shop(cache, copies, differing):
    """Write one table of lines. A copy is moved by some minutes, so that no line looks as if it was loaded twice."""
    path = cache / f"growth_{copies}_{'_'.join(differing)}.parquet"
    if path.exists():
        return path
    product = "name || if(copy > 0, ' ' || copy, '')" if "product" in differing else "name"
    customer = "customer_id * 10 + copy" if "customer" in differing else "customer_id"
    with duckdb.connect(shop_file(cache, 50_000), read_only=True) as database:
        database.sql(f"""
            SELECT order_id * 10 + copy AS order_id, {customer} AS customer_id, {product} AS product,
                   ordered_at + to_minutes(copy) AS ordered_at, age, quantity, unit_price
            FROM order_items JOIN orders USING (order_id) LEFT JOIN customers USING (customer_id)
            JOIN (SELECT product_id, name FROM products) USING (product_id), range({copies}) copies(copy)
            ORDER BY order_id""").write_parquet(str(path))
    return path


def _seconds(ask, shop):
    started = time.perf_counter()
    ask(shop)
    return time.perf_counter() - started
