"""The products that most attract and most repel each other, once basket size is allowed for."""

import numpy as np
import pyarrow as pa

from relmine.arrays import distinct_rows, table_of
from relmine.baskets.baskets import Baskets
from relmine.baskets.conditions import Conditions
from relmine.commands.correlate.correlation import strength
from relmine.mining.measures import evaluate
from relmine.significance.claims import LEAST_FLOOR, promising_itemsets
from relmine.significance.describing import contingency
from relmine.significance.testing import Claims, Tester
from relmine.significance.verdict import p_values
from relmine.wording import counted

# Every pair of these is counted, so that those which never meet are found too.
_POPULAR = 300


def correlate_items(baskets: Baskets, top: int) -> tuple[pa.Table, list[str]]:
    """The `top` most positive pairs and the `top` most negative; 0 gives all."""
    conditions, products = Conditions(baskets), np.flatnonzero(baskets.items.is_product)
    popular = products[-_POPULAR:]
    frequent = promising_itemsets(baskets, 2)[0][0]
    every = popular[np.column_stack(np.triu_indices(len(popular), 1))]
    pairs = distinct_rows(
        np.vstack([every, frequent[baskets.items.is_product[frequent].all(axis=1)]]).astype(np.int32)
    )[0]
    claims, tester = Claims(pairs[:, 1:], pairs[:, :1], conditions.totals(pairs)), Tester(conditions)
    by_size = tester.grid.cells(by_customer=False)
    extra = tester.scores(claims, 0, by_size)[:, 2]
    held = baskets.count(np.append(products, -1)[:, None], by_size.groups).dense(by_size.strata)
    spread = np.zeros(len(baskets.items))
    spread[products] = (held[:-1] * (1 - held[:-1] / np.maximum(held[-1], 1))).sum(axis=1)
    with np.errstate(all="ignore"):
        r = np.clip(extra / np.sqrt(spread[pairs].prod(axis=1)), -1, 1)
    order = np.argsort(-r, kind="stable")
    # Two rare products that meet once, or never, show nothing.
    order = order[((claims.baskets >= LEAST_FLOOR) | (claims.baskets - extra >= LEAST_FLOOR / 2))[order]]
    if top:
        order = np.concatenate([order[r[order] > 0][:top], order[r[order] < 0][-top:]])
    claims = claims.where(order)
    evidence = tester.condition(claims, 0, tester.grid.cells(by_customer=True))
    columns = {
        "a": [baskets.items.labels[item] for item in claims.left[:, 0]],
        "b": [baskets.items.labels[item] for item in claims.right[:, 0]],
        "r": r[order],
        "n": np.full(len(order), baskets.total),
        "p_value": 2 * p_values(np.abs(evidence.z)),
        "count": claims.baskets,
        "adjusted_lift": evidence.lift,
        "plain_r": evaluate("correlation", contingency(conditions, claims)),
        "strength": list(map(strength, r[order])),
    }
    note = (
        f"r allows for basket size; plain_r does not. Compared {counted(len(pairs), 'pair')}, and kept those "
        f"that meet {LEAST_FLOOR} times or were due to meet {LEAST_FLOOR // 2}."
    )
    return table_of(columns), [note]
