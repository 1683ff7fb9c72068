"""Customers' histories say what replaces each product, what follows it, and how it repeats."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from relmine.baskets.baskets import Baskets
from relmine.baskets.lines import remembered
from relmine.commands.next import computation as following
from relmine.commands.next import tables
from relmine.commands.next.first_purchases import first_purchases_of
from relmine.commands.product.facts import Fact
from relmine.commands.substitutes import computation as replacing
from relmine.commands.substitutes import text
from relmine.significance.sequels import sequels_of, usual_window
from relmine.significance.sequels_history import histories_of
from relmine.significance.substitution import ALIKE

_MOST = 3


@remembered
def habit_facts(baskets: Baskets) -> dict[int, list[Fact]]:
    """Return the facts of every product. Without customers there are none, and without dates only substitutes."""
    found: dict[int, list[Fact]] = defaultdict(list)
    if baskets.model.customer:
        for item, fact in (
            *_substitutes(baskets),
            *(_sequels_and_repeats(baskets) if baskets.model.time else ()),
        ):
            found[item].append(fact)
    return found


def _substitutes(baskets: Baskets) -> Iterator[tuple[int, Fact]]:
    transfers = replacing.substitutes_of(baskets, replacing.is_of_one_kind(baskets)).transfers
    rows = replacing.table_of_transfers(baskets, transfers).to_pylist()
    by_item = defaultdict(list)
    for transfer, row in zip(transfers, rows, strict=True):
        by_item[transfer.item].append((transfer.substitute, row))
    for item, own in by_item.items():
        for other, row in own[:_MOST]:
            figures = {"count": row["shared_customers"], "share": row["share"], "q_value": row["q_value"]}
            yield item, Fact("substitutes", row["sentence"], other, **figures)
        if sure := [row for _, row in own if row["evidence"] != ALIKE]:
            yield item, Fact("substitutes", text.risk_sentence(sure[0]), share=sure[0]["at_risk"])


def _sequels_and_repeats(baskets: Baskets) -> Iterator[tuple[int, Fact]]:
    items = baskets.items
    within = usual_window(histories_of(baskets))
    sequels = sequels_of(baskets, within).sequels
    for sequel, row in zip(sequels, tables.sequel_table(items, sequels, within).to_pylist(), strict=True):
        figures = {name: row[name] for name in ("count", "adjusted_lift", "q_value")}
        yield (
            sequel.antecedent,
            Fact("next", row["sentence"], sequel.consequent, days=row["median_days"], **figures),
        )
    number_of = {items.labels[item]: item for item in items.products.tolist()}
    for row in following.repeat_rows(baskets, None).to_pylist():
        cycle = np.nan if row["cycle_days"] is None else row["cycle_days"]
        share = np.nan if row["repeat_rate"] is None else row["repeat_rate"]
        yield (
            number_of[row["item"]],
            Fact("repeats", row["sentence"], count=row["repeaters"], share=share, days=cycle),
        )
    openers = first_purchases_of(baskets, within).openers
    for opener, row in zip(openers, tables.opener_table(items, openers, within).to_pylist(), strict=True):
        figures = {"count": row["returned"], "share": row["return_rate"], "q_value": row["q_value"]}
        yield opener.item, Fact("repeats", row["sentence"], adjusted_lift=row["adjusted_lift"], **figures)
