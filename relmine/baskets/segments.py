"""Each basket's attributes are worked out in SQL, and spelled as text such as `25-34` for an age."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import sqlalchemy as sa

from relmine.baskets.customers import without_guests
from relmine.baskets.lines import Lines
from relmine.baskets.merging import least_per_basket
from relmine.caller import setting
from relmine.errors import InputError
from relmine.infer.attributes import NEED_A_CLOCK, Attribute
from relmine.sources import functions as fn
from relmine.sources.database import Database
from relmine.sources.functions import Expression


@dataclass(frozen=True)
class Segments:
    """`rows` has each basket's time, and its least value of each attribute's column, with the greatest if they can differ."""

    database: Database
    attributes: tuple[Attribute, ...]
    rows: sa.FromClause

    @classmethod
    def of(cls, lines: Lines, attributes: Sequence[Attribute]) -> Self:
        sources = {
            f"attribute_{n}": without_guests(lines, attribute.source)
            for n, attribute in enumerate(attributes)
            if attribute.source
        }
        time = lines.model.time
        timed = {"time": time} if time and any(attribute.needs_time for attribute in attributes) else {}
        query = least_per_basket(lines, "attribute_lines", sources.keys(), **timed, **sources)
        if lines.database.keeps_tables:
            # Baskets that arrive in order are gathered without jumping about in memory.
            query = query.order_by(query.selected_columns.basket)
        rows = lines.database.keep(query, "baskets", "Gather each basket's attributes")
        return cls(lines.database, tuple(attributes), rows)

    def settled(self) -> Self:
        """Check the attributes against the data, and choose bins for those that are numbers."""
        self._check_constant()
        self._check_clock()
        binned = (
            each.binned(self.database, self.rows, self._value(n)) for n, each in enumerate(self.attributes)
        )
        return replace(self, attributes=tuple(binned))

    def count(self) -> int:
        with self.database.observer.aside():
            [(count,)] = self.database.rows(
                sa.select(sa.func.count()).select_from(self.rows), "Count the baskets"
            )
        return int(count)

    def table(self, raw_numbers: bool = False) -> sa.CTE:
        """Return a step with each basket's key and a column `value_N` for attribute N.

        With `raw_numbers`, a number is binned only if the user gave its bins.
        """
        columns = []
        for n, attribute in enumerate(self.attributes):
            spell = fn.as_float if raw_numbers and attribute.is_raw_number else attribute.label
            columns.append(spell(self._value(n)).label(f"value_{n}"))
        return self.database.step(sa.select(self.rows.c.basket, *columns), "segments")

    def pairs(self) -> sa.CTE:
        """Return a step with the columns (basket, attribute, value), where an attribute is its position."""
        basket, *values = self.table().c
        places = [sa.literal(n) for n in range(len(values))]
        pairs = self.database.stacked(basket, "each_attribute", attribute=places, value=values)
        return self.database.step(pairs, "basket_values")

    def _value(self, n: int) -> Expression:
        columns = self.rows.c
        return self.attributes[n].value(
            columns.get(f"attribute_{n}", sa.null()), columns.get("time", sa.null())
        )

    def _check_constant(self) -> None:
        sourced = {
            n: attribute for n, attribute in enumerate(self.attributes) if f"attribute_{n}_max" in self.rows.c
        }
        if not sourced:
            return
        basket = self.rows.c.basket
        least = [self.rows.c[f"attribute_{n}"] for n in sourced]
        most = [self.rows.c[f"attribute_{n}_max"] for n in sourced]
        varies = sa.or_(*(low != high for low, high in zip(least, most, strict=True)))
        query = sa.select(basket, *least, *most).where(varies).order_by(basket).limit(1)
        for key, *values in self.database.rows(query, "Check that no attribute varies within a basket"):
            for attribute, low, high in zip(sourced.values(), values, values[len(least) :], strict=False):
                if low != high:
                    raise InputError(
                        f"{attribute.text} varies within basket {key} ({low} and {high}), so it is not an attribute.\n"
                        f"Leave it out or, if it tells baskets apart, add it to {setting('basket')}."
                    )

    def _check_clock(self) -> None:
        wanted = [each.name for each in self.attributes if each.source is None and each.name in NEED_A_CLOCK]
        if not wanted:
            return
        time = self.rows.c.time
        query = sa.select(sa.func.max(fn.hour(time) + fn.minute(time)))
        if self.database.rows(query, "Check for times of day") == [(0,)]:
            raise InputError(
                f"there is no {wanted[0]}: every order's time is midnight. Leave it out, or give {setting('time')} another column."
            )
