"""The example shop is generated as a stream of Arrow tables."""

from collections.abc import Iterable, Iterator
from datetime import date

import numpy as np
import pyarrow as pa

from relmine.arrays import Flags, Ints, text_to_arrow, to_arrow
from relmine.shop.baskets import Attributes, Demand, draw_baskets
from relmine.shop.catalogue import Catalogue, read_catalogue
from relmine.shop.customers import AGE_GROUPS, GENDERS, REGIONS, Customers, draw_customers
from relmine.shop.histories import GUEST, Histories
from relmine.shop.planted import (
    RANGE_CHANCE,
    RANGE_PAIR,
    RANGE_STORE_IDS,
    REGULAR_CUSTOMER_ID,
    SEASON_CHANCE,
    SEASON_DAYS,
    SEASON_PAIR,
)
from relmine.shop.stores import draw_stores
from relmine.shop.timeline import (
    DAYPART_STARTS,
    FIRST_DAY,
    WEEKDAYS,
    daypart_of,
    draw_timeline,
    is_between,
    weekday_of,
)

# One DuckDB row group: an insert of that size goes straight to the file instead of through its log.
CHUNK_ORDERS = 122_880
GUEST_SHARE = 0.03
CHANNELS = {"store": 0.72, "web": 0.17, "app": 0.11}
_FIRST_SECOND = (FIRST_DAY - date(1970, 1, 1)).days * 86_400


def generate(orders: int, seed: int) -> Iterator[tuple[str, pa.Table]]:
    """Yield a table's name and more rows for it. Only one chunk of orders is held at a time."""
    rng = np.random.default_rng(seed)
    catalogue = read_catalogue()
    customers = draw_customers(rng, orders)
    timeline = draw_timeline(rng, orders)
    regular_orders = timeline.weekly_orders("Tuesday", from_hour=10)
    histories = Histories(rng.spawn(1)[0], catalogue, len(customers.age))
    yield "products", _product_rows(catalogue)
    yield "customers", _customer_rows(customers)
    for start in range(0, orders, CHUNK_ORDERS):
        order = np.arange(start, min(start + CHUNK_ORDERS, orders))
        seconds = timeline.seconds(rng, order)
        is_regular = np.isin(order, regular_orders)
        customer = np.where(is_regular, REGULAR_CUSTOMER_ID - 1, customers.draw(rng, len(order)))
        is_known = is_regular | (rng.random(len(order)) >= GUEST_SHARE)
        store = draw_stores(rng, customers.home_store[customer])
        attributes = _attributes(customers, customer, is_known, seconds)
        held = draw_baskets(rng, catalogue, attributes, _decoy_demands(store, seconds), is_regular)
        histories.plant(held, np.where(is_known, customer, GUEST), seconds)
        yield "orders", _order_rows(rng, order, customer, is_known, seconds, store)
        yield "order_items", _line_rows(rng, order, held, catalogue)


def _attributes(customers: Customers, customer: Ints, is_known: Flags, seconds: Ints) -> Attributes:
    coded: dict[str, tuple[Iterable[str], Ints]] = {
        "age": (AGE_GROUPS, np.where(is_known, customers.age_group[customer], -1)),
        "region": (REGIONS, np.where(is_known, customers.region[customer], -1)),
        "weekday": (WEEKDAYS, weekday_of(seconds)),
        "daypart": (DAYPART_STARTS, daypart_of(seconds)),
    }
    return {
        f"{attribute}={value}": codes == code
        for attribute, (values, codes) in coded.items()
        for code, value in enumerate(values)
    }


def _decoy_demands(store: Ints, seconds: Ints) -> list[Demand]:
    """Give each product a demand of its own, so that a pair has nothing in common but the store or the date."""
    in_range = np.isin(store, RANGE_STORE_IDS)
    in_season = is_between(seconds, *SEASON_DAYS)
    return [
        *(Demand(in_range, product, RANGE_CHANCE) for product in RANGE_PAIR),
        *(Demand(in_season, product, SEASON_CHANCE) for product in SEASON_PAIR),
    ]


def _product_rows(catalogue: Catalogue) -> pa.Table:
    return _table(
        product_id=to_arrow(np.arange(len(catalogue.names)) + 1),
        name=text_to_arrow(catalogue.names),
        category=text_to_arrow(catalogue.categories),
        department=text_to_arrow(catalogue.departments),
        price=_money(catalogue.cents),
    )


def _customer_rows(customers: Customers) -> pa.Table:
    return _table(
        customer_id=to_arrow(np.arange(len(customers.age)) + 1),
        age=to_arrow(customers.age),
        gender=_named(customers.gender, GENDERS),
        region=_named(customers.region, REGIONS),
        income=to_arrow(customers.income),
    )


def _order_rows(
    rng: np.random.Generator, order: Ints, customer: Ints, is_known: Flags, seconds: Ints, store: Ints
) -> pa.Table:
    return _table(
        order_id=to_arrow(order + 1),
        customer_id=to_arrow(customer + 1, is_known),
        ordered_at=to_arrow(seconds + _FIRST_SECOND).view(pa.timestamp("s")),
        channel=_named(rng.choice(len(CHANNELS), len(order), p=list(CHANNELS.values())), CHANNELS),
        store_id=to_arrow(store),
    )


def _line_rows(rng: np.random.Generator, order: Ints, held: Flags, catalogue: Catalogue) -> pa.Table:
    basket, product = np.divmod(np.flatnonzero(held), held.shape[1])
    cents = catalogue.cents[product]
    # Cheap things are bought several at a time more often than dear ones.
    quantity = rng.geometric(cents / (cents + 90))
    return _table(
        order_id=to_arrow(order[basket] + 1),
        product_id=to_arrow(product + 1),
        quantity=to_arrow(quantity),
        unit_price=_money(cents),
    )


def _table(**columns: pa.Array) -> pa.Table:
    return pa.Table.from_arrays(list(columns.values()), list(columns))


def _named(codes: Ints, names: Iterable[str]) -> pa.Array:
    return pa.DictionaryArray.from_arrays(to_arrow(codes), text_to_arrow(list(names)))


def _money(cents: Ints) -> pa.Array:
    return to_arrow(cents.astype(np.int64)).view(pa.decimal64(10, 2))
