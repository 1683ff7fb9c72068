"""The command line: it parses, calls and prints."""

import atexit
import gc
import os
import sys

from relmine.caller import calling_from
from relmine.cli.commands import make_app
from relmine.errors import RelmineError

_CLOSED_PIPE = 141


def main() -> None:
    # Nearly all objects are those of imported modules, which no collection frees, at the exit or before it.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        with calling_from(shell=True):
            make_app(*sys.argv[1:2])(prog_name="relmine")
    except RelmineError as error:
        _fail(str(error), error.exit_status)
    except MemoryError:
        _fail("out of memory. Raise --min-support, or set --max-length or a lower --memory-limit.", 1)
    except BrokenPipeError:
        # Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(_CLOSED_PIPE)
    except OSError as error:
        _fail(f"{error.strerror or error}{f': {error.filename}' if error.filename else ''}.", 1)


def _fail(message: str, status: int) -> None:
    from relmine.output.text import harmless

    print(f"error: {harmless(message, keep_lines=True)}", file=sys.stderr)
    sys.exit(status)
