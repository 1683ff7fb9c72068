"""The run store is a DuckDB file that is open only for the moment that a read or a write takes."""

import hashlib
import json
import os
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
# Most BI tools have DuckDB 1, which opens only files of its own time.
_FORMAT = "v1.0.0"
_PRIVATE = 0o600
STOPPED = "The process was stopped before it had finished."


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

    def rows(self, sql: str, *values: Any) -> list[tuple[Any, ...]]:
        with self.reading() as connection:
            return connection.execute(sql, list(values)).fetchall()

    def begin(self, run: Mapping[str, Any]) -> int:
        """Record a new run and return its number. It has the job's turn, so any other that is marked as running has died."""
        with self.writing() as connection:
            stale = "UPDATE runs SET status = 'failed', error = ? WHERE job = ? AND status = 'running'"
            connection.execute(stale, [STOPPED, run["job"]])
            [(number,)] = connection.execute("SELECT coalesce(max(run_id), 0) + 1 FROM runs").fetchall()
            insert(connection, "runs", [{"run_id": number, "status": "running", "started_at": now(), **run}])
        return int(number)

    def as_they_stand(self, runs: pa.Table) -> pa.Table:
        """A run that is marked as running, and whose process is gone, has failed."""
        rows = runs.to_pylist()
        for row in (row for row in rows if row["status"] == "running"):
            try:
                with self._lock(row["job"]).acquire(0):
                    row |= {"status": "failed", "error": STOPPED}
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
        with _permissions_of(self.path), opened_or_created(self.path, self._wait, _FORMAT) as connection:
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
    if error:
        # Whatever the run noted before it failed has reached nobody, and is no ground for the next run.
        connection.execute("DELETE FROM alerts WHERE run_id = ?", [run])
        connection.execute("DELETE FROM messages WHERE run_id = ? AND delivered_at IS NULL", [run])
        connection.execute("DELETE FROM baselines WHERE first_run = ?", [run])


def retain(connection: duckdb.DuckDBPyConnection, job: str, run: int, keep: int) -> None:
    """Delete all but the runs of the latest periods, this one, and those that coming runs will be compared with.

    A failed run stays until `keep` good ones have come after it.
    """
    doomed = connection.execute(
        """WITH ok AS (FROM runs WHERE job = $job AND status = 'ok'),
           latest AS (FROM ok ORDER BY as_of DESC, run_id DESC LIMIT $keep),
           newest AS (FROM latest ORDER BY as_of DESC, run_id DESC LIMIT 1)
           SELECT run_id FROM runs
           WHERE job = $job AND run_id <> $run
             AND (status = 'ok' OR (SELECT count(*) FROM ok WHERE ok.run_id > runs.run_id) >= $keep)
           EXCEPT SELECT run_id FROM latest
           EXCEPT SELECT arg_min(ok.run_id, ok.period_end) FROM ok, newest WHERE ok.period_end > newest.period_start
           EXCEPT SELECT compared_with FROM steps SEMI JOIN newest USING (run_id)""",
        {"job": job, "run": run, "keep": keep},
    ).fetchall()
    for table in _OF_A_RUN:
        connection.execute(
            f"DELETE FROM {table} WHERE run_id IN ?", [[number for (number,) in doomed] or [0]]
        )


@contextmanager
def _permissions_of(path: Path) -> Iterator[None]:
    """Give the files that DuckDB creates, such as its log, the store's permissions. A new store is its owner's alone."""
    before = os.umask(0o077 & ~(path.stat().st_mode if path.exists() else _PRIVATE))
    try:
        yield
    finally:
        os.umask(before)


def now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)


def _plain(value: Any) -> Any:
    return json.dumps(value, ensure_ascii=False, default=str) if isinstance(value, dict) else value
