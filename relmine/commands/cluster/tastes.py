"""A customer's taste is how their purchases depart from those of an average customer who buys as much."""

import numpy as np

from relmine.arrays import Floats
from relmine.features.bought import Bought

_MOST_PRODUCTS = 1000
_FEWEST_PRODUCTS = 3
_MOST_AXES = 10


def tastes_of(bought: Bought) -> tuple[Floats, list[str]] | None:
    """Return each customer's place on the main axes of taste, and the axes' names, or None if tastes do not differ.

    This is correspondence analysis. Roots of the counts keep one habit from deciding, and a constant added to
    each product's total does the same for a rare product.
    """
    damped = bought.counts.sqrt()
    products = np.argsort(-damped.sum(axis=0), kind="stable")[:_MOST_PRODUCTS]
    if len(products) < _FEWEST_PRODUCTS:
        return None
    damped = damped[:, products]
    sizes = np.maximum(damped.sum(axis=1), 1)
    totals = damped.sum(axis=0)
    weights = 1 / np.sqrt(totals + totals.mean())
    scaled = damped.multiply(weights).multiply(1 / np.sqrt(sizes)[:, None]).tocsr()
    average = weights * totals / sizes.sum()
    spread = (scaled.T @ scaled).toarray() - sizes.sum() * np.outer(average, average)
    variances, axes = np.linalg.eigh(spread)
    variances = variances[::-1]
    count = min(_MOST_AXES, len(products) - 1)
    # The first axis that is left out shows how much of each other is noise.
    signal = variances[:count] - max(variances[count], 0)
    kept = np.flatnonzero(signal > 1e-9)
    if not len(kept):
        return None
    axes = axes[:, ::-1][:, kept] * np.sqrt(signal[kept] / variances[kept])
    leading = np.abs(axes).argmax(axis=0)
    axes *= np.sign(axes[leading, np.arange(len(kept))])
    places = scaled @ axes - np.outer(np.sqrt(sizes), average @ axes)
    return places, [f"taste for {bought.names[n]}" for n in products[leading]]


def directions(places: Floats) -> Floats:
    """Scale each row to length 1, so that customers are grouped by what they favour and not by how much they buy."""
    return places / np.maximum(np.linalg.norm(places, axis=1, keepdims=True), 1e-12)
