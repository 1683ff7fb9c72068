"""A snapshot is one state of a source, with whatever has been inferred and read from it so far."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from copy import copy
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from relmine.baskets.baskets import Baskets, read_baskets
from relmine.baskets.copy import Copy
from relmine.baskets.lines import Lines
from relmine.baskets.reading import copy_lines, read_lines
from relmine.deferred import deferred
from relmine.errors import InputError
from relmine.infer.fields import Field
from relmine.infer.model import Model
from relmine.infer.rehearsal import Period, model_of
from relmine.mining.budget import default_memory
from relmine.observer import Observer
from relmine.options.source import ConnectOptions
from relmine.sources.database import Database
from relmine.sources.locate import Source

plain = deferred("relmine.features.plain")


class Snapshot:
    """Every command that is given the same snapshot shares one model and one reading of the lines.

    It reads from its open database as commands ask, until `detach` has read all that they could ask for.
    """

    def __init__(
        self,
        source: Source,
        database: Database,
        options: ConnectOptions,
        memo: dict[Any, Any],
        reach: Period | None,
    ) -> None:
        """Variations of the model may have any period within `reach`, which is by default that of the options."""
        self._reach = reach
        self.source = source
        self.database = database
        self.options = options
        self.memory = int(options.memory_limit or default_memory())
        self._memo = memo
        self._copy: Copy | None = None
        self._failures: dict[str, InputError] = {}

    @classmethod
    @contextmanager
    def opened(
        cls, source: Source, options: ConnectOptions, observer: Observer, reach: Period | None = None
    ) -> Iterator[Self]:
        with ExitStack() as stack:
            snapshot = cls(source, stack.enter_context(source.opened(options, observer)), options, {}, reach)
            stack.callback(snapshot._release)
            yield snapshot

    @cached_property
    def model(self) -> Model:
        self._raise_failure("lines")
        return model_of(self.database, self.options, self._reach)

    @cached_property
    def lines(self) -> Lines:
        self._raise_failure("lines")
        return read_lines(self.model, self._copy, self._memo)

    @cached_property
    def records(self) -> Any:
        """These are the rows of the source's one table, for the commands that need no baskets."""
        self._raise_failure("records")
        return plain.Records(self.database, self.options)

    @property
    def faults(self) -> dict[Field, str]:
        """A detached snapshot could not read these fields, each for the cause given."""
        return self._copy.faults if self._copy else {}

    def baskets(self, lines: Lines | None = None) -> Baskets:
        """Return the baskets of the model's own lines, or of a variation of them."""
        return read_baskets(lines or self.lines, self.options.engine, self.memory)

    def with_options(self, options: ConnectOptions) -> "Snapshot":
        """Return the same state of the source under other model options."""
        key = Snapshot, repr(options)
        if key not in self._memo:
            self._memo[key] = Snapshot(self.source, self.database, options, self._memo, self._reach)
        return self._memo[key]

    def with_model(self, model: Model) -> Self:
        """Return the same state of the source under a variation of the model, such as another period."""
        other = copy(self)
        other.model = model
        other.lines = read_lines(model, self._copy, self._memo)
        return other

    def files(self) -> list[Path]:
        """Return the files that have been read, which no output may replace."""
        tables = self.database.tables
        if "model" in vars(self):
            tables = [self.model.scope.lines, *self.model.scope.used]
        return self.source.files(self.options) + self.database.files_of([table.name for table in tables])

    def detach(self, columns: Sequence[str]) -> None:
        """Read all that the commands could choose by themselves, and these columns, and let the source go."""
        try:
            self.model.extras.attributes_named(columns)
            self._copy = copy_lines(self.model, self.memory // 3)
        except InputError as error:
            self._failures["lines"] = error
        try:
            self.records.keep(columns)
        except InputError as error:
            self._failures["records"] = error
            vars(self).pop("records", None)
            self._raise_failure("lines")
        if not self.database.is_distributed:
            self.database.close()

    def _release(self) -> None:
        # What is remembered refers to the memo, so it would otherwise wait for the garbage collector.
        self._memo.clear()
        if self._copy:
            self._copy.database.close()

    def _raise_failure(self, part: str) -> None:
        """A source may have baskets or plain rows but not both, so only a command that needs the other fails."""
        if part in self._failures:
            raise type(self._failures[part])(*self._failures[part].args)
