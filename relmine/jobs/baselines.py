"""A step's first run freezes its model, so that a rule means the same in later runs."""

from typing import Any

from relmine.jobs.job import Step
from relmine.options.source import SWITCHED_OFF
from relmine.output.result import Result

COMPARED = ("rules", "discover", "report")
# A baseline of so many baskets is thin beside twice as many, and one of five times as many beside ten times.
_FEW = 1000


def frozen(step: Step, result: Result) -> dict[str, Any]:
    """Return the model with nothing left to infer, and the options that were chosen automatically."""
    model = {
        name: value
        for name, value in result.info.model.items()
        if name not in ("since", "until", "with_files")
    }
    if step.command in COMPARED:
        model.setdefault("attributes", [SWITCHED_OFF])
    return {
        "model": model,
        "chosen": {"k": result.info.k} if result.info.keys() & {"silhouettes", "stabilities"} else {},
    }


def is_thin(baseline: dict[str, Any], baskets: int) -> bool:
    """Tell whether the baseline was frozen on much less data than there is now."""
    then = baseline["baskets"]
    return bool(then) and baskets >= min(max(2 * then / _FEW, 2), 10) * then
