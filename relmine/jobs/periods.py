"""A run compares two sets of baskets: two windows, or the baskets added since a run with those before."""

import json
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any, NamedTuple

import sqlalchemy as sa

from relmine.baskets.accounting import account_of
from relmine.caller import in_toml, setting, settings
from relmine.infer.model import Model
from relmine.jobs.health import last_real_day
from relmine.snapshot import Snapshot
from relmine.sources import functions as fn
from relmine.sources.catalog import Kind


class Periods(NamedTuple):
    """`before` has the baskets of the earlier `run`. Where only their keys tell them apart, `expected` is their number."""

    run: int
    before: Model
    after: Model
    expected: int | None = None


def reached(snapshot: Snapshot) -> dict[str, str]:
    """Return how far the baskets go, by time or else by key, so that the next run can tell which were added."""
    model = snapshot.model
    database = snapshot.lines.database
    value = snapshot.lines.step("reached", value=model.time or model.basket).c.value
    if not model.time:
        [(key,)] = database.rows(sa.select(fn.as_text(sa.func.max(value))), "Find the latest basket")
        return {} if key is None else {"key": str(key)}
    dated = (
        sa.select(fn.as_code(fn.epoch_day(value)).label("day"), value)
        .where(value.is_not(None))
        .subquery("dated")
    )
    query = sa.select(dated.c.day, sa.func.count(), sa.func.max(dated.c.value)).group_by(dated.c.day)
    days = sorted(database.rows(query, "Find the latest basket"))
    if not days:
        return {}
    last = last_real_day({day: lines for day, lines, _ in days})
    return {"time": next(str(moment) for day, _, moment in days if day == last)}


@in_toml(False)
def why_empty(snapshot: Snapshot) -> str:
    """Say why there are no baskets. The date that it suggests is given with the call, not in the job file."""
    given = snapshot.model.given
    if "period" in snapshot.model.on_server:
        table = snapshot.model.scope.lines.full_name
        return f"The window has no baskets in {table}. {setting('as_of')} mines an earlier one."
    whole = snapshot.with_model(snapshot.model.with_period(None, None))
    if not (given.since or given.until) or not (latest := reached(whole).get("time")):
        return " ".join(
            [
                f"There are no baskets in {snapshot.model.scope.lines.full_name}.",
                *account_of(snapshot.lines).notes,
            ]
        )
    day = datetime.fromisoformat(latest).date()
    text = f"The {'window' if given.since else 'period'} has no baskets. The data ends on {day}"
    if given.since and str(given.since) <= str(day):
        return f"{text}."
    return f"{text}; {settings(as_of=str(day + timedelta(days=1)))} mines up to there."


def periods(earlier: dict[str, Any], model: Model, has_window: bool) -> Periods | None:
    """Return what to compare with an earlier run, or None where that cannot be told."""
    given = model.given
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
