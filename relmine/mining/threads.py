"""Pieces of work run on all cores, in such a way that Ctrl-C still gets through."""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextvars import copy_context
from functools import cache
from itertools import pairwise
from typing import TypeVar

import numpy as np

from relmine.arrays import Ints
from relmine.observer import Observer

T = TypeVar("T")
R = TypeVar("R")
Span = tuple[int, int]

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
# One piece is long enough to be worth a thread, and a thread gets several so that they end together.
_SMALLEST_PIECE = 200_000
_PIECES_PER_CORE = 6
# A piece cannot be interrupted, so none is much longer than this many steps.
_LARGEST_PIECE = 100_000_000
_THREAD_NAME = "relmine-kernel"


def in_parallel(
    work: Callable[[T], R],
    pieces: Sequence[T],
    observer: Observer | None = None,
    on_failure: Callable[[], None] = lambda: None,
) -> list[R]:
    """Return `work(piece)` for each piece, in order. The work runs in a copy of the caller's context variables.

    After an error or Ctrl-C, `on_failure` is called so that it can tell the running pieces to give up.
    """
    if len(pieces) < 2 or CORES < 2 or threading.current_thread().name.startswith(_THREAD_NAME):
        return copy_context().run(lambda: list(map(work, pieces)))
    waiting = list(enumerate(pieces))[::-1]
    results = {}

    def drain() -> None:
        while True:
            try:
                number, piece = waiting.pop()
            except IndexError:
                return
            results[number] = work(piece)

    futures = [_pool(os.getpid()).submit(copy_context().run, drain) for _ in range(min(CORES, len(pieces)))]
    try:
        while True:
            done, pending = wait(futures, 0.1, FIRST_EXCEPTION)
            for future in done:
                future.result()
            if not pending:
                return [results[number] for number in range(len(pieces))]
            if observer:
                observer.advance(len(results) / len(pieces))
    except BaseException:
        waiting.clear()
        on_failure()
        wait(futures)
        raise


def keep_to_one() -> None:
    """Use only one core from now on, as a worker process must that shares its machine with other workers."""
    global CORES
    CORES = 1


def even_ranges(start: int, stop: int, steps: float) -> list[Span]:
    """Cut `start:stop` into equal ranges, as many as suit work of about this many steps in all."""
    pieces = max(1, min(_piece_count(steps), stop - start))
    return [(start + low, start + high) for low, high in cut_evenly(stop - start, pieces)]


def cut_evenly(length: int, pieces: int) -> list[Span]:
    return list(pairwise(length * number // pieces for number in range(pieces + 1)))


def weighted_ranges(steps: Ints, pieces: int | None = None) -> list[Span]:
    """Cut the indexes of `steps` into ranges that have about equal sums of steps."""
    if len(steps) == 0:
        return []
    running = np.cumsum(steps, dtype=np.float64)
    pieces = pieces or _piece_count(running[-1])
    cuts = np.searchsorted(running, running[-1] * np.arange(1, pieces) / pieces, "right")
    return list(pairwise(sorted({0, *cuts.tolist(), len(steps)})))


@cache
def _pool(_process: int) -> ThreadPoolExecutor:
    """Return the thread pool of this process id. A forked process needs its own, since it inherits no threads."""
    return ThreadPoolExecutor(CORES, _THREAD_NAME)


def _piece_count(steps: float) -> int:
    return max(1, int(min(steps / _SMALLEST_PIECE, CORES * _PIECES_PER_CORE)), int(steps / _LARGEST_PIECE))
