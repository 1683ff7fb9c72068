"""A job looks at much the same baskets night after night, so only some of its changes deserve an alert."""

from collections.abc import Collection, Mapping, Sequence
from datetime import timedelta
from typing import Any, NamedTuple

from relmine.commands.compare.links import restates
from relmine.output.changes import is_measured
from relmine.significance.verdict import FALSE_DISCOVERY_RATE

_QUIET = timedelta(days=14)
# A month of nightly runs gives chance thirty tries.
_BEYOND_DOUBT = FALSE_DISCOVERY_RATE / 30


class Alert(NamedTuple):
    """The link among these items was reported so long before this run's period ended."""

    items: Collection[str]
    rose: bool
    age: timedelta


def was_reported(items: frozenset[str], rose: bool, alerted: Sequence[Alert]) -> bool:
    """Tell whether the latest alert about a pair of these items had their link going the same way."""
    about = [alert for alert in alerted if restates(items, [alert.items])]
    return bool(about) and min(about, key=lambda alert: (alert.age, alert.rose != rose)).rose == rose


def worth_an_alert(unreported: Sequence[Mapping[str, Any]], alerted: Sequence[Alert]) -> set[str]:
    """Return the ids of the changes to report now. Soon after an alert, only an urgent one brings another.

    A rule that came or went with one of its products says nothing of shoppers' habits, so it is never among them.
    """
    news = [change for change in unreported if is_measured(change)]
    is_urgent = any(change["q_value"] <= _BEYOND_DOUBT for change in news)
    if any(alert.age < _QUIET for alert in alerted) and not is_urgent:
        return set()
    return {change["rule_id"] for change in news}
