"""Reading a saved result back."""

import json
from os import PathLike
from pathlib import Path

import pyarrow as pa
from pyarrow import parquet

from relmine.errors import InputError
from relmine.output.formats import INFO_KEY
from relmine.results import analysis, history, mining
from relmine.results.base import Info, Result

_KINDS: dict[str, type[Result]] = {
    kind.__name__: kind
    for kind in (
        *(
            mining.Itemsets,
            mining.Rules,
            mining.Findings,
            mining.Explanation,
            mining.Recommendations,
            mining.Inspection,
        ),
        *(analysis.Correlations, analysis.FittedTree, analysis.Clusters, history.Changes),
    )
}


def load_result(path: str | PathLike[str]) -> Result:
    """A result that was written as Parquet, with its `info`."""
    try:
        with Path(path).expanduser().open("rb") as file:
            saved = parquet.ParquetFile(file)
            info, table = Info(json.loads((saved.metadata.metadata or {})[INFO_KEY.encode()])), saved.read()
    except (KeyError, pa.ArrowException):
        raise InputError(f"{path} is not a Parquet file that relmine wrote.") from None
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}.") from None
    result = _KINDS.get(info.get("kind", "").replace("Report", "Findings"), Result)(
        table.replace_schema_metadata(), info
    )
    # It was written best first.
    result._unapplied = ()
    return result
