"""The command line parses its arguments, calls a command and prints the result."""

import atexit
import gc
import os
import sys
from typing import NoReturn

import click

from relmine.caller import calling_from
from relmine.cli.commands import app, printing
from relmine.errors import RelmineError
from relmine.sources.interrupts import stopping_cleanly

_INTERRUPTED = 130
_CLOSED_PIPE = 141


def main() -> None:
    # Nearly all objects are those of imported modules, which no collection frees, at the exit or before it.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    with calling_from(shell=True):
        try:
            with stopping_cleanly():
                sys.exit(app.main(prog_name="relmine", standalone_mode=False))
        except click.ClickException as error:
            error.show()
            sys.exit(error.exit_code)
        except (click.Abort, KeyboardInterrupt):
            sys.exit(_INTERRUPTED)
        except RelmineError as error:
            _fail(str(error), error.exit_status)
        except MemoryError:
            _fail(
                "out of memory. Raise --min-support, or set --max-length or a lower --memory-limit.",
                1,
            )
        except BrokenPipeError:
            # Python would complain again when it flushes at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            sys.exit(_CLOSED_PIPE)
        except OSError as error:
            _fail(
                f"{error.strerror or error}: {error.filename}."
                if error.filename
                else f"{error.strerror or error}.",
                1,
            )


def _fail(message: str, status: int) -> NoReturn:
    printing.tell(f"error: {message}")
    sys.exit(status)
