"""Features for each customer or basket, built in SQL from the model."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import pyarrow as pa
import sqlalchemy as sa

from relmine.baskets.levels import coarser_levels
from relmine.baskets.lines import Lines
from relmine.baskets.segments import Segments
from relmine.baskets.usable import usable_attributes
from relmine.errors import InputError
from relmine.features.features import FeatureTable, feature_of
from relmine.infer.build import build_model
from relmine.infer.fields import Field, as_text
from relmine.infer.model import Model
from relmine.sources import functions as fn
from relmine.sources.functions import Expression
from relmine.wording import counted, listed

BUYS = "buys"
_MOST_DEPARTMENTS, _LEAST_SHARE = 12, 0.01
# An attribute describes customers if it never changes for this share of them.
_STEADY = 0.9


def built_features(
    model: Model, per: str, columns: Sequence[str], target_item: str | None = None
) -> FeatureTable:
    """With a target item, its own lines feed no feature but `buys`."""
    if per == "customer" and model.customer is None:
        raise InputError("--per customer needs to know who buys. Name the column with --customer.")
    are_given = bool(model.asked.attributes)
    if not are_given and (offered := usable_attributes(Lines(model))):
        model = build_model(model.source, replace(model.asked, attributes=offered))
    database = model.scope.database
    with database.self_contained():
        lines = Lines(model)
        lines.account()
        target = lines.is_one_of([target_item], "--target-item") if target_item else None
        if target_item and target is None:
            raise InputError(lines.notes[-1])
        departments = _departments(lines)
        baskets = _per_basket(lines, per, target, departments)
        described, is_number = Segments(lines).features() if model.attributes else (baskets, {})
    source = baskets.join(described, described.c.basket == baskets.c.basket) if is_number else baskets
    traits = dict(zip(is_number, described.c[1:], strict=False))
    figures = _figures(baskets, per, list(departments[1]) if departments else [])
    key = baskets.c[per]
    selected = {name: _steady(value) for name, value in traits.items()} | {
        name: value for name, (value, _) in figures.items()
    }
    if target:
        selected[BUYS] = sa.case((sa.func.max(baskets.c.buys) == 1, "yes"), else_="no")
    query = sa.select(key.label("key"), *(value.label(f"c{n}") for n, value in enumerate(selected.values())))
    query = query.add_columns(
        fn.as_integer(sa.func.sum(baskets.c.size)).label("size"),
        sa.func.count().label("baskets"),
        *map(sa.func.count, traits.values()),
    )
    found = database.fetch(query.select_from(source).group_by(key).order_by(key), "Build the features")
    notes = [*model.notes, *lines.notes]
    found = _usable_rows(found, per, target_item, notes)
    shapes = dict.fromkeys(traits, "attribute") | {name: shape for name, (_, shape) in figures.items()}
    features = [
        feature_of(
            name, found[f"c{n}"], name in figures or is_number.get(name, False), shape=shapes.get(name, "")
        )
        for n, name in enumerate(selected)
    ]
    seen = (sum(map(bool, counts.to_pylist())) for counts in found.columns[found.num_columns - len(traits) :])
    changing = [
        f
        for f, known in zip(features, seen, strict=False)
        if len(f.values) - f.values.null_count < _STEADY * known
    ]
    if changing and are_given:
        notes.append(
            f"Left out because they change from one order to the next: {listed(f.name for f in changing)}."
        )
    role = model.customer if per == "customer" and model.customer else model.basket
    named = sa.select(key.label(role.name), *(value.label(name) for name, value in selected.items()))
    sql = database.compile(named.select_from(source).group_by(key))
    table = FeatureTable(
        pa.table({role.name: found["key"]}),
        [f for f in features if f not in changing],
        per,
        notes,
        sql,
        replace(model.options(), bins=model.asked.bins),
    )
    if columns:
        return replace(
            table,
            features=[
                table.take(name, "--column")[0] for name in dict.fromkeys([*columns, *[BUYS] * bool(target)])
            ],
        )
    return table


def _departments(lines: Lines) -> tuple[Field, list[str]] | None:
    """The coarsest item level, and its commonest values."""
    model, levels = lines.model, coarser_levels(lines)
    if not levels and model.asked.item:
        # A category can span departments, which a single product does not.
        with suppress(InputError):
            levels = coarser_levels(
                Lines(build_model(model.source, replace(model.asked, item=None, label=None)))
            )
    field = lines.model.scope.column(levels[-1]) if levels else None
    if field is None:
        return None
    rows = lines.step("department_lines", department=as_text(field))
    query = (
        sa.select(rows.c.department, sa.func.count())
        .where(rows.c.department.is_not(None))
        .group_by(rows.c.department)
    )
    found = sorted(lines.database.rows(query, "Find the departments"), key=lambda row: (-row[1], row[0]))
    return as_text(field), [
        name for name, count in found[:_MOST_DEPARTMENTS] if count >= _LEAST_SHARE * lines.count
    ]


def _per_basket(
    lines: Lines, per: str, target: Field | None, departments: tuple[Field, list[str]] | None
) -> sa.CTE:
    model = lines.model
    wanted = {
        "amount": model.amount,
        "is_target": target,
        "department": departments[0] if departments else None,
    }
    wanted |= {"customer": model.customer, "time": model.time} if per == "customer" else {}
    rows = lines.step(
        "feature_lines", basket=model.basket, item=model.item, **{k: v for k, v in wanted.items() if v}
    )

    def counting(value: Expression) -> Expression:
        return sa.case((rows.c.is_target == 0, value)) if target else value

    figures = {
        "size": fn.count_distinct(counting(rows.c.item)),
        "lines": sa.func.count(counting(rows.c.item)),
    }
    for number, name in enumerate(departments[1] if departments else []):
        figures[f"department_{number}"] = sa.func.count(counting(sa.case((rows.c.department == name, 1))))
    for name, column, aggregate in (("spend", "amount", sa.func.sum), ("time", "time", sa.func.min)):
        if column in rows.c:
            figures[name] = aggregate(counting(rows.c[column]))
    for name, column in (("customer", "customer"), ("buys", "is_target")):
        if column in rows.c:
            figures[name] = sa.func.max(rows.c[column])
    query = sa.select(rows.c.basket, *(value.label(name) for name, value in figures.items()))
    return lines.database.step(query.group_by(rows.c.basket), "basket_figures")


def _figures(baskets: sa.CTE, per: str, departments: list[str]) -> dict[str, tuple[Expression, str]]:
    """Each behaviour's aggregate over a row's baskets, and its shape."""
    c, total = baskets.c, sa.func.sum
    visits = fn.count_if(c.size > 0)
    figures: dict[str, tuple[Expression, str]] = {}
    if "time" in c:
        last = sa.func.max(fn.epoch_day(c.time))
        figures["recency"] = sa.func.max(last).over() - last, "count"
    if per == "customer":
        figures["frequency"] = visits, "count"
    if "spend" in c:
        figures["spend"] = total(c.spend), "count"
    figures["basket_size"] = fn.as_float(total(c.size)) / sa.func.nullif(visits, 0), "count"
    for number, name in enumerate(departments):
        figures[f"share_{name}"] = (
            fn.as_float(total(c[f"department_{number}"])) / sa.func.nullif(total(c.lines), 0),
            "share",
        )
    return {name: (fn.as_float(value), shape) for name, (value, shape) in figures.items()}


def _steady(value: Expression) -> Expression:
    return sa.case((sa.func.min(value) == sa.func.max(value), sa.func.min(value)))


def _usable_rows(found: pa.Table, per: str, target_item: str | None, notes: list[str]) -> pa.Table:
    if found["key"].null_count:
        [baskets] = found.filter(found["key"].is_null())["baskets"].to_pylist()
        notes.append(f"Left out {counted(baskets, 'basket')} without a customer.")
        found = found.filter(found["key"].is_valid())
    if target_item:
        before, found = found.num_rows, found.filter(found["size"].cast(pa.bool_()))
        if found.num_rows < before:
            notes.append(
                f"Left out {counted(before - found.num_rows, per)} with nothing but {target_item} to go by."
            )
    return found
