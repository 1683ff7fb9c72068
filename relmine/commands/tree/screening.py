"""Of a shop's many products, a tree is offered those whose buyers differ most in the target."""

from dataclasses import replace

import numpy as np

from relmine.arrays import Flags, Floats, Ints
from relmine.features.bought import Bought
from relmine.features.features import FeatureTable

_MOST_PRODUCTS = 20
_FEWEST_BUYERS = 5
_SIZE_GROUPS = 10


def with_products(
    table: FeatureTable, outcome: Floats, parts: list[Ints]
) -> tuple[FeatureTable, list[Flags]]:
    """Add the products that any part of the rows favours, and flag the features that each part may use.

    Each part chooses by its own rows alone, or else the rows held out from it would flatter its tree.
    """
    if table.bought is None:
        return table, [np.ones(len(table.features), bool)] * len(parts)
    chosen = [_telling(table.bought, outcome, rows) for rows in parts]
    products = np.unique(np.concatenate(chosen))
    usual = np.ones(len(table.features), bool)
    wider = replace(table, features=[*table.features, *table.products(products.tolist())])
    return wider, [np.concatenate([usual, np.isin(products, own)]) for own in chosen]


def _telling(bought: Bought, outcome: Floats, rows: Ints) -> Ints:
    """Return the products that say most about the outcome, among rows that hold about as many products."""
    holds = bought.counts[rows].sign()
    sizes = np.diff(holds.indptr)
    group = np.searchsorted(np.quantile(sizes, np.linspace(0, 1, _SIZE_GROUPS + 1)), sizes)
    expected = np.bincount(group, outcome[rows]) / np.maximum(np.bincount(group), 1)
    buyers = holds.sum(axis=0)
    excess = (outcome[rows] - expected[group]) @ holds
    scores = np.abs(excess) / np.sqrt(1 + buyers * (1 - buyers / len(rows)))
    usable = np.flatnonzero(buyers >= _FEWEST_BUYERS)
    return usable[np.argsort(-scores[usable], kind="stable")[:_MOST_PRODUCTS]]
