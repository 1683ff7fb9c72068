"""A job file is read and checked as a whole before any work starts."""

import hashlib
import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from datetime import date, datetime
from itertools import chain, count
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from dateutil.relativedelta import relativedelta

from relmine.api import COMMANDS
from relmine.commands import CommandOptions
from relmine.deferred import deferred
from relmine.errors import InputError
from relmine.jobs.options import JobOptions
from relmine.jobs.variables import Variables
from relmine.options.declare import Options
from relmine.options.source import ConnectOptions, FileOptions
from relmine.options.toml import overruled, read_toml, reading, with_saved_model
from relmine.options.types import user_path
from relmine.output import files
from relmine.sources.files import paths
from relmine.sources.locate import is_url, locate
from relmine.wording import listed, suggestion

tables = deferred("relmine.output.tables")

_PATHS = (
    "source",
    "store",
    "model",
    "with_files",
    "with",
    "output",
    "test",
    "save",
    "apply",
    "plot",
    "into",
    "measure",
)
# One snapshot serves every step, so only the job can say how it is read.
_FOR_THE_WHOLE_JOB = (
    "with_files",
    "model",
    *(declared.name for declared in fields(FileOptions) if declared.name != "layout"),
)


@dataclass(frozen=True)
class Step:
    name: str
    command: str
    options: CommandOptions
    model: ConnectOptions

    @property
    def fingerprint(self) -> str:
        """This is a hash of whatever gives the step's rules their meaning."""
        model = replace(self.model, engine="auto", memory_limit=None).given()
        model["with_files"] = [Path(name).name for name in self.model.with_files]
        return hashlib.sha256(json.dumps([self.command, model], sort_keys=True).encode()).hexdigest()


@dataclass(frozen=True)
class Job:
    name: str
    source: str
    store: Path
    settings: JobOptions
    model: ConnectOptions
    steps: list[Step]
    variables: Variables

    def written(self) -> list[Path]:
        """Return the store and every file that a step asks for."""
        return [self.store, *(path for step in self.steps for path in step.options.written())]

    @property
    def today(self) -> date:
        return datetime.now(ZoneInfo(self.model.timezone or "UTC")).date()

    def period(self, as_of: str | None) -> dict[str, str]:
        """Return the run's period as values of `since` and `until`."""
        if self.settings.window is None and as_of is None:
            return {}
        until = self.model.moment(as_of or self.today.isoformat())
        if self.settings.window is None:
            return {"until": until.isoformat()}
        amount, unit = self.settings.window.split()
        length: dict[str, Any] = {unit: int(amount)}
        try:
            return {"since": (until - relativedelta(**length)).isoformat(), "until": until.isoformat()}
        except (ValueError, OverflowError):
            raise InputError(f"a window of {self.settings.window} starts before the year 1.") from None


def read_job(path: Path, variables: Variables) -> Job:
    """Read and check the job file. Its source may be missing, which is for a run to report."""
    values = read_toml(path)
    with reading(str(path)):
        values = _expanded(values, path.parent, "", variables)
        _check_keys(values, [JobOptions], ["model", "steps"])
        model = values.pop("model", {})
        steps = values.pop("steps", [])
        if values.get("notify"):
            variables.keep_secret(str(values["notify"]))
        settings = JobOptions.of(values)
        if not (settings.name and settings.source and settings.store):
            raise InputError(
                f"{listed(key for key in ('name', 'source', 'store') if not values.get(key))} must be given."
            )
        if not (steps and isinstance(steps, list) and all(isinstance(step, dict) for step in steps)):
            raise InputError("give one or more [[steps]], each with a command.")
        with reading("[model]"):
            connection = with_saved_model(
                ConnectOptions.of(model if isinstance(model, dict) else {"model": model})
            )
        job = Job(settings.name, settings.source, Path(settings.store), settings, connection, [], variables)
        for number, step in enumerate(steps, start=1):
            with reading(f"step {number}"):
                job.steps.append(_step(step, job))
        _check_files(job, path)
        _check_tables(job)
    return job


def _step(values: dict[str, Any], job: Job) -> Step:
    command = values.get("command")
    if not isinstance(command, str) or command not in COMMANDS:
        hint = suggestion(str(command), COMMANDS) or f" Choose {listed(COMMANDS, 'or', most=20)}."
        raise InputError(
            f"command cannot be {command!r}.{hint}" if command else f"command must be given.{hint}"
        )
    declared = COMMANDS[command].options
    known = ConnectOptions.spellings() | declared.spellings()
    values = {known[key].name if key in known else key: value for key, value in values.items()}
    _check_keys(values, [declared, ConnectOptions], ["command", "name"])
    if shared := [key for key in _FOR_THE_WHOLE_JOB if key in values]:
        raise InputError(f"{shared[0]} belongs under [model].")
    options = declared.of({each.name: values.pop(each.name, None) for each in fields(declared)})
    model = overruled(
        job.model, ConnectOptions.of({each.name: values.get(each.name) for each in fields(ConnectOptions)})
    )
    if test := options.given().get("test"):
        locate(test)
    if job.settings.window and (model.since or model.until):
        raise InputError("window sets since and until. Give one or the other.")
    taken = [step.name for step in job.steps]
    numbered = (f"{command}_{number}" for number in count(2))
    name = str(values.get("name") or next(each for each in chain([command], numbered) if each not in taken))
    if name in taken:
        raise InputError(f"another step has the name {name!r}.")
    files.format_of(options)
    return Step(name, command, options, model)


def _check_keys(values: Mapping[str, Any], groups: list[type[Options]], also: list[str]) -> None:
    known = [*also, *(declared.name for group in groups for declared in fields(group))]
    for key in values:
        if key not in known:
            raise InputError(f"there is no key {key!r}.{suggestion(key, known)}")


def _check_files(job: Job, job_file: Path) -> None:
    source = Path(job.source).resolve()
    read = []
    with suppress(InputError):
        read = locate(job.source).files(job.model)
    written = job.written()
    for index, path in enumerate(written):
        files.check_target(path, [job_file, *read])
        if path.resolve() in [other.resolve() for other in written[:index]]:
            raise InputError(f"{path} would be written twice.")
        if paths.would_read(source, path):
            raise InputError(f"{path} is in the source folder, where the next run would read it as a table.")


def _check_tables(job: Job) -> None:
    taken: list[tuple[Any, Any]] = []
    for step in (step for step in job.steps if step.options.into):
        with reading(f"step {step.name}"):
            database, name = tables.place_of(step.options)
        if database.address in [path.resolve() for path in job.written()]:
            raise InputError(f"{database.address} is the store or an output. Give `into` another database.")
        if any(database == other and name.may_be(known) for other, known in taken):
            raise InputError(f"{tables.described(step.options)} would be written twice.")
        taken.append((database, name))


def _expanded(value: Any, home: Path, key: str, variables: Variables) -> Any:
    """Fill in the environment's variables, and make paths relative to the job file."""
    if isinstance(value, dict):
        return {name: _expanded(own, home, name, variables) for name, own in value.items()}
    if isinstance(value, list):
        return [_expanded(own, home, key, variables) for own in value]
    if not isinstance(value, str):
        return value
    text = variables.expanded(value, key)
    return str(home / user_path(text)) if key in _PATHS and text and not is_url(text) else text
