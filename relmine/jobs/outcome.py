"""An outcome is all that a step has found, before any of it is stored or written."""

from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

from relmine.jobs.health import Health
from relmine.jobs.job import Step
from relmine.output.result import Result


@dataclass
class Outcome:
    step: Step
    shown: Result
    whole: Result
    """This is the result before `top` shortened it, since a rule that slips down the list has not gone."""
    seconds: float = 0.0
    baseline: int | None = None
    frozen: dict[str, Any] | None = None
    """Where this run starts a baseline, these settings are kept for later runs."""
    reached: dict[str, str] = field(default_factory=dict)
    health: Health | None = None
    rules: pa.Table | None = None
    compared_with: int | None = None
    comparisons: pa.Table | None = None
    keys: dict[str, Any] | None = None
    """These are the keys of the products in the rules that changed."""
    alerts: list[dict[str, Any]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
