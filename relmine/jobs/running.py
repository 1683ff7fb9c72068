"""`run` does every step on one snapshot, and then writes the outputs and the store, whole or not at all."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, time, timedelta
from os import PathLike
from pathlib import Path
from typing import Any

from relmine.caller import in_toml
from relmine.deferred import deferred
from relmine.errors import RelmineError
from relmine.infer.rehearsal import Period
from relmine.jobs import history, notifying, store
from relmine.jobs.delivering import delivering
from relmine.jobs.job import Job, read_job
from relmine.jobs.log import Log
from relmine.jobs.messages import Message
from relmine.jobs.names import stored_name
from relmine.jobs.options import RunOptions
from relmine.jobs.outcome import Outcome
from relmine.jobs.past import Past
from relmine.jobs.recording import record
from relmine.jobs.results import Changes
from relmine.jobs.steps import StepRunner
from relmine.jobs.store import Store
from relmine.options.declare import takes
from relmine.options.toml import reading
from relmine.options.types import user_path
from relmine.output.changes import shown_changes
from relmine.snapshot import Snapshot
from relmine.sources.interrupts import stopping_cleanly
from relmine.sources.locate import locate
from relmine.sources.passwords import masked
from relmine.version import __version__
from relmine.wording import counted

tables = deferred("relmine.output.tables")


@takes(RunOptions)
def run(job: str | PathLike[str], options: RunOptions) -> Changes:
    """Run a job, and return what changed.

    Parameters
    ----------
    job
        The job's TOML file.
    """
    return run_job(Path(job), options, verbose=False)


def run_job(path: Path, options: RunOptions, verbose: bool) -> Changes:
    """Run the job. No error that leaves here shows a variable's value."""
    with Log(verbose, options.log_format == "json") as log:
        try:
            job = read_job(user_path(path), log.variables)
            if options.check:
                with reading(f"{path}: source"):
                    locate(job.source)
                return Changes.none(f"{path} is valid: {counted(len(job.steps), 'step')}.")
            kept = Store(job.store, options.wait)
            job = _with_stored_names(job, kept)
            with kept.turn(job.name), stopping_cleanly():
                number = _run(job, kept, options, log)
            changes = history.changes_of(kept, [number], with_notes=not verbose)
            for row in changes if options.log_format == "json" else ():
                log.event(
                    "change",
                    row["sentence"],
                    **{name: row[name] for name in ("step", "rule_id", "change", "alert")},
                )
            return history.written(changes, kept, options)
        except BaseException as error:
            cause = _cause(error, log)
            if options.log_format == "json":
                log.event("failed", cause)
            if isinstance(error, RelmineError | OSError):
                raise (type(error) if isinstance(error, RelmineError) else RelmineError)(cause) from None
            raise


def _with_stored_names(job: Job, kept: Store) -> Job:
    """Return the job with names that hold no variable's value."""
    written = job.variables.as_written
    if all(written(name) == name for name in (job.name, *(step.name for step in job.steps))):
        return job
    # Opened to write, the store is made if this is the first run.
    with kept.writing() as connection:
        known = connection.execute("SELECT DISTINCT job, step FROM runs JOIN steps USING (run_id)").fetchall()
    name = stored_name(job.name, written(job.name), {own for own, _ in known})
    known_steps = {step for own, step in known if own == name}
    steps = [
        replace(step, name=stored_name(step.name, written(step.name), known_steps)) for step in job.steps
    ]
    return replace(job, name=name, steps=steps)


