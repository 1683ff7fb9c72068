"""A run looks back on its job's good runs in the order of their periods, whenever they were run."""

import json
from datetime import datetime, timedelta
from typing import Any

from relmine.jobs.alerts import Alert
from relmine.jobs.health import Health
from relmine.jobs.job import Step
from relmine.jobs.store import Store

_STEPS = """
SELECT run_id, as_of, period_start, period_end, reached, health, baseline_id, steps.baskets, info -> 'rows' AS rows
FROM steps JOIN runs USING (run_id)
WHERE status = 'ok' AND job = ? AND step = ? AND as_of <= ? ORDER BY as_of DESC, run_id DESC"""
_ALERTS = """
SELECT item_keys, rose, as_of, reached FROM alerts
WHERE baseline_id = ? AND coalesce(as_of > ? AND as_of <= ?, run_id >= ?)"""
# Without a window the earlier period has no start, and a change that comes back in its next season is news again.
_MEMORY = timedelta(days=180)


class Past:
    """`as_of` is the end of this run's period. A run of the same period on the same data is this one's retry."""

    def __init__(self, store: Store, job: str, as_of: datetime, since: str | None) -> None:
        self._store = store
        self._job = job
        self._since = since and datetime.fromisoformat(since)
        self.as_of = as_of
        [(newest,)] = store.rows("SELECT max(as_of) FROM runs WHERE job = ? AND status = 'ok'", job)
        self.is_backfill = newest is not None and as_of < newest

    def baseline(self, step: str) -> dict[str, Any] | None:
        latest = "FROM baselines WHERE job = ? AND step = ? ORDER BY baseline_id DESC LIMIT 1"
        return next(iter(self._store.query(latest, self._job, step).to_pylist()), None)

    def last_run(self, step: str, baseline: int) -> dict[str, Any] | None:
        """Return what the store has of the step's latest run up to this period."""
        return self._first(step, "baseline_id = ?", baseline)

    def health(self, step: str, baseline: int) -> Health | None:
        last = self.last_run(step, baseline)
        if last and last["health"]:
            return Health.loaded(last["health"])
        # Of a run by release 0.1.0, only the number of baskets is known.
        return Health(last["baskets"] or 0, 0, {}, {}) if last else None

    def to_compare_with(self, step: str, baseline: int, reached: dict[str, str]) -> dict[str, Any] | None:
        """Return the latest run whose window is clear of this one's or, without windows, that is no earlier try of it."""
        if self._since:
            return self._first(
                step, "baseline_id = ? AND baskets > 0 AND period_end <= ?", baseline, self._since
            )
        is_other = "baseline_id = ? AND baskets > 0 AND NOT (as_of = ? AND json(reached) = json(?))"
        return self._first(step, is_other, baseline, self.as_of, json.dumps(reached)) or self.last_run(
            step, baseline
        )

    def needed_since(self, step: Step) -> datetime | None:
        """Return the start of the earliest window that the step will read, or None if it needs all the data."""
        baseline = self.baseline(step.name)
        if not (self._since and baseline and baseline["fingerprint"] == step.fingerprint):
            return None
        other = self.to_compare_with(step.name, baseline["baseline_id"], {})
        return other["period_start"] if other else self._since

    def alerted(self, baseline: int, earlier: dict[str, Any], reached: dict[str, str]) -> list[Alert]:
        """Return the alerts since the earlier period began, but none for this very period.

        A change shows until that period lies wholly after it, so an alert is remembered for as long.
        """
        since = earlier["period_start"] if self._since else self.as_of - _MEMORY
        rows = self._store.rows(_ALERTS, baseline, since, self.as_of, earlier["run_id"])
        return [
            Alert(keys, rose, self.as_of - (as_of or earlier["as_of"]))
            for keys, rose, as_of, mark in rows
            if as_of != self.as_of or (mark is not None and json.loads(mark) != reached)
        ]

    def _first(self, step: str, condition: str, *values: Any) -> dict[str, Any] | None:
        query = f"FROM ({_STEPS}) WHERE {condition} ORDER BY as_of DESC, run_id DESC LIMIT 1"
        return next(iter(self._store.query(query, self._job, step, self.as_of, *values).to_pylist()), None)
