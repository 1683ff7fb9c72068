"""The command lines of the manual's scheduler examples are run by a shell, with other paths."""

import re
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pandas as pd

import relmine
from tests.jobs.conftest import shop_lines

ROOT = Path(__file__).parents[2]
EXAMPLES = (ROOT / "docs/guides/nightly.md").read_text().partition("## Schedulers")[2]


def test_each_example_runs_and_only_airflows_alert_task_fails_for_a_change(folder):
    today = datetime.now(UTC).date()
    lines = shop_lines(0, 60, lambda day: {(16, 17): 0.6} if day >= 30 else {})
    shift = pd.Timestamp(today - timedelta(60)) - pd.Timestamp("2025-01-01")
    folder.holds(lines.assign(sold_at=lines["sold_at"] + shift))
    folder.job.write_text(folder.runs(more="max_length = 2").read_text().replace("runs.", "history."))
    relmine.run(folder.job, as_of=today - timedelta(30))

    def status(arguments):
        arguments = arguments.replace("/srv/shop", str(folder.path)).replace("{AS_OF}", str(today))
        command = f"{sys.executable} -m relmine {arguments}"
        return subprocess.run(command, shell=True, cwd=ROOT, capture_output=True).returncode

    cron, systemd, mine, alert = re.findall(r'/opt/relmine/bin/relmine ([^"\n]*)', EXAMPLES)
    assert [status(each) for each in (cron, systemd, mine, alert)] == [0, 0, 0, 3]
    assert "p16" in (folder.path / "job.log").read_text()
