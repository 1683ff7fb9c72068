"""Expected errors. Each message names the cause and the remedy, in a line or two."""


class RelmineError(Exception):
    """A failure while running."""

    exit_status = 1


class InputError(RelmineError, ValueError):
    """A wrong call or bad input."""

    exit_status = 2


class BudgetError(RelmineError):
    """The search would outgrow memory."""
