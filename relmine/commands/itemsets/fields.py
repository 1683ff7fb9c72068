"""The `measures`, `sort` and `having` options decide which measures a result needs."""

import re
from collections.abc import Iterable

import numpy as np
import pyarrow as pa

from relmine.arrays import lists_to_arrow, table_of
from relmine.baskets.context_measures import CONTEXT_MEASURES
from relmine.commands.itemsets import ItemsetOptions
from relmine.errors import InputError
from relmine.mining.measures import MEASURES
from relmine.output.result import Info, Result
from relmine.wording import listed, suggestion

_GROUPS = {
    "odds_ratio": ("odds_ratio", "odds_ratio_low", "odds_ratio_high"),
    "confidence_interval": ("confidence_low", "confidence_high"),
}


def measures_named(texts: Iterable[str], known: Iterable[str] = (*MEASURES, *CONTEXT_MEASURES)) -> list[str]:
    """Return the measures that the texts list. `all` is every one but revenue, which needs an amount."""
    known = list(known)
    groups = _GROUPS | {"all": tuple(each for each in known if each != "revenue")}
    found: list[str] = []
    for name in (word.strip().lower().replace("-", "_") for text in texts for word in text.split(",")):
        names = groups.get(name, (name,))
        if not set(names) <= set(known):
            hint = suggestion(name, known) or f" Choose from {listed(known, most=40)}."
            raise InputError(f"there is no measure {name!r}.{hint}")
        found += names
    return list(dict.fromkeys(found))


def wanted_measures(
    options: ItemsetOptions, known: Iterable[str] = (*MEASURES, *CONTEXT_MEASURES)
) -> list[str]:
    known = list(known)
    mentioned = [word for word in words_of(f"{options.sort} {options.having}") if word in known]
    return list(dict.fromkeys([*measures_named(options.measures, known), *mentioned]))


def check_fields(options: ItemsetOptions, lists: list[str], keys: list[str], figures: list[str]) -> None:
    """Try the filter and the order on no rows with these fields, so that a slip shows before the work is done."""
    if options.having or options.sort:
        columns = dict.fromkeys(lists, lists_to_arrow([])) | dict.fromkeys(figures, np.empty(0))
        # The keys' type is not known yet, and a list of nulls can be compared with any.
        columns |= dict.fromkeys(keys, pa.nulls(0, pa.list_(pa.null())))
        Result(table_of(columns), Info(notes=[])).filter(options.having or "true").sort(options.sort)


def words_of(condition: str) -> list[str]:
    return re.findall(r"[a-z_]\w*", re.sub(r"'[^']*'", "", condition.lower()))
