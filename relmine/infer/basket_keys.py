"""Each column of the lines is scored as the basket. Where none serves, a customer's visit stands in for it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from relmine.infer import moments, names, namings
from relmine.infer.item_keys import has_names, rank_items
from relmine.infer.links import KEY_KINDS, Link, Links
from relmine.infer.names import Role
from relmine.infer.profile import LEAST_CASES, Key, Profile, day_of
from relmine.infer.scoring import ENOUGH, Candidate, Clue, Naming, Ranking
from relmine.sources.catalog import MOMENTS, Column, Kind, Table

NEVER_REPEATS = "it differs on every line"


class Witnesses(NamedTuple):
    """The lines of one basket share these columns, so they show whether a key groups the right lines."""

    date: str | None
    instant: Key
    """This is the time of the sale to the minute or better, in one column or two. It is empty for plain dates."""
    customer: str | None
    places: list[str]


def witnesses(links: Links, table: Table) -> Witnesses:
    evidence = links.evidence
    dates = Ranking.of(
        Candidate.of(column.name, column.name, clues)
        for column in table.columns
        if (clues := list(moments.time_clues(evidence, table, column)))
    )
    date = dates.best.value if dates.best else None
    instant: Key = ()
    if date and (clock := moments.clock_of(evidence, table)):
        instant = date, clock
    elif date and moments.has_clock(evidence.profile(table), date):
        instant = (date,)

    def named(naming: Naming) -> list[str]:
        found = [c.name for c in table.columns if c.kind in KEY_KINDS and naming.points(c.name) >= ENOUGH]
        found = [name for name in found if naming.fits(name) and evidence.has_values(table, name)]
        return sorted(found, key=naming.points, reverse=True)

    people = (name for name in named(namings.CUSTOMER) if not _is_ledger_account(links, table, name))
    return Witnesses(date, instant, next(people, None), named(namings.NUMBERED_BY))


def _is_ledger_account(links: Links, table: Table, name: str) -> bool:
    """Tell whether an account goes with the product, as one in the books does and a customer's does not."""
    profile = links.evidence.profile(table)
    items = (column.name for column in table.columns if namings.ITEM.fits(column.name))
    return names.subject(name) == ("account",) and any(profile.determines((item,), (name,)) for item in items)


def named_baskets(links: Links, table: Table) -> list[Candidate[Key]]:
    """Score the keys that a name or a link suggests."""
    linked = {link.columns[-1]: link for link in links.of(table)}
    found = []
    for column in table.columns:
        link = linked.get(column.name)
        if clues := list(_leads(column, link)):
            key = link.columns if link else (column.name,)
            found.append(Candidate.of(key, ", ".join(key), [*clues, *_behaviour(links, table, key, link)]))
    return found


def groups_lines(candidate: Candidate[Key]) -> bool:
    return candidate.score >= ENOUGH and all(clue.reason != NEVER_REPEATS for clue in candidate.clues)


def rank_baskets(links: Links, table: Table) -> Ranking[Key]:
    """Score the named keys and, unless one of them groups the lines, whatever else does."""
    found = named_baskets(links, table)
    if not any(map(groups_lines, found)) and (item := rank_items(links, table).best):
        unnamed = list(_unnamed(links, table))
        has_key = any(candidate.score >= ENOUGH for candidate in unnamed)
        found += unnamed if has_key else _visits(links, table, item.value, bool(found))
    return Ranking.of(found)


def _leads(column: Column, link: Link | None) -> Iterator[Clue]:
    name = column.name
    if column.kind not in KEY_KINDS or (link and link.role not in (None, Role.BASKET)):
        return
    is_key = names.is_key(name)
    # `Sales` is a measure, and `sort_order` no key.
    is_plain = names.KNOWN.issuperset(names.meanings(name)) and (
        column.kind is Kind.TEXT or not names.is_plural(name)
    )
    is_named = namings.BASKET.fits(name) and (is_key or is_plain)
    if is_named:
        yield namings.BASKET.clue(name)
    if link and link.role is Role.BASKET:
        yield Clue(2 if is_named else 7, f"it leads to {link.parent.full_name}")
    elif link and _lists_events(link.parent) and not names.has(name, "date time day calendar"):
        yield Clue(1 if is_named else 4, f"it leads to dated rows in {link.parent.full_name}")


def _lists_events(table: Table) -> bool:
    return moments.has_dates(table) and not has_names(table)


def _behaviour(links: Links, table: Table, key: Key, link: Link | None) -> Iterator[Clue]:
    evidence = links.evidence
    profile = evidence.profile(table)
    if not profile.rows or not profile.knows(key):
        return
    if not evidence.has_values(table, key[-1]):
        yield Clue(-4 if profile.rows < LEAST_CASES else -20, "it is empty")
        return
    if (filled := profile.filled(*key)) < 0.9:
        yield Clue(-3 * (1 - filled), "it is often blank")
    is_child = link is not None and names.role_of_table(table.name) is not Role.BASKET
    if not profile.repeats(*key) and not is_child and (profile.is_whole or evidence.is_key(table, key, 1)):
        yield Clue(-3 if profile.rows >= LEAST_CASES else -1.5, NEVER_REPEATS)
        return
    shared = list(_shared(profile, key, witnesses(links, table)))
    yield from shared
    if not names.is_key(key[-1]) and link is None and not shared and _is_measure_or_kind(links, table, key):
        yield Clue(-4, "its values do not look like those of a key")


