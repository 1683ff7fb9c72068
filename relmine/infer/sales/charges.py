"""Postage, fees, carrier bags, tips and adjustments are paid for, but are not merchandise."""

import re
from functools import lru_cache

from relmine.infer.sales import words

_LONGEST = 6
_DETAIL = re.compile(r"[:(\[]| - ")


def is_charge(name: str) -> bool:
    """Tell `Next day carriage` from `Carriage clock`, and `Carrier bag` from `Jumbo bag`: the whole name must say so."""
    own = words.of_value(name)
    if len(own) > _LONGEST or not any(map(_is_telling, own)):
        return False
    heading = words.of_value(_DETAIL.split(name)[0])
    return (
        _only_says(own, words.DELIVERY, words.CHARGES)
        or _only_says(heading, words.DELIVERY)
        or _is_carrier_bag(own)
        or own[0] in words.CHARGE_OPENINGS
        or _ends_like_a_charge(heading, name)
    )


def may_be_carrier_bag(name: str) -> bool:
    """A plain `Shopping bag` is handed over at a grocer's till, but is merchandise in a gift shop."""
    return name.strip().casefold() in words.SHOPPING_BAGS


@lru_cache(maxsize=1 << 16)
def _is_telling(word: str) -> bool:
    """Nearly every name has none of the words that a charge needs, which is quick to see."""
    kinds = words.DELIVERY, words.CHARGES, words.CHARGE_OPENINGS, words.CHARGE_ENDINGS
    return any(word in kind for kind in kinds) or word in " ".join(words.CARRIER_BAGS).split()


def _only_says(own: list[str], *kinds: words.Words) -> bool:
    telling = [word for word in own if any(word in kind for kind in kinds)]
    return bool(telling) and all(word in telling or word in words.QUALIFIERS for word in own)


def _is_carrier_bag(own: list[str]) -> bool:
    return " ".join(word for word in own if word not in words.BAG_DETAILS) in words.CARRIER_BAGS


def _ends_like_a_charge(own: list[str], name: str) -> bool:
    # A product can be sold "with free shipping", and a fée is a fairy.
    if not own or words.INCLUDING.among(own) or "fée" in name.casefold():
        return False
    return own[-1] in words.CHARGE_ENDINGS
