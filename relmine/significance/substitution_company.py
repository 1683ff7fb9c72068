"""A product's company is what else its baskets hold. Products that serve one purpose keep the same company."""

from typing import NamedTuple

import numpy as np

from relmine.arrays import Flags, Floats, Ints
from relmine.baskets.baskets import Baskets
from relmine.baskets.purchases import Purchases, purchases_of
from relmine.mining.sparse import Sparse, lengths, scaled, sparse

MOST_PRODUCTS = 2000
"""Tables of all pairs are dense, so only this many products are compared."""
# Variants join up in families, so one pair that is alike by chance could join two of them.
_CLARITY_OF_VARIANTS = 0.5
_LIKENESS_OF_VARIANTS = 0.92
# This many lines show the company of all but rare products, so larger data need not be gathered whole.
_ENOUGH_LINES = 2_000_000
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


class Telling(NamedTuple):
    """Each z says how well something tells which of two products was bought, and is small where it does not."""

    basket: float
    """This is for the basket's other products and its size."""
    customer: float
    """This is for how often the customer buys the two."""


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
    return Company(likeness, np.minimum(left, left.T))


def keep_same_company(baskets: Baskets, pairs: Ints) -> Flags:
    """Tell, for each pair of products, whether their baskets clearly hold the same other things."""
    purchases = purchases_of(baskets, _ENOUGH_LINES)
    # Items are numbered from the rarest, so the last are the commonest.
    products = np.unique(pairs)[-MOST_PRODUCTS:]
    company = company_of(purchases, products)
    first, second = np.searchsorted(products, pairs).T
    is_clear = np.isin(pairs, products).all(axis=1) & (company.clarity[first, second] >= _CLARITY_OF_VARIANTS)
    return is_clear & (company.likeness[first, second] >= _LIKENESS_OF_VARIANTS)


def told_apart(purchases: Purchases, with_first: Ints, with_second: Ints, pair: Ints) -> Telling:
    """Compare the baskets that hold just one product of a pair. The two arrays list each one's baskets."""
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
    size, frequency = np.abs(_standardized(trait_sums).sum(axis=0)) - 1
    return Telling(max(_joint_z(sums), float(size)), float(frequency))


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
