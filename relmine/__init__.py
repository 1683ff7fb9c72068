"""Association rules straight from a relational database."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from relmine.errors import BudgetError, InputError, RelmineError
from relmine.version import __version__

if TYPE_CHECKING:
    from relmine.commands.tree.nodes import load_tree
    from relmine.dataset.connecting import Dataset, connect
    from relmine.jobs.history import diff, runs
    from relmine.jobs.running import run
    from relmine.loading import load_result
    from relmine.output.result import Result

__all__ = [
    "BudgetError",
    "Dataset",
    "InputError",
    "RelmineError",
    "Result",
    "__version__",
    "connect",
    "diff",
    "load_result",
    "load_tree",
    "run",
    "runs",
]

# Imported on first use, so that `relmine --help` does not load the database libraries.
_HOMES = {
    "Dataset": "dataset.connecting",
    "connect": "dataset.connecting",
    "Result": "output.result",
    "load_result": "loading",
    "load_tree": "commands.tree.nodes",
    "run": "jobs.running",
    "runs": "jobs.history",
    "diff": "jobs.history",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'relmine' has no attribute {name!r}")
    return getattr(import_module(f"relmine.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
