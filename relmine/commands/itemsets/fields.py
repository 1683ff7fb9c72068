"""Which measures a result needs for `--measures`, `--sort` and `--having`."""

import re
from collections.abc import Iterable

from relmine.baskets.context_measures import CONTEXT_MEASURES
from relmine.commands.itemsets import SearchOptions
from relmine.errors import InputError
from relmine.mining.measures import MEASURES
from relmine.wording import listed, suggestion

STANDARD_MEASURES = ("support", "confidence", "lift", "correlation")
_GROUPS = {
    "odds_ratio": ("odds_ratio", "odds_ratio_low", "odds_ratio_high"),
    "confidence_interval": ("confidence_low", "confidence_high"),
}


def measures_named(texts: Iterable[str], known: Iterable[str] = (*MEASURES, *CONTEXT_MEASURES)) -> list[str]:
    """`all` is every measure but revenue, which needs an amount."""
    known, found = list(known), []
    for name in (word.strip().lower().replace("-", "_") for text in texts for word in text.split(",")):
        names = (
            [each for each in known if each != "revenue"]
            if name == "all"
            else list(_GROUPS.get(name, [name]))
        )
        if not set(names) <= set(known):
            hint = suggestion(name, known) or f" Choose from {listed(known, most=40)}."
            raise InputError(f"--measures cannot be {name!r}.{hint}")
        found += names
    return list(dict.fromkeys(found))


def wanted_measures(
    options: SearchOptions, known: Iterable[str] = (*MEASURES, *CONTEXT_MEASURES)
) -> list[str]:
    known = list(known)
    mentioned = [word for word in words_of(f"{options.sort} {options.having}") if word in known]
    return list(dict.fromkeys([*measures_named(options.measures, known), *mentioned]))


def words_of(condition: str) -> list[str]:
    return re.findall(r"[a-z_]\w*", re.sub(r"'[^']*'", "", condition.lower()))
