"""From a database and the user's options to a model. What is not given is inferred."""

import re
from collections.abc import Callable
from dataclasses import replace

from relmine.errors import InputError
from relmine.infer import layouts, line_table, roles, taxonomy
from relmine.infer.attributes import Attribute, attribute
from relmine.infer.bins import CATEGORY, Bins, specs_by_name
from relmine.infer.evidence import Evidence
from relmine.infer.expressions import condition, query_table, resolve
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
from relmine.wording import listed, suggestion


def build_model(database: Database, asked: ModelOptions) -> Model:
    notes, options = list(database.notes), asked
    links, table = choose_table(database, options)
    options = replace(
        options,
        table=None if options.query else table.full_name,
        layout=options.layout or _layout(links, table, options),
    )
    if options.layout == "lines":
        scope = Scope(table, links)
        record_bins: dict[str, Bins | None] = {}
        basket_columns = options.basket or line_table.infer_key(scope, Role.BASKET)
        item_columns = options.levels[:1] or line_table.infer_key(scope, Role.ITEM)
    else:
        scope, record_bins = _reshaped(links, table, options, notes)
        basket_columns, item_columns = options.basket or [layouts.ROW], [layouts.ITEM]

    def spelled(field: Field) -> Field:
        return field if options.keep_case else one_spelling(scope, field, notes)

    basket = _key(scope, list(basket_columns), "--basket", lambda text: _shop_day(scope, text, options))
    item, levels = _key(scope, list(item_columns), "--item"), []
    if len(options.levels) > 1:
        if options.layout != "lines":
            raise InputError("several --item levels need a row for each line. Give --item once.")
        levels = taxonomy.coarsest_first(
            scope, [spelled(_key(scope, [text], "--item")) for text in options.levels]
        )
    # Records have no roles but those that are given: every other column is an item.
    infers, has_lines = options.layout != "table", options.layout == "lines"
    label = _role(
        scope, options.label, "--label", has_lines and not options.item, lambda: roles.label(scope, item)
    )
    if label and not options.label and roles.lacks_keys(scope, item, label):
        notes.append(f"Many lines have no {item.text}, so the items are {label.text}.")
        item, label = as_key(label, False), None
    customer = _role(scope, options.customer, "--customer", infers, lambda: roles.customer(scope, item))
    quantity = _role(scope, options.quantity, "--quantity", has_lines, lambda: roles.quantity(scope))
    quantity = quantity and as_number(quantity, scope.database.mixes_types)
    time = _time(scope, options, item, infers)
    attributes = _attributes(scope, options, item, time, record_bins)
    if has_lines:
        options = replace(options, basket=basket_columns, item=options.item if levels else item.text)
    return Model(
        database,
        asked,
        scope,
        options,
        basket,
        taxonomy.leaf(levels) if levels else item if label else spelled(item),
        tuple(levels),
        label and as_text(spelled(label)),
        customer and without_blanks(as_key(customer, scope.database.mixes_types)),
        time,
        quantity,
        _amount(scope, options, basket, item, quantity, has_lines),
        condition(scope, options.where, "--where") if options.where else None,
        tuple(replace(each, source=each.source and spelled(each.source)) for each in attributes),
        record_bins,
        _product(scope, item) if options.exclude or options.exclude_baskets_with else None,
        tuple(notes),
    )


def choose_table(database: Database, options: ModelOptions) -> tuple[Links, Table]:
    if options.table and options.query:
        raise InputError("give --table or --query, not both.")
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


def _product(scope: Scope, item: Field) -> tuple[Field, Field | None] | None:
    keys = line_table.item_keys(scope.links, scope.lines)
    if len(keys) != 1 or list(keys[0]) == [item.text]:
        return None
    key = _key(scope, list(keys[0]), "--item")
    label = roles.label(scope, key)
    return key, label and as_text(label)


def _shop_day(scope: Scope, text: str, options: ModelOptions) -> Field | None:
    """`date(sold_at)` is the day in the shop, which the database's own function would not know."""
    call = re.fullmatch(r"(?i)date\(([^()]+)\)", text)
    if not call or not (column := scope.column(call[1].strip())):
        return None
    moment = shop_time(scope, as_moment(scope, column), options)
    return replace(moment, text=text, name=text, sql=fn.date(moment.sql), kind=Kind.DATE)


