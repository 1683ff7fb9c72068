"""An id that stands for walk-ins or guests is no customer, since its baskets are those of strangers."""

import re
from collections import Counter
from dataclasses import replace
from typing import Any, NamedTuple

import sqlalchemy as sa

from relmine.baskets.lines import Lines, remembered, row_filters
from relmine.baskets.merging import merged
from relmine.infer.extras import can_join
from relmine.infer.fields import Field
from relmine.infer.guest_names import may_say_guest, says_guest
from relmine.infer.links import Link
from relmine.infer.model import Model
from relmine.infer.names import Role
from relmine.sources import functions as fn
from relmine.sources.catalog import Kind
from relmine.wording import listed, percent

_LEAST_BASKETS = 100
_TIMES_THE_MEDIAN = 20
# Candidates are picked by their lines, and a walk-in's basket may be a fifth of a regular's.
_TIMES_THE_MEDIAN_LINES = 4
_MOST_SHARE = 0.1
# A household may reach the first pace, but none keeps up the second.
_BUSY_BASKETS_A_DAY = 3
_MOST_BASKETS_A_DAY = 6
_PEER_SHARE = 1 / 3
# Systems that allow no NULL write these for "nobody", but ids may also be counted from 0.
_NOBODY = re.compile(r"0[0-]*|-1")
_LEAST_LINES_OF_NOBODY = 20


class Guests(NamedTuple):
    """`shares` has each id that stands for walk-ins or guests with its share of the lines, the largest first."""

    shares: dict[Any, float]
    are_all: bool = False
    """This is true where no other id is left."""


class _Candidate(NamedTuple):
    """This id has many baskets. `days` counts those on which it buys, and is 0 where they are unknown."""

    key: Any
    baskets: int
    days: int

    @property
    def is_busy(self) -> bool:
        return self.buys_faster_than(_BUSY_BASKETS_A_DAY)

    def buys_faster_than(self, baskets_a_day: int) -> bool:
        return 0 < baskets_a_day * self.days < self.baskets


@remembered
def customer_of(lines: Lines) -> Field | None:
    """Return the customer as these lines hold it, NULL for walk-ins and guests, or None if no one is known."""
    customer = lines.model.customer
    if customer is None:
        return None
    guests = guests_of(lines)
    if guests.are_all:
        return None
    return _unless_guest(lines, customer) if guests.shares else lines.value(customer)


def without_guests(lines: Lines, field: Field) -> Field:
    """Return the field, made NULL for walk-ins and guests if it comes from their dummy row among the customers."""
    is_affected = _describes_customer(lines.model, field) and guests_of(lines).shares
    return _unless_guest(lines, field) if is_affected else field


def guest_notes(lines: Lines) -> list[str]:
    """Return the note that names the ids of walk-ins and guests, if there are any."""
    shares = guests_of(lines).shares
    if not shares or lines.model.customer is None:
        return []
    named = listed(f"{key!r} ({percent(share)} of the lines)" for key, share in shares.items())
    verb, whose = ("is", "its") if len(shares) == 1 else ("are", "their")
    return [
        f"{lines.model.customer.name} {named} {verb} taken for walk-ins or guests, so {whose} baskets have no customer."
    ]


def attribute_guest_notes(lines: Lines) -> list[str]:
    """Return that note only if an attribute describes the customer. Otherwise nothing is read."""
    model = lines.model
    is_used = any(each.source and _describes_customer(model, each.source) for each in model.attributes)
    return guest_notes(lines) if is_used else []


def guests_of(lines: Lines) -> Guests:
    """Find the ids of walk-ins and guests, once for all lines that differ only in items, attributes or exclusions."""
    lines = lines.origin or lines
    model = lines.model
    if model.customer is None:
        return Guests({})
    period = model.given.since, model.given.until
    key = Guests, lines.copy, model.customer, model.basket, model.time, model.quantity, model.where, period
    if key not in lines.memo:
        every_line = replace(lines, filters=() if lines.copy else row_filters(model))
        with lines.database.observer.aside():
            is_readable = can_join(model.scope, model.customer)
            lines.memo[key] = _find_guests(every_line, model.customer) if is_readable else Guests({})
    found: Guests = lines.memo[key]
    return found


def _unless_guest(lines: Lines, field: Field) -> Field:
    assert lines.model.customer is not None
    keys = list(guests_of(lines).shares)

    def formula(value: fn.Expression, customer: fn.Expression) -> fn.Expression:
        return sa.case((sa.or_(customer.is_(None), customer.not_in(keys)), value))

    return lines.computed(formula, field.kind, field, lines.model.customer)


def _describes_customer(model: Model, field: Field) -> bool:
    """Tell whether the field is reached through the customer's table."""
    customer = model.customer
    if customer is None:
        return False

    def leads_to_customer(link: Link) -> bool:
        return link.role is Role.CUSTOMER or (link.table is customer.table and customer.name in link.columns)

    return any(map(leads_to_customer, model.scope.links_for([field])))


