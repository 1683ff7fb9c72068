"""`discover`: from a model to a short list of findings."""

import math
from collections import Counter
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from relmine.arrays import lists_to_arrow, table_of, text_to_arrow
from relmine.baskets.baskets import Baskets
from relmine.baskets.choices import level_with, sensible_level, with_usable_attributes
from relmine.baskets.conditions import Conditions
from relmine.baskets.context_measures import revenue
from relmine.baskets.lines import Lines
from relmine.baskets.naming import condition_named
from relmine.baskets.outsized import outsized_notes
from relmine.baskets.reading import with_item
from relmine.caller import settings
from relmine.commands.discover import DiscoverOptions, FindingOptions, restatements, result
from relmine.commands.discover.sections import Line, arrange, shortlist
from relmine.commands.run import Run
from relmine.significance import describing
from relmine.significance.claims import LONGEST, claims_of, promising_itemsets
from relmine.significance.sentences import family_sentence, sentence, times
from relmine.significance.testing import Claims, Tester
from relmine.significance.verdict import FALSE_DISCOVERY_RATE, LEAST_LIFT, Findings, judge
from relmine.wording import counted, listed

_FATES = {
    "weak": "add little or nothing once basket size is allowed for",
    "chance": "could be chance, or the habit of a few customers",
    "confounded": "are explained by an attribute",
    "restated": "restate another finding",
}


class Discovery(NamedTuple):
    table: pa.Table
    info: dict[str, Any]
    notes: list[str]
    tester: Tester
    findings: Findings
    lines: list[Line]
    """All of them, the most interesting first; the table may have fewer."""
    passed: Claims
    """With the restatements."""


def discover(run: Run, options: DiscoverOptions) -> result.Findings:
    found = discovered(run, options)
    return run.result(result.Findings, found.table, found.tester.baskets, **found.info)


def at_chosen_level(run: Run, about: str | None = None) -> Lines:
    """Return the lines at the level of items that suits them, unless the user has named the item."""
    lines = run.lines
    if lines.model.asked.item is not None:
        return lines
    level = level_with(lines, about) if about else sensible_level(lines)
    if level is None:
        return lines
    cause = f"{about} is a value of {level}" if about else "Single products are too rare"
    run.note(f"{cause}, so the items are {level}. {settings(item=lines.model.item.text)} overrules that.")
    return with_item(lines, level)


def discovered(run: Run, options: FindingOptions) -> Discovery:
    attributes = [each.text for each in with_usable_attributes(run.lines).model.attributes]
    lines = at_chosen_level(run, options.about)
    baskets = run.baskets(lines.with_attributes(*attributes) if attributes else lines)
    run.note(*outsized_notes(baskets))
    found = _discover(baskets, options)
    run.note(*found.notes)
    return found


def _discover(baskets: Baskets, options: FindingOptions) -> Discovery:
    conditions = Conditions(baskets)
    about = condition_named(conditions, options.about, "about") if options.about else None
    itemsets = promising_itemsets(baskets, LONGEST, options.min_count, given=about)
    claims, floor = claims_of(baskets, itemsets), itemsets[0][2]
    tester, fates = Tester(conditions), Counter[str]()
    passed, _ = judge(tester, claims, floor, fates, about=int(about is not None))
    baskets.observer.stage("Drop restatements")
    findings = restatements.without_echoes(tester, restatements.merge_bins(tester, passed))
    findings = restatements.without_mirrors(tester, restatements.without_aliases(tester, findings))
    lines = arrange(conditions, findings, folds_families=about is None)
    fates["restated"] = len(passed.q_value) - len(lines)
    shown = [lines[place] for place in shortlist([line.section for line in lines], options.top)]
    reasons = [f"{count:,} {_FATES[fate]}" for fate in _FATES if (count := fates[fate])]
    notes = [f"Examined {counted(len(claims.left), 'rule')} that at least {counted(floor, 'basket')} hold"]
    if (highest := max(own for _, _, own in itemsets)) > floor:
        notes[0] += f" (up to {highest:,} for long rules)"
    notes[0] += f": {'; '.join(reasons)}." if reasons else "."
    if len(shown) < len(lines):
        notes.append(
            f"These are the best {len(shown)} of {len(lines):,} findings; {settings(top=0)} gives all."
        )
    if not lines:
        notes.append(f"No rule survives testing. {_detectable(baskets, floor)}".strip())
    info = {
        "thresholds": {"min_count_by_length": {n + 2: own for n, (_, _, own) in enumerate(itemsets)}},
        "examined": len(claims.left),
        "dropped": {fate: fates[fate] for fate in _FATES},
        "findings": len(lines),
    }
    return Discovery(_table(tester, findings, shown), info, notes, tester, findings, lines, passed.claims)


def _table(tester: Tester, findings: Findings, lines: list[Line]) -> pa.Table:
    conditions = tester.conditions
    tester.baskets.observer.stage("Describe the findings")
    shown = findings.where(np.array([line.finding for line in lines], int))
    columns = describing.rule_columns(conditions, shown.claims) | {
        **describing.customers(conditions, tester.grid, shown.claims),
        "adjusted_lift": shown.evidence.lift,
        "q_value": shown.q_value,
        "extra_baskets": shown.extra_baskets,
    }
    if tester.baskets.model.amount:
        columns["extra_revenue"] = revenue(conditions, *shown.claims[:2]) * (1 - 1 / shown.evidence.lift)
    families = [list(map(conditions.label, line.family)) for line in lines]
    table = table_of(
        columns | {"section": [line.section for line in lines], "family": lists_to_arrow(families)}
    )
    texts = [
        family_sentence(row, row["family"]) if len(row["family"]) > 2 else sentence(row)
        for row in table.to_pylist()
    ]
    return table.append_column("sentence", text_to_arrow(texts))


def _detectable(baskets: Baskets, floor: int) -> str:
    """The least lift that would have passed, for the commonest pair and for a typical one."""
    counts = baskets.items.counts[baskets.items.is_product & (baskets.items.counts >= floor)].astype(float)
    if len(baskets.sizes) <= 2:
        return ""
    if len(counts) < 2:
        return f"There is too little data: fewer than two products are in {counted(floor, 'basket')}."
    z = -NormalDist().inv_cdf(FALSE_DISCOVERY_RATE / math.comb(len(counts), 2))

    def least_lift(expected: float) -> str:
        # Solves (count - expected) / sqrt(count) = z.
        count = max(floor, ((z + math.sqrt(z * z + 4 * expected)) / 2) ** 2)
        return times(max(LEAST_LIFT, count / expected))

    best, typical = counts[-1] * counts[-2] / baskets.total, float(np.median(counts)) ** 2 / baskets.total
    pairs = [
        f"{least_lift(best)} for the two commonest products",
        f"{least_lift(typical)} for two typical ones",
    ]
    return f"At best, this much data could have shown a lift of {listed(pairs)}."
