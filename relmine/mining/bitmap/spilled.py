"""Baskets that do not fit in memory wait on disk, and the bitmap kernels count them a part at a time."""

from collections.abc import Callable, Iterator
from functools import cached_property, reduce

import numpy as np
import pyarrow as pa

from relmine.arrays import Ints
from relmine.mining.bitmap.part import Part, gathered
from relmine.mining.bitmap.shelf import Shelf
from relmine.mining.bitmap.tallies import Breakdown
from relmine.mining.counter import Census, CodedLines, Groups, Tally
from relmine.mining.partitioned import PartitionedCounter
from relmine.sources.database import Query


class SpilledCounter(PartitionedCounter):
    def __init__(self, lines: CodedLines, memory: int, parts: int) -> None:
        self._lines = lines
        self._shelf = Shelf(lines.database, parts)
        self._grouped: dict[Groups, str] = {}
        censuses = []
        for number, rows in enumerate(self._shelf.split([lines.held()], "Fetch the baskets")):
            part = gathered(rows, lines.most_held // parts, lines.code_count, lines.products, memory // 16)
            self._shelf.save("baskets", number, part)
            censuses.append(part.census)
            del part
        self.census = Census.sum(censuses)

    def _common_pairs(self, codes: Ints, share: tuple[int, int], room: int) -> Iterator[Ints]:
        return (self._part(number).common_pairs(codes, share, room) for number in self._shelf.each())

    def _count(self, codes: Ints, by: Groups | None, weight: bool) -> Tally:
        if by and by not in self._grouped:
            self._grouped[by] = self._prepare(f"groups{len(self._grouped)}", by.query, Part.groups)

        def of_part(number: int) -> Tally:
            group_of = self._shelf.load(self._grouped[by], number) if by else np.empty(0, np.int32)
            amounts = self._shelf.load(self._amounts, number) if weight else np.empty(0)
            return self._part(number).count_codes(codes, Breakdown(group_of, by.size if by else 1, amounts))

        return reduce(Tally.plus, map(of_part, self._shelf.each()))

    @cached_property
    def _amounts(self) -> str:
        return self._prepare("amounts", self._lines.amounts(), Part.amounts)

    def _prepare(self, name: str, query: Query, of_rows: Callable[[Part, pa.Table], Ints]) -> str:
        def save(number: int, rows: pa.Table) -> None:
            self._shelf.save(name, number, of_rows(self._part(number), rows))

        self._shelf.split_into_tables(query, "Fetch more about the baskets", save)
        return name

    def _part(self, number: int) -> Part:
        return self._shelf.load("baskets", number)
