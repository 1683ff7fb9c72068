"""A model is built from a database and the user's options. What is not given is inferred."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from relmine.caller import setting, settings
from relmine.errors import InputError
from relmine.infer import layouts, line_table, locations, roles, taxonomy
from relmine.infer.bins import Bins
from relmine.infer.evidence import Evidence
from relmine.infer.expressions import condition, query_table, resolve
from relmine.infer.extras import Extras
from relmine.infer.fields import Field, as_composite_key, as_key, as_number, as_text, without_blanks
from relmine.infer.links import Links, find_qualified, find_table
from relmine.infer.model import Model
from relmine.infer.names import Role
from relmine.infer.scope import Scope
from relmine.infer.spelling import one_spelling
from relmine.infer.times import as_moment, shop_time
from relmine.options.source import SWITCHED_OFF, ModelOptions
from relmine.sources import functions as fn
from relmine.sources.catalog import Kind, Table
from relmine.sources.database import Database


def infer_model(database: Database, asked: ModelOptions) -> Model:
    """Build the model that the options ask for, and infer whatever they leave open."""
    remarks = list(database.notes)
    links, table = choose_table(database, asked)
    layout: Any = asked.layout or _layout(links, table, asked)
    options = replace(asked, table=None if asked.query else table.full_name, layout=layout)
    has_lines = layout == "lines"
    if has_lines:
        scope = Scope(table, links)
        record_bins: dict[str, Bins | None] = {}
        basket_columns = options.basket or line_table.infer_key(scope, Role.BASKET)
        item_columns = options.levels[:1] or line_table.infer_key(scope, Role.ITEM)
    else:
        scope, record_bins = _reshaped(links, table, options, remarks)
        basket_columns = options.basket or [layouts.ROW]
        item_columns = [layouts.ITEM]

    def spelled(field: Field) -> Field:
        return field if options.keep_case else one_spelling(scope, field)

    basket = _key(scope, list(basket_columns), "basket", lambda text: _shop_day(scope, text, options))
    item = _key(scope, list(item_columns), "item")
    levels = []
    if len(options.levels) > 1:
        if not has_lines:
            raise InputError(
                f"several levels of items need a row for each line. Give {setting('item')} one column."
            )
        levels = taxonomy.coarsest_first(
            scope, [spelled(_key(scope, [text], "item")) for text in options.levels]
        )
    label = _role(scope, options, "label", has_lines and not options.item, lambda: roles.label(scope, item))
    if label and not options.label and roles.lacks_keys(scope, item, label):
        remarks.append(f"Many lines have no {item.text}, so the items are {label.text}.")
        item = as_key(label, False)
        label = None
    # Records have no roles but those that are given, since every other column is an item.
    infers = layout != "table"
    mixes_types = scope.database.mixes_types
    customer = _role(scope, options, "customer", infers, lambda: roles.customer(scope, item))
    location = _role(scope, options, "location", infers, lambda: _location(scope, basket, item, has_lines))
    quantity = _role(scope, options, "quantity", has_lines, lambda: roles.quantity(scope))
    quantity = quantity and as_number(quantity, mixes_types)
    played: dict[str, Any] = {
        "label": label and as_text(spelled(label)),
        "customer": customer and without_blanks(as_key(customer, mixes_types)),
        "location": location and without_blanks(as_key(location, mixes_types)),
        "time": _time(scope, options, item, infers),
        "quantity": quantity,
        "amount": _amount(scope, options, basket, item, quantity, has_lines),
    }
    if not (label or levels):
        item = spelled(item)
    extras = Extras(scope, options, item, {"basket": basket, **played})
    attributes = extras.attributes_named(options.attributes)
    extras.check_bins(attributes, list(record_bins))
    if has_lines:
        options = replace(options, basket=basket_columns, item=options.item if levels else item.text)
    return Model(
        scope=scope,
        extras=extras,
        asked=asked,
        given=options,
        basket=basket,
        item=taxonomy.leaf(levels) if levels else item,
        levels=tuple(levels),
        where=condition(scope, options.where, "where") if options.where else None,
        attributes=attributes,
        record_bins=record_bins,
        remarks=tuple(remarks),
        **played,
    )


def choose_table(database: Database, options: ModelOptions) -> tuple[Links, Table]:
    if options.table and options.query:
        raise InputError(f"give {setting('table')} or {setting('query')}, not both.")
    queried = [query_table(database, options.query)] if options.query else []
    links = Links(Evidence(database), [*queried, *database.tables], list(options.joins))
    if queried or options.table:
        return links, queried[0] if queried else find_table(str(options.table), links.tables)
    named = [*options.basket, *options.levels]
    found = [qualified[0] for text in named if (qualified := find_qualified(text, links.tables))]
    if len(found) == len(named) > 1 and len(set(found)) == 1:
        return links, found[0]
    return links, line_table.line_table(links, named)


def _layout(links: Links, table: Table, options: ModelOptions) -> str:
    if options.item:
        column = table.column(options.levels[0])
        return "baskets" if column and column.kind is Kind.LIST else "lines"
    if line_table.basket_keys(links, table) and line_table.item_keys(links, table):
        return "lines"
    return layouts.detect(links.evidence, table, options)


def _reshaped(
    links: Links, table: Table, options: ModelOptions, notes: list[str]
) -> tuple[Scope, dict[str, Bins | None]]:
    database, local = links.evidence.database.local(table)
    evidence = Evidence(database)
    lines, bins = layouts.as_lines(evidence, local, options, notes)
    others = [other for other in database.tables if other is not local]
    return Scope(lines, Links(evidence, [lines, *others], list(options.joins))), bins


def _shop_day(scope: Scope, text: str, options: ModelOptions) -> Field | None:
    """`date(sold_at)` is the day in the shop, which the database's own function would not know."""
    call = re.fullmatch(r"(?i)date\(([^()]+)\)", text)
    if not call or not (column := scope.column(call[1].strip())):
        return None
    moment = shop_time(scope, as_moment(scope, column), options)
    return replace(moment, text=text, name=text, sql=fn.date(moment.sql), kind=Kind.DATE)


