"""Spelling out a command that a user can paste."""

import shlex
from dataclasses import dataclass, replace

from relmine.options.declare import Options
from relmine.options.source import ConnectOptions


@dataclass(frozen=True)
class Invocation:
    location: str | None
    """None where the source is a Python object."""
    connection: ConnectOptions

    def with_item(self, item: str | None) -> "Invocation":
        return replace(self, connection=replace(self.connection, item=item, label=None)) if item else self

    def text(self, command: str, options: Options) -> str:
        if self.location:
            words = [command, self.location, *self.connection.arguments(), *options.arguments()]
            return f"relmine {shlex.join(words)}" + "  # with the password for ***" * ("***" in self.location)
        connection, own = (
            [f"{k}={v!r}" for k, v in each.given().items()] for each in (self.connection, options)
        )
        return f"relmine.connect({', '.join(['source', *connection])}).{command}({', '.join(own)})"
