"""This is the test written out slowly, with a dense matrix of baskets by products, to hold the fast one to."""

import numpy as np
from scipy.special import expit

RIDGE = 1.0
REGULAR_BASKETS = 5


def fitted_chances(held, factors, start=None, ridge=RIDGE, rounds=150):
    """Fit log odds of basket + product + product by each factor's level, by small Newton's steps until they settle."""
    log_odds = np.log(held.mean(axis=0)) + np.zeros(held.shape) if start is None else start.copy()
    members = [np.unique(levels)[:, None] == levels for levels in factors]
    terms = [np.zeros((len(each), held.shape[1])) for each in members]
    for _ in range(rounds):
        chances = expit(log_odds)
        surplus = (held - chances).sum(axis=1, keepdims=True)
        log_odds += np.clip(surplus / ((chances * (1 - chances)).sum(axis=1, keepdims=True) + 1e-9), -1, 1)
        for member, term in zip(members, terms, strict=True):
            chances = expit(log_odds)
            slope = member @ (held - chances) - ridge * term
            step = np.clip(slope / (member @ (chances * (1 - chances)) + ridge + 1e-9), -1, 1)
            term += step
            log_odds += member.T @ step
    return expit(log_odds)


def with_own_tastes(held, chances, customers):
    """Give each regular an unshrunk term for each product."""
    chances = chances.copy()
    for customer in np.flatnonzero(np.bincount(customers) >= REGULAR_BASKETS):
        own = customers == customer
        start = np.log(chances[own] / (1 - chances[own]))
        chances[own] = fitted_chances(held[own], [np.zeros(own.sum())], start, ridge=0, rounds=20)
    return chances


def link(held, chances, customers, x, y, among=True):
    """Return the lift and the z of two products, in the chosen baskets of two products or more."""
    chosen = (held.sum(axis=1) > 1) & among
    spread = chances * (1 - chances)
    residuals = held - chances
    rivalry = spread[:, x] * spread[:, y] / (spread.sum(axis=1) + 1e-9)
    excess = (residuals[:, x] * residuals[:, y] + rivalry)[chosen]
    expected = (chances[:, x] * chances[:, y] - rivalry)[chosen].sum()
    lift = 1 + excess.sum() / expected
    between_customers = (np.bincount(customers[chosen], excess) ** 2).sum()
    by_chance = (spread[:, x] * spread[:, y])[chosen].sum()
    variance = max(between_customers * (1 + 2 / max(lift, 1)) / 3, by_chance)
    return lift, excess.sum() / np.sqrt(variance)
