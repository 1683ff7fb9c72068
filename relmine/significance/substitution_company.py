"""A product's company is what else its baskets hold. Products that serve one purpose keep the same company."""

from typing import NamedTuple

import numpy as np

from relmine.arrays import Floats, Ints
from relmine.baskets.purchases import Purchases
from relmine.mining.sparse import Sparse, lengths, scaled, sparse

MOST_PRODUCTS = 2000
"""Tables of all pairs are dense, so only this many products are compared."""
_MOST_COMPANIONS = 300
_LEAST_COMPANION_BASKETS = 15
_MOST_COMPARED_BASKETS = 8000
# A basket of up to about this many products counts in full, and a larger one says less about each of them.
_TELLING_SIZE = 10
# Beyond about this many baskets, one customer repeats what they have already shown.
_TELLING_BASKETS = 3


class Company(NamedTuple):
    """The two tables have a row and a column for each product that was compared."""

    likeness: Floats
    """This is the correlation of two products' company, freed of noise: near 1 if it is the same."""
    clarity: Floats
    """This is how well two halves of the customers agree on the company of the pair's less clear product."""
    companions: float
    """The comparison is worth this many companions of equal weight."""

    def z(self, first: Ints, second: Ints) -> Floats:
        """Return Fisher's z for the likeness of these pairs, as it is seen through the noise."""
        seen = np.minimum(self.likeness[first, second], 1) * self.clarity[first, second]
        return np.arctanh(np.clip(seen, 0, 0.999)) * np.sqrt(max(self.companions - 3, 0))


def company_of(purchases: Purchases, products: Ints) -> Company:
    """Compare each product's company in one half of the customers with each other's in the other half.

    Chance, and the baskets that hold both products, then add nothing to their likeness.
    """
    companions = np.argsort(-purchases.counts, kind="stable")[:_MOST_COMPANIONS]
    is_odd = _customers(purchases.buyer) % 2 == 1
    first, second = (_leanings(purchases.bought[half], products, companions) for half in (is_odd, ~is_odd))
    agreement = first @ second.T
    own = np.diag(agreement)
    clarity = own / np.maximum(np.linalg.norm(first, axis=1) * np.linalg.norm(second, axis=1), 1e-12)
    # Neither product of a pair is part of the other's company.
    without_other = np.repeat(own[:, None], len(products), axis=1)
    _, among_products, among_companions = np.intersect1d(products, companions, return_indices=True)
    without_other[:, among_products] -= (first * second)[:, among_companions]
    spread = np.sqrt(np.maximum(without_other, 1e-12))
    likeness = (agreement + agreement.T) / 2 / (spread * spread.T)
    left = np.maximum(clarity, 0)[:, None] * np.clip(without_other / np.maximum(own, 1e-12)[:, None], 0, 1)
    counts = purchases.counts[companions].astype(float)
    return Company(likeness, np.minimum(left, left.T), counts.sum() ** 2 / max((counts**2).sum(), 1))


def told_apart(purchases: Purchases, with_first: Ints, with_second: Ints, pair: Ints) -> float:
    """Return a z for how well the rest of a basket tells which of two products it holds.

    `with_first` and `with_second` are each product's baskets. The z is standard normal, or a little less, where
    nothing tells: neither the other products, nor the basket's size, nor how often its customer buys the two.
    """
    chosen = np.setxor1d(with_first, with_second, assume_unique=True)
    chosen = chosen[:: 1 + len(chosen) // _MOST_COMPARED_BASKETS]
    is_first = np.isin(chosen, with_first)
    bought = purchases.bought[chosen]
    _, customer, own = np.unique(_customers(purchases.buyer[chosen]), return_inverse=True, return_counts=True)
    sizes = lengths(bought)
    weight = 1 / np.sqrt((sizes + _TELLING_SIZE) * (own[customer] + _TELLING_BASKETS))
    residual = weight * (is_first - np.average(is_first, weights=weight))
    by_customer = sparse(customer, np.arange(len(chosen)), residual, (len(own), len(chosen)))

    held = np.bincount(bought.indices, minlength=bought.shape[1])
    held[pair] = 0
    companions = np.argsort(-held, kind="stable")[:_MOST_COMPANIONS]
    companions = companions[held[companions] >= _LEAST_COMPANION_BASKETS]
    sums = (by_customer @ bought[:, companions]).toarray()
    # Larger baskets hold more of everything, which is tested once, as a trait.
    sums -= np.outer(sums.sum(axis=1), held[companions] / max(held[companions].sum(), 1))
    traits = np.log(np.column_stack([sizes, own[customer]]))
    trait_sums = by_customer @ (traits - np.average(traits, axis=0, weights=weight))
    # Each trait is tested on both sides and beside the companions, so it must show one standard error more.
    return max(_joint_z(sums), float(np.abs(_standardized(trait_sums).sum(axis=0)).max()) - 1)


def _customers(buyer: Ints) -> Ints:
    """Number the baskets' customers, counting each basket without one as a customer of its own."""
    return np.where(buyer > 0, buyer, -np.arange(len(buyer)))


def _leanings(bought: Sparse, products: Ints, companions: Ints) -> Floats:
    """Return how much more or less than usual each product meets each companion, weighted by how common that is."""
    sizes = lengths(bought)
    weight = 1 / np.sqrt(sizes + _TELLING_SIZE)
    others = bought[:, companions]
    is_other = products[:, None] != companions
    met = (scaled(bought[:, products], weight).T.tocsr() @ others).toarray() * is_other
    usual = others.T @ (weight * (sizes - 1))
    usual /= max(usual.sum(), 1e-12)
    expected = usual * is_other
    expected *= (met.sum(axis=1) / np.maximum(expected.sum(axis=1), 1e-12))[:, None]
    return ((met - expected) / (met + expected + 1) * np.sqrt(usual)).astype(np.float32)


def _standardized(sums: Floats) -> Floats:
    """Scale each column of customers' sums so that it adds up to its z."""
    return sums / np.maximum(np.linalg.norm(sums, axis=0), 1e-6)


def _joint_z(sums: Floats) -> float:
    """Return how far the columns' squared z exceed what chance gives, allowing for their correlation."""
    columns = _standardized(sums)
    correlation = columns.T @ columns
    excess = (columns.sum(axis=0) ** 2).sum() - np.trace(correlation)
    return float(excess / max(np.sqrt(2) * np.linalg.norm(correlation), 1e-6))
