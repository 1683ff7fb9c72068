"""A step's info keeps each change's sentence and evidence, for which the store's table has no columns."""

from collections.abc import Mapping
from datetime import timedelta
from typing import Any

import pyarrow as pa

from relmine.jobs.store import Store
from relmine.output.changes import days_text, link_sentence

FIELDS = {
    "count_due": pa.float64(),
    "size": pa.float64(),
    "q_value": pa.float64(),
    "sentence": pa.string(),
    "reported_before": pa.bool_(),
}
_WINDOWS = "SELECT run_id, period_start, period_end FROM runs WHERE period_start < period_end"


def evidence_of(compared: pa.Table | None) -> dict[str, Any]:
    """Return the fields of each rule that changed, by its id."""
    if compared is None or not compared.num_rows:
        return {}
    rows = compared.select(["rule_id", *FIELDS]).to_pylist()
    return {row.pop("rule_id"): row for row in rows if row["sentence"]}


def with_evidence(
    changes: pa.Table, kept: Mapping[tuple[int, str], Mapping[str, Any]], store: Store
) -> pa.Table:
    """Add what was kept for each run and step. A run that kept nothing gets sentences from its stored figures."""
    rows = changes.to_pylist()
    found = [kept.get((row["run"], row["step"]), {}).get(row["rule_id"]) for row in rows]
    windows = _windows(store) if None in found else {}

    def worded(row: Mapping[str, Any]) -> dict[str, Any]:
        first, second = (windows.get(run, f"in run {run}") for run in (row["compared_with"], row["run"]))
        return {"sentence": link_sentence(row, first, second), "reported_before": not row["alert"]}

    fields = [own or worded(row) for row, own in zip(rows, found, strict=True)]
    for name, kind in FIELDS.items():
        changes = changes.append_column(name, pa.array([own.get(name) for own in fields], kind))
    return changes


def _windows(store: Store) -> dict[int, str]:
    return {
        run["run_id"]: days_text(
            run["period_start"].date(), (run["period_end"] - timedelta.resolution).date()
        )
        for run in store.query(_WINDOWS).to_pylist()
    }
