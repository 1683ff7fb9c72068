"""Loops that Numba compiles on first use, or that plain Python runs when the job is tiny."""

import sys
import threading
from collections.abc import Callable
from functools import cache
from typing import Any

from relmine.observer import LOG

# Up to here, Python finishes before Numba has been imported.
INTERPRETED_STEPS = 150_000
_LOADING = threading.Lock()


def numba_is_loaded() -> bool:
    return "numba" in sys.modules


def compiled(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compiled once for each machine where Numba finds a folder to keep it in, else once for each run."""
    import numba

    _announce_compiling()
    options = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    try:
        kernel: Callable[..., Any] = numba.njit(cache=True, **options)(function)
    except RuntimeError:
        kernel = numba.njit(**options)(function)
    return kernel


@cache
def _announce_compiling() -> None:
    from numba.core import event

    class Listener(event.Listener):  # type: ignore[misc]
        def on_start(self, started: Any) -> None:
            if started.data["dispatcher"].py_func.__module__.startswith("relmine."):
                LOG.info(
                    "Compiling kernels that this command needs. It takes a few seconds; they are kept for next time."
                )

        def on_end(self, _: Any) -> None:
            pass

    event.register("numba:compile", Listener())


def inlined(function: Callable[..., Any]) -> Callable[..., Any]:
    """Part of whichever kernel calls it."""
    import numba

    part: Callable[..., Any] = numba.njit(inline="always")(function)
    return part


class Loop:
    """A kernel that calls no other and means the same in Python and in Numba."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._compiled: Callable[..., Any] | None = None

    def sized(self, steps: int) -> Callable[..., Any]:
        """The faster form for a job of about this many steps."""
        if steps <= INTERPRETED_STEPS and not (numba_is_loaded() and steps > 1000):
            return self._function
        with _LOADING:
            self._compiled = self._compiled or compiled(self._function)
        return self._compiled