def _shared(profile: Profile, key: Key, seen: Witnesses) -> Iterator[Clue]:
    """Yield a clue if the lines with one key share all that those of one basket must."""
    asked = {"a day": seen.date and day_of(seen.date), "a customer": seen.customer}
    shares = {
        what: share
        for what, column in asked.items()
        if column and profile.distinct(column) > 1
        if (share := profile.agreement(key, (column,))) is not None
    }
    if shares and min(shares.values()) >= 0.95:
        yield Clue(2, f"lines with one value share {' and '.join(shares)}")


def _is_measure_or_kind(links: Links, table: Table, key: Key) -> bool:
    """Tell whether a column called `purchase` or `sale` holds sums of money or a few kinds."""
    profile = links.evidence.profile(table)
    numbers = profile.numbers(key[-1])
    if (numbers[np.isfinite(numbers)] % 1).any():
        return True
    is_scattered = profile.runs(*key) > 0.9 * profile.rows and profile.repeats(*key) >= LEAST_CASES
    customer = witnesses(links, table).customer
    mixes_people = customer is not None and not profile.determines(key, (customer,))
    is_kind = profile.rows >= 100 and profile.distinct(*key) <= 3 and not (numbers > 1).any()
    return (is_scattered and mixes_people) or is_kind


def _unnamed(links: Links, table: Table) -> Iterator[Candidate[Key]]:
    """Score the columns whose names say nothing against them, such as `Name` or `Ref`, by their values."""
    profile = links.evidence.profile(table)
    seen = witnesses(links, table)
    items = [each.value for each in rank_items(links, table).candidates]
    for column in table.columns:
        key = (column.name,)
        is_neutral = names.KNOWN.isdisjoint(set(names.subject(column.name)) - {"name", "payment", "parent"})
        if column.kind not in (Kind.INTEGER, Kind.TEXT, Kind.OTHER) or not is_neutral:
            continue
        item = next((each for each in items if each != key), None)
        if (
            item is None
            or profile.filled(*key) < 0.9
            or profile.repeats(*key) < 3
            or profile.distinct(*key) < 3
        ):
            continue
        clues = [*_shared(profile, key, seen)]
        if profile.runs(*key) <= 1.05 * profile.distinct(*key):
            clues.append(Clue(1.5, "lines with one value stand together"))
        if profile.repeats(*key, *item) > 0.3 * profile.repeats(*key):
            clues.append(Clue(-3, "items repeat under one value"))
        if set(names.subject(column.name)) <= {"name"}:
            clues.append(Clue(1.5, "it is named like the table's own key"))
        elif names.is_key(column.name):
            clues.append(Clue(1, "it is named like a key"))
        yield Candidate.of(key, column.name, clues)


def _visits(links: Links, table: Table, item: Key, has_line_key: bool) -> Iterator[Candidate[Key]]:
    """Score the combinations of who, where and when that could make a basket."""
    profile = links.evidence.profile(table)
    seen = witnesses(links, table)
    who = (seen.customer,) if seen.customer and profile.filled(seen.customer) >= 0.9 else ()
    where = tuple(name for name in seen.places if profile.distinct(name) > 1 and profile.filled(name) == 1)
    options: list[tuple[Key, Clue]] = []
    day = (*who, day_of(seen.date)) if who and seen.date else ()
    if seen.instant:
        key = (*(who or where), *seen.instant)
        # Where each line has a time of its own, the moment would tear a visit apart.
        if not day or profile.repeats(*key) >= 0.7 * profile.repeats(*day):
            options.append((key, Clue(6 if who or where else 4.5, "such lines were sold at one moment")))
    if day:
        options.append((day, Clue(4.5, "such lines are what one customer bought in a day")))
    elif who and not has_line_key:
        options.append((who, Clue(3, "such lines are all that one customer bought")))
    for key, clue in options:
        # A key of single lines is the better reading where a few of them meet by chance.
        least = max(2, 0.1 * profile.rows) if has_line_key else 1
        may_repeat_later = not profile.is_whole and not has_line_key and key == day
        if item[-1] not in key and (profile.repeats(*key) >= least or may_repeat_later):
            yield Candidate.of(key, ", ".join(key), [clue])


def is_visit(table: Table, key: Key) -> bool:
    """Tell whether the key is made of a customer or a time, and so is no number that a till gave out."""
    column = table.column(key[-1])
    is_time = (
        column is None or column.kind in MOMENTS | {Kind.CLOCK} or names.has(key[-1], "date time timestamp")
    )
    return is_time or namings.CUSTOMER.points(key[-1]) >= max(ENOUGH, namings.BASKET.points(key[-1]))
