"""A step of a job runs on the model that its first run settled, and is compared with an earlier run."""

import json
import time
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

from relmine.api import COMMANDS
from relmine.caller import calling_from
from relmine.commands.run import Run
from relmine.errors import BudgetError
from relmine.features.plain import FOR_BASKETS
from relmine.jobs import periods
from relmine.jobs.comparison import MOST_RULES, comparison
from relmine.jobs.job import Job, Step
from relmine.jobs.keys import keys_of_changes
from relmine.jobs.store import Store
from relmine.jobs.tracked import SCHEMA, has_rules, tracked
from relmine.options.invocation import Invocation
from relmine.options.source import SWITCHED_OFF, ConnectOptions
from relmine.output.result import Result
from relmine.significance.claims import LEAST_BASKETS
from relmine.snapshot import Snapshot
from relmine.wording import counted

_COMPARED = ("rules", "discover", "report")


@dataclass
class Outcome:
    step: Step
    shown: Result
    whole: Result
    """This is the result before `top` shortened it, since a rule that slips down the list has not gone."""
    seconds: float = 0.0
    baseline: int | None = None
    frozen: dict[str, Any] | None = None
    """Where this run starts a baseline, these settings are kept for later runs."""
    reached: dict[str, str] = field(default_factory=dict)
    rules: pa.Table | None = None
    compared_with: int | None = None
    comparisons: pa.Table | None = None
    keys: dict[str, Any] | None = None
    """These are the keys of the products in the rules that changed."""
    alerts: list[dict[str, Any]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


class StepRunner:
    """Runs a job's steps on one snapshot. Steps with the same model options share their model and baskets."""

    def __init__(self, job: Job, store: Store, snapshot: Snapshot, period: dict[str, str]) -> None:
        self._job = job
        self._store = store
        self._snapshot = snapshot
        self._period = period
        self._has_window = bool(job.settings.window)

    def run(self, step: Step) -> Outcome:
        started = time.perf_counter()
        latest = "FROM baselines WHERE job = ? AND step = ? ORDER BY baseline_id DESC LIMIT 1"
        known = self._store.query(latest, self._job.name, step.name).to_pylist()
        baseline = known[0] if known and known[0]["fingerprint"] == step.fingerprint else None
        snapshot = self._in_period(step, json.loads(baseline["model"]) if baseline else step.model.given())
        options = step.options.given()
        if baseline and "height" not in options:
            options = json.loads(baseline["chosen"]) | options
        top = getattr(step.options, "top", None) if step.command in _COMPARED else None
        if top:
            options["top"] = 0
        whole = _answer(step.command, snapshot, options)
        if self._has_window and whole.info.get("baskets") == 0:
            whole.info.notes.append(periods.why_empty(snapshot))
        outcome = Outcome(
            step, whole.best(top) if top else whole, whole, baseline=baseline and baseline["baseline_id"]
        )
        if baseline is None and (whole.info.get("baskets") or whole.info.get("rows")):
            outcome.frozen = _frozen(step, whole)
            opening = "The model has changed, so this run starts" if known else "This run is"
            outcome.notes.append(f"{opening} a new baseline.")
        if has_rules(whole):
            outcome.rules = tracked(whole)
        if step.command in _COMPARED:
            outcome.reached = {} if self._has_window else periods.reached(snapshot)
            if baseline:
                outcome.notes += self._compare(outcome, baseline["baseline_id"], snapshot, options)
        outcome.seconds = round(time.perf_counter() - started, 3)
        return outcome

    def _in_period(self, step: Step, model: dict[str, Any]) -> Snapshot:
        never_frozen = ("engine", "memory_limit", "with_files", "since", "until")
        model = model | {name: getattr(step.model, name) for name in never_frozen} | self._period
        if not step.options.works_on_baskets:
            model = {name: value for name, value in model.items() if name not in FOR_BASKETS}
        return self._snapshot.with_options(ConnectOptions.of(model))

    def _compare(
        self, outcome: Outcome, baseline: int, snapshot: Snapshot, options: dict[str, Any]
    ) -> list[str]:
        """Put the changes into the outcome, and return notes on what was compared."""
        step = outcome.step
        found = periods.periods(self._store, baseline, snapshot.model, self._has_window)
        if found is None:
            return ["There is no earlier run with a separate period to compare with yet."]
        recent = snapshot if self._has_window else snapshot.with_model(found.after)
        before = snapshot.with_model(found.before).baskets()
        after = recent.baskets()
        if found.expected not in (None, before.total):
            return [
                f"Cannot tell which baskets were added since run {found.run}. Name a time column in [model]."
            ]
        if not after.total:
            return ["There are no new baskets, so nothing is compared."]
        if not before.total:
            return [f"The source no longer has the baskets of run {found.run}, so nothing is compared."]
        stored = f"SELECT {', '.join(SCHEMA.names)} FROM rules WHERE run_id = ? AND step = ?"
        earlier = self._store.query(stored, found.run, step.name).cast(SCHEMA)
        later = outcome.rules
        assert later is not None
        if not self._has_window:
            # What is new in the added baskets may be too weak to show among all of them.
            if step.command == "rules":
                options = options | {"min_count": max(LEAST_BASKETS, options.get("min_count", 0))}
            with suppress(BudgetError):
                later = tracked(_answer(step.command.replace("report", "discover"), recent, options))
        said = "SELECT item_keys, rose FROM alerts WHERE baseline_id = ? AND run_id >= ?"
        alerted = [
            (row["item_keys"], row["rose"])
            for row in self._store.query(said, baseline, found.run).to_pylist()
        ]
        outcome.comparisons, outcome.alerts = comparison((before, after), earlier, later, alerted)
        rules = pa.concat_tables([earlier, later])
        outcome.keys = keys_of_changes(outcome.comparisons, rules, (before.items, after.items))
        outcome.compared_with = found.run
        noun = "basket" if self._has_window else "added basket"
        notes = [f"Compared {counted(after.total, noun)} with the {before.total:,} of run {found.run}."]
        if max(earlier.num_rows, later.num_rows) > MOST_RULES:
            notes.append(f"Only each run's {MOST_RULES:,} commonest rules were compared.")
        return notes


def _answer(name: str, snapshot: Snapshot, options: dict[str, Any]) -> Result:
    command = COMMANDS[name]
    run = Run(snapshot, Invocation(snapshot.source.location, snapshot.options))
    # A step's options are keys of the job file, also when the job is run from a shell.
    with calling_from(shell=False):
        return command.answer(run, command.options.of(options))


def _frozen(step: Step, result: Result) -> dict[str, Any]:
    """Return the model with nothing left to infer, and the options that were chosen automatically."""
    model = {
        name: value
        for name, value in result.info.model.items()
        if name not in ("since", "until", "with_files")
    }
    if step.command in _COMPARED:
        model.setdefault("attributes", [SWITCHED_OFF])
    return {
        "model": model,
        "chosen": {"k": result.info.k} if result.info.keys() & {"silhouettes", "stabilities"} else {},
    }
