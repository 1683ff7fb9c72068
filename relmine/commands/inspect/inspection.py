"""What `inspect` finds out about a source, as plain data."""

from dataclasses import replace
from typing import Any

import numpy as np
import sqlalchemy as sa

from relmine.baskets.levels import coarser_levels
from relmine.baskets.lines import Lines
from relmine.baskets.outsized import outsized_note
from relmine.baskets.usable import usable_attributes
from relmine.commands.inspect import problems
from relmine.commands.rules import RuleOptions
from relmine.commands.rules.thresholds import suggest
from relmine.infer.build import build_model
from relmine.infer.model import Model
from relmine.infer.ranges import in_order
from relmine.mining.search import Search
from relmine.options.invocation import Invocation
from relmine.options.source import SWITCHED_OFF, ConnectOptions
from relmine.sources import functions as fn
from relmine.sources.database import Database

_TOP_ITEMS = 5


def inspect(database: Database, options: ConnectOptions, call: Invocation) -> tuple[Search, dict[str, Any]]:
    """The search of the model as given, and the findings."""
    model = build_model(database, options)
    if broken := problems.unusable_roles(model):
        off: dict[str, Any] = dict.fromkeys(broken, SWITCHED_OFF)
        options, call = replace(options, **off), replace(call, connection=replace(call.connection, **off))
        model = build_model(database, options)
    search = Search.of(model, options)
    lines = search.baskets.lines
    offered = list(options.attributes) or usable_attributes(lines)
    described = search if options.attributes or not offered else search.changed(attributes=offered)
    found = [
        *broken.values(),
        *search.baskets.notes,
        *problems.problems(search.baskets),
        outsized_note(search),
    ]
    hours = _orders_by_hour(lines)
    found.append(problems.odd_hours(hours))
    return search, {
        "tables": _tables(described.baskets.model),
        "roles": {name: field.text for name, field in _roles(model).items()},
        "sizes": sizes_of(lines) | {"baskets": search.total, "items": len(search.vocabulary.products)},
        "basket_sizes": _basket_sizes(search),
        "item_counts": _item_counts(search),
        "attributes": _attributes(described),
        "orders_by_hour": hours,
        "item_levels": coarser_levels(lines),
        "problems": list(dict.fromkeys(filter(None, found))),
        "suggestion": _suggestion(search, call),
    }


def _roles(model: Model) -> dict[str, Any]:
    keys = {"basket": model.basket, "item": model.item} if model.given.layout == "lines" else {}
    return {name: field for name, field in (keys | model.roles).items() if field}


def _tables(model: Model) -> list[dict[str, Any]]:
    """The line table, and then each table after the one that leads to it."""
    scope = model.scope
    used = [model.item, *(attribute.source for attribute in model.attributes)]
    shown = [*scope.forward, *(link.parent for link in scope.links_for(filter(None, used)))]
    paths = {table: scope.routes[table].path for table in shown}
    return [
        {
            "name": table.full_name,
            "rows": scope.evidence.look(sa.select(sa.func.count()).select_from(table.sql), table)[0][0],
            "depth": len(paths[table]),
            "joined_on": ", ".join(paths[table][-1].columns) if paths[table] else None,
        }
        for table in sorted(paths, key=lambda table: [link.parent.full_name for link in paths[table]])
    ]


def sizes_of(lines: Lines) -> dict[str, Any]:
    model = lines.model
    roles = {name: field for name in ("customer", "time") if (field := getattr(model, name))}
    rows = lines.step("inspected_lines", basket=model.basket, **roles)
    figures: dict[str, fn.Expression] = {"lines": sa.func.count(rows.c.basket)}
    if model.customer:
        figures["customers"] = fn.count_distinct(rows.c.customer)
    if model.time:
        figures |= {
            "first_day": fn.date(sa.func.min(rows.c.time)),
            "last_day": fn.date(sa.func.max(rows.c.time)),
        }
    [found] = lines.database.rows(sa.select(*figures.values()), "Measure the data")
    return {
        name: n if isinstance(n, int) else str(n)
        for name, n in zip(figures, found, strict=True)
        if n is not None
    }


def _basket_sizes(search: Search) -> dict[str, float]:
    sizes = search.census.sizes
    if not search.total:
        return {}
    shares = {"median": 0.5, "90%": 0.9, "99%": 0.99, "largest": 1}
    return {"mean": round(float(sizes @ np.arange(len(sizes))) / search.total, 1)} | {
        name: int(np.searchsorted(np.cumsum(sizes), share * search.total)) for name, share in shares.items()
    }


def _item_counts(search: Search) -> dict[str, Any]:
    items = np.flatnonzero(search.is_product)
    counts = search.census.counts[items]
    return {
        "median": int(np.median(counts)) if len(counts) else 0,
        "in_one_percent": int((100 * counts >= search.total).sum()),
        "commonest": {
            search.label(item): int(search.census.counts[item]) for item in items[::-1][:_TOP_ITEMS]
        },
    }


def _attributes(search: Search) -> list[dict[str, Any]]:
    vocabulary, found = search.vocabulary, []
    for index, attribute in enumerate(search.baskets.model.attributes):
        codes = np.flatnonzero(vocabulary.attribute_of == index)
        counts = {str(vocabulary.keys[code]): int(search.census.by_code[code]) for code in codes}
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
    model = lines.model
    if model.time is None:
        return []
    rows = lines.step("clocked_lines", basket=model.basket, time=model.time)
    hours = (
        sa.select(fn.hour(sa.func.min(rows.c.time)).label("at_hour"))
        .group_by(rows.c.basket)
        .subquery("hours")
    )
    counts = dict(
        lines.database.rows(sa.select(hours.c[0], sa.func.count()).group_by(hours.c[0]), "Count by hour")
    )
    by_hour = [counts.get(hour, 0) for hour in range(24)]
    return by_hour if any(by_hour[1:]) else []


def _suggestion(search: Search, call: Invocation) -> dict[str, Any] | None:
    options = RuleOptions()
    with search.observer.aside():
        found = suggest(search, options, or_as_given=True)
    if found is None:
        return None
    command = call.with_item(found.item).text("rules", replace(options, **found.changes))
    return {"item": found.item, **found.changes, "rules": found.rules, "command": command}
