"""This is the SQL that turns the lines into a row of features for each customer or basket."""

from collections.abc import Mapping
from typing import NamedTuple

import sqlalchemy as sa

from relmine.baskets.accounting import account_of
from relmine.baskets.choices import coarser_levels
from relmine.baskets.customers import customer_of
from relmine.baskets.lines import Aggregate, Lines
from relmine.baskets.reading import Selection
from relmine.baskets.segments import Segments
from relmine.infer.fields import Field, as_text
from relmine.sources import functions as fn
from relmine.sources.functions import Expression

BUYS = "buys"
_MOST_DEPARTMENTS = 12
_LEAST_SHARE = 0.01


class Departments(NamedTuple):
    """The departments are the commonest values of the coarsest level of items."""

    field: Field | None
    names: list[str]


class Plan(NamedTuple):
    """Grouping `source` by `key` gives the features in `columns`. `traits` are the attributes of single baskets."""

    source: sa.FromClause
    key: Expression
    columns: dict[str, Expression]
    traits: list[Expression]
    size: Expression


def departments_of(lines: Lines) -> Departments:
    model = lines.model
    levels = coarser_levels(lines, model.item)
    if not levels and model.asked.item and model.extras.product:
        # A category can span departments, which a single product does not.
        levels = coarser_levels(lines, model.extras.product[0])
    if not levels:
        return Departments(None, [])
    department = lines.step("department_lines", department=as_text(lines.value(levels[-1]))).c.department
    query = sa.select(department, sa.func.count()).where(department.is_not(None)).group_by(department)
    found = sorted(lines.database.rows(query, "Find the departments"), key=lambda row: (-row[1], row[0]))
    least = _LEAST_SHARE * account_of(lines).lines
    return Departments(levels[-1], [name for name, count in found[:_MOST_DEPARTMENTS] if count >= least])


def plan_of(
    lines: Lines,
    per: str,
    target: Selection | None,
    departments: Departments,
    segments: Segments | None,
    products: Mapping[str, Selection],
) -> Plan:
    baskets = _per_basket(lines, per, target and target.marks(lines), departments, list(products.values()))
    source: sa.FromClause = baskets
    traits: list[Expression] = []
    columns: dict[str, Expression] = {}
    if segments:
        described = segments.table(raw_numbers=True)
        source = baskets.join(described, described.c.basket == baskets.c.basket)
        traits = list(described.c[1:])
        columns = {each.name: _steady(value) for each, value in zip(segments.attributes, traits, strict=True)}
    columns |= _behaviours(baskets, per, departments.names)
    columns |= {name: fn.as_float(sa.func.sum(baskets.c[f"product_{n}"])) for n, name in enumerate(products)}
    if target:
        columns[BUYS] = sa.case((sa.func.max(baskets.c.buys) == 1, "yes"), else_="no")
    return Plan(source, baskets.c[per], columns, traits, baskets.c.size)


def _per_basket(
    lines: Lines, per: str, is_target: Field | None, departments: Departments, products: list[Selection]
) -> sa.CTE:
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
    figures |= {f"product_{n}": (sa.func.max, each.marks(lines)) for n, each in enumerate(products)}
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
