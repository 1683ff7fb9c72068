from dataclasses import dataclass

import duckdb
import pytest

from relmine.errors import InputError
from relmine.options.source import FileOptions
from relmine.sources.files import read_tables


@dataclass
class Table:
    name: str
    types: dict
    rows: list
    notes: tuple
    doubts: dict

    @property
    def content(self):
        return list(self.types.items()), self.rows

    @property
    def values(self):
        """The last column."""
        return [row[-1] for row in self.rows]


@pytest.fixture
def read(tmp_path):
    """Save text or bytes under a name, or take a path, and give the one table that it holds."""

    def read(content, name="sales.csv", **options):
        path = content
        if isinstance(content, str | bytes):
            path = tmp_path / name
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        with duckdb.connect() as connection:
            connection.begin()
            [table] = read_tables(connection, path, FileOptions(**options))
            assert connection.execute("SHOW TABLES").fetchall() == [(table.name,)]
            rows = connection.sql(f'FROM "{table.name}"')
            types = dict(zip(rows.columns, map(str, rows.types), strict=True))
            rows = [tuple(row.values()) for row in rows.to_arrow_table().to_pylist()]
        return Table(table.name, types, rows, table.notes, dict(table.doubts))

    return read


@pytest.fixture
def column(read):
    """Read these cells as a column of a file that says nothing else about numbers or dates."""

    def column(*cells, name="x", delimiter="\t", **options):
        lines = [f"order{delimiter}{name}", *(f'{i}{delimiter}"{cell}"' for i, cell in enumerate(cells))]
        return read("\n".join(lines), **options)

    return column


@pytest.fixture
def refusal(read):
    def refusal(*arguments, **options):
        with pytest.raises(InputError) as caught:
            read(*arguments, **options)
        message = str(caught.value)
        assert len(message.splitlines()) <= 2
        return message

    return refusal
