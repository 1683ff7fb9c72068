"""An attribute is a property of a basket or of its customer, or a part of the calendar."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import sqlalchemy as sa

from relmine.caller import settings
from relmine.errors import InputError
from relmine.infer import names, roles
from relmine.infer.bins import AGE_EDGES, CATEGORY, Bins, choose_bins
from relmine.infer.expressions import resolve
from relmine.infer.fields import Field, as_number, as_text
from relmine.infer.scope import Scope
from relmine.infer.times import as_moment
from relmine.sources import functions as fn
from relmine.sources.catalog import MOMENTS, NUMBERS, Kind
from relmine.sources.database import Database
from relmine.sources.functions import Expression

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
DAYPART_STARTS = {"night": 0, "morning": 6, "afternoon": 12, "evening": 17}
NEED_A_CLOCK = ("daypart", "hour")


def _named(number: Expression, words: tuple[str, ...]) -> Expression:
    return sa.case(dict(enumerate(words, start=1)), value=number)


def _daypart(time: Expression) -> Expression:
    return sa.case(*((fn.hour(time) >= start, name) for name, start in reversed(DAYPART_STARTS.items())))


CALENDAR: dict[str, Callable[[Expression], Expression]] = {
    "weekday": lambda time: _named(fn.weekday(time), WEEKDAYS),
    "daypart": _daypart,
    "hour": fn.hour,
    "month": lambda time: _named(fn.month(time), MONTHS),
}


@dataclass(frozen=True)
class Attribute:
    name: str
    text: str
    """The `attributes` option spells it like this."""
    source: Field | None
    """This is the value on each line, or the date of birth for an age. The calendar has none."""
    spec: str | None = None
    bins: Bins | None = None

    @property
    def is_from_birth(self) -> bool:
        return self.source is not None and self.source.kind in MOMENTS

    @property
    def needs_time(self) -> bool:
        return self.source is None or self.is_from_birth

    @property
    def is_number(self) -> bool:
        return self.name == "hour" if self.source is None else self.source.kind in NUMBERS | MOMENTS

    @property
    def is_raw_number(self) -> bool:
        """A feature table keeps a number as it is, unless the user gave its bins."""
        return self.is_number and self.spec is None

    @property
    def natural_order(self) -> list[str]:
        """These are its values from first to last. The list is empty where they have no order."""
        calendar = {
            "weekday": WEEKDAYS,
            "month": MONTHS,
            "daypart": DAYPART_STARTS,
            "hour": map(str, range(24)),
        }
        if self.bins:
            return self.bins.labels
        return [] if self.source else list(calendar[self.name])

    def value(self, own: Expression, time: Expression) -> Expression:
        """Work out the attribute from a basket's value of the source column and the basket's time."""
        if self.source is None:
            return CALENDAR[self.name](time)
        if not self.is_from_birth:
            return own
        before_birthday = fn.month(time) * 100 + fn.day(time) < fn.month(own) * 100 + fn.day(own)
        return fn.year(time) - fn.year(own) - sa.case((before_birthday, 1), else_=0)

    def binned(self, database: Database, baskets: sa.FromClause, value: Expression) -> "Attribute":
        if not self.is_number or self.spec == CATEGORY or (self.source is None and self.spec is None):
            return self
        if self.spec is None and names.words(self.name)[-1:] == ("age",):
            return replace(self, bins=Bins(AGE_EDGES, whole=True))
        return replace(self, bins=choose_bins(database, baskets, value, self.name, self.spec))

    def label(self, value: Expression) -> Expression:
        """Spell a value as it stands in an item: "25-34" for the item "age=25-34"."""
        if self.bins:
            return fn.as_text(self.bins.case(value))
        kind = self.source.kind if self.source and not self.is_from_birth else Kind.TEXT
        return as_text(Field(self.name, self.name, value, kind, frozenset())).sql


def attribute(
    scope: Scope, text: str, spec_of: Callable[[str, str], str | None], item: Field, time: Field | None
) -> Attribute:
    """Resolve one value of the `attributes` option. `spec_of` finds its bins from its text and its name."""
    word = text.casefold()
    if word in CALENDAR and time is not None:
        return Attribute(word, word, None, spec_of(word, word))
    own = _own_age(scope, item) if word == "age" else None
    if word == "age" and own is None and (birth := roles.birth_date(scope, item)):
        if time is None:
            raise InputError(
                f"age is counted from {birth.text} to the day of the order. Name that with {settings(time='COLUMN')}."
            )
        return Attribute(word, word, _birthday(scope, birth), spec_of(word, word))
    if word == "age" and own is None and (other := scope.column(text)):
        raise InputError(
            f"the only age is {other.text}, which is not the customer's. If you mean it, name it in full."
        )
    if word in CALENDAR and not any(table.column(word) for table in scope.forward):
        raise InputError(
            f"{word} needs the time of each order, and no column looks like one. Name it with {settings(time='COLUMN')}."
        )
    field = own or _baskets_own(scope, text, item) or resolve(scope, text, "attributes", also=CALENDAR)
    spec = spec_of(field.text, field.name) or spec_of(text, field.name)
    is_number = (
        field.kind in NUMBERS and not names.is_key(field.name) and not names.has(field.name, "cluster")
    )
    if spec not in (None, CATEGORY) or is_number:
        return Attribute(field.name, field.text, as_number(field, scope.database.mixes_types), spec)
    return Attribute(field.name, field.text, as_text(field), spec)


def _baskets_own(scope: Scope, text: str, item: Field) -> Field | None:
    """A supplier and an employee have a country too, but only one table may say it of the basket."""
    holders = [
        table for table in roles.basket_tables(scope, item) if table in scope.forward and table.column(text)
    ]
    return scope.field(holders[0], text) if len(holders) == 1 else None


def _own_age(scope: Scope, item: Field) -> Field | None:
    if not any(table.column("age") for table in scope.forward):
        scope.reachable()
    holders = [table for table in roles.basket_tables(scope, item) if table.column("age")]
    holders = [table for table in holders if scope.passes(table, names.Role.CUSTOMER)] or holders
    return scope.field(holders[0], "age") if holders else None


def _birthday(scope: Scope, birth: Field) -> Field:
    if birth.kind is Kind.INTEGER:
        new_year = fn.parse_timestamp(fn.as_text(birth.sql) + "-01-01")
        return replace(birth, sql=new_year, kind=Kind.DATE)
    return as_moment(scope, birth)
