"""How the lower layers tell a user what is going on without knowing where it is shown."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

LOG = logging.getLogger("relmine")
"""For what happens where no observer is at hand."""
LOG.setLevel(logging.INFO)


class Observer:
    """Ignores everything; `output.console` has the one that prints."""

    is_aside = False

    @contextmanager
    def aside(self) -> Iterator[None]:
        """Work whose SQL is not part of the answer, such as a look at the data or advice."""
        before, self.is_aside = self.is_aside, True
        try:
            yield
        finally:
            self.is_aside = before

    def say(self, text: str) -> None:
        """A line for the user, such as what was inferred."""

    def stage(self, name: str) -> None:
        """A new piece of work begins."""

    def advance(self, share: float | None) -> None:
        """The current stage is this far along; None where that is unknown."""

    def sql(self, text: str, dialect: str, purpose: str) -> None:
        """A statement is about to run."""

    def trace(self, lines: Sequence[str]) -> None:
        """An account of one Apriori level."""
