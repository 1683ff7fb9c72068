"""These options say where and how a result is written."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from relmine.caller import setting
from relmine.errors import InputError
from relmine.options.declare import Options, option
from relmine.options.types import File, Picture, Text, user_path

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
    into: File | None = option(
        None, "DATABASE", "Write the result into a DuckDB or SQLite file, or a PostgreSQL or MySQL URL."
    )
    into_table: Text | None = option(
        None, "NAME", "The table there, as name or schema.name. Only one that relmine made is replaced."
    )

    def written(self) -> list[Path]:
        """Return every file that these options ask for."""
        named = (getattr(self, name, None) for name in ("output", "save", "plot"))
        return [user_path(path) for path in named if path]

    def check_together(self) -> None:
        if bool(self.into) != bool(self.into_table):
            raise InputError(f"{setting('into')} and {setting('into_table')} go together. Give both.")
        paths = [path.resolve() for path in self.written()]
        if self.into:
            paths.append(Path(self.into).resolve())
        if twice := [path for path in paths if paths.count(path) > 1]:
            raise InputError(f"{twice[0].name} would be written twice. Give each output a file of its own.")


@dataclass(frozen=True, kw_only=True)
class NoteOptions(Options):
    """Only the shell has these, since a result's `info` always holds every note."""

    verbose: bool = option(
        False, "", "Also print the routine notes, which only record what was done.", short="-v"
    )


@dataclass(frozen=True, kw_only=True)
class PlotOptions(OutputOptions):
    plot: Picture | None = option(None, "FILE", "Draw the result as .svg, .png or .html.")
