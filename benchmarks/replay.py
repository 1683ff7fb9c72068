"""How often a nightly job on Complete Journey's year raises an alarm, and how soon it reports a planted link."""

import tempfile
from collections import Counter
from datetime import date
from pathlib import Path

from benchmarks.inputs import data
from benchmarks.timing import heading, row
from tests.jobs.replay import PLANTED, days_to_report, every_day, replay, write_shop

_YEAR = every_day(date(2017, 1, 31), date(2018, 1, 1))


def run(options):
    heading(
        "Step", "Data alarms", "Nights with an alert", "Most in a month", "Days to report each planted link"
    )
    with tempfile.TemporaryDirectory() as folder:
        write_shop(data(), Path(folder))
        for command in (name for name in ("discover", "rules") if options.only in name):
            nights = list(replay(Path(folder), command, _YEAR))
            months = Counter((night.day.year, night.day.month) for night in nights if night.alerts)
            row(
                command,
                sum(bool(night.refusal) for night in nights),
                f"{months.total()} of {len(nights)}",
                max(months.values(), default=0),
                ", ".join(str(days_to_report(planted, nights) or "never") for planted in PLANTED),
            )