def _key(
    scope: Scope, texts: list[str], option: str, special: Callable[[str], Field | None] = lambda _: None
) -> Field:
    parts = [
        part
        for text in texts
        for part in _columns(scope, text, ", ") or [special(text) or resolve(scope, text, option)]
    ]
    return as_key(parts[0], scope.database.mixes_types) if len(parts) == 1 else as_composite_key(parts)


def _role(
    scope: Scope, options: ModelOptions, role: str, infers: bool, infer: Callable[[], Field | None]
) -> Field | None:
    """Return the field that the user named for a role. Where they named none, infer it if `infers` allows."""
    given = getattr(options, role)
    if given is None:
        return infer() if infers else None
    if given.casefold() == SWITCHED_OFF:
        return None
    parts = _columns(scope, given, ", ")
    return as_composite_key(parts) if parts else resolve(scope, given, role)


def _columns(scope: Scope, text: str | None, separator: str) -> list[Field]:
    """Return the plain columns that the text joins with this separator, as in `price * quantity`, or else none."""
    if text is None or separator not in text or "(" in text.partition(separator)[0] or scope.column(text):
        return []
    found = [scope.column(part) for part in text.split(separator)]
    return [field for field in found if field] if all(found) else []


def _location(scope: Scope, basket: Field, item: Field, has_lines: bool) -> Field | None:
    found = locations.location(scope, basket, item)
    is_reshaped = found is not None and not has_lines and found.table is scope.lines
    return (
        None
        if found and is_reshaped and layouts.gives_items(scope.evidence, scope.lines, found.name)
        else found
    )


def _time(scope: Scope, options: ModelOptions, item: Field, infers: bool) -> Field | None:
    parts = _columns(scope, options.time, " + ")
    found: tuple[Field, Field | None] | None
    if len(parts) == 2:
        found = parts[0], parts[1]
    elif options.time is None and infers:
        found = roles.time(scope, item)
    else:
        given = _role(scope, options, "time", False, lambda: None)
        found = (given, None) if given else None
    if found is None:
        if options.since or options.until:
            raise InputError(f"a period needs the time of each line. Name it with {settings(time='COLUMN')}.")
        return None
    moment = as_moment(scope, found[0])
    if clock := found[1]:
        moment = moment.joined_with(clock, "+", fn.at_clock(moment.sql, clock.sql), Kind.TIMESTAMP)
    return shop_time(scope, moment, options)


def _amount(
    scope: Scope, options: ModelOptions, basket: Field, item: Field, quantity: Field | None, infers: bool
) -> Field | None:
    factors = _columns(scope, options.amount, " * ")
    if not factors:
        total = _role(scope, options, "amount", infers, lambda: roles.line_total(scope, basket))
        price = roles.price(scope, item) if total is None and options.amount is None and infers else None
        factors = [field for field in ([price, quantity] if price else [total]) if field]
    amount = None
    for factor in factors:
        number = factor if factor is quantity else as_number(factor, scope.database.mixes_types)
        number = replace(number, sql=fn.as_float(number.sql))
        amount = amount.joined_with(number, "*", amount.sql * number.sql, Kind.FLOAT) if amount else number
    return amount
