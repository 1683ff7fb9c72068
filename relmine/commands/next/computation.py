"""`next` works out sequels, repeats and first purchases for all products, and keeps those that were asked about."""

from typing import Any

import numpy as np
import pyarrow as pa

from relmine.baskets.baskets import Baskets
from relmine.baskets.conditions import Conditions
from relmine.baskets.customers import guest_notes
from relmine.baskets.naming import condition_named
from relmine.caller import settings
from relmine.commands.discover.computation import baskets_of_products
from relmine.commands.next import NextOptions, tables
from relmine.commands.next.first_purchases import first_purchases_of
from relmine.commands.next.repeats import repeats_of
from relmine.commands.next.result import FirstPurchases, RepeatRates, Sequels
from relmine.commands.run import Run
from relmine.errors import InputError
from relmine.significance.claims import LEAST_BASKETS
from relmine.significance.sequels import Search, sequels_of, usual_window
from relmine.significance.sequels_history import Histories, histories_of
from relmine.wording import counted

# Beside the sequels, so many rows of each other topic are given.
_MOST_BESIDE = 8
# The test needs about so many customers who agree, each with at least three visits.
_LEAST_REGULARS = 20


def what_follows(run: Run, options: NextOptions) -> Sequels | RepeatRates | FirstPurchases:
    baskets = _baskets(run, options.about)
    about = condition_named(Conditions(baskets), options.about, "about") if options.about else None
    histories = histories_of(baskets)
    run.note(*guest_notes(baskets.lines), *histories.notes)
    within = options.within or usual_window(histories)
    info: dict[str, Any] = {
        "about": None if about is None else baskets.items.labels[about],
        "customers": len(histories.visits),
    }
    if options.show == "repeats":
        table = repeat_rows(baskets, about, options.within)
        if not len(table):
            run.note(_too_few_customers(baskets, about))
        return run.result(RepeatRates, _best(run, table, options.top), baskets, **info)

    info["within_days"] = within
    info["new_customers"] = new_customers(baskets, within)
    openers = opener_rows(baskets, about, within)
    if options.show == "first-purchases":
        return run.result(FirstPurchases, _best(run, openers, options.top), baskets, **info)

    table = sequel_rows(baskets, about, within)
    search = sequels_of(baskets, within)
    if len(search.examined) < search.common:
        run.note(f"Only the {len(search.examined):,} commonest products were examined for sequels.")
    if not len(table):
        run.note(_why_no_sequel(histories, search, about, info))
    info["repeats"] = repeat_rows(baskets, about, options.within, _MOST_BESIDE).to_pylist()
    info["first_purchases"] = openers[:_MOST_BESIDE].to_pylist()
    if len(openers) > _MOST_BESIDE:
        run.note(
            f"{settings(show='first-purchases')} lists all {len(openers):,} first purchases that stand out."
        )
    return run.result(Sequels, _best(run, table, options.top), baskets, **info)


def sequel_rows(baskets: Baskets, about: int | None, within: int) -> pa.Table:
    """Return the sequels of one product, or of all, best first."""
    sequels = [each for each in sequels_of(baskets, within).sequels if about in (None, each.antecedent)]
    return tables.sequel_table(baskets.items, sequels, within)


def repeat_rows(
    baskets: Baskets, about: int | None, within: int | None = None, most: int | None = None
) -> pa.Table:
    """Return how one product repeats, or how all with enough customers do, those with the most first."""
    repeats = repeats_of(baskets, within)
    products = baskets.items.products if about is None else np.array([about])
    products = products[repeats.customers[products] >= LEAST_BASKETS]
    order = np.argsort(-repeats.customers[products], kind="stable")
    return tables.repeat_table(baskets.items, repeats, products[order[:most]])


def opener_rows(baskets: Baskets, about: int | None, within: int) -> pa.Table:
    """Return the first purchases that a second order follows more often, or only this product if it is one."""
    openers = [each for each in first_purchases_of(baskets, within).openers if about in (None, each.item)]
    return tables.opener_table(baskets.items, openers, within)


def new_customers(baskets: Baskets, within: int) -> dict[str, int]:
    figures = first_purchases_of(baskets, within)._asdict()
    del figures["openers"]
    return figures | {"within_days": within}


def _baskets(run: Run, about: str | None) -> Baskets:
    model = run.lines.model
    if model.customer is None:
        raise InputError(
            f"what comes next needs a column of customers. Name it with {settings(customer='COLUMN')}."
        )
    if model.time is None:
        raise InputError(
            f"what comes next needs the orders' dates. Name their column with {settings(time='COLUMN')}."
        )
    return baskets_of_products(run, about)


def _best(run: Run, table: pa.Table, top: int) -> pa.Table:
    if top and len(table) > top:
        run.note(f"These are the first {top:,} of {len(table):,} rows; {settings(top=0)} gives all.")
    return table[: top or None]


def _too_few_customers(baskets: Baskets, about: int | None) -> str:
    what = "any one product" if about is None else baskets.items.labels[about]
    return f"Fewer than {LEAST_BASKETS} known customers bought {what}, which is too few for a repeat rate."


def _why_no_sequel(histories: Histories, search: Search, about: int | None, info: dict[str, Any]) -> str:
    regulars = int((histories.visits >= 3).sum())
    if regulars < _LEAST_REGULARS:
        return (
            f"A sequel shows only in customers who bought on three days or more. It takes about {_LEAST_REGULARS} "
            f"of them, and the data has {regulars:,}."
        )
    if about is not None and about not in search.examined:
        return f"Returning customers bought {info['about']} too seldom to test what follows it."
    return (
        f"In the visits of {counted(int((histories.visits > 1).sum()), 'returning customer')}, no product is "
        f"clearly more likely in the {counted(info['within_days'], 'day')} after {info['about'] or 'another'} "
        "than before it, beyond what the calendar and the baskets' sizes explain."
    )
