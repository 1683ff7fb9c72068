"""Each basket's attributes as text, such as `25-34` for its customer's age."""

import sqlalchemy as sa

from relmine.baskets.lines import Lines
from relmine.errors import InputError
from relmine.infer.attributes import NEED_A_CLOCK, Attribute
from relmine.sources import functions as fn
from relmine.sources.functions import Expression


class Segments:
    def __init__(self, lines: Lines) -> None:
        self._database = lines.database
        self._given = lines.model.attributes
        self._baskets = self._per_basket(lines)
        self._check_constant()
        self._check_clock()
        values = [self._value(index, attribute) for index, attribute in enumerate(self._given)]
        self.attributes = tuple(
            attribute.binned(self._database, self._baskets, value)
            for attribute, value in zip(self._given, values, strict=True)
        )
        labels = (
            a.label(value).label(f"value_{index}")
            for index, (a, value) in enumerate(zip(self.attributes, values, strict=True))
        )
        self._labels, self._values = list(labels), values
        self.table = self._database.step(sa.select(self._baskets.c.basket, *self._labels), "segments")
        places = range(len(values))
        pairs = self._database.stacked(
            self.table.c.basket,
            "each_attribute",
            attribute=[sa.literal(place) for place in places],
            value=[self.label(place) for place in places],
        )
        self.pairs = self._database.step(pairs, "basket_values")

    @property
    def count(self) -> int:
        with self._database.observer.aside():
            return int(
                self._database.rows(
                    sa.select(sa.func.count()).select_from(self._baskets), "Count the baskets"
                )[0][0]
            )

    def label(self, index: int) -> Expression:
        return self.table.c[f"value_{index}"]

    def features(self) -> tuple[sa.CTE, dict[str, bool]]:
        """The table with numbers unbinned unless bins were asked for; and which attributes are then numbers."""
        is_number = {each.name: each.is_number and each.spec is None for each in self.attributes}
        columns = (
            fn.as_float(value).label(label.name) if raw else label
            for raw, value, label in zip(is_number.values(), self._values, self._labels, strict=True)
        )
        return self._database.step(sa.select(self._baskets.c.basket, *columns), "traits"), is_number

    def _per_basket(self, lines: Lines) -> sa.FromClause:
        model = lines.model
        sources = {f"attribute_{index}": a.source for index, a in enumerate(self._given) if a.source}
        time = {"time": model.time} if model.time and any(a.needs_time for a in self._given) else {}
        rows = lines.step("attribute_lines", basket=model.basket, **time, **sources)
        least = (sa.func.min(rows.c[name]).label(name) for name in (*time, *sources))
        most = (sa.func.max(rows.c[name]).label(f"{name}_max") for name in sources)
        query = sa.select(rows.c.basket, *least, *most).group_by(rows.c.basket)
        # Baskets that arrive in order are gathered without jumping about in memory.
        query = query.order_by(rows.c.basket) if self._database.keeps_tables else query
        return self._database.keep(query, "baskets", "Gather each basket's attributes")

    def _value(self, index: int, attribute: Attribute) -> Expression:
        columns = self._baskets.c
        return attribute.value(columns.get(f"attribute_{index}", sa.null()), columns.get("time", sa.null()))

    def _check_constant(self) -> None:
        columns = self._baskets.c
        ranges = [
            (attribute, columns[f"attribute_{index}"], columns[f"attribute_{index}_max"])
            for index, attribute in enumerate(self._given)
            if attribute.source
        ]
        if not ranges:
            return
        query = sa.select(columns.basket, *(column for _, low, high in ranges for column in (low, high)))
        query = (
            query.where(sa.or_(*(low != high for _, low, high in ranges))).order_by(columns.basket).limit(1)
        )
        for basket, *values in self._database.rows(query, "Check that no attribute varies within a basket"):
            for (attribute, _, _), low, high in zip(ranges, values[::2], values[1::2], strict=True):
                if low != high:
                    raise InputError(
                        f"{attribute.text} varies within basket {basket} ({low} and {high}), so it is not an attribute.\n"
                        "Leave it out or, if it tells baskets apart, add it to --basket."
                    )

    def _check_clock(self) -> None:
        wanted = [a.name for a in self._given if a.source is None and a.name in NEED_A_CLOCK]
        if not wanted:
            return
        time = self._baskets.c.time
        query = sa.select(sa.func.max(fn.hour(time) + fn.minute(time)))
        if self._database.rows(query, "Check for times of day") == [(0,)]:
            raise InputError(
                f"there is no {wanted[0]}: every order's time is midnight. Leave it out, or give --time."
            )
