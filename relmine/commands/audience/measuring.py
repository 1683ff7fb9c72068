"""A campaign is measured by what its contacted customers have bought, beside those who were held out."""

from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import sqlalchemy as sa

from relmine.arrays import Ints, table_of
from relmine.baskets.baskets import Baskets
from relmine.caller import setting, settings
from relmine.commands.audience import CONTACT, HOLDOUT, AudienceOptions
from relmine.commands.audience.history import has_revenue, orders_with
from relmine.commands.audience.intervals import Interval, difference
from relmine.commands.audience.list_file import read_list
from relmine.commands.audience.matching import UNKNOWN, groups_of
from relmine.commands.audience.result import Campaign
from relmine.commands.audience.text import iso_day
from relmine.commands.run import Run
from relmine.errors import InputError
from relmine.infer.times import boundary
from relmine.options.types import user_path
from relmine.sources import functions as fn
from relmine.wording import counted

_NO_INTERVAL = Interval(np.nan, np.nan, np.nan)


def measured(run: Run, options: AudienceOptions, baskets: Baskets, item: int, keys: pa.Array) -> Campaign:
    given = baskets.model.given
    since = options.since or given.since
    if since is None:
        raise InputError(
            f"{setting('measure')} needs the day that the campaign began. Give {setting('since')}."
        )
    rows = baskets.rows
    is_after = rows.c.time >= boundary(str(since), given)
    first, last = _days(baskets, is_after, str(since))
    groups = _groups(run, user_path(str(options.measure)), keys)
    orders = orders_with(baskets, item, is_after)
    # UNKNOWN is the last place, where one more customer has bought nothing.
    has_bought = orders.counts(len(keys) + 1) > 0
    totals = orders.totals(len(keys) + 1)
    bought = [has_bought[members].astype(float) for members in groups.values()]
    spent = [totals[members] for members in groups.values()]
    sizes = np.array([len(members) for members in groups.values()])
    buyers = np.array([each.sum() for each in bought], np.int64)
    revenue = np.array([each.sum() if has_revenue(baskets) else np.nan for each in spent])
    columns: dict[str, Any] = {
        "group": list(groups),
        "customers": sizes,
        "buyers": buyers,
        "revenue": revenue,
        "rate": buyers / sizes,
        "revenue_per_customer": revenue / sizes,
    }
    # Without any purchase, nothing says how large one would be.
    is_priced = any(each.any() for each in spent)
    gaps = {"rate": difference(*bought), "revenue": difference(*spent) if is_priced else _NO_INTERVAL}
    for name, gap in gaps.items():
        for part, value in zip(("difference", "low", "high"), gap, strict=True):
            columns[f"{name}_{part}"] = np.array([value, np.nan])
    info = {"about": baskets.items.labels[item], "since": iso_day(first), "last_day": iso_day(last)}
    return run.result(Campaign, table_of(columns), baskets, **info)


def _days(baskets: Baskets, is_after: fn.Expression, since: str) -> tuple[int, int]:
    """Return the first and the last day with an order since the campaign began."""
    day = baskets.rows.c.day
    query = sa.select(sa.func.min(day), sa.func.max(day)).where(is_after)
    [(first, last)] = baskets.database.rows(query, "Find the campaign's days")
    if first is None:
        raise InputError(f"the data has no order from {since} on, so there is nothing to measure yet.")
    return first, last


def _groups(run: Run, path: Path, keys: pa.Array) -> dict[str, Ints]:
    groups = groups_of(path, read_list(path), [str(key) for key in keys.to_pylist()])
    if not len(groups[HOLDOUT]):
        raise InputError(
            f"{path} has no holdout, so there is nobody to compare with. "
            f"Make the list with {settings(holdout='10%')}, and keep both groups in the file."
        )
    if not len(groups[CONTACT]):
        raise InputError(f"{path} has only the holdout. Keep both groups in the file.")
    members = np.concatenate(list(groups.values()))
    unknown = int((members == UNKNOWN).sum())
    if unknown == len(members):
        raise InputError(f"none of the customers in {path} is in this data. Is it the same shop?")
    if unknown:
        run.note(
            f"The data has no order at all from {unknown:,} of the list's {counted(len(members), 'customer')}, "
            "who count as not buying."
        )
    return groups