def _find_guests(lines: Lines, customer: Field) -> Guests:
    database = lines.database
    key, weight = merged(lines, "customer_lines", customer=customer).c
    grouped = sa.select(key, fn.total(weight).label("size")).group_by(key)
    sizes = database.keep(grouped, "customer_sizes", "Count each customer's lines")
    known = sa.func.count(sizes.c.customer)
    spread = database.rows(
        sa.select(sizes.c.size, known, sa.func.count()).group_by(sizes.c.size), "Compare the customers"
    )
    total = sum(size * groups for size, _, groups in spread)
    ids_by_size = Counter({size: ids for size, ids, _ in spread if ids})
    if not ids_by_size:
        return Guests({})
    least = max(_LEAST_BASKETS, _TIMES_THE_MEDIAN_LINES * _median_without(ids_by_size, max(ids_by_size)))
    is_suspect = sizes.c.size >= least
    outstanding = _outstanding_size(ids_by_size)
    if outstanding:
        is_suspect = sa.or_(is_suspect, sizes.c.size == outstanding)
    if customer.kind is Kind.TEXT:
        is_suspect = sa.or_(is_suspect, may_say_guest(sizes.c.customer))
    suspects = sa.select(sizes.c.customer, sizes.c.size).where(sizes.c.customer.is_not(None), is_suspect)
    size_of = dict(database.rows(suspects, "List the ids that may be guests"))
    shares = {key: size / total for key, size in size_of.items()}
    found = {key for key in size_of if isinstance(key, str) and says_guest(key)}
    found |= {key for key, size in size_of.items() if size == outstanding and _NOBODY.fullmatch(str(key))}
    if any(size >= least for key, size in size_of.items() if key not in found):
        large = sa.select(sizes.c.customer).where(sizes.c.size >= least)
        candidates = _candidates(lines, customer, large)
        is_alone = ids_by_size.total() == 1
        found |= (
            {each.key for each in candidates} if is_alone else _crowds(lines, customer, candidates, shares)
        )
    ordered = sorted(found, key=lambda key: (-shares[key], key))
    return Guests({key: shares[key] for key in ordered}, are_all=len(found) == ids_by_size.total())


def _outstanding_size(ids_by_size: Counter[int]) -> int | None:
    """Return the largest id's number of lines, if that is at least twice as many as any other id has."""
    largest = max(ids_by_size)
    second = max(ids_by_size - Counter([largest]), default=largest)
    return largest if largest >= max(_LEAST_LINES_OF_NOBODY, 2 * second) else None


def _candidates(lines: Lines, customer: Field, keys: "sa.Select[Any]") -> list[_Candidate]:
    """Count the baskets and days of these ids alone, and return those that have many baskets."""
    model = lines.model
    timed = {"time": model.time} if model.time and model.extras.has_time else {}
    rows = merged(lines, "suspect_lines", customer=customer, basket=model.basket, **timed)
    baskets = fn.count_distinct(rows.c.basket)
    days = fn.count_distinct(fn.date(rows.c.time)) if timed else sa.literal(0)
    query = sa.select(rows.c.customer, baskets, days).where(rows.c.customer.in_(keys))
    query = query.group_by(rows.c.customer).having(baskets >= _LEAST_BASKETS)
    return [_Candidate(*row) for row in lines.database.rows(query, "Look at the largest customers")]


def _crowds(
    lines: Lines, customer: Field, candidates: list[_Candidate], shares: dict[Any, float]
) -> set[Any]:
    """Return the ids that buy more than one customer would."""
    if not any(each.is_busy or shares[each.key] > _MOST_SHARE for each in candidates):
        return set()
    ids_by_baskets = _ids_by_baskets(lines, customer)
    outsized = [
        each
        for each in candidates
        if each.baskets >= _TIMES_THE_MEDIAN * _median_without(ids_by_baskets, each.baskets)
    ]
    calm = ids_by_baskets - Counter(each.baskets for each in candidates if each.is_busy)
    return {
        each.key
        for each in outsized
        if _outpaces_customers(each, max(calm, default=0))
        or (shares[each.key] > _MOST_SHARE and not _is_key_account(each, outsized))
    }


def _outpaces_customers(candidate: _Candidate, most_calm_baskets: int) -> bool:
    """Tell whether the id buys too often for one customer. The keenest customer has others close behind."""
    stands_apart = most_calm_baskets < _PEER_SHARE * candidate.baskets
    return candidate.buys_faster_than(_MOST_BASKETS_A_DAY) or (candidate.is_busy and stands_apart)


def _is_key_account(candidate: _Candidate, outsized: list[_Candidate]) -> bool:
    """Tell whether the id is one of several large ones that order at one buyer's pace, as a wholesaler has them."""
    peers = (other for other in outsized if other is not candidate and other.days and not other.is_busy)
    return any(other.baskets >= _PEER_SHARE * candidate.baskets for other in peers)


def _ids_by_baskets(lines: Lines, customer: Field) -> Counter[int]:
    """Count how many ids have each number of baskets."""
    rows = merged(lines, "visit_lines", customer=customer, basket=lines.model.basket)
    each = sa.select(fn.count_distinct(rows.c.basket).label("baskets")).where(rows.c.customer.is_not(None))
    baskets = each.group_by(rows.c.customer).subquery("visits").c.baskets
    query = sa.select(baskets, sa.func.count()).group_by(baskets)
    return Counter(dict(lines.database.rows(query, "Count each customer's baskets")))


def _median_without(frequencies: Counter[int], own: int) -> int:
    """Return the lower median of the counted values, but for one that is `own`. It is 0 if none is left."""
    others = frequencies - Counter([own])
    half = others.total() / 2
    seen = 0
    for value in sorted(others):
        seen += others[value]
        if seen >= half:
            return value
    return 0
