"""The features of each customer or basket are built in SQL from the lines."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import pyarrow as pa
import sqlalchemy as sa

from relmine.baskets.accounting import account_of
from relmine.baskets.choices import level_with, with_usable_attributes
from relmine.baskets.customers import attribute_guest_notes, customer_of, guest_notes
from relmine.baskets.lines import Lines
from relmine.baskets.naming import check_sold
from relmine.baskets.reading import Selection, select_items, standalone, with_item
from relmine.baskets.segments import Segments
from relmine.caller import settings
from relmine.errors import InputError
from relmine.features.bought import PREFIX, Bought
from relmine.features.catalogue import baskets_with_each, catalogue_of
from relmine.features.features import Feature, FeatureTable, feature_of
from relmine.features.plan import BUYS, Plan, departments_of, plan_of
from relmine.sources import functions as fn
from relmine.wording import counted, listed

# An attribute describes customers if it never changes for this share of them.
_STEADY = 0.9


class Wanted(NamedTuple):
    """This says what a table needs beyond the usual features."""

    target_item: str | None = None
    """This item's own lines feed no feature but `buys`."""
    products: bool = False
    """The table is to know what each row bought."""
    level: str | None = None
    """The products are the values of this column. By default it is the finest whose values are common."""
    is_scored: bool = False
    """The rows are only to be scored, so every one is kept and the target item need not have been sold."""


def built_features(lines: Lines, per: str, columns: Sequence[str], wanted: Wanted) -> FeatureTable:
    """Build a row for each customer or basket, with the named columns or else all the usual ones."""
    if per == "customer" and customer_of(lines) is None:
        refusal = (
            f"a row for each customer needs to know who buys. Name that with {settings(customer='COLUMN')}."
        )
        raise InputError("\n".join([refusal, *guest_notes(lines)]))
    are_given = bool(lines.model.asked.attributes)
    lines, target = _with_target(lines, wanted)
    lines = with_usable_attributes(lines)
    model = lines.model
    notes = [*model.notes, *account_of(lines).notes]
    notes += guest_notes(lines) if per == "customer" else attribute_guest_notes(lines)
    departments = departments_of(lines)
    segments = Segments.of(lines, model.attributes).settled() if model.attributes else None
    plan = plan_of(lines, per, target, departments, segments, {})
    found = _usable_rows(_fetch(lines, plan), per, None if wanted.is_scored else wanted.target_item, notes)
    features = _features(found, list(plan.columns), segments)
    changing = [
        feature
        for n, feature in enumerate(features[: len(plan.traits)])
        if _changes(feature, found[f"known_{n}"])
    ]
    if changing and are_given:
        notes.append(
            f"Left out because they change from one order to the next: {listed(each.name for each in changing)}."
        )

    key_name = (model.customer if per == "customer" and model.customer else model.basket).name
    offline = standalone(lines)
    shown_segments = segments and Segments.of(offline, segments.attributes)

    def sql(products: Mapping[str, Selection]) -> str:
        shown = plan_of(offline, per, target, departments, shown_segments, products)
        values = (value.label(name) for name, value in shown.columns.items())
        query = sa.select(shown.key.label(key_name), *values).select_from(shown.source)
        return offline.database.standalone(query.group_by(shown.key))

    table = FeatureTable(
        pa.table({key_name: found["key"]}),
        [feature for feature in features if feature not in changing],
        per,
        notes,
        sql({}),
        replace(model.options(), bins=model.asked.bins),
        spend=next((each for each in features if (each.name, each.shape) == ("spend", "count")), None),
    )
    if wanted.products or any(name.startswith(PREFIX) for name in columns):
        catalogue = catalogue_of(lines, wanted.level, target)
        owner = (customer_of(lines) if per == "customer" else None) or model.basket
        counts = baskets_with_each(lines, catalogue, owner, found["key_text"])
        bought = Bought(
            counts, catalogue.names, catalogue.item.text, lambda names: sql(catalogue.selections(names))
        )
        named = catalogue.selections(columns)
        table = replace(table, bought=bought, sql=sql(named))
        table = table.with_products(columns if wanted.is_scored else list(named))
    if not columns:
        return table
    names = dict.fromkeys([*columns, BUYS] if target else columns)
    return replace(table, features=[table.take(name, "columns")[0] for name in names])


def _with_target(lines: Lines, wanted: Wanted) -> tuple[Lines, Selection | None]:
    """Find the target item, and return it with the lines of the level that has it, such as a category."""
    if not wanted.target_item:
        return lines, None
    if not wanted.is_scored:
        check_sold(lines, wanted.target_item)
    target = select_items(lines, [wanted.target_item], "target_item")
    if target.notes and (level := level_with(lines, wanted.target_item)):
        lines = with_item(lines, level)
        target = select_items(lines, [wanted.target_item], "target_item")
    if target.notes and not wanted.is_scored:
        raise InputError(target.notes[0])
    return lines, None if target.notes else target


def _fetch(lines: Lines, plan: Plan) -> pa.Table:
    query = sa.select(
        plan.key.label("key"),
        fn.as_text(plan.key).label("key_text"),
        fn.as_integer(sa.func.sum(plan.size)).label("size"),
        sa.func.count().label("baskets"),
        *(value.label(f"feature_{n}") for n, value in enumerate(plan.columns.values())),
        *(sa.func.count(value).label(f"known_{n}") for n, value in enumerate(plan.traits)),
    )
    return lines.database.fetch(
        query.select_from(plan.source).group_by(plan.key).order_by(plan.key), "Build the features"
    )


def _features(found: pa.Table, names: list[str], segments: Segments | None) -> list[Feature]:
    attributes = segments.attributes if segments else ()
    features = []
    for n, name in enumerate(names):
        values = found[f"feature_{n}"]
        if name == BUYS:
            features.append(feature_of(name, values, False))
        elif n < len(attributes):
            features.append(feature_of(name, values, attributes[n].is_raw_number, shape="attribute"))
        else:
            features.append(
                feature_of(name, values, True, shape="share" if name.startswith("share_") else "count")
            )
    return features


def _changes(feature: Feature, baskets_with_a_value: pa.ChunkedArray) -> bool:
    rows_with_a_value = sum(map(bool, baskets_with_a_value.to_pylist()))
    return bool(len(feature.values) - feature.values.null_count < _STEADY * rows_with_a_value)


def _usable_rows(found: pa.Table, per: str, target_item: str | None, notes: list[str]) -> pa.Table:
    if found["key"].null_count:
        [baskets] = found.filter(found["key"].is_null())["baskets"].to_pylist()
        notes.append(f"Left out {counted(baskets, 'basket')} without a customer.")
        found = found.filter(found["key"].is_valid())
    usable = found.filter(found["size"].cast(pa.bool_())) if target_item else found
    if len(usable) < len(found):
        notes.append(
            f"Left out {counted(len(found) - len(usable), per)} with nothing but {target_item} to go by."
        )
    return usable
