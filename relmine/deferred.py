"""A module that is slow to import can be named at the top of a file and imported on first use."""

from importlib import import_module
from typing import Any


class _Deferred:
    def __init__(self, name: str) -> None:
        self.__name = name

    def __getattr__(self, attribute: str) -> Any:
        return getattr(import_module(self.__name), attribute)


def deferred(name: str) -> Any:
    """Return a stand-in for the module, which imports it when one of its attributes is first read.

    To keep a module's types, import it under `if TYPE_CHECKING:` and defer it under `else:`.
    """
    return _Deferred(name)
