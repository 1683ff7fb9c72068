"""A command's computation is handed a run, from which it gets its data and makes its result."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, TypeVar

import pyarrow as pa

from relmine.baskets.baskets import Baskets
from relmine.baskets.choices import level_with
from relmine.baskets.lines import Lines
from relmine.baskets.reading import with_item
from relmine.observer import Observer
from relmine.options.invocation import Invocation
from relmine.options.output import OutputOptions
from relmine.output.result import Info, Result
from relmine.snapshot import Snapshot
from relmine.version import __version__

Kind = TypeVar("Kind", bound=Result)


@dataclass
class Run:
    """This is one call of one command. Its notes follow those of the data in the result's `info`."""

    snapshot: Snapshot
    invocation: Invocation
    notes: list[str] = field(default_factory=list)
    asked: OutputOptions = field(default_factory=OutputOptions)
    """These are the options as the user gave them. To be sorted, a computation is asked for all its rows."""

    @property
    def observer(self) -> Observer:
        return self.snapshot.database.observer

    @property
    def lines(self) -> Lines:
        """These are the lines as the user's options define them. Nothing has been counted yet."""
        return self.snapshot.lines

    def lines_with(self, *names: str) -> Lines:
        """Return the lines at the level of items that has all these names, unless the user has chosen a level."""
        lines = self.lines
        if lines.model.asked.item is not None:
            return lines
        levels = {level_with(lines, name) for name in names}
        if len(levels) != 1 or (level := levels.pop()) is None:
            return lines
        self.note(f"{names[0]} is a value of {level}, so the items are {level}.")
        return with_item(lines, level)

    def baskets(self, lines: Lines | None = None) -> Baskets:
        """Return the baskets of the user's model, or of a variation of its lines, and say how they are read."""
        lines = lines or self.lines
        self.observer.say(lines.model.summary())
        return self.snapshot.baskets(lines)

    def note(self, *texts: str) -> None:
        self.notes += [text for text in texts if text not in self.notes]

    def result(self, kind: type[Kind], table: pa.Table, baskets: Baskets, **own: Any) -> Kind:
        """Make a result whose `info` describes the baskets, and also has the command's `own` entries."""
        return kind(table, self.info(baskets, **own), baskets.items.identity)

    def info(self, baskets: Baskets, **own: Any) -> Info:
        model = baskets.model
        described = {
            "baskets": baskets.total,
            "model": model.options().given(),
            "bins": {name: list(bins.edges) for name, bins in model.bins.items() if bins},
            "engine": baskets.engine,
        }
        return self.plain_info(baskets.notes, **(described | own))

    def plain_info(self, data_notes: Iterable[str], **own: Any) -> Info:
        return Info(
            {"notes": list(data_notes), "source": self.snapshot.source.location, **own}, version=__version__
        )
