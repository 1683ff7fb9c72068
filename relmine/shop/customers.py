"""The example shop's customers are drawn at random."""

from dataclasses import dataclass

import numpy as np

from relmine.arrays import Floats, Ints
from relmine.shop.stores import draw_home_stores

ORDERS_PER_CUSTOMER = 10
GENDERS = {"female": 0.54, "male": 0.46}
REGIONS = {"North": 0.22, "East": 0.29, "South": 0.26, "West": 0.23}
# The first age, the last age, and the group's share of customers.
AGE_GROUPS = {
    "18-24": (18, 24, 0.11),
    "25-34": (25, 34, 0.22),
    "35-44": (35, 44, 0.20),
    "45-54": (45, 54, 0.17),
    "55-64": (55, 64, 0.15),
    "65+": (65, 85, 0.15),
}


@dataclass(frozen=True)
class Customers:
    """Each field has one entry per customer. A customer's id is their position plus one.

    Groups, genders and regions are positions in the tables above.
    """

    age: Ints
    age_group: Ints
    gender: Ints
    region: Ints
    income: Ints
    cumulative_activity: Floats
    home_store: Ints

    def draw(self, rng: np.random.Generator, orders: int) -> Ints:
        """Draw the customer who places each order, in proportion to how active each is."""
        points = rng.uniform(0, self.cumulative_activity[-1], orders)
        return np.searchsorted(self.cumulative_activity, points)


def draw_customers(rng: np.random.Generator, orders: int) -> Customers:
    """Draw each attribute independently, or a pattern planted on one would show faintly on the others."""
    count = max(1, orders // ORDERS_PER_CUSTOMER)
    first_age, last_age, share = map(np.array, zip(*AGE_GROUPS.values(), strict=True))
    group = rng.choice(len(AGE_GROUPS), count, p=share).astype(np.int8)
    income = np.clip(rng.lognormal(np.log(52_000), 0.5, count), 12_000, 400_000)
    return Customers(
        age=rng.integers(first_age[group], last_age[group], endpoint=True).astype(np.int8),
        age_group=group,
        gender=rng.choice(len(GENDERS), count, p=list(GENDERS.values())).astype(np.int8),
        region=rng.choice(len(REGIONS), count, p=list(REGIONS.values())).astype(np.int8),
        income=income.round(-2).astype(np.int32),
        cumulative_activity=np.cumsum(rng.lognormal(0, 0.85, count)),
        home_store=draw_home_stores(rng, count),
    )
