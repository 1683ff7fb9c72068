"""`Baskets` is what a command works on: numbered items, and baskets that can be counted."""

from collections import defaultdict
from dataclasses import replace
from functools import cached_property
from typing import Any

import sqlalchemy as sa

from relmine.arrays import Ints
from relmine.baskets.accounting import account_of
from relmine.baskets.coding import Coding
from relmine.baskets.customers import attribute_guest_notes, customer_of
from relmine.baskets.engines import make_counter
from relmine.baskets.items import Items
from relmine.baskets.lines import Lines, remembered
from relmine.baskets.merging import least_per_basket
from relmine.caller import setting
from relmine.errors import InputError
from relmine.mining.counter import Groups, Tally
from relmine.mining.search import Search
from relmine.notes import Routine
from relmine.sources import functions as fn
from relmine.wording import listed

# The lattice keeps counts in 32 bits.
_MOST_BASKETS = 2**31 - 1


class Baskets:
    """Baskets never change once they are read. Where their lines live is the counter's business.

    `total` is their number, and `sizes[n]` the number that hold n products.
    """

    def __init__(self, lines: Lines, engine: str, memory: int) -> None:
        self.lines = lines
        self.memory = memory
        self.database = lines.database
        self.observer = lines.database.observer
        self.coding = Coding(lines)
        self.model = replace(lines.model, attributes=self.coding.attributes)
        self._engine = engine
        self.counter, self._remarks = make_counter(engine, self.coding, memory)
        self.items = Items(self.coding, self.counter.census)
        self.sizes = self.counter.census.sizes
        self.total = self.counter.census.total
        if self.total > _MOST_BASKETS:
            raise InputError(
                f"there are {self.total:,} baskets, and the limit is {_MOST_BASKETS:,}. Mine a shorter period."
            )

    @property
    def memo(self) -> dict[Any, Any]:
        return self.lines.memo

    @property
    def engine(self) -> str:
        return self.counter.name

    @property
    def notes(self) -> list[str]:
        """These notes say what was left out or assumed in reading the baskets."""
        notes = [
            *self.model.notes,
            *account_of(self.lines).notes,
            *self._remarks,
            *attribute_guest_notes(self.lines),
        ]
        if self.total >= 10 and len(self.sizes) == 2 and self.model.given.layout == "lines":
            notes.append(
                f"No basket holds two items. If the key numbers the lines, give {setting('basket')} another, such as "
                "a customer and a day; if only an order's first line has it, fill it down."
            )
        names_by_count = defaultdict(list)
        for name, known in zip(self.items.attributes, self.coding.known_counts, strict=True):
            names_by_count[known].append(name)
        for known, names in names_by_count.items():
            if known < self.total:
                verb = "is" if len(names) == 1 else "are"
                notes.append(
                    Routine(
                        f"{listed(names, most=20)} {verb} known for {known:,} of {self.total:,} baskets ({known / self.total:.1%})."
                    )
                )
        return notes

    @cached_property
    def rows(self) -> sa.FromClause:
        """This table has each basket's key, customer, time, day since 1970 and hour.

        Its columns `buyer` and `store` number the customers and the locations from 1, and are 0 for none.
        """
        roles = {
            "customer": customer_of(self.lines),
            "location": self.model.location,
            "time": self.model.time,
        }
        figures = {role: field for role, field in roles.items() if field}
        rows = self.database.step(least_per_basket(self.lines, "profiled_lines", (), **figures), "profiled")
        source, buyer = _with_numbers(rows, rows.c.get("customer"))
        source, store = _with_numbers(source, rows.c.get("location"))
        nothing = fn.as_code(sa.null())
        columns = {
            "customer": rows.c.get("customer", nothing),
            "buyer": buyer,
            "store": store,
            "time": rows.c.get("time", nothing),
            "day": fn.as_code(fn.epoch_day(rows.c.time)) if "time" in figures else nothing,
            "hour": fn.as_code(fn.hour(rows.c.time)) if "time" in figures else nothing,
        }
        query = sa.select(rows.c.basket, *(value.label(name) for name, value in columns.items()))
        return self.database.keep(query.select_from(source), "profile", "Profile the baskets", ["basket"])

    @cached_property
    def by_buyer(self) -> Groups:
        """Each customer is a group, and group 0 has the baskets without one."""
        [(buyers,)] = self.database.rows(sa.select(sa.func.max(self.rows.c.buyer)), "Count the customers")
        return self.groups(self.rows.c.buyer, (buyers or 0) + 1)

    @cached_property
    def one_by_one(self) -> Groups:
        """Each basket is a group, from 1 up."""
        query = sa.select(self.rows.c.basket, fn.numbered(self.rows.c.basket, first=1).label("number"))
        return Groups(self.database.step(query, "numbered_baskets"), self.total + 1)

    def groups(self, number: fn.Expression, size: int) -> Groups:
        """Put the baskets into `size` groups by an expression over `rows`. A basket whose number is NULL is in none."""
        query = sa.select(self.rows.c.basket, fn.as_code(number).label("number")).where(number.is_not(None))
        return Groups(self.database.step(query, "groups_of_baskets"), size)

    def count(self, itemsets: Ints, by: Groups | None = None, weight: bool = False) -> Tally:
        """Count the baskets that hold each padded row of items. With `weight`, also sum those items' amounts."""
        return self.counter.count(itemsets, by, weight)

    def search(self, memory: int | None = None) -> Search:
        """Start a search for frequent itemsets, within the baskets' own memory limit or a lower one."""
        items = self.items
        allowed = min(self.memory, memory or self.memory)
        return Search(
            self.counter,
            allowed,
            self.observer,
            items.is_named,
            items.hierarchy,
            lambda item: items.labels[item],
        )

    def on(self, lines: Lines) -> "Baskets":
        """Return the baskets of other lines of the same snapshot, such as a subset or a coarser level."""
        return read_baskets(lines, self._engine, self.memory)


def _with_numbers(source: sa.FromClause, key: fn.Expression | None) -> tuple[sa.FromClause, fn.Expression]:
    """Join the rank of each row's key, from 1, or 0 for none. Ranking only the distinct keys spares a sort of all rows."""
    if key is None:
        return source, fn.as_code(sa.literal(0))
    known = sa.select(key.label("known")).where(key.is_not(None)).distinct().subquery().c.known
    ranks = sa.select(known, fn.numbered(known, first=1).label("place")).subquery()
    return source.outerjoin(ranks, ranks.c.known == key), fn.as_code(sa.func.coalesce(ranks.c.place, 0))


@remembered
def read_baskets(lines: Lines, engine: str, memory: int) -> Baskets:
    return Baskets(lines, engine, memory)
