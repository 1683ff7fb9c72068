"""Which column is the store where a basket was bought, and how it becomes an attribute."""

import pytest

import relmine
from tests.support import table

ORDERS = range(12)
STORES = table("store_id name", (0, "north"), (1, "south"))


def flat(header="", values=lambda order, item: ()):
    rows = ((order, item, *values(order, item)) for order in ORDERS for item in "ab")
    return table(f"order_id item {header}", *rows)


def by_order(header):
    return flat(header, lambda order, _: [order % (2 + n) for n in range(len(header.split()))])


def with_orders(header, **others):
    rows = ((order, *[order % 2] * len(header.split())) for order in ORDERS)
    return {"order_lines": flat(), "orders": table(f"order_id {header}", *rows), **others}


def location(source, **options):
    return relmine.connect(source, **options).itemsets().info.model["location"]


def attributes(source, **options):
    found = relmine.connect(source, **options).inspect().info.attributes
    return {each["option"]: each["values"] for each in found}


@pytest.mark.parametrize(
    "name",
    [
        "store_id",
        "Branch",
        "ShopName",
        "outlet_code",
        "ss_store_sk",
        "Filiale",
        "id_magasin",
        "punto_vendita",
    ],
)
def test_the_store_is_known_by_its_name(name):
    assert location(by_order(name)) == name


@pytest.mark.parametrize(
    "name",
    ["home_store_id", "customer_location", "shipping_location", "warehouse_id", "store_size", "store_sales"],
)
def test_other_places_are_not_the_store(name):
    assert location(by_order(name)) == "none"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (with_orders("store_id", stores=STORES), "orders.store_id"),
        (with_orders("till_id", tills=table("till_id store_id", (0, 5), (1, 6))), "tills.store_id"),
        (with_orders("customer_id", customers=table("customer_id store_id", (0, 5), (1, 6))), "none"),
        (with_orders("employee_id", employees=table("employee_id store_id", (0, 5), (1, 6))), "none"),
        (with_orders("address_id", addresses=table("address_id location", (0, "x"), (1, "y"))), "none"),
        (with_orders("home_store_id", stores=STORES), "none"),
        ({"order_lines": flat(), "items": table("item location", ("a", "x"), ("b", "x"))}, "none"),
        (table("items store", *((["a", "b"], "NS"[n % 2]) for n in ORDERS)), "store"),
        (table("bank shop park", *((n % 2, n % 3 // 2, 1) for n in ORDERS)), "none"),
        (by_order("location_id store_id"), "store_id"),
        (by_order("store_id branch_id"), "none"),
        (with_orders("store_id store_code"), "orders.store_id"),
    ],
)
def test_only_the_sale_s_own_store_is_inferred(source, expected):
    assert location(source) == expected


def test_a_place_that_varies_within_baskets_is_not_the_store():
    assert location(flat("location", lambda _, item: [f"shelf {item}"]), basket="order_id") == "none"


def test_a_store_that_cannot_be_joined_is_left_out():
    source = with_orders("till_id", tills=table("till_id store_id", (0, 5), (0, 6), (1, 6)))
    assert location(source) == "none"


def test_it_can_be_named_or_switched_off():
    assert location(by_order("store_id place"), location="place") == "place"
    assert location(by_order("store_id"), location="none") == "none"


def test_a_snapshot_holds_it():
    with relmine.connect(with_orders("store_id", stores=STORES)).snapshot() as held:
        found = held.inspect().info
    assert found.roles["location"] == "orders.store_id"
    assert [each["option"] for each in found.attributes] == ["stores.name"]


def test_it_is_an_attribute_once_and_by_its_name():
    assert attributes(with_orders("store_id", stores=STORES)) == {"stores.name": {"north": 6, "south": 6}}
    named = flat("store_id store_name", lambda order, _: (order % 2, "NS"[order % 2]))
    assert attributes(named) == {"store_name": {"N": 6, "S": 6}}
    assert attributes(by_order("store_id")) == {"store_id": {"0": 6, "1": 6}}


@pytest.mark.parametrize(("stores", "values"), [(60, [60]), (61, [])])
def test_numbered_stores_are_never_binned_and_too_many_are_no_attribute(stores, values):
    source = table("order_id item store", *((n, item, n % stores) for n in range(300) for item in "ab"))
    assert location(source) == "store"
    assert [len(each) for each in attributes(source).values()] == values
