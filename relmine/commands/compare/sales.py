"""These rows say which products rose or fell, and which linked pairs only went along with their products."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from relmine.baskets.items import Items
from relmine.commands.compare.links import Rule, identified, items_of, restates
from relmine.commands.compare.sides import Sides
from relmine.output.changes import pair_sentence, product_sentence
from relmine.significance.movements import Movements, movements

Row = dict[str, Any]
# The products must account for this much of a pair's change, on the logarithmic scale.
_MOST_OF_IT = 2 / 3
# A product that would pass if it were the only one tested is a near miss.
_NEAR_Z = 3


def product_rows(sides: Sides, items: Items) -> tuple[dict[str, Row], list[Row]]:
    """Return a row for each product whose sales differ by more than noise, by its identity, and the near misses."""
    products = [[items.identities[item]] for item in items.products.tolist()]
    found = movements(sides[0].baskets, sides[1].baskets, products)

    def row_of(index: int) -> Row:
        rule = {"segment": [], "antecedent": [], "consequent": [items.labels[items.products[index]]]}
        row = rule | _figures(found, index) | {"kind": "product", "rule": rule["consequent"][0]}
        row["rule_id"] = identified(rule, items.identity)["rule_id"]
        row["sentence"] = product_sentence(row, sides[0].phrase, sides[1].phrase)
        return row

    rows = {products[index][0]: row_of(index) for index in np.flatnonzero(found.is_real).tolist()}
    near = np.flatnonzero(~found.is_real & (np.abs(found.z) >= _NEAR_Z))
    return rows, list(map(row_of, near.tolist()))


def pair_rows(
    sides: Sides, rules: Sequence[Rule], links: Sequence[Row], products: Mapping[str, Row]
) -> list[Row]:
    """Return the pairs that meet more or less often because their products do. `links` has each rule's row."""
    changed = [items_of(rule) for rule, link in zip(rules, links, strict=True) if link["change"]]
    pairs = {
        items: link
        for rule, link in zip(rules, links, strict=True)
        if len(items := items_of(rule)) == 2
        and not rule["segment"]
        and not items.isdisjoint(products)
        and _is_explained(link, sides)
        and not restates(items, changed)
    }
    if not pairs:
        return []
    found = movements(sides[0].baskets, sides[1].baskets, [sorted(items) for items in pairs])
    rows = []
    for index, (items, link) in enumerate(pairs.items()):
        row = link | _figures(found, index) | {"kind": "pair"}
        moved = [products[key] for key in sorted(items) if key in products]
        if found.is_real[index] and (causes := [own for own in moved if own["change"] == row["change"]]):
            rows.append(row | {"sentence": pair_sentence(row, causes, sides[0].phrase, sides[1].phrase)})
    return rows


def _is_explained(link: Row, sides: Sides) -> bool:
    """Tell whether an unchanged link would have given about the count that the second side has."""
    if not (link["count_due"] and link["count_before"] and link["count_after"]):
        return False
    steady = link["support_before"] * sides[1].baskets.total
    unexplained = abs(np.log(link["count_after"] / link["count_due"]))
    return bool(unexplained <= (1 - _MOST_OF_IT) * abs(np.log(link["count_after"] / steady)))


def _figures(found: Movements, index: int) -> Row:
    row = {
        "change": "rose" if found.z[index] > 0 else "fell",
        "z": found.z[index].item(),
        "q_value": found.q_value[index].item(),
        "size": found.size[index].item(),
    }
    for side, when in enumerate(("before", "after")):
        row[f"count_{when}"] = int(found.counts[side, index])
        row[f"support_{when}"] = found.shares[side, index].item()
    return row
