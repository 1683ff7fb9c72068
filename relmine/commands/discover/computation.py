"""`discover` goes from a model to a short list of findings."""

import math
from collections.abc import Callable, Sequence
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from relmine.baskets.baskets import Baskets
from relmine.baskets.calendar import zone_notes
from relmine.baskets.choices import level_with, sensible_level, with_usable_attributes
from relmine.baskets.customers import guest_notes
from relmine.baskets.lines import Lines
from relmine.baskets.merchandise import merchandise
from relmine.baskets.naming import check_sold, condition_named
from relmine.baskets.outsized import allowed_for_notes
from relmine.baskets.reading import with_item
from relmine.caller import settings
from relmine.commands.discover import DiscoverOptions, FindingOptions, result
from relmine.commands.discover.fields import table_of_lines
from relmine.commands.discover.restatements import said_once
from relmine.commands.discover.sections import Line, arrange
from relmine.commands.discover.shortlist import left_out_note, shortlist
from relmine.commands.run import Run
from relmine.notes import Routine
from relmine.significance import describing, sentences
from relmine.significance.candidates import candidates
from relmine.significance.claims import LEAST_LIFT
from relmine.significance.near_misses import near_misses
from relmine.significance.verdict import FALSE_DISCOVERY_RATE, Judge, Verdicts, judge_of
from relmine.wording import counted, listed

LevelChoice = Callable[[Lines], str | None]
_FATES = {
    "weak": "add little or nothing to what is expected",
    "chance": "could be chance, or the habit of a few customers",
    "restated": "restate another finding",
}


class Discovery(NamedTuple):
    table: pa.Table
    info: dict[str, Any]
    judge: Judge
    findings: Verdicts
    lines: list[Line]
    """These are all the lines, best first. The table may have fewer."""


def discover(run: Run, options: DiscoverOptions) -> result.Findings:
    found = discovered(run, options)
    return run.result(result.Findings, found.table, found.judge.baskets, **found.info)


def at_chosen_level(
    run: Run, about: str | None = None, named: Sequence[str] = (), choose: LevelChoice = sensible_level
) -> Lines:
    """Return the lines, with every usable attribute, at the level of items that suits them or that has this item.

    They are of merchandise, of this item, and of the others that are `named`.
    """
    lines = run.lines
    if about:
        check_sold(lines, about)
    run.note(*zone_notes(lines))
    attributes = [each.text for each in with_usable_attributes(lines).model.attributes]
    if lines.model.asked.item is None and (level := level_with(lines, about) if about else choose(lines)):
        if about:
            run.note(f"{about} is a value of {level}, so the items are {level}.")
        else:
            way_back = settings(item=lines.model.item.text)
            run.note(f"Single products are too rare, so the items are {level}. {way_back} overrules that.")
        lines = with_item(lines, level)
    lines = merchandise(lines, *filter(None, [about, *named]))
    return lines.with_attributes(*attributes) if attributes else lines


def baskets_of_products(run: Run, about: str | None, choose: LevelChoice = sensible_level) -> Baskets:
    """Return the baskets at the chosen level, for a question that uses neither the hour nor any attribute."""
    lines = at_chosen_level(run, about, choose=choose)
    run.notes = [note for note in run.notes if note not in zone_notes(run.lines)]
    return run.baskets(lines.with_attributes() if lines.model.attributes else lines)


def discovered(run: Run, options: FindingOptions) -> Discovery:
    baskets = run.baskets(at_chosen_level(run, options.about))
    run.note(*guest_notes(baskets.lines), *allowed_for_notes(baskets))
    judge = judge_of(baskets)
    about = condition_named(judge.conditions, options.about, "about") if options.about else None
    label = None if about is None else judge.conditions.label(about)
    if about is None and options.min_count is None:
        tested, floors = judge.usual, judge.floors
    else:
        claims, floors = candidates(judge.measurer, options.min_count, about)
        tested = judge.verdicts(claims)
    baskets.observer.stage("Drop restatements")
    findings = said_once(judge, tested.where(tested.is_finding))
    lines = arrange(judge, findings, folds_families=about is None)
    sections = [line.section for line in lines]
    kept = shortlist(sections, options.top)
    dropped = _dropped(tested, len(lines))
    run.note(Routine(_account(len(tested.q_value), floors, dropped)))
    if len(kept) < len(lines):
        run.note(left_out_note(sections, kept))
    if not lines:
        run.note(why_no_finding(baskets, floors[0], label))
    info = {
        "about": label,
        "thresholds": {"min_count_by_length": dict(enumerate(floors, start=2))},
        "examined": len(tested.q_value),
        "dropped": dropped,
        "findings": len(lines),
        "period": describing.period_of(judge),
        "near_misses": [] if lines else near_misses(judge, tested, about),
    }
    return Discovery(table_of_lines(judge, findings, lines, kept), info, judge, findings, lines)


def _dropped(tested: Verdicts, lines: int) -> dict[str, int]:
    passed = int(tested.is_finding.sum())
    weak = int((~tested.is_finding & ~(tested.evidence.raw_lift >= LEAST_LIFT)).sum())
    return {"weak": weak, "chance": len(tested.q_value) - passed - weak, "restated": passed - lines}


def _account(examined: int, floors: list[int], dropped: dict[str, int]) -> str:
    text = f"Examined {counted(examined, 'rule')} that at least {counted(floors[0], 'basket')} hold"
    if floors[-1] > floors[0]:
        text += f" ({floors[-1]:,} for long rules)"
    reasons = [f"{count:,} {_FATES[fate]}" for fate, count in dropped.items() if count]
    return f"{text}: {'; '.join(reasons)}." if reasons else f"{text}."


def why_no_finding(baskets: Baskets, floor: int, about: str | None) -> str:
    """Say what it means that nothing passed the test."""
    if not baskets.total:
        return "There are no baskets."
    if len(baskets.sizes) <= 2:
        return "No rule survives testing. No basket holds two products, so none can go with another."
    return f"No rule{f' about {about}' if about else ''} survives testing. {_detectable(baskets, floor)}"


def _detectable(baskets: Baskets, floor: int) -> str:
    """Say what the least lift is that would have passed, for the commonest pair and for a typical one."""
    counts = baskets.items.counts[baskets.items.is_product & (baskets.items.counts >= floor)].astype(float)
    if len(counts) < 2:
        return f"There is too little data: fewer than two products are in {counted(floor, 'basket')}."
    z = -NormalDist().inv_cdf(FALSE_DISCOVERY_RATE / math.comb(len(counts), 2))

    def least_lift(expected: float) -> str:
        # This solves (count - expected) / sqrt(count) = z.
        count = max(floor, ((z + math.sqrt(z * z + 4 * expected)) / 2) ** 2)
        return sentences.times(max(LEAST_LIFT, count / expected))

    best = least_lift(counts[-1] * counts[-2] / baskets.total)
    typical = least_lift(float(np.median(counts)) ** 2 / baskets.total)
    pairs = [f"{best} for the two commonest products", f"{typical} for two typical ones"]
    return f"At best, this much data could have shown a lift of {listed(pairs)}."
