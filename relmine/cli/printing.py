"""Results go to stdout or a file; notes go to stderr."""

import shutil
import sys

from relmine.deferred import deferred
from relmine.errors import InputError
from relmine.notes import Routine
from relmine.options.output import OutputOptions
from relmine.options.types import user_path
from relmine.output import files
from relmine.output.result import Result
from relmine.output.text import harmless
from relmine.wording import counted

tables = deferred("relmine.output.tables")


def tell(text: str) -> None:
    print(harmless(text, keep_lines=True), file=sys.stderr)


def check_destination(output: OutputOptions, is_report: bool = False) -> None:
    chosen = files.format_of(output)
    if is_report and not (output.output or output.format or output.into):
        raise InputError("a report is a page. Name its file, as in -o report.html.")
    if chosen == "html" and not is_report:
        raise InputError("only a report is written as HTML. For a picture of this result, use --plot.")
    if output.output:
        files.check_target(user_path(output.output))
    elif chosen in ("parquet", "xlsx") and sys.stdout.isatty():
        raise InputError(f"{chosen} is not for a terminal. Name a file with -o.")


def deliver(result: Result, output: OutputOptions, rows: int | None, verbose: bool = False) -> None:
    """Print a result that went to no file or database, and then its notes. `rows` limits the terminal table alone."""
    chosen = files.format_of(output)
    closing = None
    if output.output:
        closing = f"Wrote {'the report' if chosen == 'html' else counted(len(result), result.noun)} to {output.output}."
    elif chosen != "table":
        result.dump(sys.stdout.buffer, chosen)
    elif output.format or not output.into:
        width = shutil.get_terminal_size().columns if sys.stdout.isatty() else None
        sys.stdout.writelines(f"{line}\n" for line in result.lines(rows, width))
    sys.stdout.flush()
    _tell_notes(result.info.notes, verbose)
    if closing:
        tell(closing)
    if output.into:
        tell(f"Wrote {counted(len(result), result.noun)} to {tables.described(output)}.")


def _tell_notes(notes: list[str], verbose: bool) -> None:
    """Print the notes that could change a conclusion, and say how many others there are."""
    shown = [note for note in notes if verbose or not isinstance(note, Routine)]
    if hidden := len(notes) - len(shown):
        tell(f"(--verbose shows {counted(hidden, 'routine note')}.)")
    for note in shown:
        tell(f"note: {note}")
