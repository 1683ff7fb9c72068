"""Which two sets of baskets a run compares."""

import json
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any, NamedTuple

import sqlalchemy as sa

from relmine.baskets.lines import Lines
from relmine.infer.build import build_model
from relmine.infer.model import Model
from relmine.jobs.store import Store
from relmine.options.source import ConnectOptions
from relmine.sources import functions as fn
from relmine.sources.database import Database

_EARLIER = """
SELECT run_id, period_start, period_end, reached, steps.baskets FROM steps JOIN runs USING (run_id)
WHERE baseline_id = $1 AND steps.baskets > 0 AND ($2::TIMESTAMP IS NULL OR period_end <= $2::TIMESTAMP)
ORDER BY CASE WHEN $2::TIMESTAMP IS NOT NULL THEN period_end END DESC, run_id DESC LIMIT 1"""


class Periods(NamedTuple):
    run: int
    before: ConnectOptions
    after: ConnectOptions
    expected: int | None
    """How many baskets `before` must have, where nothing else shows that it is the earlier run's."""


def reached(database: Database, options: ConnectOptions) -> dict[str, str]:
    """How far the baskets go, by time or else by key, so that the next run can tell which were added."""
    model = build_model(database, options)
    name, field = ("time", model.time) if model.time else ("key", model.basket)
    rows = Lines(model).step("reached", value=field)
    latest = sa.func.max(rows.c.value)
    [(found,)] = database.rows(
        sa.select(latest if model.time else fn.as_text(latest)), "Find the latest basket"
    )
    return {} if found is None else {name: str(found)}


def why_empty(database: Database, options: ConnectOptions) -> str:
    if not (latest := reached(database, replace(options, since=None, until=None)).get("time")):
        return "The source has no dated baskets."
    day = datetime.fromisoformat(latest).date()
    return f"The window has no baskets. The data ends on {day}; --as-of {day + timedelta(days=1)} mines up to there."


def periods(
    store: Store, baseline: int, database: Database, options: ConnectOptions, has_window: bool
) -> Periods | None:
    """None where there is no run to compare with."""
    found = store.query(_EARLIER, baseline, options.since if has_window else None).to_pylist()
    if not found:
        return None
    earlier: dict[str, Any] = found[0]
    if has_window:
        return Periods(
            earlier["run_id"],
            replace(options, since=earlier["period_start"], until=earlier["period_end"]),
            options,
            None,
        )
    mark = json.loads(earlier["reached"])
    if "time" in mark:
        cut = datetime.fromisoformat(mark["time"]).replace(microsecond=0) + timedelta(seconds=1)
        return Periods(earlier["run_id"], replace(options, until=cut), replace(options, since=cut), None)
    if "key" not in mark:
        return None
    model = build_model(database, options)
    before, after = (
        replace(options, where=_by_key(model, operator, mark["key"])) for operator in ("<=", ">")
    )
    return Periods(earlier["run_id"], before, after, earlier["baskets"])


def _by_key(model: Model, operator: str, key: str) -> str:
    database, is_text = model.scope.database, model.basket.kind.name == "TEXT"
    # SQLite's keys are read as text, whose order is not that of numbers.
    value = sa.literal(key if is_text else int(key))
    condition = database.compile(model.basket.sql.op(operator)(value))
    return f"({model.given.where}\n) AND {condition}" if model.given.where else condition
