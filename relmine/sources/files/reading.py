"""A column of text, and a way to read all of it as numbers or dates."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Column:
    key: str
    """Its name in the table of text cells."""
    name: str
    examples: frozenset[str]
    """Its first values that are not missing."""


@dataclass(frozen=True)
class Reading:
    column: Column
    sql: str
    option: str | None = None
    """The option that chooses among the readings of this kind."""
    choice: str | None = None
    example: str | None = None
    """A cell whose value depends on the choice, if there is one."""
    note: str | None = None
