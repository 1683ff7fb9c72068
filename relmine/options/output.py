"""These options say where and how a result is written."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from relmine.errors import InputError
from relmine.options.declare import Options, option
from relmine.options.types import File, Picture

FORMAT_OF_SUFFIX = {
    ".txt": "table",
    ".json": "json",
    ".csv": "csv",
    ".parquet": "parquet",
    ".md": "markdown",
    ".xlsx": "xlsx",
    ".html": "html",
}


@dataclass(frozen=True, kw_only=True)
class OutputOptions(Options):
    format: Literal["table", "json", "csv", "parquet", "markdown", "xlsx", "html"] | None = option(
        None,
        "FORMAT",
        "table, json, csv, parquet, markdown or xlsx; html for a report. [default: from the file's suffix, else table]",
    )
    output: File | None = option(None, "FILE", "Write the result to this file.", short="-o")

    def written(self) -> list[Path]:
        """Return every file that these options ask for."""
        named = (getattr(self, name, None) for name in ("output", "save", "plot"))
        return [Path(path).expanduser() for path in named if path]

    def check_together(self) -> None:
        paths = [path.resolve() for path in self.written()]
        if twice := [path for path in paths if paths.count(path) > 1]:
            raise InputError(f"{twice[0].name} would be written twice. Give each output a file of its own.")


@dataclass(frozen=True, kw_only=True)
class PlotOptions(OutputOptions):
    plot: Picture | None = option(None, "FILE", "Draw the result as .svg, .png or .html.")
