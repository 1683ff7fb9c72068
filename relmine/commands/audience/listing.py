"""The customers are ranked, and some are set aside so that the campaign can be measured."""

from hashlib import blake2b
from typing import Any

import numpy as np
import pyarrow as pa

from relmine.arrays import Flags, table_of, text_to_arrow, to_arrow, values_taken
from relmine.baskets.baskets import Baskets
from relmine.caller import setting, settings
from relmine.commands.audience import CONTACT, HOLDOUT, AudienceOptions
from relmine.commands.audience.backtest import backtest
from relmine.commands.audience.history import has_revenue, history_of
from relmine.commands.audience.ranking import LEAST_DAYS, period_of, rankings
from relmine.commands.audience.reasons import reasons
from relmine.commands.audience.result import Audience
from relmine.commands.audience.text import backtest_sentences, list_sentence
from relmine.commands.run import Run
from relmine.errors import InputError
from relmine.wording import counted

_SMALL_HOLDOUT = 100


def listing(run: Run, options: AudienceOptions, baskets: Baskets, item: int, keys: pa.Array) -> Audience:
    history = history_of(baskets, item)
    has_days = baskets.model.time is not None
    if options.who == "lapsed" and not period_of(history):
        raise InputError(
            f"to tell who has lapsed, the orders need dates that cover at least {LEAST_DAYS} days. "
            f"Try {settings(who='any')}."
        )
    baskets.observer.stage("Rank the customers")
    ranked = rankings(history, options.who)
    customers = ranked.latest.customers[: options.top or None]
    listed = keys.take(to_arrow(customers))
    is_held = _held_out(
        listed, float(options.holdout or 0), f"{options.seed} {baskets.items.identities[item]}"
    )
    columns = {
        "customer": listed,
        "score": ranked.latest.scores[: len(customers)],
        "group": values_taken(text_to_arrow([CONTACT, HOLDOUT]), is_held.astype(np.int64)),
        "because": reasons(history, ranked.affinity, customers, baskets.items.labels, has_days),
    }
    baskets.observer.stage("Test the ranking on the past")
    tested = backtest(history, ranked.earlier, has_revenue(baskets))
    info: dict[str, Any] = {
        "about": baskets.items.labels[item],
        "who": options.who,
        "period_days": period_of(history),
        "customers": len(keys),
        "eligible": len(ranked.latest.customers),
        "listed": len(customers),
        "held_out": int(is_held.sum()),
        "backtest": tested if has_days else {"why_not": "the orders have no dates"},
    }
    # These are notes so that they are also seen when the list goes to a file.
    run.note(list_sentence(info, options.since or baskets.model.given.since))
    if len(customers):
        run.note(*backtest_sentences(info["backtest"]), *_advice(options, info["held_out"]))
    return run.result(Audience, table_of(columns), baskets, **info)


def _held_out(keys: pa.Array, share: float, campaign: str) -> Flags:
    """Draw each customer's lot from their key and the campaign alone, so that new data never changes their group."""
    if not share:
        return np.zeros(len(keys), bool)
    lots = b"".join(blake2b(f"{campaign} {key}".encode(), digest_size=4).digest() for key in keys.to_pylist())
    return np.frombuffer(lots, "<u4") / 2**32 < share


def _advice(options: AudienceOptions, held_out: int) -> list[str]:
    if not options.holdout:
        return [
            f"Some will buy it anyway. To learn what a campaign adds, set {settings(holdout='10%')} aside, "
            f"save the list, and later give it to {setting('measure')}."
        ]
    if not held_out:
        return ["The list is so short that nobody fell into the holdout, so the campaign cannot be measured."]
    if held_out < _SMALL_HOLDOUT:
        return [f"A holdout of {counted(held_out, 'customer')} can show only a very large effect."]
    return []
