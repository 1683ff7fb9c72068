"""One made-up shop, whose lines can be written under any header."""

import random
from collections import Counter
from datetime import datetime, timedelta
from itertools import combinations

import pyarrow as pa
import pytest

import relmine
from tests.support import counts

GOODS = {"Nails": 2.1, "Glue": 3.7, "Tape": 1.3, "Rope": 8.9, "Saw": 14.5, "Paint": 11.2, "Brush": 4.4}


def _lines():
    """Eight orders a day for six days. They alternate between two shops, each of which has two tills."""
    chance = random.Random(5)
    number = 0
    for order in range(48):
        moment = datetime(2025, 5, 1, 9) + timedelta(days=order // 8, minutes=61 * (order % 8) + order)
        person = (order * 3) % 11
        bought = {name: chance.randint(1, 4) for name in chance.sample(list(GOODS), chance.randint(1, 4))}
        for place, (name, quantity) in enumerate(bought.items()):
            number += 1
            key = list(GOODS).index(name) + 1
            total = round(GOODS[name] * quantity, 2)
            yield {
                "order": 700 + order,
                "code": f"W-{700 + order}",
                "daily": order % 8 + 1,
                "shop": order % 2 + 1,
                "in_shop": order // 2 + 1,
                "till": order % 4 + 1,
                "at_till": order % 8 // 4 + 1,
                "moment": moment,
                "day": moment.date(),
                "clock": moment.time(),
                "later": moment + timedelta(days=2 + place),
                "person": 300 + person,
                "email": f"p{person}@example.org",
                "who": f"Person {person}",
                "row": number,
                "place": place + 1,
                "tens": 10 * place + 10,
                "key": key,
                "sku": f"H{key}",
                "name": name,
                "group": "Tools" if key > 4 else "Fixings",
                "seller": key % 3,
                "quantity": quantity,
                "price": GOODS[name],
                "total": total,
                "taxed": round(total * 1.2, 2),
                "tax": round(total * 0.2, 2),
                "sum": round(sum(GOODS[each] * count for each, count in bought.items()), 2),
                "status": "open" if order % 3 else "paid",
                "zero": 0.0,
                "empty": None,
            }


LINES = list(_lines())
ORDERS = {
    line["order"]: sorted(each["name"] for each in LINES if each["order"] == line["order"]) for line in LINES
}
ITEMSETS = Counter(
    frozenset(held) for names in ORDERS.values() for n in (1, 2) for held in combinations(names, n)
)


def export(header, lines=LINES):
    """`Order=order, Paid=^status` gives two columns. A `^` leaves the cell blank after an order's first line."""
    columns = {}
    for name, fact in (part.strip().split("=") for part in header.split(",")):
        cells = [None if "^" in fact and line["place"] > 1 else line[fact.strip("^")] for line in lines]
        columns[name] = pa.array(cells, pa.string() if fact == "empty" else None)
    return pa.table(columns)


def distinct(header):
    rows = export(header)
    return rows.group_by(rows.column_names, use_threads=False).aggregate([])


def read_right(source, has_amount=True):
    """Check the baskets and the revenue, and return the model."""
    found = relmine.connect(source).itemsets(min_count=1, max_length=2)
    assert counts(found) == ITEMSETS
    model = found.info.model
    if has_amount:
        singles = relmine.connect(source).itemsets(min_count=1, max_length=1, measures=["revenue"])
        assert sum(row["revenue"] for row in singles) == pytest.approx(sum(line["total"] for line in LINES))
    return model
