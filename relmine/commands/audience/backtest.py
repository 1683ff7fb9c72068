"""The ranking that would have been made one period ago is compared with what its customers then bought."""

import math
from typing import Any

import numpy as np

from relmine.arrays import Ints
from relmine.commands.audience.history import History
from relmine.commands.audience.intervals import Z
from relmine.commands.audience.ranking import LEAST_DAYS, Ranking, period_of
from relmine.commands.audience.text import iso_day
from relmine.wording import counted

_LEAST_CUSTOMERS = 50
_LEAST_BUYERS = 20
_CURVE_STEPS = 20


def backtest(history: History, ranking: Ranking | None, has_revenue: bool) -> dict[str, Any]:
    """Return the figures of the test, or only `why_not` where the data cannot give any."""
    if ranking is None:
        days = counted(history.end - history.first_day, "day")
        return {"why_not": f"the data covers {days}, and a test needs {LEAST_DAYS}"}
    period = period_of(history)
    start = history.end - period
    later = history.own.between(start, history.end)
    bought = later.counts(history.customers) > 0
    spent = later.totals(history.customers)
    ranked = ranking.customers
    buyers = int(bought[ranked].sum())
    if len(ranked) < _LEAST_CUSTOMERS or buyers < _LEAST_BUYERS:
        return {
            "why_not": f"{period} days before the data ends there {'was' if len(ranked) == 1 else 'were'} "
            f"{counted(len(ranked), 'such customer')}, of whom {buyers:,} then bought it, and a test needs "
            f"{_LEAST_BUYERS} buyers among at least {_LEAST_CUSTOMERS}"
        }
    active = _most_active_first(history, np.sort(ranked), start)
    tenth = len(ranked) // 10

    def outcome(customers: Ints) -> dict[str, Any]:
        own = int(bought[customers].sum())
        return {
            "customers": len(customers),
            "buyers": own,
            "revenue": round(float(spent[customers].sum()), 2) if has_revenue else None,
            "lift": own / len(customers) / (buyers / len(ranked)),
        }

    def curve(order: Ints) -> list[float]:
        found = np.append(0, np.cumsum(bought[order])) / buyers
        return [float(found[len(order) * step // _CURVE_STEPS]) for step in range(_CURVE_STEPS + 1)]

    best_buyers, active_buyers = (
        set(order[:tenth][bought[order[:tenth]]].tolist()) for order in (ranked, active)
    )
    return {
        "since": iso_day(start),
        "days": period,
        "best": outcome(ranked[:tenth]),
        "active": outcome(active[:tenth]),
        "all": outcome(ranked),
        "beats_chance": _beats_chance(len(best_buyers), tenth, buyers, len(ranked)),
        "against_active": _compared(len(best_buyers - active_buyers), len(active_buyers - best_buyers)),
        "curves": {"best": curve(ranked), "active": curve(active)},
    }


def _most_active_first(history: History, customers: Ints, today: int) -> Ints:
    """Order the customers by how many products they bought before this day, and then by how lately."""
    orders = history.orders.between(-np.inf, today)
    others = history.others.customer[history.others.day < today]
    own = history.own.between(-np.inf, today).customer
    counts = np.bincount(np.concatenate([others, own]), minlength=history.customers)
    last = orders.last_days(history.customers)
    return customers[np.lexsort((-last[customers], -counts[customers]))]


def _beats_chance(found: int, chosen: int, buyers: int, customers: int) -> bool:
    """Tell whether the chosen customers hold clearly more buyers than as many drawn at random would."""
    share = buyers / customers
    variance = chosen * share * (1 - share) * (customers - chosen) / (customers - 1)
    return found - 0.5 - chosen * share > Z * math.sqrt(variance)


def _compared(only_best: int, only_active: int) -> str:
    """Judge two lists by the buyers that only one of them has, as McNemar's test does."""
    if abs(only_best - only_active) - 1 <= Z * math.sqrt(only_best + only_active):
        return "unclear"
    return "better" if only_best > only_active else "worse"
