"""A receipt number that starts again in each shop, at each till or on each day is widened until it means one basket."""

from typing import NamedTuple

import sqlalchemy as sa

from relmine.caller import settings
from relmine.errors import InputError
from relmine.infer import names
from relmine.infer.basket_keys import Witnesses, witnesses
from relmine.infer.fields import as_text
from relmine.infer.profile import Key, day_of
from relmine.infer.scope import Scope
from relmine.infer.scoring import ask
from relmine.infer.times import as_moment
from relmine.infer.vocabulary import TILLS
from relmine.sources import functions as fn
from relmine.sources.catalog import Kind
from relmine.sources.functions import Expression
from relmine.wording import counted

# Fewer keys than this share may span places or days through slips in the data.
_SLIPS = 0.02
_REUSED = 0.2
# A table in a restaurant can stay open for hours, and past midnight.
_LONGEST_VISIT_SECONDS = 12 * 3600


class Spread(NamedTuple):
    """Of `keys` values of a key, this many have lines that differ in each column."""

    keys: int
    differing: dict[str, int]


def widened(scope: Scope, key: Key, remarks: list[str]) -> Key:
    """Return the key with the columns within which it is unique. All lines are read, since a sample may be of one shop."""
    headers = (link for link in scope.links.of(scope.lines) if link.columns == key)
    if any(scope.evidence.is_key(link.parent, link.keys) for link in headers):
        return key
    seen = witnesses(scope.links, scope.lines)
    sql = _columns(scope, seen, key)
    wide = key
    while len(sql) > len(wide):
        spread = _spread(scope, sql, wide, seen)
        if (part := _missing_part(scope, seen, wide, spread, remarks)) is None:
            break
        wide = (*wide[: -len(key)], part, *key)
    if wide != key:
        remarks.append(
            f"{key[-1]} starts again for each {' and '.join(wide[: -len(key)])}, so a basket is "
            f"{', '.join(wide)}. {settings(basket=as_option(key))} takes it alone."
        )
    return wide


def as_option(key: Key) -> str | list[str]:
    return key[0] if len(key) == 1 else list(key)


def _columns(scope: Scope, seen: Witnesses, key: Key) -> dict[str, Expression]:
    """Return the SQL of the key's parts and of all that could tell two of its baskets apart."""
    profile = scope.evidence.profile(scope.lines)
    places = [name for name in seen.places if profile.filled(name) >= 1 - _SLIPS]
    plain = [*key, *places, *filter(None, [seen.customer]), *seen.instant[1:]]
    sql = {name: as_text(scope.field(scope.lines, name)).sql for name in plain}
    sql |= {name: scope.field(scope.lines, name).sql for name in plain if _is_whole(scope, name)}
    if seen.date:
        try:
            moment = as_moment(scope, scope.field(scope.lines, seen.date)).sql
        except InputError:
            return sql
        sql |= {seen.date: moment, day_of(seen.date): fn.date(moment)}
    return sql


def _is_whole(scope: Scope, name: str) -> bool:
    return scope.field(scope.lines, name).kind is Kind.INTEGER


def _spread(scope: Scope, sql: dict[str, Expression], key: Key, seen: Witnesses) -> Spread:
    """Count in one pass the keys whose lines differ in each of the other columns."""
    labelled = (value.label(f"part_{n}") for n, value in enumerate(sql.values()))
    rows = sa.select(*labelled).select_from(scope.lines.sql).subquery("keyed_lines")
    column = dict(zip(sql, rows.c, strict=True))
    tests = {
        name: sa.func.min(value) != sa.func.max(value) for name, value in column.items() if name not in key
    }
    if seen.date and day_of(seen.date) in tests:
        end = fn.plus_seconds(sa.func.min(column[seen.date]), sa.literal(_LONGEST_VISIT_SECONDS))
        tests[day_of(seen.date)] = sa.func.max(column[seen.date]) > end
    flags = (sa.case((test, 1)).label(f"differs_{n}") for n, test in enumerate(tests.values()))
    parts = [column[name] for name in key]
    groups = (
        sa.select(*flags).where(*(part.is_not(None) for part in parts)).group_by(*parts).subquery("spread")
    )
    query = sa.select(sa.func.count(), *map(sa.func.count, groups.c))
    [(keys, *differing)] = scope.evidence.look(query, scope.lines)
    return Spread(keys, dict(zip(tests, differing, strict=True)))


def _missing_part(scope: Scope, seen: Witnesses, key: Key, spread: Spread, remarks: list[str]) -> str | None:
    """Return a column in which the key's lines differ, unless their customer or their time shows one purchase."""
    profile = scope.evidence.profile(scope.lines)
    day = day_of(seen.date) if seen.date else None
    for part in filter(None, [*seen.places, day, seen.customer]):
        differing = spread.differing.get(part, 0)
        if differing <= _SLIPS * spread.keys:
            continue
        # A witness that stays the same vouches for the key, and one that changes too speaks against it.
        heard = {name: spread.differing[name] / differing for name in _asked(scope, seen, spread, part)}
        vouching = [name for name, share in heard.items() if share < 0.2]
        # Shops that number at the same pace share their days, so a day alone leaves the question open.
        is_open = vouching == [day] and not names.has(part, TILLS) and part in seen.places
        if vouching and not is_open:
            continue
        wide = [*key[:-1], part, key[-1]]
        is_often = differing >= max(3, (_SLIPS if heard else _REUSED) * spread.keys)
        if part in seen.places or (is_often and profile.filled(part) >= 1 - _SLIPS):
            is_open = is_open or (not heard and part not in seen.places)
            if is_open and _stand_together(scope, key, part):
                raise ask(
                    f"neighbouring lines with one {key[-1]} differ in {part}, so it may not be one basket. Choose:",
                    (settings(basket=as_option(key)), settings(basket=wide)),
                )
            return part
        if differing >= 3:
            remarks.append(
                f"The lines of {counted(differing, 'basket')} differ in {part}. If {key[-1]} is used again, "
                f"{settings(basket=wide)} keeps them apart."
            )
    return None


def _asked(scope: Scope, seen: Witnesses, spread: Spread, part: str) -> list[str]:
    """Return the columns that can tell whether lines which differ in this part are still one purchase."""
    profile = scope.evidence.profile(scope.lines)
    day = day_of(seen.date) if seen.date else None
    times = [] if part == day else [*seen.instant[-1:]]
    # The lines of one order may be rung up at several tills, each at its own moment.
    if day and (not seen.instant or names.has(part, TILLS)):
        times.append(day)
    people = [seen.customer] if seen.customer and profile.filled(seen.customer) >= 0.5 else []
    others = (name for name in (*times, *people) if name and name != part)
    return [name for name in others if name in spread.differing and profile.distinct(name) > 1]


def _stand_together(scope: Scope, key: Key, part: str) -> bool:
    """Tell whether the differing lines are neighbours, as those of one order are, or those of a sorted file."""
    profile = scope.evidence.profile(scope.lines)
    differ = profile.distinct(*key, part) > (1 + _REUSED) * profile.distinct(*key)
    return differ and profile.runs(*key) == profile.distinct(*key)
