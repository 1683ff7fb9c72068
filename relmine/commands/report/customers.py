"""The back of the report says how the customers' habits go together."""

from contextlib import suppress
from typing import Any

from relmine.baskets.baskets import Baskets
from relmine.commands.correlate import correlation
from relmine.errors import InputError
from relmine.features.built import Wanted, built_features
from relmine.wording import column_words

_FEWEST_CUSTOMERS = 30
_MOST_COLUMNS = 12


def habits_matrix(baskets: Baskets) -> dict[str, Any]:
    """Return the habits of the strongest pairs with their correlations, or nothing where there are too few customers."""
    with suppress(InputError):
        features = built_features(baskets.lines, "customer", (), Wanted())
        if len(features) >= _FEWEST_CUSTOMERS:
            table, about, _ = correlation.correlate(features, "spearman", None)
            pairs = table.to_pylist()
            r = {frozenset((pair["a"], pair["b"])): pair["r"] for pair in pairs}
            strongest = list(dict.fromkeys(pair[side] for pair in pairs for side in "ab"))[:_MOST_COLUMNS]
            shown = [name for name in about["columns"] if name in strongest]
            return {
                "habits": list(map(column_words, shown)),
                "correlations": [[r.get(frozenset((a, b))) for b in shown] for a in shown],
            }
    return {}
