"""Reading a saved result back."""

import json
from os import PathLike
from pathlib import Path

import pyarrow as pa
from pyarrow import parquet

from relmine.commands.cluster.result import Clusters
from relmine.commands.correlate.result import Correlations
from relmine.commands.discover.result import Findings
from relmine.commands.explain.result import Explanation
from relmine.commands.inspect.result import Inspection
from relmine.commands.itemsets.result import Itemsets
from relmine.commands.recommend.result import Recommendations
from relmine.commands.rules.result import Rules
from relmine.commands.tree.result import FittedTree
from relmine.errors import InputError
from relmine.jobs.results import Changes
from relmine.output.formats import INFO_KEY
from relmine.output.result import Info, Result

_KINDS: dict[str, type[Result]] = {
    kind.__name__: kind
    for kind in (
        *(
            Itemsets,
            Rules,
            Findings,
            Explanation,
            Recommendations,
            Inspection,
        ),
        *(Correlations, FittedTree, Clusters, Changes),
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
