"""Compiled kernels are kept on disk only to save time, so a cache that cannot be used fails nothing."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

from relmine.version import __version__


class KernelCache(FunctionCache):  # type: ignore[misc]
    """A kernel that cannot be loaded is compiled again, and one that cannot be saved is used all the same."""

    def __init__(self, function: Callable[..., Any], allocates: bool) -> None:
        super().__init__(function)
        self._allocates = allocates

    def _index_key(self, sig: Any, codegen: Any) -> tuple[Any, ...]:
        """Numba checks only the kernel's own file, but another release may compile the same file in another way."""
        return *super()._index_key(sig, codegen), __version__, self._allocates

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            # Numba would first import all that it needs to compile, which takes most of a second.
            if self._allocates:
                rtsys.initialize(target_context)
            return self._load_overload(sig, target_context)
        except Exception:
            # Unpickling a damaged file can raise anything. An empty index lets the kernel be saved anew.
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        try:
            super().save_overload(sig, data)
        except Exception:
            # The index is written first, and must not point at the file of an older kernel.
            with suppress(OSError):
                self.flush()
