"""Shops in which the truth is known: shuffled, so that nothing is left, or with one effect added."""

import sqlite3
from contextlib import closing

import duckdb
import numba
import numpy as np
import pandas as pd

WATER = "WATER - CARBONATED/FLVRD DRINK"


def journey(data):
    folder = data / "completejourney"
    lines = duckdb.sql(f"""
        SELECT DISTINCT basket_id, household_id, product_category AS item
        FROM '{folder}/transactions.parquet' JOIN '{folder}/products.parquet' USING (product_id)
        WHERE quantity > 0 AND item IS NOT NULL ORDER BY ALL""").df()
    return lines, pd.read_parquet(folder / "demographics.parquet")


def northwind(data):
    query = 'SELECT OrderID AS basket_id, CustomerID, ProductID AS item FROM "Order Details" JOIN Orders USING (OrderID)'
    return _read(data / "northwind/northwind.sqlite", query)


def sakila(data):
    query = "SELECT DISTINCT customer_id AS basket_id, film_id AS item FROM rental JOIN inventory USING (inventory_id)"
    return _read(data / "sakila/sakila.sqlite", query)


def swapped(lines, seed):
    """Items change places between baskets; every basket keeps its size and every item its count."""
    baskets, (items, names) = pd.factorize(lines["basket_id"])[0], pd.factorize(lines["item"])
    _swap(baskets, items, np.random.default_rng(seed))
    return lines.assign(item=names.take(items))


def independent(seed, baskets=5000, items=40, size=2.0):
    held = np.random.default_rng(seed).random((baskets, items)) < size / items
    return [set(np.flatnonzero(row).tolist()) for row in held]


@numba.njit
def _swap(baskets, items, chance):
    held = np.zeros((baskets.max() + 1, items.max() + 1), np.bool_)
    for line in range(len(items)):
        held[baskets[line], items[line]] = True
    for _ in range(15 * len(items)):
        a, b = int(chance.random() * len(items)), int(chance.random() * len(items))
        if not held[baskets[a], items[b]] and not held[baskets[b], items[a]]:
            held[baskets[a], items[a]] = held[baskets[b], items[b]] = False
            held[baskets[a], items[b]] = held[baskets[b], items[a]] = True
            items[a], items[b] = items[b], items[a]


def with_water(lines, households, share, seed):
    """Water joins this share of the yogurt baskets of households aged 25-34."""
    young = households.loc[households["age"] == "25-34", "household_id"]
    yogurt = lines[(lines["item"] == "YOGURT") & lines["household_id"].isin(young)]
    return pd.concat([lines, yogurt.sample(frac=share, random_state=seed).assign(item=WATER)])


def _read(path, query):
    with closing(sqlite3.connect(f"file:{path}?mode=ro", uri=True)) as database:
        return pd.read_sql(query, database)
