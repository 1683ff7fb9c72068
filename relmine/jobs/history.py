"""`runs` and `diff` read only the store."""

import json
from dataclasses import replace
from os import PathLike
from typing import Any, TypeVar

from relmine.errors import InputError
from relmine.jobs.evidence import with_evidence
from relmine.jobs.keys import with_keys
from relmine.jobs.names import name_among
from relmine.jobs.options import DiffOptions, RunsOptions, StoreOptions
from relmine.jobs.results import Changes, Listing
from relmine.jobs.store import Store
from relmine.options.declare import takes
from relmine.options.output import OutputOptions
from relmine.options.types import user_path
from relmine.output.result import Info, Result
from relmine.wording import listed, suggestion

Read = TypeVar("Read", bound=Result)

_RUNS = """
SELECT run_id AS run, job, status, date_trunc('second', started_at) AS started_at, seconds, period_end::DATE AS as_of, baskets,
       (SELECT count(DISTINCT rule_id) FROM comparisons c WHERE c.run_id = runs.run_id AND alert) AS alerts, error
FROM runs WHERE job = coalesce(?, job) AND run_id = coalesce(?, run_id) ORDER BY run_id"""
_LATEST = """
SELECT arg_max(run_id, (least(period_end, date_trunc('day', started_at) + INTERVAL 1 DAY), run_id)) FROM runs
WHERE status = 'ok' AND job = coalesce(?, job) AND run_id = coalesce(?, run_id) GROUP BY job"""
_STEPS = """
SELECT step, command, row_count AS rows, baskets, seconds, compared_with, output
FROM steps WHERE run_id = ? ORDER BY rowid"""
# A run counts the rules of the run that it is compared with too, so a history has no gap at a threshold.
_RULE = """
WITH seen AS (
    SELECT run_id, step, rule_id, rule, true AS listed, count, support, confidence, lift FROM rules
    UNION ALL
    SELECT run_id, step, rule_id, rule, false, count_after, support_after, confidence_after, lift_after
    FROM comparisons ANTI JOIN rules USING (run_id, step, rule_id))
SELECT run_id AS run, coalesce(period_end, started_at)::DATE AS as_of, seen.* EXCLUDE (run_id)
FROM seen JOIN runs USING (run_id)
WHERE job = coalesce($1, job) AND rule_id IN (SELECT rule_id FROM rules WHERE rule_id = $2 OR lower(rule) = lower($2))
ORDER BY 2, run_id, step"""
# Two steps on the same baskets, such as `discover` and `report`, find the same change.
_CHANGES = """
SELECT change, c.* EXCLUDE (change, run_id, rule), job, run_id AS run, compared_with
FROM comparisons c JOIN runs USING (run_id) JOIN steps USING (run_id, step)
WHERE run_id IN ? AND change IS NOT NULL
QUALIFY row_number() OVER (PARTITION BY run_id, rule_id, count_before, count_after ORDER BY alert DESC, step) = 1
ORDER BY job, step, abs(z) DESC, rule_id"""
_KEPT = """
SELECT run_id, step, info -> $2 AS kept FROM steps
WHERE run_id IN $1 AND json_type(info, $2) = 'OBJECT'"""


@takes(RunsOptions)
def runs(store: str | PathLike[str], options: RunsOptions) -> Result:
    """List a store's runs, or one run's steps, or one rule in every run.

    Parameters
    ----------
    store
        The job's run store.
    """
    kept = _store_at(store)
    options = replace(options, job=_job_named(kept, options.job))
    return written(_in_order(_listing(kept, options), options), kept, options)


