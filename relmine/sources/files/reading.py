"""A reading is one way to convert a whole column of text to numbers or dates."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Column:
    key: str
    """The key is the column's name in the table of text cells."""
    name: str
    examples: frozenset[str]
    """The examples are the column's first values that are not missing."""


@dataclass(frozen=True)
class Reading:
    column: Column
    sql: str
    option: str | None = None
    """This option chooses among the readings of this kind, and `choice` is its value for this one."""
    choice: str | None = None
    example: str | None = None
    """The example is a cell whose value depends on the choice, if there is one."""
    note: str | None = None
