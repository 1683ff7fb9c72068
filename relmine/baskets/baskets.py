"""`Baskets` is what a command works on: numbered items, and baskets that can be counted."""

from collections import defaultdict
from dataclasses import replace
from functools import cached_property
from typing import Any

import sqlalchemy as sa

from relmine.arrays import Ints
from relmine.baskets.coding import Coding
from relmine.baskets.engines import make_counter
from relmine.baskets.items import Items
from relmine.baskets.lines import Aggregate, Lines, remembered
from relmine.caller import setting
from relmine.errors import InputError
from relmine.infer.fields import Field
from relmine.mining.counter import Groups, Tally
from relmine.mining.search import Search
from relmine.sources import functions as fn
from relmine.wording import listed

DAYS_PER_MONTH = 32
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
        self._counter, self._remarks = make_counter(engine, self.coding, memory)
        self.items = Items(self.coding, self._counter.census)
        self.sizes = self._counter.census.sizes
        self.total = self._counter.census.total
        if self.total > _MOST_BASKETS:
            raise InputError(
                f"there are {self.total:,} baskets, and the limit is {_MOST_BASKETS:,}. Mine a shorter period."
            )

    @property
    def memo(self) -> dict[Any, Any]:
        return self.lines.memo

    @property
    def engine(self) -> str:
        return self._counter.name

    @property
    def notes(self) -> list[str]:
        """These notes say what was left out or assumed in reading the baskets."""
        notes = [*self.model.notes, *self.lines.account().notes, *self._remarks]
        if self.total >= 10 and len(self.sizes) == 2 and self.model.given.layout == "lines":
            notes.append(
                f"No basket holds two items. If the key numbers the lines, give {setting('basket')} another, such as "
                "a customer and a day; if only an order's first line has it, fill it down."
            )
        names_by_count = defaultdict(list)
        for name, known in zip(
            self.items.attributes, self.items.counts[self.items.known].tolist(), strict=True
        ):
            names_by_count[known].append(name)
        for known, names in names_by_count.items():
            if known < self.total:
                verb = "is" if len(names) == 1 else "are"
                notes.append(
                    f"{listed(names, most=20)} {verb} known for {known:,} of {self.total:,} baskets ({known / self.total:.1%})."
                )
        return notes

    @cached_property
    def rows(self) -> sa.FromClause:
        """This table has each basket's key, size, customer, buyer, time and day.

        `buyer` numbers the customers from 1, and is 0 for none. `day` is
        `(12 * year + month - 1) * DAYS_PER_MONTH + day`, which rises with time and needs no date arithmetic.
        """
        model = self.model
        figures: dict[str, tuple[Aggregate, Field]] = {"size": (fn.count_distinct, model.item)}
        figures |= {
            role: (sa.func.min, field) for role in ("customer", "time") if (field := model.roles[role])
        }
        rows = self.lines.per_basket("profiled_lines", **figures).subquery("profiled")
        nothing = fn.as_code(sa.null())
        customer = rows.c.get("customer", nothing)
        time = rows.c.get("time", nothing)
        buyer: fn.Expression = sa.literal(0)
        if model.customer:
            rank = sa.func.dense_rank().over(order_by=(sa.case((customer.is_(None), 1), else_=0), customer))
            buyer = sa.case((customer.is_not(None), rank), else_=0)
        day = (
            (12 * fn.year(time) + fn.month(time) - 1) * DAYS_PER_MONTH + fn.day(time)
            if model.time
            else nothing
        )
        columns = {"customer": customer, "buyer": fn.as_code(buyer), "time": time, "day": fn.as_code(day)}
        query = sa.select(rows.c.basket, rows.c.size, *(value.label(name) for name, value in columns.items()))
        return self.database.keep(query, "profile", "Profile the baskets", ["basket"])

    def groups(self, number: fn.Expression, size: int) -> Groups:
        """Put the baskets into `size` groups by an expression over `rows`. A basket whose number is NULL is in none."""
        query = sa.select(self.rows.c.basket, fn.as_code(number).label("number")).where(number.is_not(None))
        return Groups(self.database.step(query, "groups_of_baskets"), size)

    def count(self, itemsets: Ints, by: Groups | None = None, weight: bool = False) -> Tally:
        """Count the baskets that hold each padded row of items. With `weight`, also sum those items' amounts."""
        return self._counter.count(itemsets, by, weight)

    def search(self, memory: int | None = None) -> Search:
        """Start a search for frequent itemsets, within the baskets' own memory limit or a lower one."""
        items = self.items
        allowed = min(self.memory, memory or self.memory)
        return Search(
            self._counter,
            allowed,
            self.observer,
            items.is_named,
            items.hierarchy,
            lambda item: items.labels[item],
        )

    def on(self, lines: Lines) -> "Baskets":
        """Return the baskets of other lines of the same snapshot, such as a subset or a coarser level."""
        return read_baskets(lines, self._engine, self.memory)


@remembered
def read_baskets(lines: Lines, engine: str, memory: int) -> Baskets:
    return Baskets(lines, engine, memory)
