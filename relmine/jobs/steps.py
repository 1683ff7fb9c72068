"""Running one step of a job, on the model that its first run settled."""

import json
import time
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import pyarrow as pa

from relmine.dataset import part_with
from relmine.errors import BudgetError
from relmine.features.plain import FOR_BASKETS
from relmine.infer.build import build_model
from relmine.jobs import periods
from relmine.jobs.comparison import MOST_RULES, comparison
from relmine.jobs.job import Job, Step
from relmine.jobs.store import Store
from relmine.jobs.tracked import SCHEMA, has_rules, tracked
from relmine.mining.search import Search
from relmine.options.analysis import FeatureOptions
from relmine.options.source import SWITCHED_OFF, ConnectOptions
from relmine.output.result import Result
from relmine.significance.claims import LEAST_FLOOR
from relmine.sources.database import Database
from relmine.wording import counted

_COMPARED = ("rules", "discover", "report")


@dataclass
class Outcome:
    step: Step
    shown: Result
    whole: Result
    """Before `top` shortened it: a rule that slips down the list has not gone."""
    seconds: float = 0.0
    baseline: int | None = None
    frozen: dict[str, Any] | None = None
    """What to keep, where this run starts a baseline."""
    reached: dict[str, str] = field(default_factory=dict)
    rules: pa.Table | None = None
    compared_with: int | None = None
    comparisons: pa.Table | None = None
    alerts: list[dict[str, Any]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


class StepRunner:
    def __init__(self, job: Job, store: Store, database: Database, period: dict[str, str]) -> None:
        self._job, self._store, self._database, self._period = job, store, database, period

    def run(self, step: Step) -> Outcome:
        started = time.perf_counter()
        latest = "FROM baselines WHERE job = ? AND step = ? ORDER BY baseline_id DESC LIMIT 1"
        known = self._store.query(latest, self._job.name, step.name).to_pylist()
        baseline = known[0] if known and known[0]["fingerprint"] == step.fingerprint else None
        model = self._in_period(step, json.loads(baseline["model"]) if baseline else step.model.given())
        options = (
            json.loads(baseline["chosen"]) if baseline and not getattr(step.options, "height", None) else {}
        ) | step.options.given()
        top = getattr(step.options, "top", None) if step.command in _COMPARED else None
        options = {name: value for name, value in options.items() if name not in ("save", "plot")} | (
            {"top": 0} if top else {}
        )
        whole = self._call(step, model, options)
        if self._job.settings.window and whole.info.get("baskets") == 0:
            whole.info.notes.append(periods.why_empty(self._database, model))
        outcome = Outcome(
            step, whole.best(top) if top else whole, whole, baseline=baseline and baseline["baseline_id"]
        )
        if baseline is None and (whole.info.get("baskets") or whole.info.get("rows")):
            outcome.frozen = _frozen(step, whole)
            outcome.notes.append(
                ("The model has changed, so this run starts" if known else "This run is") + " a new baseline."
            )
        if has_rules(whole):
            outcome.rules = tracked(whole)
        if step.command in _COMPARED:
            outcome.reached = {} if self._job.settings.window else periods.reached(self._database, model)
            if baseline:
                self._compare(outcome, baseline["baseline_id"], model, options)
        outcome.seconds = round(time.perf_counter() - started, 3)
        return outcome

    def _call(self, step: Step, model: ConnectOptions, options: dict[str, Any]) -> Result:
        dataset = part_with(step.command)(self._job.source, model).within(self._database)
        return getattr(dataset, step.command)(**options)

    def _in_period(self, step: Step, model: dict[str, Any]) -> ConnectOptions:
        own = {
            name: getattr(step.model, name)
            for name in ("engine", "memory_limit", "with_files", "since", "until")
        }
        model, options = model | own | self._period, step.options
        if isinstance(options, FeatureOptions) and not options.works_on_baskets:
            model = {name: value for name, value in model.items() if name not in FOR_BASKETS}
        return ConnectOptions.of(model)

    def _compare(
        self, outcome: Outcome, baseline: int, model: ConnectOptions, options: dict[str, Any]
    ) -> None:
        store, step, has_window = self._store, outcome.step, bool(self._job.settings.window)
        found = periods.periods(store, baseline, self._database, model, has_window)
        if found is None:
            outcome.notes.append("There is no earlier run with a separate period to compare with yet.")
            return
        before, after = (
            Search.of(build_model(self._database, own), own) for own in (found.before, found.after)
        )
        if found.expected not in (None, before.total):
            outcome.notes.append(
                f"Cannot tell which baskets were added since run {found.run}. Name a time column in [model]."
            )
            return
        if not (before.total and after.total):
            gap = (
                f"The source no longer has the baskets of run {found.run}"
                if after.total
                else "There are no new baskets"
            )
            outcome.notes.append(f"{gap}, so nothing is compared.")
            return
        earlier = store.query(
            f"SELECT {', '.join(SCHEMA.names)} FROM rules WHERE run_id = ? AND step = ?", found.run, step.name
        )
        later = outcome.rules
        assert later is not None
        if not has_window:
            # What is new in the added baskets may be too weak to show among all of them.
            floor = (
                {"min_count": max(LEAST_FLOOR, options.get("min_count", 0))}
                if step.command == "rules"
                else {}
            )
            with suppress(BudgetError):
                later = tracked(
                    self._call(
                        replace(step, command=step.command.replace("report", "discover")),
                        found.after,
                        options | floor,
                    )
                )
        said = "SELECT item_keys, rose FROM alerts WHERE baseline_id = ? AND run_id >= ?"
        alerted = [
            (row["item_keys"], row["rose"]) for row in store.query(said, baseline, found.run).to_pylist()
        ]
        outcome.comparisons, outcome.alerts = comparison(
            (before, after), earlier.cast(SCHEMA), later, alerted
        )
        outcome.compared_with = found.run
        added = "" if has_window else "added "
        outcome.notes.append(
            f"Compared {counted(after.total, added + 'basket')} with the {before.total:,} of run {found.run}."
        )
        if max(earlier.num_rows, later.num_rows) > MOST_RULES:
            outcome.notes.append(f"Only each run's {MOST_RULES:,} commonest rules were compared.")


def _frozen(step: Step, result: Result) -> dict[str, Any]:
    """The model with nothing left to infer, and the options that were chosen automatically."""
    model = {
        name: value
        for name, value in result.info.model.items()
        if name not in ("since", "until", "with_files")
    }
    if step.command in _COMPARED:
        model.setdefault("attributes", [SWITCHED_OFF])
    return {"model": model, "chosen": {"k": result.info.k} if "silhouettes" in result.info else {}}
