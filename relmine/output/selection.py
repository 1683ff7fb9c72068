"""Filtering a result's rows by a SQL condition on its fields."""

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
    """A row for which the condition is unknown does not meet it."""
    with closing(open_duckdb()) as connection:
        connection.execute("SET enable_external_access = false")
        try:
            test = duckdb.CoalesceOperator(duckdb.SQLExpression(condition), duckdb.SQLExpression("false"))
            found = connection.from_arrow(table).select(test).to_arrow_table()
        except duckdb.Error as error:
            cause = first_line(error)
            missing = cause.split('"')[1] if "Referenced column" in cause else None
            cause = f"there is no field {missing!r}.{suggestion(missing, known)}" if missing else cause
            if "VARCHAR[]" in cause:
                cause = "a rule's sides are lists. Write, for example, \"'beer' IN consequent\"."
            raise InputError(f"--having cannot be {condition!r}: {cause}") from None
    if found.schema.types != [pa.bool_()] or found.num_rows != table.num_rows:
        raise InputError(
            f'--having cannot be {condition!r}: give a test of each row, such as "conviction > 1.2".'
        )
    return to_numpy(found[0], np.uint8).view(bool)
