"""The run store is a DuckDB file that is open only for the moment that a read or a write takes."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa
from filelock import FileLock, Timeout

from relmine.caller import setting
from relmine.errors import InputError, RelmineError
from relmine.migrations import has_branch, refuse_newer, upgrade
from relmine.sources.writing import first_line, opened, opened_or_created

BRANCH = "store"
_OF_A_RUN = ("runs", "steps", "rules", "comparisons", "results")
_STOPPED = "The process was stopped before it had finished."


class Store:
    def __init__(self, path: Path, wait: float | None = None) -> None:
        self.path = path
        self._wait = wait

    @contextmanager
    def turn(self, job: str) -> Iterator[None]:
        """Wait until no other run of the job is going. The system frees the lock of a process that dies."""
        try:
            held = self._lock(job).acquire(self._wait)
        except Timeout:
            raise RelmineError(
                f"another run of {job} is still going (waited {self._wait:g} s). {setting('wait')} waits longer."
            ) from None
        with held:
            yield

    @contextmanager
    def reading(self) -> Iterator[duckdb.DuckDBPyConnection]:
        if not self.path.is_file():
            raise InputError(f"there is no run store {self.path}.")
        with opened(self.path, read_only=True, wait=self._wait) as connection:
            if not has_branch(connection, BRANCH):
                raise InputError(f"{self.path} is not a run store.")
            refuse_newer(connection)
            yield connection

    @contextmanager
    def writing(self) -> Iterator[duckdb.DuckDBPyConnection]:
        """Open the store for one transaction, creating or upgrading it as needed."""
        with self._lock("").acquire(), self._checked() as connection:
            connection.begin()
            upgrade(connection, BRANCH)
            yield connection
            try:
                connection.commit()
            except duckdb.Error as error:
                raise RelmineError(f"cannot write {self.path.name}: {first_line(error)}") from None

    def query(self, sql: str, *values: Any) -> pa.Table:
        with self.reading() as connection:
            return connection.sql(sql, params=list(values)).to_arrow_table()

    def begin(self, run: Mapping[str, Any]) -> int:
        """Record a new run and return its number. It has the job's turn, so any other that is marked as running has died."""
        with self.writing() as connection:
            stale = "UPDATE runs SET status = 'failed', error = ? WHERE job = ? AND status = 'running'"
            connection.execute(stale, [_STOPPED, run["job"]])
            [(number,)] = connection.execute("SELECT coalesce(max(run_id), 0) + 1 FROM runs").fetchall()
            insert(connection, "runs", [{"run_id": number, "status": "running", "started_at": now(), **run}])
        return int(number)

    def as_they_stand(self, runs: pa.Table) -> pa.Table:
        """A run that is marked as running, and whose process is gone, has failed."""
        rows = runs.to_pylist()
        for row in (row for row in rows if row["status"] == "running"):
            try:
                with self._lock(row["job"]).acquire(0):
                    row |= {"status": "failed", "error": _STOPPED}
            except OSError:
                continue
        return pa.Table.from_pylist(rows, runs.schema)

    @contextmanager
    def _checked(self) -> Iterator[duckdb.DuckDBPyConnection]:
        if self.path.exists():
            # Opening a file to write can change it, so one that is not ours is refused from a read.
            with opened(self.path, read_only=True, wait=self._wait) as connection:
                refuse_newer(connection)
                if not has_branch(connection, BRANCH) and connection.execute("SHOW ALL TABLES").fetchall():
                    raise InputError(
                        f"{self.path} holds other tables and is not a run store. Name a new file."
                    )
        with opened_or_created(self.path, self._wait) as connection:
            yield connection

    def _lock(self, job: str) -> FileLock:
        path = self.path.resolve()
        return FileLock(path.with_name(f".{path.name}.{hashlib.sha256(job.encode()).hexdigest()[:8]}.lock"))


def insert(
    connection: duckdb.DuckDBPyConnection, table: str, rows: pa.Table | Sequence[Mapping[str, Any]]
) -> None:
    if not isinstance(rows, pa.Table):
        rows = pa.Table.from_pylist([{key: _plain(value) for key, value in row.items()} for row in rows])
    if rows.num_rows:
        connection.register("incoming", rows)
        connection.execute(f"INSERT INTO {table} BY NAME FROM incoming")


def finish(
    connection: duckdb.DuckDBPyConnection, run: int, error: str | None, baskets: int | None = None
) -> None:
    connection.execute(
        """UPDATE runs SET status = $status, error = $error, baskets = $baskets, finished_at = $now,
           seconds = round(epoch($now - started_at), 3) WHERE run_id = $run""",
        {"status": "failed" if error else "ok", "error": error, "baskets": baskets, "now": now(), "run": run},
    )


def retain(connection: duckdb.DuckDBPyConnection, job: str, run: int, keep: int) -> None:
    """Delete all but the latest successful runs and, where windows overlap, the two that coming runs will be compared with."""
    doomed = connection.execute(
        """WITH ok AS (FROM runs WHERE job = $job AND status = 'ok'), own AS (FROM runs WHERE run_id = $run),
           overlapping AS (SELECT min(ok.run_id) AS run_id FROM ok, own WHERE ok.period_end > own.period_start)
           SELECT run_id FROM runs
           WHERE job = $job AND run_id < (SELECT min(run_id) FROM (FROM ok ORDER BY run_id DESC LIMIT $keep))
           EXCEPT FROM overlapping
           EXCEPT SELECT compared_with FROM steps WHERE run_id = $run AND (FROM overlapping) < $run""",
        {"job": job, "run": run, "keep": keep},
    ).fetchall()
    for table in _OF_A_RUN:
        connection.execute(
            f"DELETE FROM {table} WHERE run_id IN ?", [[number for (number,) in doomed] or [0]]
        )


def now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)


def _plain(value: Any) -> Any:
    return json.dumps(value, ensure_ascii=False, default=str) if isinstance(value, dict) else value
