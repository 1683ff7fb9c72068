"""Numba compiles a kernel on its first use, unless the job is so small that plain Python is quicker."""

import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

from relmine.deferred import deferred
from relmine.observer import LOG

numba = deferred("numba")
event = deferred("numba.core.event")
kernel_cache = deferred("relmine.mining.kernel_cache")

# Up to here, Python finishes before Numba has been imported.
_INTERPRETED_STEPS = 150_000
_INTERPRETED_STEPS_ONCE_LOADED = 1000
_LOADING = threading.Lock()
_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_ANY_ORDER = {"reassoc", "contract", "arcp", "nsz"}


def compiled(function: Callable[..., Any], allocates: bool = False, **more: Any) -> Callable[..., Any]:
    """Make the function a Numba kernel, which is cached on disk wherever Numba finds a folder to write to.

    Unless it `allocates`, a kernel can make no array, and its caller gives it room to work in. Numba then counts no
    references to arrays, which takes time both to compile and to run.
    """
    _announce_compiling()
    kernel = numba.njit(**_OPTIONS, _nrt=allocates, **more)(function)
    # This is what `cache=True` does, except that Numba's own cache lets its errors through.
    with suppress(RuntimeError, OSError):
        kernel._cache = kernel_cache.KernelCache(function, allocates)
    return kernel


def vectorized(function: Callable[..., Any]) -> Callable[..., Any]:
    """Make the function a kernel that may add up its floats in any order, so that it can add many at once."""
    return compiled(function, fastmath=_ANY_ORDER)


def helper(function: Callable[..., Any]) -> Callable[..., Any]:
    """Make the function one that only kernels can call. It is cached with them, and adds up floats in any order."""
    return numba.njit(**_OPTIONS, _nrt=False, no_cpython_wrapper=True, fastmath=_ANY_ORDER)(function)


@cache
def _announce_compiling() -> None:
    class Listener(event.Listener):  # type: ignore[misc, name-defined]
        def on_start(self, started: Any) -> None:
            if started.data["dispatcher"].py_func.__module__.startswith("relmine."):
                LOG.info(
                    "Compiling kernels that this command needs. It takes a few seconds; they are kept for next time."
                )

        def on_end(self, _: Any) -> None:
            pass

    event.register("numba:compile", Listener())


def inlined(function: Callable[..., Any]) -> Callable[..., Any]:
    """Make the function a helper that Numba compiles into each kernel that calls it."""
    return numba.njit(inline="always")(function)


class Loop:
    """This kernel can run either in Python or in Numba, so it must mean the same in both and call no other kernel."""

    def __init__(self, function: Callable[..., Any], allocates: bool = False) -> None:
        self._function = function
        self._allocates = allocates
        self._compiled: Callable[..., Any] | None = None

    def sized(self, steps: int) -> Callable[..., Any]:
        """Return the plain or the compiled function, whichever is faster for a job of about this many steps."""
        if steps <= (_INTERPRETED_STEPS_ONCE_LOADED if "numba" in sys.modules else _INTERPRETED_STEPS):
            return self._function
        with _LOADING:
            self._compiled = self._compiled or compiled(self._function, self._allocates)
        return self._compiled
