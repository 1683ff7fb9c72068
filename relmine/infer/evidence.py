"""Inference asks the data these questions, and answers each from a sample where that settles it."""

from collections.abc import Sequence
from contextlib import nullcontext
from functools import cache
from typing import Any

import sqlalchemy as sa

from relmine.infer import names
from relmine.infer.fields import Field, as_text
from relmine.infer.profile import Profile
from relmine.sources import functions as fn
from relmine.sources.catalog import Column, Kind, Table
from relmine.sources.database import SAMPLE_ROWS, Database, Query

# A key with a few duplicates is still a key; the join then names them.
NEARLY_UNIQUE = 0.9
_MOST_PROFILED = 200


class Evidence:
    def __init__(self, database: Database) -> None:
        self.database = database
        self.values = cache(self._values)
        self.profile = cache(self._profile)
        self.contained = cache(self._contained)
        self._distinct: dict[tuple[Table, tuple[str, ...], int | None], tuple[int, int]] = {}

    def forget_scans(self) -> None:
        """Forget the answers that needed a whole table, since a rehearsal took them from its first rows."""
        self.values.cache_clear()
        self._distinct = {asked: found for asked, found in self._distinct.items() if asked[-1]}

    def has_values(self, table: Table, column: str) -> bool:
        """Tell whether the column is filled anywhere, which may be only after the rows of the profile."""
        profile = self.profile(table)
        if profile.knows([column]) and (profile.is_whole or profile.distinct(column)):
            return profile.distinct(column) > 0
        return any(value != "" for value in self.values(table, column))

    def distinct(
        self, table: Table, columns: Sequence[str], limit: int | None = SAMPLE_ROWS
    ) -> tuple[int, int]:
        """Count the distinct combinations of these columns, and the rows in which none of them is NULL."""
        question = table, tuple(columns), limit
        if question not in self._distinct:
            sample = self._known(table, columns).limit(limit).subquery("sample")
            size = sa.func.count().label("n")
            groups = sa.select(size).select_from(sample).group_by(*sample.c).subquery("g")
            query = sa.select(sa.func.count(), fn.as_integer(sa.func.coalesce(sa.func.sum(groups.c.n), 0)))
            with self.database.sampled() if limit else nullcontext():
                [(values, rows)] = self.look(query, table)
            self._distinct[question] = values, rows
        return self._distinct[question]

    def is_key(self, table: Table, columns: Sequence[str], share: float = NEARLY_UNIQUE) -> bool:
        """Tell whether the columns have at least `share` times as many distinct values as there are rows."""
        if declares_key(table, columns):
            return True
        if share == 1 and len(columns) == 1:
            # One repeat settles it, and the first few rows nearly always have one.
            first = self.values(table, columns[0])
            if len(set(first)) < len(first):
                return False
        values, rows = self.distinct(table, columns)
        if rows == SAMPLE_ROWS and values >= share * rows and self.database.can_scan(table):
            values, rows = self.distinct(table, columns, limit=None)
        return values >= share * rows

    def agree(self, table: Table, first: Sequence[str], second: Sequence[str]) -> bool:
        """Tell whether two keys put the rows into nearly the same groups."""
        both = list(dict.fromkeys([*first, *second]))
        counts = [self.distinct(table, columns)[0] for columns in (first, second, both)]
        return min(counts) >= 0.98 * max(counts)

    def _contained(self, table: Table, column: str, parent: Table, key: str) -> float:
        """Return the share of the column's distinct values that occur in the parent table's key."""
        sample = self._known(table, [column]).limit(SAMPLE_ROWS).subquery("sample")
        values = sa.select(fn.as_text(sample.c[0]).label("value")).distinct().subquery("found")
        matched = values.c.value.in_(sa.select(fn.as_text(parent.sql.c[key])))
        query = sa.select(fn.count_if(matched), sa.func.count()).select_from(values)
        with self.database.sampled(but=[parent]):
            [(found, tried)] = self.look(query, table)
        return float(found / tried) if tried else 0.0

    def _profile(self, table: Table) -> Profile:
        """Read the table's first rows. Of a very wide one, the columns with telling names come first."""
        readable = [column for column in table.columns if _is_readable(column)]
        readable.sort(key=lambda column: names.KNOWN.isdisjoint(names.meanings(column.name)))
        columns = readable[:_MOST_PROFILED]
        texts = (as_text(Field.of(table, c, c.name)).sql.label(f"cell_{n}") for n, c in enumerate(columns))
        query = sa.select(*texts, sa.literal(1).label("one")).select_from(table.sql).limit(SAMPLE_ROWS)
        with self.database.observer.aside(), self.database.sampled():
            sample = self.database.fetch(query, f"Look at {table.name}")
        cells = {column.name: sample.column(n) for n, column in enumerate(columns)}
        return Profile(cells, sample.num_rows, is_whole=sample.num_rows < SAMPLE_ROWS)

    def _values(self, table: Table, column: str, limit: int = 200) -> list[Any]:
        """Return the column's first values that are not NULL."""
        query = self._known(table, [column]).limit(limit)
        with self.database.sampled() as is_partial:
            found = self.look(query, table)
        if is_partial and not found and self.database.can_scan(table):
            found = self.look(query, table)
        return [value for (value,) in found]

    def look(self, query: Query, table: Table) -> list[tuple[Any, ...]]:
        with self.database.observer.aside():
            return self.database.rows(query, f"Look at {table.name}")

    def _known(self, table: Table, columns: Sequence[str]) -> "sa.Select[*tuple[Any, ...]]":
        collated = {c.name for c in table.columns if c.kind is Kind.TEXT and self.database.collates}
        values = {name: table.sql.c[name] for name in columns}
        selected = (
            fn.as_text(value).label(name) if name in collated else value for name, value in values.items()
        )
        return sa.select(*selected).where(*(value.is_not(None) for value in values.values()))


def _is_readable(column: Column) -> bool:
    """Tell whether the column can be read as text. Of unknown types only keys can, since others may be pictures."""
    return column.kind is not Kind.LIST and (column.kind is not Kind.OTHER or names.is_key(column.name))


def declares_key(table: Table, columns: Sequence[str]) -> bool:
    return any(set(key) <= set(columns) for key in table.keys)
