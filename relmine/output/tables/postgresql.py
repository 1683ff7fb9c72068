"""PostgreSQL keeps the same table, and so its grants, indexes and views. The rows arrive through COPY."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Self

import pyarrow as pa
import sqlalchemy as sa

from relmine.deferred import deferred
from relmine.output.tables.rows import AS_JSON, AS_TEXT, Field, Form, Rows
from relmine.output.tables.writer import (
    WAIT_SECONDS,
    Existing,
    Name,
    Writer,
    lookalike_error,
    server_connection,
)

csv = deferred("pyarrow.csv")

_NAME_BYTES = 63
_LOOKALIKES = ("Redshift", "CockroachDB", "CrateDB", "QuestDB", "Materialize", "RisingWave", "-YB-")
# The types are spelled as the catalog spells them.
_FORMS = {
    "whole": Form("bigint", AS_TEXT),
    "decimal": Form("numeric", AS_TEXT),
    "float": Form("double precision", AS_TEXT),
    "boolean": Form("boolean", AS_TEXT),
    "date": Form("date", AS_TEXT),
    "timestamp": Form("timestamp without time zone", AS_TEXT),
    "zoned": Form("timestamp with time zone", AS_TEXT),
    "bytes": Form("bytea", r"'\x' || hex({0})"),
    "uuid": Form("uuid", AS_TEXT),
    "nested": Form("jsonb", AS_JSON),
    # PostgreSQL's text cannot hold the character zero.
    "text": Form("text", f"replace({AS_TEXT}, chr(0), chr(65533))"),
}
_TABLE = """
SELECT CASE WHEN relkind = 'r' AND NOT relhassubclass THEN obj_description(oid, 'pg_class') END,
  EXISTS (SELECT FROM pg_constraint WHERE confrelid = pg_class.oid)
FROM pg_class WHERE oid = to_regclass(%s)
"""
_TYPES = """
SELECT attname, format_type(atttypid, atttypmod) FROM pg_attribute
WHERE attrelid = to_regclass(%s) AND attnum > 0 AND NOT attisdropped
"""


class PostgreSQLWriter(Writer):
    title = "PostgreSQL"

    @classmethod
    @contextmanager
    def opened(cls, address: sa.URL) -> Iterator[Self]:
        with server_connection(address) as connection:
            yield cls(connection)

    @classmethod
    def _problem_with(cls, name: Name) -> str | None:
        is_long = any(len(part.encode()) > _NAME_BYTES for part in name.parts)
        return f"a name has at most {_NAME_BYTES} bytes" if is_long else None

    def _begin(self, names: list[Name]) -> None:
        [(version,)] = self._run("SELECT version()")
        if any(word in version for word in _LOOKALIKES):
            raise lookalike_error(self.title)
        self._connection.rollback()
        # A stricter level would not delete the rows of a run that committed while this one waited.
        self._run("SET TRANSACTION ISOLATION LEVEL READ COMMITTED")
        self._run(f"SET LOCAL lock_timeout = '{WAIT_SECONDS}s'")
        for digest in sorted(name.digest for name in names):
            self._run(f"SELECT pg_advisory_xact_lock({int(digest, 16)})")

    def _existing(self, name: Name) -> Existing | None:
        table = self._quoted(name)
        for comment, is_pointed_at in self._run(_TABLE, table):
            return Existing(comment, dict(self._run(_TYPES, table)), is_pointed_at)
        return None

    def _form(self, field: Field, rows: Rows) -> Form:
        if field.type.id != "list":
            return _FORMS[field.family]
        element = field._replace(type=field.type.child)
        if element.family == "nested":
            return _FORMS["nested"]
        form = _FORMS[element.family]
        escaped = rf"""replace(replace({form.sql.format("element")}, '\', '\\'), '"', '\"')"""
        elements = f"""list_transform({{0}}, lambda element: coalesce('"' || {escaped} || '"', 'NULL'))"""
        return Form(f"{form.type}[]", "'{{' || array_to_string(" + elements + ", ',') || '}}'")

    def _reshape(self, name: Name, existing: Existing, forms: Mapping[str, Form]) -> None:
        kept = {column for column, form in forms.items() if existing.types.get(column) == form.type}
        changes = [f"DROP {self._quote(column)}" for column in existing.types if column not in kept]
        changes += [
            f"ADD {self._quote(column)} {forms[column].type}" for column in forms if column not in kept
        ]
        self._run(f"TRUNCATE {self._quoted(name)}")
        self._run(f"ALTER TABLE {self._quoted(name)} {', '.join(changes)}")

    def _fill(self, name: Name, rows: Rows, forms: Mapping[str, Form], is_new: bool) -> None:
        # Frozen rows are visible to transactions that began earlier, which would else find a new table empty.
        how = f"FORMAT csv, ENCODING 'UTF8', FREEZE {is_new}"
        statement = f"COPY {self._quoted(name)} ({self._columns(forms)}) FROM STDIN ({how})"
        with self._connection.cursor() as cursor, cursor.copy(statement) as copy:
            for batch in rows.batches(forms):
                text = pa.BufferOutputStream()
                csv.write_csv(batch, text, csv.WriteOptions(include_header=False))
                copy.write(text.getvalue().to_pybytes())
