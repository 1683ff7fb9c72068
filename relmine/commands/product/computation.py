"""`product` gathers what the other commands know about one product."""

from typing import Any

from relmine.baskets.baskets import Baskets
from relmine.baskets.conditions import Conditions
from relmine.baskets.customers import guest_notes
from relmine.baskets.lines import remembered
from relmine.baskets.naming import condition_named
from relmine.caller import setting
from relmine.commands.discover.computation import at_chosen_level
from relmine.commands.product import ProductOptions
from relmine.commands.product.facts import TOPICS, Fact, table_of_facts
from relmine.commands.product.findings import finding_facts
from relmine.commands.product.habits import habit_facts
from relmine.commands.product.result import Product
from relmine.commands.product.sales import sales_facts, sales_of
from relmine.commands.run import Run
from relmine.errors import InputError
from relmine.significance.claims import LEAST_BASKETS
from relmine.wording import listed

_TOO_RARE = "It sells too little to be searched with the others; `relmine product` looks at it alone."


def product(run: Run, options: ProductOptions) -> Product:
    about = str(options.about)
    baskets = run.baskets(at_chosen_level(run, about))
    item = condition_named(Conditions(baskets), about, "about")
    if item >= len(baskets.items) or not baskets.items.is_product[item]:
        raise InputError(
            f"{setting('about')} needs a product, and {about!r} is none. `compare` describes a group."
        )
    run.note(*guest_notes(baskets.lines))
    is_testable = baskets.items.counts[item] >= LEAST_BASKETS
    found = [*finding_facts(baskets, item), *habit_facts(baskets).get(item, [])] if is_testable else []
    table = table_of_facts(baskets.items, described(baskets, item, found))
    return run.result(
        Product,
        table,
        baskets,
        about=baskets.items.labels[item],
        about_key=baskets.items.keys[item],
        unit=sales_of(baskets).unit,
        periods=_periods(baskets, item),
    )


def described(baskets: Baskets, item: int, found: list[Fact], is_searched: bool = True) -> list[Fact]:
    """Return the product's sales and these facts by topic, and say so where a topic has none.

    A product that `is_searched` was among those in which findings were looked for.
    """
    facts = [*sales_facts(baskets, item), *found]
    if baskets.items.counts[item] < LEAST_BASKETS:
        return [
            *facts,
            Fact(
                "sales",
                f"Nothing more can be said of a product in fewer than {LEAST_BASKETS} baskets.",
                is_silence=True,
            ),
        ]
    silent = TOPICS.keys() - {fact.topic for fact in facts}
    texts = silences(baskets) | (
        {} if is_searched else dict.fromkeys(("who", "when", "goes_with", "substitutes", "next"), _TOO_RARE)
    )
    facts += [Fact(topic, text, is_silence=True) for topic, text in texts.items() if topic in silent]
    return sorted(facts, key=lambda fact: list(TOPICS).index(fact.topic))


@remembered
def silences(baskets: Baskets) -> dict[str, str]:
    """Return what to say on each topic where there is no fact: that nothing stands out, or what the data lacks."""
    model = baskets.model
    lack = "dates" if model.customer else "customers"
    no_history = (
        None
        if model.customer and model.time
        else f"The data has no {lack}, so it cannot tell how people go on buying."
    )
    names = [each.name for each in model.attributes if each.source is None]
    occasions = [
        *("time of day" if name == "daypart" else name for name in names),
        *(["store"] if model.location else []),
    ]
    has_traits = len(model.attributes) > len(occasions)
    return {
        "who": "No group of customers clearly buys it more."
        if has_traits
        else "The data says nothing about the customers.",
        "when": f"No {listed(occasions, 'or')} clearly sells more of it."
        if occasions
        else "No weekdays, times of day or stores were compared.",
        "goes_with": "Nothing is clearly in its baskets more often than expected.",
        "substitutes": "No product is clearly bought in its place." if model.customer else str(no_history),
        "next": no_history or "Nothing is clearly bought more after it than before it.",
        "repeats": no_history or "Too few known customers bought it for a repeat rate.",
    }


def _periods(baskets: Baskets, item: int) -> list[dict[str, Any]]:
    sales = sales_of(baskets)
    return [
        {
            "period": name,
            "count": int(sales.counts_by_period[item, n]),
            "share": float(sales.counts_by_period[item, n] / max(sales.baskets_by_period[n], 1)),
            "revenue": None if sales.revenue_by_period is None else float(sales.revenue_by_period[item, n]),
        }
        for n, name in enumerate(sales.periods)
    ]
