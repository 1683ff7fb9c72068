"""A job's log is lines for people, or one JSON event to a line. It shows no variable's value."""

import json
import sys
from datetime import UTC, datetime
from typing import Any

from relmine.jobs.variables import Variables
from relmine.output.console import Console


class Log(Console):
    def __init__(self, verbose: bool, is_json: bool) -> None:
        super().__init__(verbose)
        self.variables = Variables()
        self.context: dict[str, Any] = {}
        """Every event has these fields."""
        self._is_json = is_json

    def say(self, text: str) -> None:
        self.event("note", text)

    def event(self, name: str, text: str, **fields: Any) -> None:
        """Log an event. People are shown only its text, and its step."""
        text = self.variables.hidden(text)
        if self._is_json:
            moment = datetime.now(UTC).isoformat(timespec="seconds")
            event = {"time": moment, "event": name, **self.context, **fields, "message": text}
            print(json.dumps(event, default=str), file=sys.stderr, flush=True)
        else:
            super().say(f"{fields['step']}: {text}" if "step" in fields else text)

    def _show_bar(self) -> None:
        if not self._is_json:
            super()._show_bar()
