import json
import signal
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import relmine
from relmine.jobs import notifying
from relmine.jobs.messages import shape_for
from tests.jobs.conftest import KILLER, shop_lines
from tests.support import run

SECRET = "T0K3N-of-the-hook"
NAME = "<!channel> [tea](http://x) & *jam*"


class Hook(BaseHTTPRequestHandler):
    """It gives the server's `answers` in turn, and then takes every message. An answer of None never comes."""

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        status = self.server.answers.pop(0) if self.server.answers else 200
        if status is None:
            self.server.is_closing.wait()
            return
        if status == 200:
            self.server.taken.append(body)
        self.send_response(status)
        self.send_header("Location", "/elsewhere")
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def hook(monkeypatch):
    monkeypatch.setattr(notifying, "BACKOFF_SECONDS", 0)
    with ThreadingHTTPServer(("127.0.0.1", 0), Hook) as server:
        server.answers = []
        server.taken = []
        server.is_closing = threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}/{SECRET}"
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server
        server.is_closing.set()
        server.shutdown()


def job_with_a_change(folder, hook, more=""):
    lines = shop_lines(0, 62, lambda day: {(16, 17): 0.6} if day >= 30 else {})
    folder.holds(lines.replace({"item": {"p16": NAME}}))
    job = folder.runs(f'window = "30 days"\nnotify = "{hook.url}"\n{more}', more="max_length = 2")
    relmine.run(job, as_of="2025-01-31")
    return job


def test_a_change_is_posted_once_in_plain_words_with_both_periods(folder, hook):
    job = job_with_a_change(folder, hook)
    assert hook.taken == []
    for night in ("2025-03-02", "2025-03-02", "2025-03-03"):
        relmine.run(job, as_of=night)
    [message] = hook.taken
    assert (message["job"], message["status"], message["run"]) == ("nightly", "changed", 2)
    assert all(part in message["text"] for part in (NAME, "30 January", "1 March"))


def test_names_stay_text_in_slack_and_teams(folder, hook):
    relmine.run(job_with_a_change(folder, hook, 'notify_format = "slack"'), as_of="2025-03-02")
    folder.store.unlink()
    relmine.run(job_with_a_change(folder, hook, 'notify_format = "teams"'), as_of="2025-03-02")
    slack, teams = hook.taken
    assert "&lt;!channel&gt;" in slack["text"]
    assert "<" not in json.dumps(slack)
    assert {block["text"]["type"] for block in slack["blocks"]} == {"plain_text"}
    runs = [run for block in teams["attachments"][0]["content"]["body"] for run in block["inlines"]]
    assert {each["type"] for each in runs} == {"TextRun"}
    assert NAME in runs[1]["text"]


def test_the_shape_follows_the_host():
    hosts = ("hooks.slack.com", "shop.webhook.office.com", "hooks.slack.com.example.org")
    assert [shape_for(f"https://{host}/a") for host in hosts] == ["slack", "teams", "json"]


def test_a_failure_is_posted_also_where_the_source_is_missing(folder, hook):
    job = job_with_a_change(folder, hook)
    (folder.path / "shop.duckdb").unlink()
    with pytest.raises(relmine.InputError):
        relmine.run(job, as_of="2025-02-01")
    [message] = hook.taken
    assert (message["status"], "there is no file" in message["text"]) == ("failed", True)


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
def test_a_job_that_is_killed_every_night_says_so(folder, hook, number):
    job = job_with_a_change(folder, hook)
    for night in ("2025-02-01", "2025-02-02"):
        point = f"jobs.steps StepRunner.run before {number.value}"
        subprocess.run(
            [sys.executable, "-c", KILLER, point, "run", job, "--as-of", night], capture_output=True
        )
    told = "nightly failed, as of {} February 2025.\nThe process was stopped before it had finished."
    assert [message["text"] for message in hook.taken] == [told.format(1)]
    for night in ("2025-02-03", "2025-02-04"):
        relmine.run(job, as_of=night)
    assert [message["text"] for message in hook.taken] == [told.format(1), told.format(2)]


def test_a_busy_or_silent_webhook_is_tried_again(folder, hook, monkeypatch):
    monkeypatch.setattr(notifying, "TIMEOUT_SECONDS", 1)
    hook.answers += [503, None, 429]
    relmine.run(job_with_a_change(folder, hook), as_of="2025-03-02")
    assert len(hook.taken) == 1


@pytest.mark.parametrize("status", [404, 307])
def test_the_next_run_sends_what_was_not_delivered_and_the_url_stays_secret(folder, hook, status):
    job = job_with_a_change(folder, hook)
    hook.answers.append(status)
    done = run("run", job, "--as-of", "2025-03-02")
    assert (done.returncode, hook.taken, "the next run will send 1 message" in done.stderr) == (0, [], True)
    relmine.run(job, as_of="2025-03-03")
    assert [message["run"] for message in hook.taken] == [2]
    stored = str([folder.query(f"FROM {name}") for (name,) in folder.query("SHOW TABLES")])
    assert SECRET not in done.stdout + done.stderr + stored


def test_a_bad_url_is_not_shown(folder):
    with pytest.raises(relmine.InputError, match="https://") as error:
        relmine.run(folder.runs(f'notify = "ftp://example.org/{SECRET}"'), check=True)
    assert SECRET not in str(error.value)
