"""Ctrl-C and SIGTERM stop the running statement, and let everything be tidied up."""

import signal
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def on_stop_signal(interrupt: Callable[[], None]) -> Iterator[None]:
    """Call `interrupt` from another thread on SIGINT or SIGTERM, as Python's handlers wait for the statement."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    listener, speaker = socket.socketpair()

    def listen() -> None:
        while numbers := listener.recv(64):
            if signal.SIGINT in numbers or signal.SIGTERM in numbers:
                interrupt()

    thread = threading.Thread(target=listen, daemon=True)
    with listener, speaker:
        speaker.setblocking(False)
        thread.start()
        before = signal.set_wakeup_fd(speaker.fileno())
        try:
            yield
        finally:
            signal.set_wakeup_fd(before)
            speaker.shutdown(socket.SHUT_WR)
            thread.join()


@contextmanager
def stopping_cleanly() -> Iterator[None]:
    """Make SIGTERM unwind the block as Ctrl-C does, and then exit with 143. A program's own handler is left alone."""
    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or signal.getsignal(signal.SIGTERM) != signal.SIG_DFL:
        yield
        return
    stops: list[SystemExit] = []

    def stop(number: int, _: object) -> None:
        stops.append(SystemExit(128 + number))
        raise stops[-1]

    signal.signal(signal.SIGTERM, stop)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        # DuckDB replaces an exception that a handler raises during a statement with one of its own.
        if stops:
            raise stops[0] from None
