"""A model is built from a database and the user's options. What is not given is inferred."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from relmine.caller import setting, settings
from relmine.errors import InputError
from relmine.infer import (
    layouts,
    line_table,
    locations,
    measures,
    moments,
    names,
    namings,
    nesting,
    restarts,
    roles,
    taxonomy,
)
from relmine.infer.basket_keys import is_visit
from relmine.infer.bins import Bins
from relmine.infer.evidence import Evidence
from relmine.infer.expressions import condition, query_table, resolve
from relmine.infer.extras import Extras
from relmine.infer.fields import Field, as_composite_key, as_key, as_number, as_text, without_blanks
from relmine.infer.links import Links
from relmine.infer.lookup import find_qualified, find_table
from relmine.infer.model import Model
from relmine.infer.order_cells import with_order_cells
from relmine.infer.profile import Key
from relmine.infer.scope import Scope
from relmine.infer.scoring import TIE, Candidate, Ranking
from relmine.infer.spelling import one_spelling
from relmine.infer.times import as_moment, shop_time
from relmine.options.source import SWITCHED_OFF, ModelOptions
from relmine.sources import functions as fn
from relmine.sources.catalog import Kind, Table
from relmine.wording import listed

Rankings = dict[str, Ranking[Any]]


def infer_model(evidence: Evidence, asked: ModelOptions) -> Model:
    """Build the model that the options ask for, and infer whatever they leave open."""
    remarks = list(evidence.database.notes)
    rankings: Rankings = {}
    links, table = choose_table(evidence, asked, rankings)
    evidence.database.settle(table)
    layout: Any = asked.layout or _layout(links, table, asked)
    options = replace(asked, table=None if asked.query else table.full_name, layout=layout)
    has_lines = layout == "lines"
    if has_lines:
        scope = Scope(table, links)
        record_bins: dict[str, Bins | None] = {}
        basket_columns = tuple(options.basket) or _basket(scope, rankings, remarks)
        item_columns = tuple(options.levels[:1]) or _item(scope, basket_columns, rankings, remarks)
        whole = _basket_key(scope, basket_columns, options)
        scope = with_order_cells(scope, basket_columns, whole, item_columns, list(options.joins))
    else:
        scope, record_bins = _reshaped(links, table, options, remarks)
        basket_columns = tuple(options.basket) or (layouts.ROW,)
        item_columns = (layouts.ITEM,)

    def role(name: str, infers: bool, rank: Callable[[], Ranking[Field]]) -> Field | None:
        """Return the field that the user named for a role. Where they named none, infer it if `infers` allows."""
        if getattr(options, name) is not None or not infers:
            return _given(scope, options, name)
        rankings[name] = rank()
        return _winner(scope, name, rankings[name])

    def spelled(field: Field) -> Field:
        return field if options.keep_case else one_spelling(scope, field)

    basket = _basket_key(scope, basket_columns, options)
    item = _key(scope, list(item_columns), "item", lambda text: _nested(scope, text, spelled))
    levels = []
    if len(options.levels) > 1:
        if not has_lines:
            raise InputError(
                f"several levels of items need a row for each line. Give {setting('item')} one column."
            )
        levels = taxonomy.coarsest_first(
            scope, [spelled(_key(scope, [text], "item")) for text in options.levels]
        )
    label = role(
        "label", has_lines and not options.item, lambda: roles.rank_labels(scope, item, basket_columns)
    )
    if label and not options.label and roles.lacks_keys(scope, item, label):
        remarks.append(f"Many lines have no {item.text}, so the items are {label.text}.")
        item = as_key(label, False)
        label = None
    # Records have no roles but those that are given, since every other column is an item.
    infers = layout != "table"
    mixes_types = scope.database.mixes_types
    customer = role("customer", infers, lambda: roles.rank_customers(scope, item, basket_columns))
    location = role("location", infers, lambda: _locations(scope, basket, item, has_lines))
    quantity = role("quantity", has_lines, lambda: measures.rank_quantities(scope, basket_columns, item))
    quantity = quantity and as_number(quantity, mixes_types)
    if options.time is None and infers:
        rankings["time"] = roles.rank_times(scope, item)
    if options.amount is None and has_lines:
        rankings["amount"] = measures.rank_amounts(scope, basket_columns, item, quantity)
    played: dict[str, Any] = {
        "label": label and as_text(spelled(label)),
        "customer": customer and without_blanks(as_key(customer, mixes_types)),
        "location": location and without_blanks(as_key(location, mixes_types)),
        "time": _time(scope, options, rankings.get("time")),
        "quantity": quantity,
        "amount": _amount(scope, options, quantity, rankings.get("amount")),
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
        rankings=rankings,
        **played,
    )


def choose_table(
    evidence: Evidence, options: ModelOptions, rankings: Rankings | None = None
) -> tuple[Links, Table]:
    """Return the table to read. If it had to be inferred, its ranking is added to `rankings`."""
    if options.table and options.query:
        raise InputError(f"give {setting('table')} or {setting('query')}, not both.")
    database = evidence.database
    queried = [query_table(database, options.query)] if options.query else []
    links = Links(evidence, [*queried, *database.tables], list(options.joins))
    if queried or options.table:
        return links, queried[0] if queried else find_table(str(options.table), links.tables)
    named = [*options.basket, *options.levels[:1]]
    found = [qualified[0] for text in named if (qualified := find_qualified(text, links.tables))]
    if len(found) == len(named) > 1 and len(set(found)) == 1:
        return links, found[0]
    ranking = line_table.line_table(links, named)
    if rankings is not None:
        rankings["table"] = ranking
    return links, ranking.candidates[0].value


def _basket(scope: Scope, rankings: Rankings, remarks: list[str]) -> Key:
    rankings["basket"] = line_table.choose_basket(scope)
    key: Key = rankings["basket"].candidates[0].value
    if not is_visit(scope.lines, key):
        return restarts.widened(scope, key, remarks)
    remarks.append(
        f"No order key groups the lines, so a basket is the lines with one {listed(key)}. "
        f"{setting('basket')} chooses another."
    )
    return key


def _item(scope: Scope, basket: Key, rankings: Rankings, remarks: list[str]) -> Key:
    ranking = rankings["item"] = line_table.choose_item(scope, basket)
    best = ranking.candidates[0]
    if line_table.is_only_a_category(best):
        remarks.append(f"No column names a product, so the items are the values of {best.text}.")
    return best.value


def _basket_key(scope: Scope, columns: Key, options: ModelOptions) -> Field:
    return _key(scope, list(columns), "basket", lambda text: _shop_day(scope, text, options))


def _layout(links: Links, table: Table, options: ModelOptions) -> str:
    if options.item:
        column = table.column(options.levels[0])
        return "baskets" if column and column.kind is Kind.LIST else "lines"
    if line_table.has_lines(links, table):
        return "lines"
    return layouts.detect(links.evidence, table, options, line_table.measured_item(links, table))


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


def _nested(scope: Scope, text: str, spelled: Callable[[Field], Field]) -> Field | None:
    """Read `type within category`, which keeps apart the types that have one name in several categories."""
    columns = _columns(scope, text, nesting.WITHIN)
    return nesting.within(scope, *map(spelled, columns)) if len(columns) == 2 else None


def _key(
    scope: Scope, texts: list[str], option: str, special: Callable[[str], Field | None] = lambda _: None
) -> Field:
    parts = [
        part
        for text in texts
        for part in _columns(scope, text, ", ") or [special(text) or resolve(scope, text, option)]
    ]
    return as_key(parts[0], scope.database.mixes_types) if len(parts) == 1 else as_composite_key(parts)


def _given(scope: Scope, options: ModelOptions, role: str) -> Field | None:
    given = getattr(options, role)
    if given is None or given.casefold() == SWITCHED_OFF:
        return None
    parts = _columns(scope, given, ", ")
    return as_composite_key(parts) if parts else resolve(scope, given, role)


def _winner(scope: Scope, role: str, ranking: Ranking[Field]) -> Field | None:
    """Return the candidate that ranks first. A tie stops only the commands that use the role."""
    if ranking.best is None:
        return None
    rivals = [] if role in ("label", "location") else ranking.rivals(TIE, partial(_hold_the_same, scope))
    if not rivals:
        return ranking.best.value
    choices = listed((settings(**{role: each.text}) for each in (ranking.best, *rivals)), "or")
    return replace(ranking.best.value, doubt=f"several columns could be the {role}. Choose {choices}.")


def _hold_the_same(scope: Scope, first: Field, second: Field) -> bool:
    if first.table is None or first.table is not second.table:
        return False
    profile = scope.evidence.profile(first.table)
    if names.is_key(first.name) or namings.CUSTOMER.fits(first.name):
        return profile.are_alike((first.name,), (second.name,))
    return profile.are_equal(first.name, second.name)


def _columns(scope: Scope, text: str | None, separator: str) -> list[Field]:
    """Return the plain columns that the text joins with this separator, as in `price * quantity`, or else none."""
    if text is None or separator not in text or "(" in text.partition(separator)[0] or scope.column(text):
        return []
    found = [scope.column(part) for part in text.split(separator)]
    return [field for field in found if field] if all(found) else []


def _locations(scope: Scope, basket: Field, item: Field, has_lines: bool) -> Ranking[Field]:
    ranking = locations.rank_locations(scope, basket, item)
    found = ranking.best.value if ranking.best else None
    is_reshaped = found is not None and not has_lines and found.table is scope.lines
    if found and is_reshaped and layouts.gives_items(scope.evidence, scope.lines, found.name):
        return Ranking(())
    return ranking


def _time(scope: Scope, options: ModelOptions, ranking: Ranking[Field] | None) -> Field | None:
    parts = _columns(scope, options.time, " + ")
    found: Field | None
    clock = None
    if len(parts) == 2:
        found, clock = parts
    elif ranking is None:
        found = _given(scope, options, "time")
    else:
        found = _winner(scope, "time", ranking)
        if found and found.table and (name := moments.clock_of(scope.evidence, found.table)):
            clock = scope.field(found.table, name)
    if found is None:
        if options.since or options.until:
            raise InputError(f"a period needs the time of each line. Name it with {settings(time='COLUMN')}.")
        return None
    moment = as_moment(scope, found)
    if clock:
        moment = moment.joined_with(clock, "+", fn.at_clock(moment.sql, clock.sql), Kind.TIMESTAMP)
    return shop_time(scope, moment, options)


def _amount(
    scope: Scope, options: ModelOptions, quantity: Field | None, ranking: Ranking[measures.Factors] | None
) -> Field | None:
    factors = _columns(scope, options.amount, " * ")
    if ranking and ranking.best:
        sums = Ranking.of(Candidate(each.value[0], each.text, each.clues) for each in ranking.candidates)
        factors = [*filter(None, [_winner(scope, "amount", sums)]), *ranking.best.value[1:]]
    elif not factors:
        factors = [*filter(None, [_given(scope, options, "amount")])]
    amount = None
    for factor in factors:
        number = factor if factor is quantity else as_number(factor, scope.database.mixes_types)
        number = replace(number, sql=fn.as_float(number.sql))
        amount = amount.joined_with(number, "*", amount.sql * number.sql, Kind.FLOAT) if amount else number
    return amount
