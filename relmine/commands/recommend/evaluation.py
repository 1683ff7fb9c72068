"""A recommender that knows the earlier baskets is asked to guess a hidden item of each later one."""

from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import sqlalchemy as sa

from relmine.arrays import table_of
from relmine.baskets.baskets import Baskets
from relmine.commands.recommend.ranker import Ranker
from relmine.errors import InputError
from relmine.sources import functions as fn
from relmine.wording import counted

_TRAINING_SHARE = 0.8
_OFFERS = 5
_MOST_TESTED = 50_000


class _Question(NamedTuple):
    shown: list[int]
    customer: int
    hidden: int


def evaluate(baskets: Baskets) -> tuple[pa.Table, list[str]]:
    """Return the hit rate of each method, and notes on how it was measured."""
    rows = baskets.rows
    place = fn.numbered(sa.case((rows.c.time.is_(None), 0), else_=1), rows.c.time, rows.c.basket).label(
        "place"
    )
    ordered = baskets.database.keep(
        sa.select(rows.c.basket, rows.c.customer, place), "ordered", "Order the baskets", ["basket"]
    )
    cut = int(baskets.total * _TRAINING_SHARE)
    earlier = baskets.lines.without_baskets(
        sa.select(ordered.c.basket).where(ordered.c.place >= cut), "to be tested"
    )
    ranker = Ranker(baskets.on(earlier), with_history=True)
    questions = _questions(baskets, ordered, cut, ranker)
    if not questions:
        raise InputError("cannot evaluate: none of the latest 20% of baskets holds two items.")

    def hits(knows_customer: bool, by_rules: bool) -> int:
        customers = [each.customer if knows_customer else 0 for each in questions]
        ranked = ranker.rank([each.shown for each in questions], customers, _OFFERS, by_rules)
        hidden = np.array([each.hidden for each in questions])
        return int(((ranked[:, :, 0] == hidden[:, None]) & (ranked[:, :, 1] > 0)).sum())

    found = {}
    if ranker.customers:
        found["rules with the customer"] = hits(knows_customer=True, by_rules=True)
        found["own favourites"] = hits(knows_customer=True, by_rules=False)
    found["rules"] = hits(knows_customer=False, by_rules=True)
    found["best sellers"] = hits(knows_customer=False, by_rules=False)
    counts = np.array(list(found.values()))
    note = (
        f"Learned from the {'earlier' if baskets.model.time else 'first'} {counted(cut, 'basket')}. Hid one item in "
        f"each of {counted(len(questions), 'later basket')}; a hit has it among the best {_OFFERS}."
    )
    return table_of({"method": list(found), "hit_rate": counts / len(questions), "hits": counts}), [
        *ranker.notes,
        note,
    ]


def _questions(baskets: Baskets, ordered: sa.FromClause, cut: int, ranker: Ranker) -> list[_Question]:
    items = baskets.items
    held = baskets.database.step(baskets.coding.held(), "held")
    step = 1 + (baskets.total - cut) // _MOST_TESTED
    later = sa.select(ordered.c.place, ordered.c.customer, held.c.item).join_from(
        ordered, held, held.c.basket == ordered.c.basket
    )
    later = later.where(
        ordered.c.place >= cut, ordered.c.place % step == 0, held.c.item.between(0, len(items.in_order) - 1)
    )
    lines = baskets.database.rows(
        later.distinct().order_by(ordered.c.place, held.c.item), "Fetch the later baskets"
    )
    chance = np.random.default_rng(0)
    questions = []
    for (_, customer), rows in groupby(lines, itemgetter(0, 1)):
        own = items.in_order[[code for _, _, code in rows]]
        bought = own[items.is_product[own]]
        if len(bought) > 1:
            secret = bought[chance.integers(len(bought))]
            hidden = max(ranker.translated(items, [secret]), default=-1)
            questions.append(
                _Question(
                    ranker.translated(items, own[own != secret]),
                    ranker.customers.get(str(customer), 0),
                    hidden,
                )
            )
    return questions
