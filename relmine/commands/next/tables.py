"""Each topic of `next` becomes a table, in which every row has its `sentence`."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from relmine.arrays import Ints, lists_to_arrow, table_of, text_to_arrow
from relmine.baskets.items import Items
from relmine.commands.next import text
from relmine.commands.next.first_purchases import Opener
from relmine.commands.next.repeats import Repeats
from relmine.significance.sequels import Sequel


def sequel_table(items: Items, sequels: Sequence[Sequel], within: int) -> pa.Table:
    columns = {
        "antecedent": lists_to_arrow([[items.labels[each.antecedent]] for each in sequels]),
        "consequent": lists_to_arrow([[items.labels[each.consequent]] for each in sequels]),
        **_columns(sequels, int, "count", "count_before", "customers"),
        **_columns(sequels, float, "adjusted_lift", "median_days", "q_value"),
        "next_visit": np.array([each.is_next_visit for each in sequels], bool),
        "within_days": np.full(len(sequels), within),
    }
    return items.with_keys(_with_sentences(columns, text.sequel_sentence), "antecedent", "consequent")


def repeat_table(items: Items, repeats: Repeats, products: Ints) -> pa.Table:
    columns = {
        "item": items.label_array(products),
        "customers": repeats.customers[products],
        "repeaters": repeats.repeaters[products],
        "repeat_rate": repeats.rate[products],
        "within_days": np.full(len(products), repeats.days),
        "cycle_days": repeats.cycle[products],
    }
    return _with_sentences(columns, text.repeat_sentence).append_column("item_key", items.key_array(products))


def opener_table(items: Items, openers: Sequence[Opener], within: int) -> pa.Table:
    products = np.array([each.item for each in openers], np.int64)
    columns = {
        "item": items.label_array(products),
        **_columns(openers, int, "customers", "returned"),
        "return_rate": np.array([each.returned / each.customers for each in openers]),
        "within_days": np.full(len(products), within),
        **_columns(openers, float, "adjusted_lift", "q_value"),
    }
    return _with_sentences(columns, text.opener_sentence).append_column("item_key", items.key_array(products))


def _columns(records: Sequence[Any], kind: type, *names: str) -> dict[str, Any]:
    return {name: np.array([getattr(each, name) for each in records], kind) for name in names}


def _with_sentences(columns: dict[str, Any], sentence: Callable[[text.Row], str]) -> pa.Table:
    table = table_of(columns)
    return table.append_column("sentence", text_to_arrow([sentence(row) for row in table.to_pylist()]))
