"""A run's files and tables take their places only once the run is stored."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from relmine.deferred import deferred
from relmine.jobs.log import Log
from relmine.jobs.outcome import Outcome
from relmine.output import files

tables = deferred("relmine.output.tables")


@contextmanager
def delivering(outcomes: list[Outcome], is_backfill: bool, log: Log) -> Iterator[None]:
    """Draft the files and tables before the block, and put them in their places if it succeeds."""
    if is_backfill:
        log.say("A later period has been run, so this run fills in the history and replaces no output.")
    tabled = [each for each in outcomes if each.step.options.into and not is_backfill]
    with ExitStack() as drafts:
        for outcome in outcomes:
            outcome.shown.changes = outcome.comparisons
            for path, write in outcome.shown.files(outcome.step.options):
                if not (is_backfill and path.exists()):
                    files.remove_drafts(path)
                    file = drafts.enter_context(files.replacing(path))
                    write(file)
                    files.make_durable(file)
        if tabled:
            drafts.enter_context(
                tables.replacing([(each.step.options, each.shown.in_order()) for each in tabled])
            )
        yield
    for outcome in tabled:
        log.event("note", f"wrote {tables.described(outcome.step.options)}.", step=outcome.step.name)
