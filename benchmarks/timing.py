"""Each contender runs in a process of its own, so that none inherits another's memory or threads."""

import gc
import math
import multiprocessing
import resource
import signal
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

_MOST_RUNS, _ENOUGH_SECONDS, _LONG_SECONDS = 9, 4.0, 100.0
_MOST_BYTES = 18 * 2**30


@dataclass(frozen=True)
class Timing:
    seconds: float = math.inf
    peak_bytes: int = 0
    answer: Any = None

    def __str__(self):
        return f"{self.seconds:.3g} s" if self.answer is not None else "cut off"


def measure(prepare, *arguments, patience=0.0):
    """`prepare(*arguments)` gives the work to time, and a function that sums up its result for comparison.

    The time is the best of several runs, or that of one long one. With `patience`, a first run that outlasts
    that many seconds, or that would exhaust the machine's memory, is cut off.
    """
    context = multiprocessing.get_context("spawn")
    receiver, sender = context.Pipe(duplex=False)
    process = context.Process(target=_time, args=(sender, prepare, arguments, patience))
    process.start()
    sender.close()
    try:
        return receiver.recv()
    except EOFError:
        process.join()
        if process.exitcode > 0:
            raise SystemExit(f"{prepare.__name__}{arguments} failed") from None
        return Timing()
    finally:
        process.join()


def _time(sender, prepare, arguments, patience):
    if patience:
        resource.setrlimit(resource.RLIMIT_DATA, (_MOST_BYTES, _MOST_BYTES))
    work, sum_up = prepare(*arguments)
    times, peak = [], 0
    while len(times) < _MOST_RUNS and sum(times) < (_LONG_SECONDS if len(times) < 2 else _ENOUGH_SECONDS):
        result = None
        gc.collect()
        # Without collections, a peer that makes millions of Python objects is at its best.
        gc.disable()
        signal.setitimer(signal.ITIMER_REAL, 0 if times else patience)
        started = time.perf_counter()
        try:
            result = work()
        except MemoryError:
            sender.send(Timing())
            return
        times.append(time.perf_counter() - started)
        signal.setitimer(signal.ITIMER_REAL, 0)
        peak = peak or peak_bytes()
    sender.send(Timing(min(times), peak, sum_up(result)))


def peak_bytes():
    """`ru_maxrss` would include the peak of the process that started this one."""
    status = Path("/proc/self/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024


def row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def heading(*cells):
    row(*cells)
    row(*("---" for _ in cells))


def gibibytes(timing):
    return f"{timing.peak_bytes / 2**30:.2f} GiB"
