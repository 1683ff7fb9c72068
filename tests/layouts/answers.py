"""This compares what relmine reads from a layout with what plain Python counts in the shop."""

from collections import Counter, defaultdict
from itertools import combinations

import relmine


def differences(layout, folder):
    """Write the layout and read it with no options. Yield a sentence for each figure that is not the shop's."""
    shop = layout.shop()
    sold = [line for line in shop.lines if not line["cancelled"]]
    names = {
        key.format(**product): product["product"]
        for product in shop.products
        for key in ("{product}", *layout.product_keys)
    }
    with relmine.connect(layout.write(layout.tables, shop, folder)) as dataset:
        yield from _sizes(dataset.inspect().info["sizes"], sold, layout)
        yield from _counts(dataset, sold, names)
        if layout.revenue:
            yield from _revenue(dataset, sold, names, layout.revenue)


def _sizes(found, sold, layout):
    customers = {line["customer_id"] for line in sold if not line["guest"]}
    expected = {
        "baskets": len({line["order_id"] for line in sold}),
        "customers": len(customers) if layout.customers else None,
    }
    for name, count in expected.items():
        if found.get(name) != count:
            yield f"{name}: {found.get(name)}, not {count}"


def _counts(dataset, sold, names):
    """Compare the count of every product and every pair."""
    baskets = defaultdict(set)
    for line in sold:
        baskets[line["order_id"]].add(line["product"])
    expected = Counter(
        items
        for basket in baskets.values()
        for size in (1, 2)
        for items in combinations(sorted(basket), size)
    )
    found = {
        tuple(sorted(names.get(item, item) for item in row["items"])): row["count"]
        for row in dataset.itemsets(min_count=1, max_length=2)
    }
    if strangers := {item for items in found for item in items} - set(names.values()):
        yield f"items that are no products: {sorted(strangers)[:3]}"
    elif wrong := [items for items in sorted({*expected, *found}) if found.get(items, 0) != expected[items]]:
        items = max(wrong, key=lambda items: (len(items), expected[items]))
        yield f"count of {' + '.join(items)}: {found.get(items, 0)}, not {expected[items]}"


def _revenue(dataset, sold, names, fields):
    """Compare the revenue of every product, to the cent."""
    found = {
        names.get(row["items"][0]): round(row["revenue"] or 0, 2)
        for row in dataset.itemsets(min_count=1, max_length=1, measures=["revenue"])
    }
    fair = [_revenue_by_product(sold, field) for field in fields]
    if found not in fair:
        expected = fair[0]
        product = next((name for name in expected if found.get(name) != expected[name]), None)
        yield f"revenue of {product or 'other items'}: {found.get(product)}, not {expected.get(product)}"


def _revenue_by_product(sold, field):
    sums = Counter()
    for line in sold:
        sums[line["product"]] += line[field]
    return {product: float(amount) for product, amount in sums.items()}
