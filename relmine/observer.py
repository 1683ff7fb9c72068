"""The lower layers tell an observer what is going on, without knowing where it is shown."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")

# Code that has no observer at hand logs here, and the console relays it.
LOG = logging.getLogger("relmine")
LOG.setLevel(logging.INFO)


class Observer:
    """This observer ignores everything; `output.console` has the one that prints."""

    is_aside = False

    def __reduce__(self) -> tuple[object, ...]:
        """Work that is sent to another process has nobody to tell."""
        return Observer, ()

    @contextmanager
    def aside(self, is_aside: bool = True) -> Iterator[None]:
        """Mark work whose SQL is not part of the answer, such as a look at the data."""
        before = self.is_aside
        self.is_aside = is_aside
        try:
            yield
        finally:
            self.is_aside = before

    def say(self, text: str) -> None:
        """Tell the user something, such as what was inferred."""

    def stage(self, name: str) -> None:
        """Announce that a new piece of work begins."""

    def advance(self, share: float | None) -> None:
        """Report how far along the current stage is, or None where that is unknown."""

    def through(self, name: str, pieces: Sequence[T]) -> Iterator[T]:
        """Yield the pieces of a new stage, and report how many of them are done."""
        self.stage(name)
        for done, piece in enumerate(pieces):
            self.advance(done / len(pieces))
            yield piece

    def sql(self, text: str, dialect: str, purpose: str) -> None:
        """Announce a statement that is about to run."""

    def trace(self, lines: Sequence[str]) -> None:
        """Give an account of one Apriori level."""
