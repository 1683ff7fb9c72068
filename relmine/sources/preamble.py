"""SQL that is shown to a user starts with what it takes to have the tables that came from files or from Python."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from relmine.sources.duckdb_file import quoted

FRAMES = (
    "The rows came from Python. With `source` as what you gave relmine.connect, run this first:",
    "relmine.register(connection, source)",
)
COPIED = ("This is DuckDB's SQL for a table of another database. Copy that table into DuckDB first.",)


@dataclass(frozen=True)
class Origin:
    """A table that the source does not store has a `select` that reads it, or else `advice` on what to do first."""

    select: str | None = None
    advice: Sequence[str] = ()


def advice_on(path: Path, options: Mapping[str, Any]) -> tuple[str, str]:
    """Say how to make the tables of files that only relmine can read."""
    given = (f"{name}={value!r}" for name, value in options.items() if value)
    arguments = ", ".join(["connection", repr(str(path.absolute())), *given])
    return (
        f"DuckDB alone cannot read {path.name!r} as relmine does. In Python, run this first:",
        f"relmine.register({arguments})",
    )


def named_in(sql: str, origins: Mapping[str, Origin]) -> dict[str, Origin]:
    """Pick the tables that the SQL names. Its text is searched, since a user's own SQL is only text."""
    return {
        name: origin
        for name, origin in origins.items()
        if re.search(rf"(?<!\w){re.escape(quoted(name)[1:-1])}(?!\w)", sql, re.IGNORECASE)
    }


def with_preamble(sql: str, origins: Mapping[str, Origin]) -> str:
    """Put the advice and the steps that read files before the SQL. They open with a comment and end in a blank line."""
    advice = dict.fromkeys(tuple(origin.advice) for origin in origins.values())
    lines = [f"-- {line}" for each in advice for line in each]
    steps = [f"{quoted(name)} AS (\n{origin.select}\n)" for name, origin in origins.items() if origin.select]
    if steps:
        lines += ["-- The first steps read the files as relmine does.", "WITH " + ",\n".join(steps)]
        sql = f"SELECT * FROM ({sql})"
    return "\n".join([*lines, "", sql]) if lines else sql
