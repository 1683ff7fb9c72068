"""`compare` sets two periods or groups against each other: their links, their products and their pairs."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from relmine.baskets.baskets import Baskets
from relmine.baskets.conditions import Conditions
from relmine.baskets.naming import condition_named, with_attributes_of
from relmine.caller import setting, settings
from relmine.commands.compare import CompareOptions
from relmine.commands.compare.links import SIDES, Rule, compared_links, identified
from relmine.commands.compare.result import KINDS, Comparison
from relmine.commands.compare.sales import Row, pair_rows, product_rows
from relmine.commands.compare.sides import Sides, sides_of
from relmine.commands.discover.computation import at_chosen_level
from relmine.commands.run import Run
from relmine.errors import InputError
from relmine.mining.lattice import PAD
from relmine.significance.claims import LEAST_LIFT
from relmine.significance.verdict import judge_of
from relmine.wording import counted, listed

_MOST_MISSES = 3
_FIGURES = [f"{name}_{when}" for name in ("support", "confidence", "lift") for when in ("before", "after")]
_SCHEMA = pa.schema(
    dict.fromkeys(("kind", "change", "rule_id", "rule"), pa.string())
    | dict.fromkeys(SIDES, pa.list_(pa.string()))
    | {"alert": pa.bool_(), "count_before": pa.int64(), "count_after": pa.int64()}
    | dict.fromkeys(("count_due", *_FIGURES, "size", "z", "q_value"), pa.float64())
    | {"sentence": pa.string()}
)


def compare(run: Run, options: CompareOptions) -> Comparison:
    assert options.first and options.second
    lines = with_attributes_of(at_chosen_level(run, options.about), [options.first, options.second])
    whole = run.baskets(lines)
    about = options.about and _product_named(whole, options.about)
    sides = sides_of(whole, options.first, options.second)
    rules = [rule for rule in _findings(sides, whole) if _involves(rule, about)]
    links = compared_links(sides, rules).to_pylist() if rules else []
    products, near = product_rows(sides, whole.items)
    changed = [link | {"kind": "link"} for link in links if link["change"]]
    found = {
        "link": _clearest_first(changed),
        "product": _clearest_first([row for row in products.values() if _involves(row, about)]),
        "pair": _clearest_first(pair_rows(sides, rules, links, products)),
    }
    rows = [{**row, "alert": kind == "link"} for kind in KINDS for row in found[kind][: options.top or None]]
    if cut := [counted(len(own), kind) for kind, own in found.items() if len(own) > options.top > 0]:
        run.note(f"These are the clearest {options.top} of {listed(cut)}; {settings(top=0)} gives all.")
    run.note(*_size_notes(sides))
    first, second = ({"phrase": side.phrase, "baskets": side.baskets.total} for side in sides)
    info = {"first": first, "second": second, "about": about, "examined": len(rules), "links": len(changed)}
    misses = [] if found["product"] else _clearest_first([row for row in near if _involves(row, about)])
    table = whole.items.with_keys(pa.Table.from_pylist(rows, _SCHEMA), "antecedent", "consequent")
    return run.result(
        Comparison, table, whole, is_in_order=options.is_in_order, near_misses=misses[:_MOST_MISSES], **info
    )


def _product_named(whole: Baskets, text: str) -> str:
    conditions = Conditions(whole)
    condition = condition_named(conditions, text, "about")
    if conditions.is_attribute(np.array(condition)):
        raise InputError(
            f"{setting('about')} takes a product. Give {text!r} as one of the two sides instead."
        )
    return conditions.label(condition)


def _findings(sides: Sides, whole: Baskets) -> list[Rule]:
    """Return the rules that are findings on either side, since no other can be said to change."""
    items = whole.items
    known = [side.baskets.items.by_identity for side in sides]
    rules = {}
    for side in sides:
        judge = judge_of(side.baskets)
        own = judge.baskets.items
        claims = judge.usual.claims.where(np.flatnonzero(judge.usual.is_finding))
        for left, right in zip(claims.left.tolist(), claims.right.tolist(), strict=True):
            keys = [own.identities[item] for item in left + right if item != PAD]
            # A side that lacks an item has no link to compare. A launch shows among the products.
            if any(key not in there for key in keys for there in known):
                continue
            *numbers, last = (items.by_identity[key] for key in keys)
            numbers.sort(key=items.place.__getitem__)
            named = {
                "segment": [items.labels[item] for item in numbers if not items.is_product[item]],
                "antecedent": [items.labels[item] for item in numbers if items.is_product[item]],
                "consequent": [items.labels[last]],
            }
            rule = identified(named, items.identity)
            rules[rule["rule_id"]] = rule
    return list(rules.values())


def _involves(rule: Rule, about: str | None) -> bool:
    return not about or any(about in rule[name] for name in SIDES)


def _clearest_first(rows: Sequence[Row]) -> list[Row]:
    return sorted(rows, key=lambda row: (-abs(row["z"]), row["rule"]))


def _size_notes(sides: Sides) -> list[str]:
    """Say so if one side's baskets are much larger, since nearly every product is then in more of them."""
    first, second = (
        np.average(np.arange(len(side.baskets.sizes)), weights=side.baskets.sizes) for side in sides
    )
    if max(first, second) <= LEAST_LIFT * min(first, second):
        return []
    return [
        f"The average basket has {second:.1f} products {sides[1].phrase}, against {first:.1f} {sides[0].phrase}. "
        "A product is listed only if it differs by more than that explains."
    ]
