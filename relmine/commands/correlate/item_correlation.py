"""These are the products that most attract and most repel each other, beyond what their baskets lead one to expect."""

import numpy as np
import pyarrow as pa

from relmine.arrays import Floats, Ints, distinct_rows, table_of
from relmine.baskets.baskets import Baskets
from relmine.baskets.conditions import Conditions
from relmine.caller import settings
from relmine.commands.correlate.correlation import strength
from relmine.mining.measures import evaluate
from relmine.notes import Routine
from relmine.significance.candidates import expected_by_size
from relmine.significance.claims import LEAST_BASKETS, Claims
from relmine.significance.describing import contingency
from relmine.significance.evidence import FEWEST_TO_FIT, weigh
from relmine.significance.measuring import Measurer
from relmine.significance.screening import frequent_pairs
from relmine.significance.verdict import FALSE_DISCOVERY_RATE, p_values, q_values
from relmine.wording import counted

# Every pair of these is counted, so that those which never meet are found too.
_POPULAR = 300
# The pairs are picked by a rough measure, so more are weighed than are wanted.
_SPARE = 500


def correlate_items(baskets: Baskets, top: int) -> tuple[pa.Table, list[str]]:
    """Return the `top` most positive pairs and the `top` most negative that are beyond chance. 0 gives every pair."""
    conditions = Conditions(baskets)
    measurer = Measurer(conditions)
    pairs = _pairs(measurer)
    compared = len(pairs)
    claims = Claims(pairs[:, 1:], pairs[:, :1], conditions.totals(pairs))
    rough = expected_by_size(measurer, pairs)
    # Two rare products that meet once, or never, show nothing.
    shows = (claims.baskets >= LEAST_BASKETS) | (rough >= LEAST_BASKETS / 2)
    claims = claims.where(shows)
    spread = np.sqrt(_spreads(measurer)[claims.items].prod(axis=1)) + 1e-9
    chosen = _ends((claims.baskets - rough[shows]) / spread, top and 2 * top + _SPARE)
    claims = claims.where(chosen)
    evidence = weigh(measurer, claims)
    r = np.clip(evidence.excess / spread[chosen], -1, 1)
    p_value = 2 * p_values(np.abs(evidence.z))
    q_value = q_values(p_value, compared)
    is_clear = q_value <= FALSE_DISCOVERY_RATE
    order = _ends(np.where(is_clear, r, 0) if top else r, top)
    claims = claims.where(order)
    columns = {
        "a": [baskets.items.labels[item] for item in claims.left[:, 0]],
        "b": [baskets.items.labels[item] for item in claims.right[:, 0]],
        "r": r[order],
        "n": np.full(len(order), baskets.total),
        "p_value": p_value[order],
        "count": claims.baskets,
        "adjusted_lift": evidence.lift[order],
        "plain_r": evaluate("correlation", contingency(conditions, claims)),
        "strength": list(map(strength, r[order])),
        "a_key": baskets.items.key_array(claims.left[:, 0]),
        "b_key": baskets.items.key_array(claims.right[:, 0]),
        "q_value": q_value[order],
    }
    note = (
        f"r allows for basket size, the calendar and the store; plain_r does not. Compared {counted(compared, 'pair')}, "
        f"and kept those that meet {LEAST_BASKETS} times or were due to meet {LEAST_BASKETS // 2}."
    )
    return table_of(columns), [note, _chance_note(r[is_clear], top)]


def _chance_note(clear: Floats, top: int) -> str:
    """Say how chance was allowed for. `clear` has the correlations that are beyond it."""
    if not top:
        return f"A pair whose q_value is above {FALSE_DISCOVERY_RATE} may well be chance."
    way_out = f"{settings(top=0)} lists every pair."
    missing = [verb for verb, sign in (("attract", 1), ("repel", -1)) if not (sign * clear > 0).any()]
    if missing:
        return f"No two products {' or '.join(missing)} each other beyond chance. {way_out}"
    return Routine(f"Only pairs that are beyond chance, allowing for their number, are listed. {way_out}")


def _pairs(measurer: Measurer) -> Ints:
    """Return every pair of popular products, and every other that often meets."""
    baskets = measurer.baskets
    wanted = measurer.context.column_of >= 0
    popular = np.flatnonzero(wanted)[-_POPULAR:]
    frequent, _ = frequent_pairs(baskets, wanted, LEAST_BASKETS)
    every = popular[np.column_stack(np.triu_indices(len(popular), 1))]
    return distinct_rows(np.vstack([every, frequent]).astype(np.int32))[0]


def _spreads(measurer: Measurer) -> Floats:
    """Return each product's sum of squares within baskets of like size."""
    baskets = measurer.baskets
    spreads = baskets.items.counts * (1 - baskets.items.counts / baskets.total)
    if len(measurer.context.products) >= FEWEST_TO_FIT:
        fitted = measurer.expectation
        spreads[measurer.context.products] = (fitted.seen * (1 - fitted.seen / fitted.baskets[:, None])).sum(
            axis=0
        )
    return spreads


def _ends(values: Floats, most: int) -> Ints:
    """Return the places of the highest positive values and the lowest negative ones, in falling order; 0 gives all."""
    order = np.argsort(-values, kind="stable")
    return (
        np.concatenate([order[values[order] > 0][:most], order[values[order] < 0][-most:]]) if most else order
    )
