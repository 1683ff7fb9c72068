"""`connect`, and the dataset with all its commands."""

from typing import Any

from relmine.dataset.analysis import Analysing
from relmine.dataset.base import takes
from relmine.dataset.findings import Finding
from relmine.dataset.mining import Mining
from relmine.options.source import ConnectOptions


class Dataset(Mining, Finding, Analysing):
    """A source with its model options."""


@takes(ConnectOptions)
def connect(source: Any, options: ConnectOptions) -> Dataset:
    """A path, URL, connection, table, dict of tables or list of baskets, ready to be mined.

    Nothing stays open: each command reads the source afresh, in one snapshot.
    """
    return Dataset(source, options)
