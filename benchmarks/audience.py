"""How much more often the best tenth of a category's non-buyers go on to buy it, by each way of choosing them."""

import numpy as np
import pandas as pd

from benchmarks.inputs import data
from benchmarks.timing import heading, row
from tests.audience.journey import Journey

_RIDGES = (300, 1_000, 3_000, 10_000)


def run(options):
    journey = Journey(data())

    def lift(scores_of):
        def ranked(category):
            scores = scores_of(category)[journey.before[category] == 0]
            return scores.sort_values(ascending=False, kind="stable").index

        return journey.lift(ranked)

    heading("Choice", f"Mean lift over {len(journey.categories)} categories")
    row("Most orders", f"{lift(lambda category: journey.orders):.2f}")
    row("Most products bought", f"{lift(lambda category: journey.before.sum(axis=1)):.2f}")
    for ridge in _RIDGES:
        row(f"EASE on log counts, ridge {ridge:,}", f"{lift(_ease(journey.before, ridge).get):.2f}")
    row("relmine", f"{journey.lift_of_relmine():.2f}")


def _ease(counts, ridge):
    rows = np.log1p(counts.to_numpy())
    inverse = np.linalg.inv(rows.T @ rows + ridge * np.eye(rows.shape[1]))
    weights = inverse / -np.diag(inverse)
    np.fill_diagonal(weights, 0)
    return pd.DataFrame(rows @ weights, counts.index, counts.columns)
