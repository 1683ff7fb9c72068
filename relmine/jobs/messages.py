"""A message says in a few plain lines what a run found, or why it failed."""

import hashlib
import html
import json
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self
from urllib.parse import urlsplit

from relmine.output.text import harmless
from relmine.wording import counted, day_text

_MOST_CHANGES = 5
_LONGEST_LINE = 600
_HOSTS = {
    "slack": r"hooks\.slack(-gov)?\.com",
    "teams": r".*\.(webhook\.office\.com|logic\.azure\.com|powerplatform\.com)",
}


class Message(NamedTuple):
    job: str
    run: int
    as_of: str
    status: str
    title: str
    lines: list[str]

    @classmethod
    def of_changes(cls, job: str, run: int, as_of: str, alerts: Sequence[Mapping[str, Any]]) -> Self:
        lines = [row["sentence"] for row in alerts[:_MOST_CHANGES]]
        if rest := len(alerts) - len(lines):
            lines.append(f"`relmine diff` shows {rest:,} more.")
        return cls(job, run, as_of, "changed", f"{job} found {counted(len(alerts), 'change')}.", lines)

    @classmethod
    def of_failure(cls, job: str, run: int, as_of: str, cause: str) -> Self:
        return cls(job, run, as_of, "failed", f"{job} failed, as of {day_text(as_of)}.", cause.splitlines())

    @property
    def subject(self) -> str:
        """A retry of the same period gives a message with the same subject, which is not sent again."""
        return hashlib.sha256(json.dumps([self.as_of, self.status, self.lines]).encode()).hexdigest()[:16]

    def body(self, shape: str) -> dict[str, Any]:
        """Return what to post. Names from the data stay text: they can neither link nor mention anyone."""
        title, *lines = (harmless(text)[:_LONGEST_LINE] for text in (self.title, *self.lines))
        text = "\n".join([title, *lines])
        if shape == "slack":
            blocks = [{"type": "section", "text": _slack_text(line)} for line in (title, *lines) if line]
            return {
                "text": html.escape(text, quote=False),
                "mrkdwn": False,
                "parse": "none",
                "blocks": blocks,
            }
        if shape == "teams":
            card = {
                "type": "AdaptiveCard",
                "version": "1.2",
                "body": [_teams_text(line) for line in (title, *lines)],
            }
            attachment = {"contentType": "application/vnd.microsoft.card.adaptive", "content": card}
            return {"type": "message", "attachments": [attachment]}
        return self._asdict() | {"text": text}


def shape_for(url: str) -> str:
    host = urlsplit(url).hostname or ""
    return next((shape for shape, pattern in _HOSTS.items() if re.fullmatch(pattern, host)), "json")


def _slack_text(line: str) -> dict[str, Any]:
    return {"type": "plain_text", "text": html.escape(line, quote=False), "emoji": False}


def _teams_text(line: str) -> dict[str, Any]:
    """Unlike a text block, a text run is not read as Markdown."""
    return {"type": "RichTextBlock", "inlines": [{"type": "TextRun", "text": line}]}
