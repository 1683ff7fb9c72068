"""`inspect` describes how a source is read, what it holds and what is wrong with it."""

from dataclasses import replace
from typing import Any

import numpy as np
import sqlalchemy as sa

from relmine.baskets.accounting import account_of
from relmine.baskets.baskets import Baskets
from relmine.baskets.calendar import zone_notes
from relmine.baskets.choices import coarser_levels, with_usable_attributes
from relmine.baskets.coding import Coding
from relmine.baskets.customers import customer_of, guest_notes
from relmine.baskets.lines import Lines
from relmine.baskets.merging import least_per_basket, merged
from relmine.baskets.outsized import outsized_notes
from relmine.commands.inspect import InspectOptions, problems
from relmine.commands.inspect.result import Inspection
from relmine.commands.rules import RuleOptions
from relmine.commands.rules.thresholds import suggest
from relmine.commands.run import Run
from relmine.infer.model import ROLES, Model
from relmine.infer.ranges import in_order
from relmine.options.invocation import Invocation
from relmine.options.source import SWITCHED_OFF
from relmine.sources import functions as fn

_TOP_ITEMS = 5


def inspect(run: Run, options: InspectOptions) -> Inspection:
    model = run.snapshot.model
    snapshot = run.snapshot
    call = run.invocation
    if broken := problems.unusable_roles(model, snapshot.faults):
        snapshot = snapshot.with_model(model.without_roles(broken))
        switched_off: dict[str, Any] = dict.fromkeys(broken, SWITCHED_OFF)
        call = replace(call, connection=replace(call.connection, **switched_off))
    baskets = snapshot.baskets()
    lines = baskets.lines
    described = with_usable_attributes(lines)
    hours = _orders_by_hour(lines)
    found = [
        *broken.values(),
        *baskets.model.notes,
        *account_of(lines).notes,
        *guest_notes(lines),
        *problems.problems(baskets),
        *outsized_notes(baskets),
        *zone_notes(lines),
    ]
    info = run.info(
        baskets,
        notes=[],
        tables=_tables(described.model),
        roles=_roles(baskets.model),
        reasons=_reasons(baskets.model),
        sizes=sizes_of(baskets),
        basket_sizes=_basket_sizes(baskets),
        item_counts=_item_counts(baskets),
        attributes=_attributes(baskets.coding if described is lines else Coding(described)),
        orders_by_hour=hours,
        item_levels=[level.text for level in coarser_levels(lines, lines.model.item)],
        problems=list(dict.fromkeys(found)),
        suggestion=_suggestion(baskets, call),
    )
    return Inspection.of(info)


def sizes_of(baskets: Baskets) -> dict[str, Any]:
    """Count the lines, customers, baskets and items, and find the first and last day."""
    model = baskets.model
    customer = customer_of(baskets.lines)
    roles = {name: field for name, field in {"customer": customer, "time": model.time}.items() if field}
    rows = merged(baskets.lines, "inspected_lines", basket=model.basket, **roles)
    figures: dict[str, fn.Expression] = {"lines": fn.total(rows.c.lines)}
    if customer:
        figures["customers"] = fn.count_distinct(rows.c.customer)
    if model.time:
        figures["first_day"] = fn.date(sa.func.min(rows.c.time))
        figures["last_day"] = fn.date(sa.func.max(rows.c.time))
    [found] = baskets.database.rows(sa.select(*figures.values()), "Measure the data")
    sizes = {
        name: n if isinstance(n, int) else str(n)
        for name, n in zip(figures, found, strict=True)
        if n is not None
    }
    return sizes | {"baskets": baskets.total, "items": int(baskets.items.is_product.sum())}


def _roles(model: Model) -> dict[str, str]:
    keys = {"basket": model.basket, "item": model.item} if model.given.layout == "lines" else {}
    roles = {name: field.text for name, field in (keys | model.roles).items() if field}
    return roles | ({"discount": ", ".join(model.sales.discounts)} if model.sales.discounts else {})


def _reasons(model: Model) -> list[dict[str, Any]]:
    """Say for each inferred part why its column was chosen, and which came second."""
    found = []
    for part in ("table", "basket", "item", *ROLES):
        ranking = model.rankings.get(part)
        if ranking and ranking.best:
            first, *second = (
                {"candidate": each.text, "points": each.score, "why": each.reasons}
                for each in ranking.candidates[:2]
            )
            found.append({"part": part, **first, "second": second[0] if second else None})
    return found


def _tables(model: Model) -> list[dict[str, Any]]:
    """List the line table, and then each table after the one that leads to it."""
    scope = model.scope
    shown = [*scope.forward, *(link.parent for link in scope.links_for(model.shown))]
    paths = {table: scope.routes[table].path for table in shown}
    return [
        {
            "name": table.full_name,
            "rows": model.extras.rows_in(table),
            "depth": len(paths[table]),
            "joined_on": ", ".join(paths[table][-1].columns) if paths[table] else None,
        }
        for table in sorted(paths, key=lambda table: [link.parent.full_name for link in paths[table]])
    ]


def _basket_sizes(baskets: Baskets) -> dict[str, float]:
    if not baskets.total:
        return {}
    sizes = baskets.sizes
    shares = {"median": 0.5, "90%": 0.9, "99%": 0.99, "largest": 1}
    quantiles = {
        name: int(np.searchsorted(np.cumsum(sizes), share * baskets.total)) for name, share in shares.items()
    }
    return {"mean": round(float(sizes @ np.arange(len(sizes))) / baskets.total, 1), **quantiles}


def _item_counts(baskets: Baskets) -> dict[str, Any]:
    items = baskets.items
    products = np.flatnonzero(items.is_product)
    counts = items.counts[products]
    return {
        "median": int(np.median(counts)) if len(counts) else 0,
        "in_one_percent": int((100 * counts >= baskets.total).sum()),
        "commonest": {items.labels[item]: int(items.counts[item]) for item in products[::-1][:_TOP_ITEMS]},
    }


def _attributes(coding: Coding) -> list[dict[str, Any]]:
    counted = list(zip(coding.values, coding.value_counts, strict=True))
    found = []
    for n, attribute in enumerate(coding.attributes):
        counts = {value: count for (own, value), count in counted if own == n}
        order = in_order(sorted(counts, key=lambda value: -counts[value]), attribute.natural_order)
        values = {value: counts[value] for value in order}
        found.append(
            {
                "name": attribute.name,
                "option": attribute.text,
                "baskets": sum(values.values()),
                "values": values,
            }
        )
    return found


def _orders_by_hour(lines: Lines) -> list[int]:
    """Count the baskets of each hour. The list is empty where the times have no clock."""
    if lines.model.time is None:
        return []
    baskets = least_per_basket(lines, "clocked_lines", time=lines.model.time).subquery("clocked")
    hour = sa.select(fn.hour(baskets.c.time).label("at_hour")).subquery("hours").c.at_hour
    counts = dict(lines.database.rows(sa.select(hour, sa.func.count()).group_by(hour), "Count by hour"))
    by_hour = [counts.get(hour, 0) for hour in range(24)]
    return by_hour if any(by_hour[1:]) else []


def _suggestion(baskets: Baskets, call: Invocation) -> dict[str, Any] | None:
    options = RuleOptions()
    with baskets.observer.aside():
        found = suggest(baskets, options, or_as_given=True)
    if found is None:
        return None
    command = call.with_item(found.item).text("rules", replace(options, **found.changes))
    return {"item": found.item, **found.changes, "rules": found.rules, "command": command}
