"""A run's outcomes are put into the store's tables."""

from datetime import datetime

import duckdb
import pyarrow as pa

from relmine.jobs import evidence
from relmine.jobs.job import Job
from relmine.jobs.outcome import Outcome
from relmine.jobs.store import insert
from relmine.jobs.tracked import SCHEMA

_MEASURES = ("support", "confidence", "lift", "correlation", "adjusted_lift", "sentence")


def record(
    connection: duckdb.DuckDBPyConnection, job: Job, run: int, as_of: datetime, outcome: Outcome
) -> None:
    step = outcome.step
    result = outcome.whole
    baseline = outcome.baseline
    if outcome.frozen:
        [(baseline,)] = connection.execute(
            "SELECT coalesce(max(baseline_id), 0) + 1 FROM baselines"
        ).fetchall()
        own = {
            "baseline_id": baseline,
            "job": job.name,
            "step": step.name,
            "first_run": run,
            "fingerprint": step.fingerprint,
            "baskets": result.info.get("baskets"),
        }
        insert(connection, "baselines", [own | job.variables.hidden(outcome.frozen)])
    row = {
        "run_id": run,
        "step": step.name,
        "command": step.command,
        "baseline_id": baseline,
        "compared_with": outcome.compared_with,
        "seconds": outcome.seconds,
        "baskets": result.info.get("baskets"),
        "row_count": len(result),
        "output": job.variables.hidden(step.options.output),
        "health": outcome.health and outcome.health.stored(),
        "reached": outcome.reached,
        "info": dict(
            result.info,
            notes=result.info.notes + outcome.notes,
            comparison=outcome.notes,
            changed_keys=outcome.keys,
            evidence=evidence.evidence_of(outcome.comparisons),
        ),
    }
    insert(connection, "steps", [row])
    origin = {"run_id": run, "baseline_id": baseline, "as_of": as_of, "reached": outcome.reached}
    insert(connection, "alerts", [alert | origin for alert in outcome.alerts])

    def add(table: str, columns: str, rows: pa.Table) -> None:
        if rows.num_rows:
            connection.register("incoming", rows)
            connection.execute(
                f"INSERT INTO {table} BY NAME SELECT ? AS run_id, ? AS step, {columns} FROM incoming",
                [run, step.name],
            )

    rows = result.to_arrow()
    if outcome.rules is None:
        add("results", "row_number() OVER () AS position, to_json(incoming) AS fields", rows)
    else:
        others = [name for name in rows.column_names if name not in SCHEMA.names]
        rules = pa.table(outcome.rules.columns + rows.select(others).columns, names=SCHEMA.names + others)
        extra = ", ".join(f'"{name}"' for name in others if name not in _MEASURES)
        add("rules", f"* EXCLUDE ({extra}), to_json(struct_pack({extra})) AS fields" if extra else "*", rules)
    if outcome.comparisons is not None:
        add("comparisons", f"* EXCLUDE ({', '.join(evidence.FIELDS)})", outcome.comparisons)
