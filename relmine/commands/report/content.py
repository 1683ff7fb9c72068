"""This is all that the report says, as plain data."""

import json
from typing import Any

import numpy as np

from relmine.baskets.baskets import Baskets
from relmine.baskets.customers import guest_notes, guests_of
from relmine.commands.discover.computation import Discovery, why_no_finding
from relmine.commands.inspect.computation import sizes_of
from relmine.commands.product.sales import sales_of
from relmine.commands.report.customers import habits_matrix
from relmine.commands.report.pages import product_pages, segment_pages
from relmine.commands.report.rules import rules_of
from relmine.commands.rules.linking import groups_of, links_among
from relmine.infer.sales.looking import product_of
from relmine.notes import Routine
from relmine.wording import percent

# A page of this size can be sent by mail.
_MOST_BYTES = 4_700_000
RULE_FIELDS = (
    *("segment", "antecedent", "consequent", "section", "sentence", "backing"),
    *("count", "left_count", "right_count", "adjusted_lift", "extra_baskets", "extra_revenue"),
    *("left_by_part", "count_by_part"),
)


def content(found: Discovery, about: str | None, cautions: list[str]) -> dict[str, Any]:
    """`cautions` are the run's own notes on the data, beside those that the baskets have."""
    judge = found.judge
    baskets = judge.baskets
    baskets.observer.stage("Gather the report")
    sales = sales_of(baskets)
    rules = rules_of(found, with_common_pairs=about is None)
    rows = [[_rounded(row.get(name)) for name in RULE_FIELDS] for row in rules.rows]
    room = _MOST_BYTES - len(json.dumps([rows, rules.marks], separators=(",", ":")))
    links = links_among([row for row in rules.rows if row["section"] != "unconfirmed"])
    hidden = guest_notes(baskets.lines)
    noted = [*cautions, *baskets.notes]
    return {
        "about": about,
        "sizes": sizes_of(baskets),
        "revenue": None if sales.revenue is None else float(sales.revenue.sum()),
        "summary": baskets.model.summary(),
        "location": baskets.model.location and baskets.model.location.name,
        "level": _level(baskets),
        "cautions": [
            note for note in dict.fromkeys(noted) if not isinstance(note, Routine) and note not in hidden
        ],
        "hidden_notes": hidden,
        "guests": _guests(baskets),
        "why_none": why_no_finding(baskets, judge.floors[0], about),
        "rules": rows,
        "unlisted": rules.unlisted,
        "withheld": rules.withheld,
        "parts": rules.parts,
        "sql": rules.sql,
        "marks": rules.marks,
        "periods": sales.periods,
        "unit": sales.unit,
        "baskets_by_period": sales.baskets_by_period.tolist(),
        "products": product_pages(judge, rules, room),
        "segments": segment_pages(judge, found.findings.claims),
        "network": {
            "groups": groups_of(list(links)),
            "links": [[*pair, lift] for pair, lift in links.items()],
        },
        **habits_matrix(baskets),
    }


def _level(baskets: Baskets) -> str | None:
    """Name the items if they are groups of products, such as categories."""
    model = baskets.model
    return None if product_of(model)[0] is model.item else f"Values of {model.item.name.replace('_', ' ')}"


def _guests(baskets: Baskets) -> str | None:
    """Say how much is bought under ids for walk-ins, without naming an id."""
    share = sum(guests_of(baskets.lines).shares.values())
    return (
        f"{percent(share)} of the lines have an id that stands for walk-ins or guests, and no customer."
        if share
        else None
    )


def _rounded(value: Any) -> Any:
    return float(np.round(value, 2)) if isinstance(value, float) else value
