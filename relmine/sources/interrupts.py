"""Ctrl-C must stop a statement on the main thread, where DuckDB looks for signals only now and then."""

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
