"""SQLGlot translates DuckDB's SQL for a database that has no spellings of its own in `functions`."""

import re
import uuid

from relmine.deferred import deferred

sqlglot = deferred("sqlglot")


class Translator:
    """The user's own SQL is in the target's dialect already, so a marker takes its place during translation."""

    def __init__(self, dialect: str) -> None:
        self._dialect = dialect
        self._marker = f"relmine_{uuid.uuid4().hex[:8]}_sql_"
        self._verbatim: list[str] = []

    def marker_for(self, sql: str) -> str:
        if sql not in self._verbatim:
            self._verbatim.append(sql)
        return f"{self._marker}{self._verbatim.index(sql)}"

    def translated(self, sql: str) -> str:
        [text] = sqlglot.transpile(sql, read="duckdb", write=self._dialect)
        return self.restored(text)

    def restored(self, sql: str) -> str:
        """Put the user's SQL back in place of its markers."""
        return re.sub(rf"`?{self._marker}(\d+)`?", lambda match: self._verbatim[int(match[1])], sql)
