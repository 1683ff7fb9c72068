"""A rule as a sentence that a shopkeeper can read."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from relmine.infer import names
from relmine.wording import listed, percent

_CALENDAR = ("weekday", "daypart", "hour", "month")


def sentence(rule: Mapping[str, Any]) -> str:
    """From the fields of a finding."""
    values = dict(each.split("=", 1) for each in rule["segment"])
    when, who = _when(values), _who({name: value for name, value in values.items() if name not in _CALENDAR})
    share, bought = percent(rule["confidence"]), listed(rule["consequent"])
    if rule["antecedent"]:
        text = f"{who} who buy {listed(rule['antecedent'])} also buy {bought} {share} of the time"
    else:
        text = f"{who} buy {bought} in {share} of their baskets"
    others = rule.get("others_confidence")
    if values and others is not None and math.isfinite(others):
        elsewhere = (
            "for other customers" if not when else "at other times" if who == "customers" else "otherwise"
        )
        text += f", against {percent(others)} {elsewhere}"
    else:
        text += f", {times(rule['adjusted_lift'])} times as often as expected in baskets of that size"
    text = f"{when}, {text}." if when else f"{text}."
    return text[0].upper() + text[1:]


def family_sentence(rule: Mapping[str, Any], family: Sequence[str]) -> str:
    closest = f"the closest meet {times(rule['adjusted_lift'])} times as often as expected"
    return f"{listed(family, most=4)} sell as a set; {closest}."


def times(ratio: float) -> str:
    return f"{ratio:.0f}" if ratio >= 9.95 else f"{ratio:.1f}"


def _when(values: Mapping[str, str]) -> str:
    day, part = values.get("weekday"), values.get("daypart")
    phrases = []
    if day:
        phrases.append(f"on {day} {part}s" if part else f"on {day}s")
    elif part:
        phrases.append("at night" if part == "night" else f"in the {part}")
    if "hour" in values:
        phrases.append(f"at hour {values['hour']}")
    if "month" in values:
        phrases.append(f"in {values['month']}")
    return " ".join(phrases)


def _who(values: Mapping[str, str]) -> str:
    phrases, traits = ["customers"], []
    for name, value in values.items():
        words = " ".join(names.words(name.rpartition(".")[2])) or name
        if words == "age":
            phrases.append(f"aged {value.replace('<', 'under ')}")
        elif words in ("country", "city"):
            phrases.append(f"in {value}")
        elif words == "region":
            phrases.append(f"in the {value} region")
        else:
            traits.append(f"{name.rpartition('.')[2].replace('_', ' ')} “{value}”")
    return " ".join([*phrases, *([f"with {listed(traits)}"] if traits else [])])
