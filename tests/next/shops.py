"""These simulated shops have tastes, sizes and a calendar, and no sequel unless one is planted."""

import numpy as np
import pyarrow as pa

import relmine

PRODUCTS = 30
DAYS = 360
MODEL = {"basket": "basket", "item": "item", "customer": "customer", "time": "time"}


class Shop:
    """Each row of `chance` is a visit, by customer and then by day, with the rate at which it takes each product."""

    def __init__(self, seed, customers=600, visits=25):
        self.rng = rng = np.random.default_rng(seed)
        counts = 1 + rng.poisson(visits * rng.lognormal(-0.2, 0.6, customers))
        moments = np.repeat(np.arange(customers), counts) * DAYS + rng.integers(DAYS, size=counts.sum())
        self.customer, self.day = np.divmod(np.unique(moments), DAYS)
        taste = rng.lognormal(0, 0.8, (customers, PRODUCTS)) * rng.lognormal(0, 0.5, (customers, 1))
        self.chance = 0.08 * taste[self.customer] * rng.lognormal(0, 0.4, (len(self.day), 1))

    def draw(self):
        return self.rng.random(self.chance.shape) < -np.expm1(-self.chance)

    def dataset(self, bought):
        visit, item = np.nonzero(bought)
        return dataset(visit, [f"p{n}" for n in item], self.customer[visit], self.day[visit])


def dataset(basket, item, customer, day):
    time = np.datetime64("2025-01-01") + np.array(day, "timedelta64[D]")
    lines = pa.table({"basket": basket, "item": item, "customer": customer, "time": time})
    return relmine.connect(lines, keep_all_lines=True, **MODEL)


def dataset_of(orders):
    """Return the shop with these orders, each of which is a customer, a day and some products."""
    lines = [(n, item, who, day) for n, (who, day, items) in enumerate(orders) for item in items]
    return dataset(*map(list, zip(*lines, strict=True)))


def pairs(result):
    return [(*row["antecedent"], *row["consequent"]) for row in result]
