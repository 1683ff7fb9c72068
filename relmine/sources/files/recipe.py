"""The steps that made a file's table are written down as one SELECT, which a user can run without relmine."""

import re
import uuid

_HELD = re.compile(r"relmine_[0-9a-f]{32}")


def private_name() -> str:
    """Return a name for a table of our own, which no text in a file has."""
    return f"relmine_{uuid.uuid4().hex}"


class Recipe:
    """A recipe has the query behind each held table."""

    def __init__(self) -> None:
        self.queries: dict[str, str] = {}
        self.private: list[str] = []
        """These names of views and folders mean nothing once the files have been read."""
        self.originals: dict[str, str] = {}
        """This maps the path of a copy to that of its file, both as SQL, where DuckDB reads the two alike."""

    def narrow(self, held: str, clause: str) -> None:
        """Note that a held table has kept only the rows that a WHERE or LIMIT clause leaves."""
        self.queries[held] = f"FROM ({self.queries[held]})\n  {clause}"

    def number(self, held: str) -> None:
        """Note that a held table's `rowid` is used for its order, since a step has no such column by itself."""
        self.queries[held] = f"SELECT *, row_number() OVER () AS rowid FROM ({self.queries[held]})"

    def select(self, query: str) -> str | None:
        """Return the query with a named step for each held table, or None if DuckDB alone could not run it."""
        held = self._read_by(query)
        names = {name: f"cells_{number}" for number, name in enumerate(held, 1)}
        steps = ",\n".join(f"{name} AS (\n  {self.queries[name]}\n)" for name in held)
        sql = f"WITH {steps}\n{query}" if held else query
        sql = _HELD.sub(lambda match: names.get(match[0], match[0]), sql)
        for copy, original in self.originals.items():
            sql = sql.replace(copy, original)
        return None if any(name in sql for name in self.private) else sql

    def _read_by(self, query: str) -> list[str]:
        """List the held tables that the query needs, each after those that it reads itself."""
        direct = [name for name in dict.fromkeys(_HELD.findall(query)) if name in self.queries]
        return [each for name in direct for each in (*self._read_by(self.queries[name]), name)]
