"""This is the made-up shop. Its records are dictionaries, whose keys are the fields that a layout can name."""

import random
from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from uuid import UUID

_CENT = Decimal("0.01")
_TAX_RATE = Decimal("0.1")
_FREIGHT_PER_UNIT = Decimal("1.50")
_ORDERS = 300
_CUSTOMERS = 110
_DAYS = 45
_OPENING = datetime(2025, 2, 3, 8)
_PRICES = {
    "Bakery": {"Baguette": "1.90", "Bagel": "1.20", "Seed loaf": "4.30", "Almond tart": "3.60"},
    "Dairy": {"Brie": "5.70", "Yoghurt": "1.40", "Cheddar": "6.20", "Cream": "2.10"},
    "Drinks": {"Cider": "4.80", "Cocoa": "5.30", "Lemonade": "2.60", "Mint tea": "3.10"},
    "Pantry": {"Fig jam": "4.10", "Lentils": "2.30", "Olive oil": "12.90", "Basmati rice": "3.80"},
    "Produce": {"Pears": "2.90", "Leeks": "1.70", "Walnuts": "7.40", "Tomatoes": "3.30"},
    "Home": {"Candle": "8.50", "Soap": "2.70", "Tea towel": "6.90", "Teapot": "24.00"},
}


@dataclass(frozen=True)
class Pick:
    """A field that picks one of the texts in its format: `{cancelled:Paid;Void}` is "Void" if it is true."""

    index: int

    def __format__(self, texts):
        return texts.split(";")[self.index]

    def __bool__(self):
        return bool(self.index)