def _listing(kept: Store, options: RunsOptions) -> Result:
    listing = kept.as_they_stand(kept.query(_RUNS, options.job, options.run))
    if not listing.num_rows and (options.job or options.run):
        raise _no_such_run(kept, options.job, options.run)
    if options.rule:
        text = " → ".join(side.strip() for side in options.rule.replace("->", "→").split("→"))
        found = kept.query(_RULE, options.job, text)
        if not found.num_rows:
            known = kept.query("SELECT DISTINCT rule FROM rules LIMIT 5000")[0].to_pylist()
            raise InputError(f"no run has the rule {text!r}.{suggestion(text, known)}")
        return Listing(found, Info(notes=[]))
    if options.run is None:
        return Listing(listing, Info(notes=[]))
    [run] = kept.query("FROM runs WHERE run_id = ?", options.run).to_pylist()
    run |= listing.select(["status", "error"]).to_pylist()[0] | {"settings": json.loads(run["settings"])}
    heading = f"Run {options.run} of {run['job']}, {run['started_at']:%Y-%m-%d %H:%M} UTC: {run['status']}. {run['error'] or ''}"
    return Result(
        kept.query(_STEPS, options.run),
        Info(run, notes=[heading.strip(), *_notes(kept, [options.run])]),
    )


@takes(DiffOptions)
def diff(store: str | PathLike[str], options: DiffOptions) -> Changes:
    """Return what changed in each job's latest successful run, or in the given one.

    Parameters
    ----------
    store
        The job's run store.
    """
    kept = _store_at(store)
    options = replace(options, job=_job_named(kept, options.job))
    numbers = kept.query(_LATEST, options.job, options.run)[0].to_pylist()
    if not numbers:
        raise _no_such_run(kept, options.job, options.run)
    return written(_in_order(changes_of(kept, numbers, with_notes=True), options), kept, options)


def written(result: Read, kept: Store, options: OutputOptions) -> Read:
    """Write a result that was read from the store to the file that the options name, if any."""
    result.sources = [kept.path]
    result.write_files(options)
    return result


def changes_of(kept: Store, numbers: list[int], with_notes: bool) -> Changes:
    notes = _notes(kept, numbers, "comparison") if with_notes else []
    changes = with_evidence(kept.query(_CHANGES, numbers), _from_info(kept, numbers, "evidence"), kept)
    changes = with_keys(changes, _from_info(kept, numbers, "changed_keys"))
    [(compared,)] = kept.rows("SELECT count(compared_with) > 0 FROM steps WHERE run_id IN ?", numbers)
    return Changes(changes, Info(runs=sorted(numbers), compared=compared, notes=notes))


def _from_info(kept: Store, numbers: list[int], key: str) -> dict[tuple[int, str], Any]:
    """Return one entry of the info of each of these runs' steps that has it."""
    steps = kept.query(_KEPT, numbers, key).to_pylist()
    return {(step["run_id"], step["step"]): json.loads(step["kept"]) for step in steps}


def _in_order(result: Read, options: StoreOptions) -> Read:
    return result.sort(options.sort) if options.sort else result


def _store_at(location: str | PathLike[str]) -> Store:
    if (path := user_path(location)).suffix == ".toml":
        raise InputError(f"{path} is a job file. Name the file that its `store` gives.")
    return Store(path)


def _jobs(kept: Store) -> list[str]:
    return [job for (job,) in kept.rows("SELECT DISTINCT job FROM runs ORDER BY job")]


def _job_named(kept: Store, given: str | None) -> str | None:
    return given and name_among(_jobs(kept), given)


def _notes(kept: Store, numbers: list[int], key: str = "notes") -> list[str]:
    steps = kept.query(
        "SELECT step, info -> ? AS notes FROM steps WHERE run_id IN ? ORDER BY rowid", key, numbers
    ).to_pylist()
    return [f"{step['step']}: {note}" for step in steps for note in json.loads(step["notes"] or "[]")]


def _no_such_run(kept: Store, job: str | None, run: int | None) -> InputError:
    jobs = _jobs(kept)
    if job and job not in jobs:
        return InputError(f"the store has no job {job!r}. It has {listed(jobs) or 'none'}.")
    if run and not kept.rows("SELECT 1 FROM runs WHERE run_id = ?", run):
        return InputError(f"the store has no run {run}. `relmine runs` lists those that it keeps.")
    return InputError(
        f"the store has no successful run {run or 'yet'}. `relmine runs` lists those that it keeps."
    )
