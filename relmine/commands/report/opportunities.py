"""The report opens with the few findings that matter most, each with something to try."""

from collections.abc import Mapping, Sequence
from typing import Any

from relmine.significance.sentences import segment_phrase
from relmine.wording import listed

MOST = 5
_MOST_NAMED = 3
Row = Mapping[str, Any]


def opportunities(findings: Sequence[Row], location: str | None) -> list[Row]:
    """Choose the best findings, and no product for two of them while there are others."""
    ranked = sorted(findings, key=lambda row: row["rank"])
    chosen: list[Row] = []
    for row in (row for row in ranked if not _is_about_range(row, location)):
        taken = {name for other in chosen for name in _products(other)}
        if len(chosen) < MOST and taken.isdisjoint(_products(row)):
            chosen.append(row)
    chosen += [row for row in ranked if row not in chosen][: MOST - len(chosen)]
    return sorted(chosen, key=lambda row: row["rank"])


def action(row: Row) -> str:
    """Say what a shop could try because of this finding."""
    bought = listed(row["consequent"])
    where = segment_phrase(row["segment"])
    if row["section"] == "same_customers":
        return f"Show {bought} to buyers of {listed(row['antecedent'])}"
    if len(row["family"]) > 2:
        return f"Show {listed(row['family'], most=_MOST_NAMED)} as a set"
    if not row["antecedent"]:
        return f"Feature {bought} {where}"
    return f"Offer {bought} with {listed(row['antecedent'])}" + (f", {where}" if where else "")


def _is_about_range(row: Row, location: str | None) -> bool:
    """That a store sells more of a product mostly means that others do not carry it."""
    return not row["antecedent"] and all(label.startswith(f"{location}=") for label in row["segment"])


def _products(row: Row) -> list[str]:
    return [*row["antecedent"], *row["consequent"]]
