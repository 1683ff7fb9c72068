"""Customers are scored by a few signals, whose weights are learned from who went on to buy in earlier periods."""

from typing import NamedTuple

import numpy as np

from relmine.arrays import Floats, Ints
from relmine.commands.audience import Who
from relmine.commands.audience.affinity import Affinity, affinity_on, faded
from relmine.commands.audience.history import History

_LONGEST_PERIOD = 91
_SHORTEST_PERIOD = 7
# Two periods are held back, one to learn the weights and one to test them, and as much again comes before.
_PERIODS = 4
LEAST_DAYS = _PERIODS * _SHORTEST_PERIOD
# Each signal has a usual weight, and a firmness that says how much evidence it takes to move that weight.
_SIGNALS = {
    "constant": (-3.0, 0.1),
    "affinity": (0.8, 30.0),
    "orders": (0.03, 200.0),
    "absence": (0.0, 200.0),
    "own orders": (1.5, 3.0),
}
_USUAL_WEIGHTS, _FIRMNESS = np.array(list(_SIGNALS.values())).T
_MOST_STEPS = 50
_TOLERANCE = 1e-6


class Candidates(NamedTuple):
    """These customers could be listed on some day. `signals` has a row for each of them."""

    customers: Ints
    signals: Floats
    affinity: Affinity


class Ranking(NamedTuple):
    """These customers are in order, best first."""

    customers: Ints
    scores: Floats


class Rankings(NamedTuple):
    """`earlier` is the ranking that would have been made one period ago, if the data is long enough."""

    latest: Ranking
    earlier: Ranking | None
    affinity: Affinity


def period_of(history: History) -> int:
    """Return the number of days for which purchases are predicted, or 0 if the data is too short."""
    days = history.end - history.first_day
    return min(days // _PERIODS, _LONGEST_PERIOD) if days >= LEAST_DAYS else 0


def rankings(history: History, who: Who) -> Rankings:
    """Walk through the last periods. Each ranking uses only the orders before its own day."""
    period = period_of(history)
    weights = _USUAL_WEIGHTS
    earlier = None
    for today in (history.end - 2 * period, history.end - period) if period else ():
        candidates = _candidates(history, who, today)
        earlier = _ranked(candidates, weights)
        orders = history.own.between(today, today + period).counts(history.customers)
        weights = _learned(candidates.signals, orders[candidates.customers] > 0, weights)
    candidates = _candidates(history, who, history.end)
    return Rankings(_ranked(candidates, weights), earlier, candidates.affinity)


def _candidates(history: History, who: Who, today: int) -> Candidates:
    size = history.customers
    orders = history.orders.between(-np.inf, today)
    own = history.own.between(-np.inf, today)
    absence = today - orders.last_days(size)
    own_absence = today - own.last_days(size)
    has_bought = np.isfinite(own_absence)
    is_wanted = {"new": ~has_bought, "lapsed": has_bought & (own_absence > period_of(history)), "any": True}
    customers = np.flatnonzero(np.isfinite(absence) & is_wanted[who])
    affinity = affinity_on(history, today)
    recent, own_recent = (np.bincount(each.customer, faded(each.day, today), size) for each in (orders, own))
    signals = [
        np.ones(len(customers)),
        # A few wholesale buyers lie so far out that they would decide the weight alone.
        np.arcsinh(_standardized(affinity.scores[customers])),
        _standardized(np.log1p(recent[customers])),
        _standardized(np.log(absence[customers] + _SHORTEST_PERIOD)),
        np.log1p(own_recent[customers]),
    ]
    return Candidates(customers, np.column_stack(signals), affinity)


def _standardized(values: Floats) -> Floats:
    if not len(values) or np.allclose(values, values[0], rtol=1e-9, atol=1e-12):
        return np.zeros(len(values))
    return (values - values.mean()) / values.std()


def _chances(log_odds: Floats) -> Floats:
    return np.exp(-np.logaddexp(0, -log_odds))


def _ranked(candidates: Candidates, weights: Floats) -> Ranking:
    # Rounding keeps equal customers in the order of their keys, in whatever order their rows were added up.
    scores = _chances(candidates.signals @ weights).round(9)
    order = np.argsort(-scores, kind="stable")
    return Ranking(candidates.customers[order], scores[order])


def _learned(signals: Floats, bought: Ints, prior: Floats) -> Floats:
    """Fit a logistic regression by Newton's method, with the weights drawn towards the prior ones."""
    weights = prior
    for _ in range(_MOST_STEPS):
        chances = _chances(signals @ weights)
        slope = signals.T @ (bought - chances) - _FIRMNESS * (weights - prior)
        curvature = (signals.T * (chances * (1 - chances))) @ signals + np.diag(_FIRMNESS)
        step = np.linalg.solve(curvature, slope)
        longest = np.abs(step).max()
        # A full step from far away can overshoot.
        weights = weights + step / max(1, longest)
        if longest < _TOLERANCE:
            break
    return weights
