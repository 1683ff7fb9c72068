"""A result that was written as Parquet can be read back as the same kind of result."""

import json
from os import PathLike
from typing import get_args

import pyarrow as pa
from pyarrow import parquet

from relmine.api import COMMANDS
from relmine.errors import InputError
from relmine.jobs.results import Changes
from relmine.options.types import user_path
from relmine.output.formats import INFO_KEY
from relmine.output.result import Info, Result


def load_result(path: str | PathLike[str]) -> Result:
    """Read a result, with its `info`, from a Parquet file that relmine wrote.

    Parameters
    ----------
    path
        The file.
    """
    try:
        with user_path(path).open("rb") as file:
            saved = parquet.ParquetFile(file)
            info = Info(json.loads((saved.metadata.metadata or {})[INFO_KEY.encode()]))
            table = saved.read().replace_schema_metadata()
    except (KeyError, pa.ArrowException):
        raise InputError(f"{path} is not a Parquet file that relmine wrote.") from None
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}.") from None
    returned = [Changes, *(command.result_type() for command in COMMANDS.values())]
    kinds = {kind.__name__: kind for each in returned for kind in get_args(each) or [each]}
    # A report's page is not saved with its rows, which are findings.
    result = kinds.get(info.get("kind", "").replace("Report", "Findings"), Result)(table, info)
    # It was written best first.
    result._unapplied = ()
    return result
