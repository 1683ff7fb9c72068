"""`substitutes` finds the products that customers choose between, and what each might take from the other."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from relmine.arrays import table_of, text_to_arrow
from relmine.baskets.baskets import Baskets
from relmine.baskets.choices import narrow_level
from relmine.baskets.conditions import Conditions
from relmine.baskets.customers import guest_notes
from relmine.baskets.lines import remembered
from relmine.baskets.naming import condition_named
from relmine.baskets.purchases import purchases_of
from relmine.caller import setting, settings
from relmine.commands.discover.computation import baskets_of_products
from relmine.commands.run import Run
from relmine.commands.substitutes import SubstitutesOptions, text
from relmine.commands.substitutes.result import Substitutes
from relmine.commands.substitutes.shares import Transfer, transfers
from relmine.errors import InputError
from relmine.significance.substitution import ALIKE, LEAST_CUSTOMERS, Substitution
from relmine.significance.substitution_company import MOST_PRODUCTS
from relmine.wording import counted

_MOSTLY = 2 / 3


class Found(NamedTuple):
    transfers: list[Transfer]
    """They are best first, and an item's are together."""
    partners: dict[int, int]
    """Each product that was compared could be tested against this many others."""


def substitutes(run: Run, options: SubstitutesOptions) -> Substitutes:
    if run.lines.model.customer is None:
        raise InputError(
            "substitutes show in what one customer buys on different trips, so they need a column of customers. "
            f"Name it with {settings(customer='COLUMN')}."
        )
    baskets = baskets_of_products(run, options.about, narrow_level)
    about = condition_named(Conditions(baskets), options.about, "about") if options.about else None
    of_one_kind = options.one_kind or is_of_one_kind(baskets)
    found = substitutes_of(baskets, of_one_kind)
    if about is not None and about not in found.partners and len(found.partners) == MOST_PRODUCTS:
        found = substitutes_of(baskets, of_one_kind, about)
    rows = [row for row in found.transfers if about in (None, row.item)]
    shown = rows[: options.top or None]
    tested = sum(found.partners.values()) // 2 if about is None else found.partners.get(about, 0)

    run.note(*guest_notes(baskets.lines), *purchases_of(baskets).notes)
    label = None if about is None else baskets.items.labels[about]
    if all(row.pair.evidence == ALIKE for row in rows):
        run.note(text.nothing_found(label, tested))
    if of_one_kind:
        run.note(
            "These products are taken to meet one need, so that any could replace another. Only the clearest are named."
        )
    elif _holds_mostly_one(baskets):
        run.note(
            "Most baskets hold one product, so it says little that two seldom meet. "
            f"If all the products meet one need, add {settings(one_kind=True)}."
        )
    if about is None and len(found.partners) == MOST_PRODUCTS:
        run.note(
            f"The {MOST_PRODUCTS:,} commonest products were compared; {setting('about')} takes any other."
        )
    if len(shown) < len(rows):
        run.note(
            f"These are the first {len(shown):,} of {counted(len(rows), 'row')}; {settings(top=0)} gives all."
        )
    table = table_of_transfers(baskets, shown)
    return run.result(Substitutes, table, baskets, about=label, examined=tested, one_kind=of_one_kind)


def is_of_one_kind(baskets: Baskets) -> bool:
    """Tell whether the user has picked out a range from which a basket mostly holds one product."""
    return bool(baskets.model.given.where) and _holds_mostly_one(baskets)


@remembered
def substitutes_of(baskets: Baskets, of_one_kind: bool, also: int | None = None) -> Found:
    """Return the substitutes among the commonest products, and `also` one that is not among those."""
    purchases = purchases_of(baskets)
    counts = purchases.counts
    products = np.argsort(-counts, kind="stable")[:MOST_PRODUCTS]
    products = products[counts[products] >= LEAST_CUSTOMERS]
    if also is not None:
        products = np.append(products, also)
    test = Substitution(purchases, products, of_one_kind, baskets.observer)
    partners = dict(zip(products.tolist(), test.is_tested.sum(axis=1).tolist(), strict=True))
    return Found(transfers(purchases, test.pairs(), of_one_kind), partners)


def table_of_transfers(baskets: Baskets, rows: list[Transfer]) -> pa.Table:
    """Return a row for each transfer, with its names, its evidence and its sentence."""
    columns = {}
    for name in ("item", "substitute"):
        numbers = np.array([getattr(row, name) for row in rows], np.int64)
        columns[name] = baskets.items.label_array(numbers)
        columns[f"{name}_key"] = baskets.items.key_array(numbers)
    figures = {
        "share": np.array([row.share for row in rows], float),
        "share_low": np.array([row.share_low for row in rows], float),
        "share_high": np.array([row.share_high for row in rows], float),
        "at_risk": np.array([row.at_risk for row in rows], float),
        "baskets": np.array([row.baskets for row in rows], np.int64),
        "evidence": text_to_arrow([row.pair.evidence for row in rows]),
        "shared_customers": np.array([row.pair.shared_customers for row in rows], np.int64),
        "count": np.array([row.pair.together for row in rows], np.int64),
        "expected_count": np.array([row.pair.expected for row in rows], float).round(2),
        "q_value": np.array([row.pair.q_value for row in rows], float),
    }
    table = table_of(columns | figures)
    return table.append_column("sentence", text_to_arrow(list(map(text.sentence, table.to_pylist()))))


def _holds_mostly_one(baskets: Baskets) -> bool:
    return bool(sum(baskets.sizes[1:2]) >= _MOSTLY * max(sum(baskets.sizes[1:]), 1))
