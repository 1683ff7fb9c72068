"""A note can give a whole command that the user can paste."""

import shlex
from dataclasses import dataclass, replace

from relmine.caller import shell_words
from relmine.options.output import OutputOptions
from relmine.options.source import ConnectOptions


@dataclass(frozen=True)
class Invocation:
    """This is how the user named the source and its model. `location` is None for a Python object."""

    location: str | None
    connection: ConnectOptions

    def with_item(self, item: str | None) -> "Invocation":
        return replace(self, connection=replace(self.connection, item=item, label=None)) if item else self

    def text(self, command: str, options: OutputOptions) -> str:
        """Return the command for a shell or, where the source is a Python object, for Python."""
        model = self.connection.given()
        own = replace(options, output=None, format=None, into=None, into_table=None).given()
        if not self.location:
            return f"relmine.connect({', '.join(['source', *_keywords(model)])}).{command}({', '.join(_keywords(own))})"
        line = shlex.join(["relmine", command, self.location, *shell_words(**model), *shell_words(**own)])
        return f"{line}  # with the password for ***" if "***" in self.location else line


def _keywords(values: dict[str, object]) -> list[str]:
    return [f"{name}={value!r}" for name, value in values.items()]
