"""A step of a job runs on the model that its first run settled, and is compared with an earlier run."""

import json
import time
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from typing import Any

import pyarrow as pa

from relmine.api import COMMANDS
from relmine.caller import in_toml, settings
from relmine.commands.run import Run
from relmine.errors import BudgetError, DataError, InputError
from relmine.features.plain import FOR_BASKETS
from relmine.jobs import periods
from relmine.jobs.baselines import COMPARED, frozen, is_thin
from relmine.jobs.checks import Check, lost_rows
from relmine.jobs.comparison import MOST_RULES, comparison
from relmine.jobs.health import day_number, health_of
from relmine.jobs.job import Job, Step
from relmine.jobs.keys import keys_of_changes
from relmine.jobs.outcome import Outcome
from relmine.jobs.past import Past
from relmine.jobs.store import Store
from relmine.jobs.tracked import SCHEMA, has_rules, tracked
from relmine.options.invocation import Invocation
from relmine.options.source import ConnectOptions
from relmine.output.result import Result
from relmine.significance.claims import LEAST_BASKETS
from relmine.significance.verdict import judge_of
from relmine.snapshot import Snapshot
from relmine.wording import counted


class StepRunner:
    """Runs a job's steps on one snapshot. Steps with the same model options share their model and baskets."""

    def __init__(
        self,
        job: Job,
        store: Store,
        past: Past,
        snapshot: Snapshot,
        period: dict[str, str],
        accepts_data: bool,
    ) -> None:
        self._job = job
        self._store = store
        self._past = past
        self._snapshot = snapshot
        self._period = period
        self._accepts_data = accepts_data
        self._has_window = bool(job.settings.window)

    def run(self, step: Step) -> Outcome:
        started = time.perf_counter()
        known = self._past.baseline(step.name)
        baseline = known if known and known["fingerprint"] == step.fingerprint else None
        opening = "The model has changed, so this run starts" if known else "This run is"
        frozen_model = baseline and self._job.variables.restored(json.loads(baseline["model"]))
        snapshot = self._in_period(step, frozen_model or step.model.given())
        if baseline and (misfit := _misfit(step, snapshot)):
            self._refuse([f"It cannot be read as before: {misfit}"])
            opening = "The data cannot be read as before, so this run starts"
            baseline = None
            snapshot = self._in_period(step, step.model.given())
        check = self._checked(step, snapshot, baseline) if step.options.works_on_baskets else None
        if baseline and check and not self._past.is_backfill and is_thin(baseline, check.now.baskets):
            opening = f"The baseline had only {counted(baseline['baskets'], 'basket')}, so this run starts"
            baseline = None
            snapshot = self._in_period(step, step.model.given())
        options = step.options.given()
        if baseline and "height" not in options:
            options = json.loads(baseline["chosen"]) | options
        top = getattr(step.options, "top", None) if step.command in COMPARED else None
        if top:
            options["top"] = 0
        whole = _answer(step.command, snapshot, options)
        outcome = Outcome(step, whole, whole, baseline=baseline["baseline_id"] if baseline else None)
        if not check:
            self._check_rows(step, whole, baseline)
        # An earlier period must not settle the model for the later ones that have been run.
        if baseline is None and not (known and self._past.is_backfill):
            outcome.frozen = frozen(step, whole)
            outcome.notes.append(f"{opening} a new baseline.")
            if check:
                # Later runs read the data by the frozen model, which may join more tables.
                check = replace(check, now=health_of(self._in_period(step, outcome.frozen["model"]).lines))
        outcome.health = check.handed_on(self._accepts_data) if check else None
        if has_rules(whole):
            outcome.rules = tracked(whole)
        if step.command in COMPARED:
            outcome.reached = {} if self._has_window else periods.reached(snapshot)
            if baseline:
                outcome.notes += self._compare(outcome, baseline["baseline_id"], snapshot, options)
        whole.conceal(self._job.variables.hidden)
        outcome.shown = whole.best(top) if top else whole
        outcome.seconds = round(time.perf_counter() - started, 3)
        return outcome

    def _checked(self, step: Step, snapshot: Snapshot, baseline: dict[str, Any] | None) -> Check:
        """Look at the step's data before it is mined, and refuse it if something is missing."""
        now = health_of(snapshot.lines)
        if not now.baskets:
            raise DataError(periods.why_empty(snapshot))
        before = self._past.health(step.name, baseline["baseline_id"]) if baseline else None
        given = snapshot.model.given
        end = min(datetime.fromisoformat(str(given.until or self._job.today)).date(), self._job.today)
        start = day_number(datetime.fromisoformat(str(given.since))) if self._has_window else None
        check = Check(now, before, start, day_number(end), self._job.settings)
        self._refuse(check.problems())
        return check

    def _check_rows(self, step: Step, result: Result, baseline: dict[str, Any] | None) -> None:
        """A step on a plain table has no baskets or dates, so only its number of rows can be checked."""
        last = self._past.last_run(step.name, baseline["baseline_id"]) if baseline else None
        if last and last["rows"]:
            self._refuse(list(lost_rows(json.loads(last["rows"]), result.info.get("rows", 0))))

    def _refuse(self, problems: list[str]) -> None:
        if problems and not self._accepts_data:
            with in_toml(False):
                way_out = f"If that is how the shop now is, run once with {settings(accept_data=True)}."
            raise DataError(
                "\n".join(["the data looks wrong, so no result was written.", *problems, way_out])
            )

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
        other = self._past.to_compare_with(step.name, baseline, outcome.reached)
        found = periods.periods(other, snapshot.model, self._has_window) if other else None
        if other is None or found is None:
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
        alerted = self._past.alerted(baseline, other, outcome.reached)
        outcome.comparisons, outcome.alerts = comparison((before, after), earlier, later, alerted)
        rules = pa.concat_tables([earlier, later])
        outcome.keys = keys_of_changes(outcome.comparisons, rules, (before.items, after.items))
        outcome.compared_with = found.run
        noun = "basket" if self._has_window else "added basket"
        if step.command != "rules":
            # These commands leave out the baskets that hold only charges, and the log must give one number.
            before, after = (judge_of(baskets).baskets for baskets in (before, after))
        notes = [f"Compared {counted(after.total, noun)} with the {before.total:,} of run {found.run}."]
        if max(earlier.num_rows, later.num_rows) > MOST_RULES:
            notes.append(f"Only each run's {MOST_RULES:,} commonest rules were compared.")
        return notes


def _misfit(step: Step, snapshot: Snapshot) -> InputError | None:
    """Return why the data does not fit the frozen model, as when a column has been renamed, or None if it does."""
    try:
        if step.options.works_on_baskets:
            health_of(snapshot.lines)
    except InputError as error:
        return error
    return None


def _answer(name: str, snapshot: Snapshot, options: dict[str, Any]) -> Result:
    command = COMMANDS[name]
    run = Run(snapshot, Invocation(snapshot.source.location, snapshot.options))
    return command.answer(run, command.options.of(options))
