"""A result's rows are filtered by a SQL condition on its fields."""

from contextlib import closing

import duckdb
import numpy as np
import pyarrow as pa

from relmine.arrays import Flags, to_numpy
from relmine.errors import InputError
from relmine.sources.database import first_line
from relmine.sources.duckdb_file import open_duckdb
from relmine.wording import suggestion


def meeting(table: pa.Table, condition: str, known: list[str]) -> Flags:
    """Flag the rows that meet the condition. A row for which it is NULL does not."""
    with closing(open_duckdb()) as connection:
        connection.execute("SET enable_external_access = false")
        try:
            test = duckdb.CoalesceOperator(duckdb.SQLExpression(condition), duckdb.SQLExpression("false"))
            found = connection.from_arrow(table).select(test).to_arrow_table()
        except duckdb.Error as error:
            raise InputError(f"cannot filter by {condition!r}: {_cause(error, known)}") from None
    if found.schema.types != [pa.bool_()] or found.num_rows != table.num_rows:
        raise InputError(
            f'cannot filter by {condition!r}: give a test of each row, such as "conviction > 1.2".'
        )
    return to_numpy(found[0], np.uint8).view(bool)


def _cause(error: duckdb.Error, known: list[str]) -> str:
    cause = first_line(error)
    if "Referenced column" in cause:
        missing = cause.split('"')[1]
        return f"there is no field {missing!r}.{suggestion(missing, known)}"
    if "VARCHAR[]" in cause:
        return "a rule's sides are lists. Write, for example, \"'beer' IN consequent\"."
    return cause