def _run(job: Job, kept: Store, options: RunOptions, log: Log) -> int:
    period = job.period(str(options.as_of) if options.as_of else None)
    tomorrow = datetime.combine(job.today + timedelta(days=1), time())
    as_of = min(datetime.fromisoformat(period["until"]), tomorrow) if period else tomorrow
    day = period.get("until", job.today.isoformat())[:10]
    number = kept.begin(_described(job, period) | {"as_of": as_of})
    log.context = {"job": job.name, "run": number}
    span = "".join(f", {key} {moment.removesuffix('T00:00:00')}" for key, moment in period.items())
    log.event("started", f"Run {number} of {job.name}{span}.", **period)
    past = Past(kept, job.name, as_of, period.get("since"))
    tells = bool(job.settings.notify) and not past.is_backfill
    try:
        # Whatever stopped an earlier run may stop this one too, so it is told of first.
        if tells and notifying.enqueue_stopped(job, kept):
            _notify(job, kept, log)
        for wanted in (options, *(step.options for step in job.steps)):
            if wanted.into:
                tables.check(wanted)
        # The options of a model and of a step are keys of the job file, also when the job is run from a shell.
        with (
            in_toml(),
            Snapshot.opened(locate(job.source), job.model, log, _reach(job, past, period)) as snapshot,
        ):
            runner = StepRunner(job, kept, past, snapshot, period, options.accept_data)
            outcomes = [_logged(runner.run(step), log) for step in job.steps]
        with delivering(outcomes, past.is_backfill, log), kept.writing() as connection:
            for outcome in outcomes:
                record(connection, job, number, as_of, outcome)
            store.finish(
                connection, number, None, max(each.whole.info.get("baskets", 0) for each in outcomes)
            )
            if tells and (alerts := _alerts(outcomes)):
                notifying.enqueue(connection, Message.of_changes(job.name, number, day, alerts))
            if job.settings.keep:
                store.retain(connection, job.name, number, job.settings.keep)
    except BaseException as error:
        # If the store cannot be written either, the next run marks this one.
        tells = tells and isinstance(error, Exception)
        with suppress(Exception), kept.writing() as connection:
            store.finish(connection, number, _cause(error, log))
            if tells:
                notifying.enqueue(connection, Message.of_failure(job.name, number, day, _cause(error, log)))
        if tells:
            _notify(job, kept, log)
        raise
    if tells:
        _notify(job, kept, log)
    log.event(
        "finished", f"Stored run {number} in {job.store}.", alerts=sum(len(each.alerts) for each in outcomes)
    )
    return number


def _reach(job: Job, past: Past, period: dict[str, str]) -> Period:
    """Return the period whose lines the run needs. A step's first run reads them all, to settle its model."""
    starts = [past.needed_since(step) if step.options.works_on_baskets else None for step in job.steps]
    if None in starts:
        return None, None
    return min(filter(None, starts)).isoformat(), period["until"]


def _alerts(outcomes: list[Outcome]) -> list[Mapping[str, Any]]:
    """Return the changes that are news, the largest first. Two steps on the same baskets find the same one."""
    compared = (each.comparisons for each in outcomes if each.alerts and each.comparisons)
    rows = {row["rule_id"]: row for table in compared for row in table.to_pylist() if row["alert"]}
    return shown_changes(rows.values(), None).rows


def _logged(outcome: Outcome, log: Log) -> Outcome:
    name = outcome.step.name
    for note in outcome.shown.info.notes + outcome.notes:
        log.event("note", note, step=name)
    text = f"{counted(len(outcome.shown), outcome.shown.noun)} in {outcome.seconds:.1f} s."
    log.event("step", text, step=name, rows=len(outcome.shown), seconds=outcome.seconds)
    return outcome


def _notify(job: Job, kept: Store, log: Log) -> None:
    # A message that stays in the store is sent by the next run, so no trouble here fails this one.
    with suppress(RelmineError, OSError):
        for text in notifying.send_waiting(job, kept):
            log.event("notified", text)


def _cause(error: BaseException, log: Log) -> str:
    """Describe the error. The text of one that we do not know could hold anything, so it is only named."""
    if not isinstance(error, Exception):
        return store.STOPPED
    if isinstance(error, OSError) and error.strerror:
        return str(
            log.variables.hidden(
                f"{error.strerror}: {error.filename}." if error.filename else f"{error.strerror}."
            )
        )
    return str(log.variables.hidden(str(error))) if isinstance(error, RelmineError) else type(error).__name__


def _described(job: Job, period: dict[str, str]) -> dict[str, Any]:
    steps = [
        {
            "name": step.name,
            "command": step.command,
            "model": step.model.given(),
            "output": step.options.output,
        }
        | {name: value for name, value in step.options.given().items() if name != "test"}
        | ({"into": tables.location_of(step.options)} if step.options.into else {})
        for step in job.steps
    ]
    return {
        "job": job.name,
        "period_start": period.get("since"),
        "period_end": period.get("until"),
        "source": masked(job.variables.hidden(job.source)),
        "settings": job.variables.hidden(
            {"window": job.settings.window, "keep": job.settings.keep, "steps": steps}
        ),
        "version": __version__,
    }
