"""Each expected error names its cause and the remedy, in a line or two."""


class RelmineError(Exception):
    """Something failed while a command ran. Every other error of relmine is a kind of this one."""

    exit_status = 1


class InputError(RelmineError, ValueError):
    """The call was wrong, or the input was bad."""

    exit_status = 2


class NotReadError(InputError):
    """A snapshot was asked for something that it did not read from the source."""

    def __init__(self, message: str = "") -> None:
        super().__init__(message or "the snapshot did not read what this needs. Ask the dataset itself.")

    @classmethod
    def of_column(cls, column: str) -> "NotReadError":
        return cls(f"the snapshot did not read {column}. Take one with snapshot(columns=[{column!r}]).")


class DataError(RelmineError):
    """A job's data is missing, late or damaged, and so was not mined."""


class ExecutorError(RelmineError):
    """Spark's executors cannot run the kernels."""


class BudgetError(RelmineError):
    """The work would outgrow memory."""
