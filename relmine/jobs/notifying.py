"""Messages wait in the store until the job's webhook has taken them."""

import json
from collections.abc import Iterator
from typing import Any

import duckdb

from relmine.deferred import deferred
from relmine.jobs.job import Job
from relmine.jobs.messages import Message, shape_for
from relmine.jobs.store import STOPPED, Store, insert, now
from relmine.wording import counted

requests = deferred("requests")

TIMEOUT_SECONDS = 10.0
BACKOFF_SECONDS = 1.0
_RETRIES = 3
_BUSY = (408, 429, 500, 502, 503, 504)
_WAITING = "SELECT subject, content FROM messages WHERE job = ? AND delivered_at IS NULL ORDER BY run_id"
_STOPPED_RUNS = """
SELECT run_id, coalesce(period_end, started_at)::DATE FROM runs
WHERE job = $1 AND error = $2 AND run_id NOT IN (SELECT run_id FROM messages)
  AND NOT EXISTS (
    FROM runs good WHERE job = $1 AND status = 'ok' AND (good.as_of, good.run_id) > (runs.as_of, runs.run_id))"""


def enqueue(connection: duckdb.DuckDBPyConnection, message: Message) -> None:
    known = "SELECT 1 FROM messages WHERE job = ? AND subject = ?"
    if not connection.execute(known, [message.job, message.subject]).fetchall():
        row = {
            "run_id": message.run,
            "job": message.job,
            "subject": message.subject,
            "content": message._asdict(),
        }
        insert(connection, "messages", [row])


def enqueue_stopped(job: Job, store: Store) -> bool:
    """Speak for the runs that were killed and have not been made good, and tell whether there are any."""
    stopped = store.rows(_STOPPED_RUNS, job.name, STOPPED)
    for run, day in stopped:
        with store.writing() as connection:
            enqueue(connection, Message.of_failure(job.name, run, str(day), STOPPED))
    return bool(stopped)


def send_waiting(job: Job, store: Store) -> Iterator[str]:
    """Post the waiting messages, oldest first, and yield what to tell the log. Nothing names the URL."""
    url = str(job.settings.notify)
    waiting = store.query(_WAITING, job.name).to_pylist()
    for sent, row in enumerate(waiting):
        message = Message(**json.loads(row["content"]))
        if failure := _post(url, message.body(job.settings.notify_format or shape_for(url))):
            yield f"The webhook {failure}, so the next run will send {counted(len(waiting) - sent, 'message')}."
            return
        with store.writing() as connection:
            delivered = "UPDATE messages SET delivered_at = ? WHERE job = ? AND subject = ?"
            connection.execute(delivered, [now(), job.name, row["subject"]])
        yield f"Sent the message of run {message.run}."


def _post(url: str, body: dict[str, Any]) -> str | None:
    """Return why the body was not taken, or None if it was."""
    retry = requests.adapters.Retry(
        _RETRIES,
        allowed_methods=["POST"],
        status_forcelist=_BUSY,
        backoff_factor=BACKOFF_SECONDS,
        raise_on_status=False,
        respect_retry_after_header=False,
    )
    with requests.Session() as session:
        session.get_adapter(url).max_retries = retry
        try:
            # A redirect would hand the message to an address that the job file does not name.
            with session.post(
                url, json=body, timeout=TIMEOUT_SECONDS, allow_redirects=False, stream=True
            ) as answer:
                return (
                    None if 200 <= answer.status_code < 300 else f"answered with status {answer.status_code}"
                )
        except requests.RequestException as error:
            return f"could not be reached ({type(error).__name__})"
