"""Every product has a page that shows what `product` shows, and so has every segment that is large enough."""

import json
from typing import Any

import numpy as np

from relmine.arrays import Ints
from relmine.baskets.conditions import Conditions
from relmine.commands.product.computation import described
from relmine.commands.product.facts import NO_ITEM, Fact
from relmine.commands.product.findings import usual_facts
from relmine.commands.product.habits import habit_facts
from relmine.commands.product.sales import sales_of
from relmine.commands.report.privacy import FEWEST_BEHIND_A_RULE, FEWEST_IN_GROUP, can_show
from relmine.commands.report.rules import Rules, in_natural_order
from relmine.mining.lattice import PAD
from relmine.significance.claims import Claims
from relmine.significance.describing import people_in
from relmine.significance.verdict import Judge

_MOST_PAGES = 10_000
_MOST_SEGMENTS = 300
_BEST_SELLERS = 10


def product_pages(judge: Judge, rules: Rules, room: int) -> list[dict[str, Any]]:
    """Return the pages of the products with most sales, as many as fit into so many bytes."""
    baskets = judge.baskets
    items = baskets.items
    sales = sales_of(baskets)
    findings = usual_facts(baskets)
    habits = habit_facts(baskets)
    products = items.products[np.argsort(sales.place[items.products], kind="stable")][:_MOST_PAGES]
    pages = []
    for item in baskets.observer.through("Write each product's page", products.tolist()):
        is_searched = bool(judge.measurer.context.column_of[item] >= 0)
        facts = described(baskets, item, [*findings.get(item, []), *habits.get(item, [])], is_searched)
        customers = int(sales.customers[item])
        page = {
            "name": items.labels[item],
            "key": str(items.keys[item]),
            "count": int(items.counts[item]),
            "customers": customers if customers >= FEWEST_BEHIND_A_RULE else None,
            "revenue": None if sales.revenue is None else round(float(sales.revenue[item]), 2),
            "by_period": sales.counts_by_period[item].tolist(),
            "facts": [
                _fact(judge, rules, item, fact)
                for fact in facts
                if not fact.is_silence and can_show(fact.people, fact.people_in_segment)
            ],
            "silences": [fact.sentence for fact in facts if fact.is_silence],
        }
        # Most pages have the same silences, which the report keeps once.
        room -= (
            len(
                json.dumps(
                    [value for name, value in page.items() if name != "silences"], separators=(",", ":")
                )
            )
            + 20
        )
        if room < 0:
            break
        pages.append(page)
    return pages


def _fact(judge: Judge, rules: Rules, own: int, fact: Fact) -> list[Any]:
    """Return the topic, the sentence, the other products that it names, and the place of its finding, if it has one.

    The sentence comes in the pieces between the product's own name, which would otherwise fill much of the file.
    """
    items = judge.baskets.items
    named = [
        item
        for item in dict.fromkeys((fact.item, *fact.rule))
        if item not in (NO_ITEM, own) and item < len(items)
    ]
    others = [items.labels[item] for item in named if items.is_product[item]]
    return [fact.topic, fact.sentence.split(items.labels[own]), others, rules.place_of.get(fact.rule)]


def segment_pages(judge: Judge, findings: Claims) -> list[dict[str, Any]]:
    """Return a page for each value of an attribute, and for each span of values that a finding names."""
    conditions = judge.conditions
    items = conditions.items
    named = np.setdiff1d(conditions.segment(findings.left), [PAD])
    values = np.flatnonzero(items.is_named & ~items.is_product)[::-1][:_MOST_SEGMENTS]
    segments = np.union1d(named, values).astype(np.int32)
    people = people_in(conditions, segments[:, None])
    is_large = people >= FEWEST_IN_GROUP
    segments = segments[is_large]
    sellers = np.flatnonzero(items.is_product)[::-1][: 5 * _BEST_SELLERS].astype(np.int32)
    pairs = np.column_stack([np.repeat(segments, len(sellers)), np.tile(sellers, len(segments))])
    counts = conditions.totals(pairs).reshape(len(segments), len(sellers))
    pages = [
        {
            "name": conditions.label(segment),
            "count": total,
            "customers": customers if judge.baskets.model.customer else None,
            "sellers": [
                [items.labels[sellers[n]], int(own[n])]
                for n in np.argsort(-own, kind="stable")[:_BEST_SELLERS].tolist()
                if own[n] >= FEWEST_IN_GROUP
            ],
        }
        for segment, total, customers, own in zip(
            segments.tolist(),
            conditions.totals(segments[:, None]).tolist(),
            people[is_large].tolist(),
            counts,
            strict=True,
        )
    ]
    places = _places(conditions)
    order = np.argsort([places[conditions.members(each)[0]] for each in segments.tolist()], kind="stable")
    return [pages[n] for n in order]


def _places(conditions: Conditions) -> Ints:
    """Return each item's place in the list of segments, where an attribute's values are together."""
    items = conditions.items
    places = items.place.copy()
    for attribute in range(len(items.attributes)):
        ordered = in_natural_order(conditions, attribute, items.values_of(attribute))
        places[ordered] = np.sort(places[ordered])
    return places
