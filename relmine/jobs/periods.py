"""A run compares two sets of baskets: two windows, or the baskets added since a run with those before."""

import json
from dataclasses import replace
from datetime import datetime, timedelta
from typing import NamedTuple

import sqlalchemy as sa

from relmine.caller import settings
from relmine.infer.model import Model
from relmine.jobs.store import Store
from relmine.snapshot import Snapshot
from relmine.sources import functions as fn
from relmine.sources.catalog import Kind

_EARLIER = """
SELECT run_id, period_start, period_end, reached, steps.baskets FROM steps JOIN runs USING (run_id)
WHERE baseline_id = $1 AND steps.baskets > 0 AND ($2::TIMESTAMP IS NULL OR period_end <= $2::TIMESTAMP)
ORDER BY CASE WHEN $2::TIMESTAMP IS NOT NULL THEN period_end END DESC, run_id DESC LIMIT 1"""


class Periods(NamedTuple):
    """`before` has the baskets of the earlier `run`. Where only their keys tell them apart, `expected` is their number."""

    run: int
    before: Model
    after: Model
    expected: int | None = None


def reached(snapshot: Snapshot) -> dict[str, str]:
    """Return how far the baskets go, by time or else by key, so that the next run can tell which were added."""
    model = snapshot.model
    latest = sa.func.max(snapshot.lines.step("reached", value=model.time or model.basket).c.value)
    query = sa.select(latest if model.time else fn.as_text(latest))
    [(found,)] = snapshot.lines.database.rows(query, "Find the latest basket")
    return {} if found is None else {"time" if model.time else "key": str(found)}


def why_empty(snapshot: Snapshot) -> str:
    latest = reached(snapshot.with_model(snapshot.model.with_period(None, None))).get("time")
    if not latest:
        return "The source has no dated baskets."
    day = datetime.fromisoformat(latest).date()
    return f"The window has no baskets. The data ends on {day}; {settings(as_of=str(day + timedelta(days=1)))} mines up to there."


def periods(store: Store, baseline: int, model: Model, has_window: bool) -> Periods | None:
    """Return what to compare, or None where there is no earlier run."""
    given = model.given
    found = store.query(_EARLIER, baseline, given.since if has_window else None).to_pylist()
    if not found:
        return None
    [earlier] = found
    run = earlier["run_id"]
    if has_window:
        return Periods(run, model.with_period(earlier["period_start"], earlier["period_end"]), model)
    mark = json.loads(earlier["reached"])
    if "time" in mark:
        cut = datetime.fromisoformat(mark["time"]).replace(microsecond=0) + timedelta(seconds=1)
        return Periods(run, model.with_period(given.since, cut), model.with_period(cut, given.until))
    if "key" in mark:
        return Periods(
            run, _by_key(model, "<=", mark["key"]), _by_key(model, ">", mark["key"]), earlier["baskets"]
        )
    return None


def _by_key(model: Model, operator: str, key: str) -> Model:
    basket = model.basket
    keeps = basket.sql.bool_op(operator)(sa.literal(key if basket.kind is Kind.TEXT else int(key)))
    if model.where:
        return replace(
            model, where=model.where.joined_with(basket, "AND", sa.and_(model.where.sql, keeps), Kind.BOOLEAN)
        )
    return replace(model, where=replace(basket, sql=keeps, kind=Kind.BOOLEAN))
