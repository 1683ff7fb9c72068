"""How often a recommender that knows the earlier orders guesses a hidden item of a later one."""

from itertools import groupby
from operator import itemgetter

import numpy as np
import pyarrow as pa
import sqlalchemy as sa

from relmine.arrays import table_of
from relmine.baskets.profile import basket_profile
from relmine.commands.recommend.ranker import Ranker
from relmine.errors import InputError
from relmine.mining.search import Search
from relmine.sources import functions as fn
from relmine.wording import counted

_TRAINING_SHARE, _AT = 0.8, 5
_MOST_TESTED = 50_000


def evaluate(search: Search) -> tuple[pa.Table, list[str]]:
    baskets, database, model = search.baskets, search.baskets.database, search.baskets.model
    profile = basket_profile(baskets.lines)
    undated = sa.case((profile.c.time.is_(None), 0), else_=1)
    place = fn.numbered(undated, profile.c.time, profile.c.basket).label("place")
    ordered = database.keep(
        sa.select(profile.c.basket, profile.c.customer, place), "ordered", "Order the baskets", ["basket"]
    )
    cut = int(search.total * _TRAINING_SHARE)
    earlier = baskets.lines.branch()
    earlier.leave_out(sa.select(ordered.c.basket).where(ordered.c.place >= cut), "to be tested")
    ranker = Ranker(search.on(earlier), with_history=True)

    held, step = database.step(baskets.held(), "held"), 1 + (search.total - cut) // _MOST_TESTED
    later = sa.select(ordered.c.place, ordered.c.customer, held.c.item).join_from(
        ordered, held, held.c.basket == ordered.c.basket
    )
    later = later.where(ordered.c.place >= cut, ordered.c.place % step == 0, held.c.item >= 0).distinct()
    chance, products = np.random.default_rng(0), search.vocabulary.products
    shown, customers, hidden = [], [], []
    for (_, customer), rows in groupby(
        database.rows(later.order_by(ordered.c.place, held.c.item), "Fetch the later baskets"),
        itemgetter(0, 1),
    ):
        codes = [code for _, _, code in rows]
        if len(bought := [code for code in codes if code in products]) > 1:
            secret = bought[chance.integers(len(bought))]
            shown.append(ranker.translated(search.baskets.identities, set(codes) - {secret}))
            customers.append(ranker.customers.get(str(customer), 0))
            hidden.append(max(ranker.translated(search.baskets.identities, [secret]), default=-1))
    if not hidden:
        raise InputError("cannot evaluate: none of the latest 20% of baskets holds two items.")
    strangers = [0] * len(hidden)
    methods = {"rules": (strangers, True), "best sellers": (strangers, False)}
    if ranker.customers:
        methods = {
            "rules with the customer": (customers, True),
            "own favourites": (customers, False),
        } | methods
    ranked = (ranker.rank(shown, who, _AT, by_rules) for who, by_rules in methods.values())
    hits = np.array(
        [((each[:, :, 0] == np.array(hidden)[:, None]) & (each[:, :, 1] > 0)).sum() for each in ranked]
    )
    order = "earlier" if model.time else "first"
    note = (
        f"Learned from the {order} {counted(cut, 'basket')}. Hid one item in each of {counted(len(hidden), 'later basket')}; "
        f"a hit has it among the best {_AT}."
    )
    return table_of({"method": list(methods), "hit_rate": hits / len(hidden), "hits": hits}), [
        *ranker.notes,
        note,
    ]
