"""The features of each customer or basket are built in SQL from the lines."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import pyarrow as pa
import sqlalchemy as sa

from relmine.baskets.choices import coarser_levels, with_usable_attributes
from relmine.baskets.customers import attribute_guest_notes, customer_of, guest_notes
from relmine.baskets.lines import Aggregate, Lines
from relmine.baskets.reading import Selection, select_items, standalone
from relmine.baskets.segments import Segments
from relmine.caller import settings
from relmine.errors import InputError
from relmine.features.features import Feature, FeatureTable, feature_of
from relmine.infer.fields import Field, as_text
from relmine.sources import functions as fn
from relmine.sources.functions import Expression
from relmine.wording import counted, listed

BUYS = "buys"
_MOST_DEPARTMENTS = 12
_LEAST_SHARE = 0.01
# An attribute describes customers if it never changes for this share of them.
_STEADY = 0.9


class _Departments(NamedTuple):
    """The departments are the commonest values of the coarsest level of items."""

    field: Field | None
    names: list[str]


class _Plan(NamedTuple):
    """Grouping `source` by `key` gives the features in `columns`. `traits` are the attributes of single baskets."""

    source: sa.FromClause
    key: Expression
    columns: dict[str, Expression]
    traits: list[Expression]
    size: Expression


def built_features(
    lines: Lines, per: str, columns: Sequence[str] = (), target_item: str | None = None
) -> FeatureTable:
    """Build a row for each customer or basket. A target item's own lines feed no feature but `buys`."""
    if per == "customer" and customer_of(lines) is None:
        refusal = (
            f"a row for each customer needs to know who buys. Name that with {settings(customer='COLUMN')}."
        )
        raise InputError("\n".join([refusal, *guest_notes(lines)]))
    are_given = bool(lines.model.asked.attributes)
    lines = with_usable_attributes(lines)
    model = lines.model
    notes = [*model.notes, *lines.account().notes]
    notes += guest_notes(lines) if per == "customer" else attribute_guest_notes(lines)
    target = select_items(lines, [target_item], "target_item") if target_item else None
    if target and target.notes:
        raise InputError(target.notes[0])
    departments = _departments(lines)
    segments = Segments.of(lines, model.attributes).settled() if model.attributes else None
    plan = _plan(lines, per, target, departments, segments)
    found = _usable_rows(_fetch(lines, plan), per, target_item, notes)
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
    shown = _plan(offline, per, target, departments, segments and Segments.of(offline, segments.attributes))
    query = sa.select(
        shown.key.label(key_name), *(value.label(name) for name, value in shown.columns.items())
    )
    table = FeatureTable(
        pa.table({key_name: found["key"]}),
        [feature for feature in features if feature not in changing],
        per,
        notes,
        offline.database.standalone(query.select_from(shown.source).group_by(shown.key)),
        replace(model.options(), bins=model.asked.bins),
    )
    if not columns:
        return table
    wanted = dict.fromkeys([*columns, BUYS] if target else columns)
    return replace(table, features=[table.take(name, "columns")[0] for name in wanted])


def _departments(lines: Lines) -> _Departments:
    model = lines.model
    levels = coarser_levels(lines, model.item)
    if not levels and model.asked.item and model.extras.product:
        # A category can span departments, which a single product does not.
        levels = coarser_levels(lines, model.extras.product[0])
    if not levels:
        return _Departments(None, [])
    department = lines.step("department_lines", department=as_text(lines.value(levels[-1]))).c.department
    query = sa.select(department, sa.func.count()).where(department.is_not(None)).group_by(department)
    found = sorted(lines.database.rows(query, "Find the departments"), key=lambda row: (-row[1], row[0]))
    least = _LEAST_SHARE * lines.account().lines
    return _Departments(levels[-1], [name for name, count in found[:_MOST_DEPARTMENTS] if count >= least])


def _plan(
    lines: Lines, per: str, target: Selection | None, departments: _Departments, segments: Segments | None
) -> _Plan:
    baskets = _per_basket(lines, per, target and target.marks(lines), departments)
    source: sa.FromClause = baskets
    traits: list[Expression] = []
    columns: dict[str, Expression] = {}
    if segments:
        described = segments.table(raw_numbers=True)
        source = baskets.join(described, described.c.basket == baskets.c.basket)
        traits = list(described.c[1:])
        columns = {each.name: _steady(value) for each, value in zip(segments.attributes, traits, strict=True)}
    columns |= _behaviours(baskets, per, departments.names)
    if target:
        columns[BUYS] = sa.case((sa.func.max(baskets.c.buys) == 1, "yes"), else_="no")
    return _Plan(source, baskets.c[per], columns, traits, baskets.c.size)


def _per_basket(lines: Lines, per: str, is_target: Field | None, departments: _Departments) -> sa.CTE:
    model = lines.model

    def counting(field: Field) -> Field:
        if is_target is None:
            return field
        return lines.computed(
            lambda value, marked: sa.case((marked == 0, value)), field.kind, field, is_target
        )

    def lines_in(name: str) -> Aggregate:
        return lambda department: fn.count_if(department == name)

    item = counting(model.item)
    figures: dict[str, tuple[Aggregate, Field]] = {
        "size": (fn.count_distinct, item),
        "lines": (sa.func.count, item),
    }
    if departments.field:
        department = counting(as_text(lines.value(departments.field)))
        figures |= {
            f"department_{n}": (lines_in(name), department) for n, name in enumerate(departments.names)
        }
    if model.amount:
        figures["spend"] = sa.func.sum, counting(model.amount)
    if per == "customer" and model.time:
        figures["time"] = sa.func.min, counting(model.time)
    if per == "customer" and (customer := customer_of(lines)):
        figures["customer"] = sa.func.max, customer
    if is_target:
        figures["buys"] = sa.func.max, is_target
    return lines.database.step(lines.per_basket("feature_lines", **figures), "basket_figures")


def _behaviours(baskets: sa.CTE, per: str, departments: list[str]) -> dict[str, Expression]:
    """Return each behaviour as an aggregate over a row's baskets."""
    visits = fn.count_if(baskets.c.size > 0)
    figures: dict[str, Expression] = {}
    if "time" in baskets.c:
        last = sa.func.max(fn.epoch_day(baskets.c.time))
        figures["recency"] = sa.func.max(last).over() - last
    if per == "customer":
        figures["frequency"] = visits
    if "spend" in baskets.c:
        figures["spend"] = sa.func.sum(baskets.c.spend)
    figures["basket_size"] = fn.as_float(sa.func.sum(baskets.c.size)) / sa.func.nullif(visits, 0)
    every_line = sa.func.nullif(sa.func.sum(baskets.c.lines), 0)
    for n, name in enumerate(departments):
        figures[f"share_{name}"] = fn.as_float(sa.func.sum(baskets.c[f"department_{n}"])) / every_line
    return {name: fn.as_float(value) for name, value in figures.items()}


def _steady(value: Expression) -> Expression:
    return sa.case((sa.func.min(value) == sa.func.max(value), sa.func.min(value)))


def _fetch(lines: Lines, plan: _Plan) -> pa.Table:
    query = sa.select(
        plan.key.label("key"),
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
