"""A rule is put into a sentence that a shopkeeper can read. It has one baseline: what the model expects."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from relmine.infer import names
from relmine.significance.claims import LEAST_BASKETS, LEAST_LIFT
from relmine.wording import counted, listed, percent

_CALENDAR = ("weekday", "daypart", "hour", "month")
_MOST_NAMED = 5
Rule = Mapping[str, Any]


def sentence(rule: Rule) -> str:
    """Say what share of the rule's baskets have its right side, and what share would be expected to."""
    share = percent(rule["confidence"])
    bought = listed(rule["consequent"])
    if rule["antecedent"]:
        text = f"{share} of baskets with {listed(rule['antecedent'])} also have {bought}"
    else:
        text = f"{share} of baskets have {bought}"
    if rule["adjusted_lift"]:
        text += f", where {percent(min(rule['confidence'] / rule['adjusted_lift'], 1))} would be expected"
    if opening := segment_phrase(rule["segment"]):
        text = f"{opening[0].upper()}{opening[1:]}, {text}"
    if others := [segment_phrase([label]) for label in rule.get("likewise", [])]:
        text += f". The share is also high {listed(others, most=_MOST_NAMED)}"
    return f"{text}."


def family_sentence(rule: Rule, family: Sequence[str]) -> str:
    return f"{listed(family, most=_MOST_NAMED)} sell as a set. For example, {sentence(rule)}"


def same_customers_sentence(rule: Rule, family: Sequence[str]) -> str:
    first = listed(rule["antecedent"])
    second = listed(rule["consequent"])
    example = f"who buy {first} buy {second} on their other trips {times(rule['other_trips_lift'])} times as often as expected."
    if len(family) > 2:
        return f"The same customers buy {listed(family, most=_MOST_NAMED)}. For example, those {example}"
    return f"Customers {example}"


def shortfall(rule: Rule) -> str:
    """Say why a rule is no finding."""
    lift = rule["adjusted_lift"]
    if rule["count"] < LEAST_BASKETS or lift is None:
        return f"{counted(rule['count'], 'basket')} cannot show whether it is real, and a finding needs {LEAST_BASKETS}"
    if lift < LEAST_LIFT:
        # Rounding down keeps a near miss from reading as the bar itself.
        shown = f"{math.floor(100 * lift) / 100:.2f}" if lift > 1.1 else times(lift)
        return f"its adjusted lift is {shown}, and a finding needs {LEAST_LIFT}"
    return "among so many rules, chance alone could give one as strong"


def times(ratio: float) -> str:
    return f"{ratio:.0f}" if ratio >= 9.95 else f"{ratio:.1f}"


def segment_phrase(labels: Sequence[str]) -> str:
    """Put attribute values into words, as in `among customers aged 25-34 on Fridays`."""
    values = dict(label.split("=", 1) for label in labels)
    who = _who({name: value for name, value in values.items() if name not in _CALENDAR})
    return " ".join(filter(None, [who, _when(values)]))


def _when(values: Mapping[str, str]) -> str:
    day = values.get("weekday")
    part = values.get("daypart")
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
    phrases = []
    places = []
    traits = []
    for name, value in values.items():
        words = " ".join(names.words(name.rpartition(".")[2])) or name
        if words == "age":
            phrases.append(f"aged {value.replace('<', 'under ')}")
        elif words in ("country", "city"):
            phrases.append(f"in {value}")
        elif words.removesuffix(" id") in ("store", "branch", "shop"):
            places.append(f"in {words.split()[0]} {value}")
        elif words == "region":
            phrases.append(f"in the {value} region")
        else:
            traits.append(f"{name.rpartition('.')[2].replace('_', ' ')} is “{value}”")
    customers = [" ".join(["among customers", *phrases])] if phrases else []
    return " ".join([*customers, *places, *([f"where {listed(traits)}"] if traits else [])])