def _key(
    scope: Scope, texts: list[str], flag: str, special: Callable[[str], Field | None] = lambda _: None
) -> Field:
    parts = [
        part
        for text in texts
        for part in _columns(scope, text, ", ") or [special(text) or resolve(scope, text, flag)]
    ]
    return as_key(parts[0], scope.database.mixes_types) if len(parts) == 1 else as_composite_key(parts)


def _role(
    scope: Scope, given: str | None, flag: str, infers: bool, infer: Callable[[], Field | None]
) -> Field | None:
    if given is None:
        return infer() if infers else None
    if given.casefold() == SWITCHED_OFF:
        return None
    parts = _columns(scope, given, ", ")
    return as_composite_key(parts) if parts else resolve(scope, given, flag)


def _columns(scope: Scope, text: str | None, separator: str) -> list[Field]:
    """The plain columns that the text joins with this separator, as in `price * quantity`; else none."""
    if text is None or separator not in text or "(" in text.partition(separator)[0] or scope.column(text):
        return []
    found = [scope.column(part) for part in text.split(separator)]
    return [field for field in found if field] if all(found) else []


def _time(scope: Scope, options: ModelOptions, item: Field, infers: bool) -> Field | None:
    parts = _columns(scope, options.time, " + ")
    found: tuple[Field, Field | None] | None
    if len(parts) == 2:
        found = parts[0], parts[1]
    elif options.time is None and infers:
        found = roles.time(scope, item)
    else:
        given = _role(scope, options.time, "--time", False, lambda: None)
        found = (given, None) if given else None
    if found is None:
        if options.since or options.until:
            raise InputError("--since and --until need the time of each line. Name its column with --time.")
        return None
    moment, clock = as_moment(scope, found[0]), found[1]
    if clock:
        moment = moment.joined_with(clock, "+", fn.at_clock(moment.sql, clock.sql), Kind.TIMESTAMP)
    return shop_time(scope, moment, options)


def _amount(
    scope: Scope, options: ModelOptions, basket: Field, item: Field, quantity: Field | None, infers: bool
) -> Field | None:
    factors = _columns(scope, options.amount, " * ")
    if not factors:
        total = _role(scope, options.amount, "--amount", infers, lambda: roles.line_total(scope, basket))
        price = roles.price(scope, item) if total is None and options.amount is None and infers else None
        factors = [field for field in ([price, quantity] if price else [total]) if field]
    amount = None
    for factor in factors:
        number = factor if factor is quantity else as_number(factor, scope.database.mixes_types)
        number = replace(number, sql=fn.as_float(number.sql))
        amount = amount.joined_with(number, "*", amount.sql * number.sql, Kind.FLOAT) if amount else number
    return amount


def _attributes(
    scope: Scope, options: ModelOptions, item: Field, time: Field | None, record_bins: dict[str, Bins | None]
) -> list[Attribute]:
    specs = {name.casefold(): spec for name, spec in specs_by_name(list(options.bins)).items()}
    unused = set(specs) - {name.casefold() for name in record_bins}

    def spec_of(*spellings: str) -> str | None:
        wanted = [text.casefold() for text in spellings]
        name = next((name for name in specs if name in wanted or name.rpartition(".")[2] in wanted), None)
        unused.discard(name or "")
        return specs.get(name or "")

    found = list(
        {
            (made := attribute(scope, text, spec_of, item, time)).text: made
            for text in options.attributes
            if text != SWITCHED_OFF
        }.values()
    )
    for name in unused:
        hint = suggestion(name, [*(each.name for each in found), *record_bins]) or f" Add -a {name}."
        raise InputError(f"--bins names {name!r}, which is not an attribute.{hint}")
    if worded := [each.name for each in found if each.spec not in (None, CATEGORY) and not each.is_number]:
        raise InputError(f"--bins is for numbers, which {listed(worded)} is not.")
    taken = [each.name.casefold() for each in found]
    return [
        replace(each, name=each.text) if taken.count(each.name.casefold()) > 1 else each for each in found
    ]
