"""`run` does every step on one snapshot, and then writes the outputs and the store, whole or not at all."""

from collections.abc import Iterator
from contextlib import ExitStack, suppress
from os import PathLike
from pathlib import Path
from typing import Any

from relmine.deferred import deferred
from relmine.errors import RelmineError
from relmine.jobs import history, store
from relmine.jobs.job import Job, read_job
from relmine.jobs.options import RunOptions
from relmine.jobs.recording import record
from relmine.jobs.results import Changes
from relmine.jobs.steps import Outcome, StepRunner
from relmine.jobs.store import Store
from relmine.options.declare import takes
from relmine.output import files
from relmine.output.console import Console
from relmine.snapshot import Snapshot
from relmine.sources.interrupts import stopping_cleanly
from relmine.sources.locate import locate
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
    job = read_job(path.expanduser())
    period = job.period(str(options.as_of) if options.as_of else None)
    kept = Store(job.store, options.wait)
    if options.check:
        return Changes.none(f"{path} is valid: {counted(len(job.steps), 'step')}.")
    with kept.turn(job.name), stopping_cleanly(), Console(verbose) as console:
        number = kept.begin(_described(job, period))
        console.say(
            f"Run {number} of {job.name}"
            + "".join(f", {key} {day.removesuffix('T00:00:00')}" for key, day in period.items())
            + "."
        )
        try:
            for wanted in (options, *(step.options for step in job.steps)):
                if wanted.into:
                    tables.check(wanted)
            outcomes = list(_steps(job, kept, period, console))
            _deliver(job, kept, number, outcomes)
        except BaseException as error:
            # If the store cannot be written either, the next run marks this one.
            with suppress(Exception), kept.writing() as connection:
                store.finish(
                    connection,
                    number,
                    str(error) if isinstance(error, RelmineError) else type(error).__name__,
                )
            raise
        for step in (step for step in job.steps if step.options.into):
            console.say(f"{step.name}: wrote {tables.described(step.options)}.")
        console.say(f"Stored run {number} in {job.store}.")
    return history.written(history.changes_of(kept, [number], with_notes=not verbose), kept, options)


def _steps(job: Job, kept: Store, period: dict[str, str], console: Console) -> Iterator[Outcome]:
    with Snapshot.opened(locate(job.source), job.model, console, other_periods=True) as snapshot:
        runner = StepRunner(job, kept, snapshot, period)
        for step in job.steps:
            outcome = runner.run(step)
            for note in outcome.shown.info.notes + outcome.notes:
                console.say(f"{step.name}: {note}")
            console.say(
                f"{step.name}: {counted(len(outcome.shown), outcome.shown.noun)} in {outcome.seconds:.1f} s."
            )
            yield outcome


def _deliver(job: Job, kept: Store, number: int, outcomes: list[Outcome]) -> None:
    """The files and tables are complete before the store commits, and take their places after it."""
    with ExitStack() as drafts:
        for outcome in outcomes:
            outcome.shown.changes = outcome.comparisons
            for path, write in outcome.shown.files(outcome.step.options):
                files.remove_drafts(path)
                file = drafts.enter_context(files.replacing(path))
                write(file)
                files.make_durable(file)
        if results := [
            (each.step.options, each.shown.in_order()) for each in outcomes if each.step.options.into
        ]:
            drafts.enter_context(tables.replacing(results))
        with kept.writing() as connection:
            for outcome in outcomes:
                record(connection, job, number, outcome)
            store.finish(
                connection, number, None, max(outcome.whole.info.get("baskets", 0) for outcome in outcomes)
            )
            if job.settings.keep:
                store.retain(connection, job.name, number, job.settings.keep)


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
        "source": locate(job.source).location,
        "settings": {"window": job.settings.window, "keep": job.settings.keep, "steps": steps},
        "version": __version__,
    }
