"""The keys at the top of a job file, and the options of `run`, `runs` and `diff`."""

from dataclasses import dataclass
from datetime import date

from relmine.options import checks
from relmine.options.declare import Options, option


@dataclass(frozen=True, kw_only=True)
class JobOptions(Options):
    name: str | None = option(None, "NAME", checks.text, "What the store calls the job.")
    source: str | None = option(None, "SOURCE", checks.text, "A path or URL.")
    store: str | None = option(None, "FILE", checks.text, "The DuckDB file that keeps the runs.")
    window: str | None = option(
        None, "LENGTH", checks.window, "Mine only this long a time before the run's date."
    )
    keep: int | None = option(None, "N", checks.whole(1), "Delete all but the latest N runs.")


@dataclass(frozen=True, kw_only=True)
class AlertOptions(Options):
    fail_on_change: bool = option(
        False, "", checks.switch, "Exit with status 3 if a change is reported for the first time."
    )


@dataclass(frozen=True, kw_only=True)
class RunOptions(AlertOptions):
    as_of: str | date | None = option(
        None, "DATE", checks.moment, "Use only what was bought before this date. [default: today]"
    )
    check: bool = option(False, "", checks.switch, "Only validate the job file.")
    wait: float = option(
        600, "SECONDS", checks.between(0), "How long to wait for another run, or for the store."
    )


@dataclass(frozen=True, kw_only=True)
class StoreOptions(Options):
    job: str | None = option(None, "NAME", checks.text, "Only this job.")
    run: int | None = option(None, "N", checks.whole(1), "This run.")


@dataclass(frozen=True, kw_only=True)
class RunsOptions(StoreOptions):
    rule: str | None = option(
        None, "RULE", checks.text, "One rule's history: its id, or 'pasta -> pasta sauce'."
    )


@dataclass(frozen=True, kw_only=True)
class DiffOptions(StoreOptions, AlertOptions):
    all: bool = option(False, "", checks.switch, "Do not shorten the list in the terminal.")
