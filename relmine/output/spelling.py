"""DuckDB spells a result's rows as text for the file formats, with no Python object made for a row."""

from collections.abc import Iterator, Sequence
from contextlib import closing

import numpy as np
import pyarrow as pa

from relmine.sources.duckdb_file import open_duckdb

BATCH_ROWS = 1 << 17


def spelled(table: pa.Table, line: str, columns: Sequence[str] = ("*",)) -> Iterator[pa.Buffer]:
    """Yield the rows as text, in order. `line` is the SQL that spells one row from the columns `c0`, `c1` and so on.

    `columns` can prepare those first. DuckDB's COPY cannot do this, because it writes only to a path,
    and never to an open stream such as stdout.
    """
    with closing(open_duckdb()) as connection:
        connection.register("result", table.rename_columns([f"c{n}" for n in range(table.num_columns)]))
        query = connection.sql(f"SELECT {line} FROM (SELECT {', '.join(columns)} FROM result)")
        with query.to_arrow_reader(BATCH_ROWS) as reader:
            for lines in (batch.column(0) for batch in reader if batch.num_rows):
                offsets = np.frombuffer(lines.buffers()[1], np.int32)[lines.offset :]
                yield lines.buffers()[2][offsets[0] : offsets[len(lines)]]
