"""The example shop has several stores, and each customer mostly uses one of them."""

import numpy as np

from relmine.arrays import Ints

STORES = 6
# The share of orders placed at the customer's home store as a matter of course. The rest go to any store.
LOYALTY = 0.85


def draw_home_stores(rng: np.random.Generator, customers: int) -> Ints:
    """Draw the id of the store that each customer mostly uses. Ids start at 1."""
    return rng.integers(1, STORES, customers, np.int8, endpoint=True)


def draw_stores(rng: np.random.Generator, home_store: Ints) -> Ints:
    """Draw the id of the store for each order, given the home store of the customer who places it."""
    is_loyal = rng.random(len(home_store)) < LOYALTY
    any_store = rng.integers(1, STORES, len(home_store), np.int8, endpoint=True)
    return np.where(is_loyal, home_store, any_store)
