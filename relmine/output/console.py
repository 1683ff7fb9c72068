"""While a command runs, the console prints its messages, SQL, trace and progress bar to stderr."""

import logging
import re
import sys
import threading
from collections.abc import Sequence
from functools import cache
from typing import Any, Self

from relmine.deferred import deferred
from relmine.observer import LOG, Observer
from relmine.output.sql import pretty_sql
from relmine.output.text import harmless

progress = deferred("rich.progress")
rich_console = deferred("rich.console")

# A quick command shows no bar, and does not pay for importing one.
_BAR_DELAY_SECONDS = 0.5
_LONG_LIST = re.compile(r"((?:-?\d+, ?){12})(?:-?\d+, ?){20,}")


class _Relay(logging.Handler):
    """Passes each logged message on to an observer, once."""

    def __init__(self, observer: Observer) -> None:
        super().__init__()
        self._say = cache(observer.say)

    def emit(self, record: logging.LogRecord) -> None:
        self._say(record.getMessage())


class Console(Observer):
    """A console is entered for the length of a command, and can be entered again for the next."""

    def __init__(self, verbose: bool = False) -> None:
        self.shows_sql = False
        self._verbose = verbose
        self._stage = ""
        self._bar: Any = None
        self._lock = threading.RLock()
        self._relay = _Relay(self)

    def __enter__(self) -> Self:
        self._timer = threading.Timer(_BAR_DELAY_SECONDS, self._show_bar)
        self._timer.daemon = True
        LOG.addHandler(self._relay)
        if sys.stderr is not None and sys.stderr.isatty():
            self._timer.start()
        return self

    def __exit__(self, *_: object) -> None:
        LOG.removeHandler(self._relay)
        self._timer.cancel()
        if self._timer.is_alive():
            self._timer.join()
        if self._bar:
            self._bar.stop()
            self._bar = None

    def say(self, text: str) -> None:
        if self._verbose:
            self._print(text)

    def stage(self, name: str) -> None:
        with self._lock:
            self._stage = harmless(name)
            if self._bar:
                self._bar.remove_task(self._bar.task_ids[0])
                self._bar.add_task(self._stage, total=None)

    def advance(self, share: float | None) -> None:
        with self._lock:
            if self._bar and share is not None:
                self._bar.update(self._bar.task_ids[0], total=1, completed=share)

    def sql(self, text: str, dialect: str, purpose: str) -> None:
        if self.shows_sql and not self.is_aside:
            statement = _LONG_LIST.sub(r"\1… ", pretty_sql(text, dialect))
            self._print(f"-- {harmless(purpose)}\n{statement};\n")

    def trace(self, lines: Sequence[str]) -> None:
        self._print("\n".join(map(harmless, lines)))

    def _print(self, text: str) -> None:
        with self._lock:
            text = harmless(text, keep_lines=True)
            if self._bar:
                self._bar.console.out(text, highlight=False)
            else:
                print(text, file=sys.stderr, flush=True)

    def _show_bar(self) -> None:
        bar = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.TaskProgressColumn(),
            progress.TimeElapsedColumn(),
            console=rich_console.Console(stderr=True),
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        with self._lock:
            bar.add_task(self._stage, total=None)
            bar.start()
            self._bar = bar
