"""The two sides of a comparison are sets of baskets that have none in common."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import sqlalchemy as sa

from relmine.baskets.baskets import Baskets
from relmine.baskets.conditions import Conditions
from relmine.baskets.lines import Filter, remembered
from relmine.baskets.naming import condition_named
from relmine.caller import setting, settings
from relmine.commands.compare import ends_of
from relmine.errors import InputError
from relmine.infer.times import boundary
from relmine.output.changes import days_text
from relmine.sources.database import Query
from relmine.wording import listed


class Side(NamedTuple):
    """`phrase` completes a sentence about these baskets, as "where region=South" does."""

    baskets: Baskets
    phrase: str


Sides = tuple[Side, Side]


def sides_of(whole: Baskets, first: str, second: str) -> Sides:
    """Return the baskets that each text means, or refuse if there are none or some belong to both."""
    keys = _basket_keys(whole, first, "first"), _basket_keys(whole, second, "second")
    both = keys[0].join(keys[1], keys[0].c.basket == keys[1].c.basket)
    if shared := _count(whole, both):
        raise InputError(
            f"{settings(first=first)} and {settings(second=second)} overlap in {shared:,} of the baskets. "
            "Choose two that have none in common."
        )
    return _side(whole, first, "first"), _side(whole, second, "second")


def when(baskets: Baskets) -> str | None:
    """Return a phrase with the first and the last day of the baskets, or None if they have no dates."""
    day = baskets.rows.c.day
    [ends] = baskets.database.rows(sa.select(sa.func.min(day), sa.func.max(day)), "Find the period")
    return None if None in ends else days_text(*np.array(ends, "datetime64[D]").tolist())


@remembered
def _side(whole: Baskets, text: str, option: str) -> Side:
    # The whole's model has its bins settled, so that a value means the same on both sides.
    lines = replace(whole.lines, model=whole.model)
    basket = lines.value(whole.model.basket)
    is_inside = basket.sql.in_(sa.select(_basket_keys(whole, text, option).c.basket))
    baskets = whole.on(lines.where(Filter(is_inside, (basket,), f"outside {text}")))
    if ends_of(text):
        return Side(baskets, when(baskets) or f"in {text}")
    conditions = Conditions(whole)
    return Side(baskets, f"where {conditions.label(condition_named(conditions, text, option))}")


@remembered
def _basket_keys(whole: Baskets, text: str, option: str) -> sa.FromClause:
    """Return a table of the side's baskets. A basket that spans midnight belongs where it began."""
    ends = ends_of(text)
    query = _in_period(whole, *ends) if ends else _with_value(whole, text, option)
    keys = whole.database.keep(query, f"{option}_baskets", f"Find the {option} baskets", index=["basket"])
    if not _count(whole, keys):
        span = when(whole)
        hint = f" The baskets run {span}." if span and span.startswith("from") else ""
        raise InputError(f"{setting(option)} {text} has no baskets.{hint}")
    return keys


def _in_period(whole: Baskets, start: str, end: str) -> Query:
    if whole.model.time is None:
        raise InputError(
            f"comparing periods needs dates, and none were found. Name their column with {setting('time')}."
        )
    rows = whole.rows
    query = sa.select(rows.c.basket)
    if start:
        query = query.where(rows.c.time >= boundary(start, whole.model.given))
    if end:
        query = query.where(rows.c.time < boundary(end, whole.model.given))
    return query


def _with_value(whole: Baskets, text: str, option: str) -> Query:
    name = text.partition("=")[0]
    attributes = whole.items.attributes
    if name.casefold() not in map(str.casefold, attributes):
        hint = f" These baskets have {listed(attributes, most=20)}." if attributes else ""
        raise InputError(f"{setting(option)} {text!r}: there is no attribute {name!r}.{hint}")
    conditions = Conditions(whole)
    values = list(conditions.members(condition_named(conditions, text, option)))
    coded = whole.coding.attribute_codes
    return sa.select(coded.c.basket).where(coded.c.code.in_(whole.items.place[values].tolist()))


def _count(whole: Baskets, rows: sa.FromClause) -> int:
    [(count,)] = whole.database.rows(sa.select(sa.func.count()).select_from(rows), "Count the baskets")
    return int(count)
