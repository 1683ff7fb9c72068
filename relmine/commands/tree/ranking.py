"""Where a class is rare, accuracy says little, and a tree is judged by how well it ranks the rows."""

from collections.abc import Iterable

import numpy as np

from relmine.arrays import Flags, Floats

_BEST = 0.1


def ranking_scores(parts: Iterable[tuple[Floats, Flags]]) -> dict[str, float | None]:
    """Return the AUC and the lift of the best tenth, from each part's probabilities and true outcomes.

    Rows are ranked only within a part, since each part was scored by another tree. Ties share their place.
    """
    wins = pairs = found = expected = 0.0
    for probabilities, happened in parts:
        _, rank = np.unique(-probabilities, return_inverse=True)
        rows = np.bincount(rank)
        hits = np.bincount(rank, happened)
        misses = rows - hits
        wins += hits @ (misses.sum() - misses.cumsum() + misses / 2)
        pairs += hits.sum() * misses.sum()
        found += np.interp(_BEST * rows.sum(), [0, *rows.cumsum()], [0, *hits.cumsum()])
        expected += _BEST * hits.sum()
    if not pairs:
        return {"auc": None, "top_tenth_lift": None}
    return {"auc": float(wins / pairs), "top_tenth_lift": float(found / expected)}