class Shop:
    """The shop has cancelled orders, discounts and guests only where a layout is able to show them."""

    def __init__(self, cancellations, discounts, guests):
        self._random = random.Random(16)
        self._cancelled_share = 0.08 if cancellations else 0
        self._discounted_share = 0.2 if discounts else 0
        self._guest_share = 0.25 if guests else 0
        self.stores = [self._store(n) for n in range(3)]
        self.categories = [{"category": name, "category_id": n} for n, name in enumerate(_PRICES, 1)]
        self.products = []
        for category in self.categories:
            for name, price in _PRICES[category["category"]].items():
                self.products.append(category | self._product(name, Decimal(price)))
        self.customers = [self._customer(n) for n in range(_CUSTOMERS)]
        self.statuses = [{"cancelled": Pick(False)}, {"cancelled": Pick(True)}]
        self.orders = []
        self.lines = []
        self._seen = Counter()
        for at, customer in self._visits():
            self._sell(at, customer)

    @property
    def units(self):
        """These are the lines of a layout that has no quantity, and repeats a row for each unit."""
        rows = []
        places = Counter()
        for line in self.lines:
            for _ in range(line["qty"]):
                places[line["order_id"]] += 1
                rows.append(line | {"line_no": places[line["order_id"]], "line_uuid": UUID(int=len(rows))})
        return rows

    @property
    def summaries_and_lines(self):
        """These are the lines, with a row about the whole order above each order that has several."""
        rows = []
        for line in self.lines:
            several = Pick(line["line_count"] > 1)
            if several and line["first"]:
                rows.append(line | {"summary": Pick(True), "part": Pick(False)})
            rows.append(line | {"summary": Pick(False), "part": several})
        return rows

    def _uuid(self):
        return UUID(int=self._random.getrandbits(128), version=4)

    def _store(self, n):
        return {"store_id": n + 1, "store": ("Harbour", "Old Town", "Station")[n], "store_uuid": self._uuid()}

    def _product(self, name, price):
        n = len(self.products)
        return {
            "product": name,
            "product_id": 501 + n,
            "product_uuid": self._uuid(),
            "sku": f"{name[:3].upper()}-{n + 10}",
            "slug": name.lower().replace(" ", "_"),
            "price": price,
            "price_cents": int(price * 100),
            "price_with_tax": _rounded(price * (1 + _TAX_RATE)),
            "cost": _rounded(price * self._random.randint(40, 70) / 100),
            "stock": self._random.randint(5, 400),
            "grams": self._random.randrange(100, 1500, 50),
        }

    def _customer(self, n):
        return {
            "customer_id": 2001 + n,
            "customer_uuid": self._uuid(),
            "customer": f"Customer {2001 + n}",
            "email": f"c{2001 + n}@example.com",
            "city": self._random.choice(["Northby", "Eastham", "Southport", "Westfield", "Midvale"]),
            "postcode": self._random.randrange(41000, 41040),
            "street": f"{n + 1} Mill Road",
            "age": self._random.randint(18, 80),
            "segment": Pick(self._random.randrange(3)),
            "joined": _OPENING - timedelta(days=self._random.randint(1, 700)),
        }

    def _visits(self):
        """Nobody comes twice in a day, so a customer and a day make a basket where there is no order key."""
        visits = self._random.sample(range(_DAYS * _CUSTOMERS), _ORDERS)
        found = []
        for visit in visits:
            day, customer = divmod(visit, _CUSTOMERS)
            at = _OPENING + timedelta(days=day, seconds=self._random.randrange(12 * 3600))
            found.append((at, self.customers[customer]))
        return sorted(found, key=lambda visit: visit[0])

    def _next(self, *counter):
        self._seen[counter] += 1
        return self._seen[counter]

    def _sell(self, at, customer):
        store = self._random.choice(self.stores)
        shipped = at + timedelta(days=self._random.randint(1, 4), minutes=self._random.randrange(200))
        lines = [self._line(product, n) for n, product in enumerate(self._basket(), 1)]
        subtotal = sum(line["net"] for line in lines)
        tax = sum(line["tax"] for line in lines)
        units = sum(line["qty"] for line in lines)
        shipping = Decimal("4.50" if subtotal < 25 else "0.00")
        order = {
            **customer,
            **store,
            "order_id": 10001 + len(self.orders),
            "order_uuid": self._uuid(),
            "payment_uuid": self._uuid(),
            "number_in_day": self._next("day", at.date()),
            "number_in_day_and_store": self._next("store", at.date(), store["store_id"]),
            "number_for_customer": self._next("customer", customer["customer_id"]),
            "at": at,
            "us_day": f"{at.month}/{at.day}/{at.year}",
            "quarter": (at.month + 2) // 3,
            "shipped": shipped,
            "us_shipped": f"{shipped.month}/{shipped.day}/{shipped.year}",
            "due": at + timedelta(days=14),
            "staff_id": self._random.randint(11, 16),
            "way": Pick(self._random.randrange(3)),
            "cancelled": Pick(self._random.random() < self._cancelled_share),
            "guest": Pick(self._random.random() < self._guest_share),
            "line_count": len(lines),
            "unit_count": units,
            "subtotal": subtotal,
            "subtotal_cents": int(subtotal * 100),
            "order_tax": tax,
            "order_tax_cents": int(tax * 100),
            "total": subtotal + tax,
            "total_cents": int((subtotal + tax) * 100),
            "shipping": shipping,
            "total_with_shipping": subtotal + shipping,
            "freight": _FREIGHT_PER_UNIT,
            "total_with_freight": subtotal + units * _FREIGHT_PER_UNIT,
        }
        self.orders.append(order)
        self.lines.extend(order | line for line in lines)

    def _basket(self):
        size = self._random.choice([1, 1, 2, 2, 3, 3, 4, 5, 6])
        weights = [1 / (3 + n % 7) for n in range(len(self.products))]
        chosen = {each["product"]: each for each in self._random.choices(self.products, weights, k=size)}
        if "Baguette" in chosen and self._random.random() < 0.6:
            chosen["Brie"] = next(each for each in self.products if each["product"] == "Brie")
        return chosen.values()

    def _line(self, product, place):
        quantity = self._random.choice([1, 1, 1, 1, 2, 2, 3, 4])
        percent = self._random.choice([10, 20]) if self._random.random() < self._discounted_share else 0
        gross = product["price"] * quantity
        discount = _rounded(gross * percent / 100)
        net = gross - discount
        tax = _rounded(net * _TAX_RATE)
        line_id = self._next("line")
        return product | {
            "line_id": 70000 + line_id,
            "line_index": line_id - 1,
            "line_uuid": self._uuid(),
            "line_no": place,
            "first": Pick(place == 1),
            "qty": quantity,
            "gross": gross,
            "discounted": Pick(percent > 0),
            "percent_off": percent,
            "share_off": _rounded(Decimal(percent) / 100),
            "discount": discount,
            "net_price": _rounded(net / quantity),
            "net": net,
            "net_cents": int(net * 100),
            "tax": tax,
            "net_with_tax": net + tax,
            "line_cost": product["cost"] * quantity,
            "line_cost_cents": int(product["cost"] * quantity * 100),
            "profit": net - product["cost"] * quantity,
        }


def _rounded(amount):
    return amount.quantize(_CENT)
