"""These are the keys at the top of a job file, and the options of `run`, `runs` and `diff`."""

from dataclasses import dataclass
from typing import Literal

from relmine.options.declare import Options, option
from relmine.options.order import OrderOptions
from relmine.options.output import OutputOptions
from relmine.options.types import Count, CountOrZero, Moment, NotNegative, Share, Text, Webhook, Window


@dataclass(frozen=True, kw_only=True)
class JobOptions(Options):
    name: Text | None = option(None, "NAME", "What the store calls the job.")
    source: Text | None = option(None, "SOURCE", "A path or URL.")
    store: Text | None = option(None, "FILE", "The DuckDB file that keeps the runs.")
    window: Window | None = option(None, "LENGTH", "Mine only this long a time before the run's date.")
    keep: Count | None = option(None, "N", "Keep only this many of the latest runs.")
    max_days_late: CountOrZero | None = option(None, "N", "Fail if the data ends more trading days early.")
    min_volume: Share | None = option(None, "SHARE", "Fail if the new days have less of their usual volume.")
    min_baskets: Count | None = option(None, "N", "Fail if there are fewer baskets.")
    max_left_out: Share | None = option(
        None, "SHARE", "Fail if more of the lines are left out or incomplete."
    )
    notify: Webhook | None = option(None, "URL", "Post changes and failures to this webhook.")
    notify_format: Literal["slack", "teams", "json"] | None = option(
        None, "SHAPE", "What the webhook expects. [default: by its host, else json]"
    )


@dataclass(frozen=True, kw_only=True)
class AlertOptions(OutputOptions):
    fail_on_change: bool = option(False, "", "In a shell, exit with status 3 if a change is an alert.")


@dataclass(frozen=True, kw_only=True)
class RunOptions(AlertOptions):
    as_of: Moment | None = option(None, "DATE", "Use only what was bought before this date. [default: today]")
    accept_data: bool = option(
        False, "", "Take the data as it is for the new normal, though it fails the checks."
    )
    log_format: Literal["text", "json"] = option("text", "FORMAT", "text, or json for one event to a line.")
    check: bool = option(False, "", "Only validate the job file.")
    wait: NotNegative = option(600, "SECONDS", "How many seconds to wait for another run, or for the store.")


@dataclass(frozen=True, kw_only=True)
class StoreOptions(OrderOptions):
    job: Text | None = option(None, "NAME", "Show only this job.")
    run: Count | None = option(None, "N", "Show this run.")


@dataclass(frozen=True, kw_only=True)
class RunsOptions(StoreOptions):
    rule: Text | None = option(
        None, "RULE", "Show one rule's history. Give its id, or 'pasta -> pasta sauce'."
    )


@dataclass(frozen=True, kw_only=True)
class DiffOptions(StoreOptions, AlertOptions):
    all: bool = option(False, "", "Do not shorten the list in the terminal.")
