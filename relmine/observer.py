"""How the lower layers tell a user what is going on without knowing where it is shown."""

from collections.abc import Sequence


class Observer:
    """Ignores everything; `output.console` has the one that prints."""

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
