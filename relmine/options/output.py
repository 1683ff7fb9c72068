"""Where and how a result is written."""

from dataclasses import dataclass
from os import PathLike

from relmine.options import checks
from relmine.options.declare import Options, option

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
    format: str | None = option(
        None,
        "FORMAT",
        checks.one_of(*FORMAT_OF_SUFFIX.values()),
        "table, json, csv, parquet, markdown or xlsx; html for a report. [default: from the suffix of -o, else table]",
    )
    output: str | PathLike[str] | None = option(
        None, "FILE", checks.path, "Write the result here.", short="-o"
    )


@dataclass(frozen=True, kw_only=True)
class PlotOptions(Options):
    plot: str | PathLike[str] | None = option(
        None, "FILE", checks.picture, "Draw the result as .svg, .png or .html."
    )
