"""A table with one row per basket is reshaped into lines. All of this runs on DuckDB."""

from collections.abc import Sequence
from dataclasses import replace

import sqlalchemy as sa

from relmine.caller import settings
from relmine.errors import InputError
from relmine.infer import names
from relmine.infer.bins import AGE_EDGES, CATEGORY, Bins, choose_bins, specs_by_name
from relmine.infer.evidence import Evidence
from relmine.infer.fields import Field, as_text
from relmine.infer.names import Role
from relmine.options.source import ModelOptions
from relmine.sources import functions as fn
from relmine.sources.catalog import MOMENTS, NUMBERS, Column, Kind, Table
from relmine.sources.database import SAMPLE_ROWS
from relmine.sources.functions import Expression
from relmine.wording import listed, suggestion

ROW, ITEM = "row_number", "row_item"
_YES = ("true", "t", "yes", "y", "x", "1", "1.0", "wahr", "ja")
_NO = ("false", "f", "no", "n", "?", "-", "", "0", "0.0", "falsch", "nein")
_COUNTS = NUMBERS | {Kind.BOOLEAN}
_SEPARATORS = "|;,"


def detect(evidence: Evidence, table: Table, options: ModelOptions, product: str | None) -> str:
    """Guess whether a table in which no basket repeats holds lists of items, item flags or lines.

    Where a column names the row's one `product`, other lists are its tags or options.
    """
    spare = _spare_columns(table, options)
    if product and not _numbered(spare):
        lists = [column.name for column in spare if _holds_lists(evidence, table, column)]
        if lists and not any(name == product or names.role_of_column(name) is Role.ITEM for name in lists):
            return "lines"
    if any(column.kind is Kind.LIST for column in spare):
        return "baskets"
    sample = evidence.look(sa.select(table.sql).limit(200), table)
    cells = {column: [row[index] for row in sample] for index, column in enumerate(table.columns)}
    flags = {column for column in spare if _looks_like_flags(column, cells[column])}
    is_onehot = bool(sample) and len(flags) >= max(2, len(spare) * 2 / 3)
    # Under `item1` and `item2`, small numbers are codes unless they are only 0 and 1.
    numbered = {
        str(cell).lower() for column in _numbered(spare) for cell in cells[column] if cell is not None
    }
    if numbered and not (is_onehot and numbered <= {*_YES, *_NO}):
        return "baskets"
    if any(_holds_lists(evidence, table, column) for column in spare if not (is_onehot and column in flags)):
        return "baskets"
    return "onehot" if is_onehot else "lines"


def as_lines(
    evidence: Evidence, table: Table, options: ModelOptions, notes: list[str]
) -> tuple[Table, dict[str, Bins | None]]:
    """Return the table with a row for each item, and the bins that its numeric columns were given."""
    spare = _spare_columns(table, options)
    bins: dict[str, Bins | None] = {}
    kept = list(table.columns)
    # A matrix of flags arrives as lists already.
    is_listed = options.layout == "onehot" and [column.kind for column in table.columns] == [Kind.LIST]
    if options.layout == "baskets" or is_listed:
        items = _listed_items(evidence, table, options, spare)
    elif options.layout == "onehot":
        items, flags = _flagged_items(evidence, table, spare, notes)
        # A flag is an item and nothing else, unless an option such as `where` speaks of it.
        asked = str(list(options.given().values())).casefold()
        kept = [column for column in kept if column not in flags or column.name.casefold() in asked]
    else:
        items = _record_items(evidence, table, options, bins, notes)
    # An empty basket still counts, so it keeps one line without an item.
    present = sa.func.array_filter(items, sa.literal_column("lambda item: item IS NOT NULL"))
    padded = sa.case((sa.func.len(present) > 0, present), else_=sa.func.list_value(sa.null()))
    stored = (table.sql.c[column.name] for column in kept)
    numbered = sa.select(*stored, sa.func.row_number().over().label(ROW), padded.label(ITEM))
    rows = numbered.select_from(table.sql).subquery("numbered")
    own = [rows.c[column.name] for column in kept]
    lines = sa.select(*own, rows.c[ROW], sa.func.unnest(rows.c[ITEM]).label(ITEM)).subquery(table.alias)
    columns = (*kept, Column(ROW, Kind.INTEGER), Column(ITEM, Kind.TEXT))
    return replace(table, columns=columns, keys=(), derived=lines), bins


def gives_items(evidence: Evidence, lines: Table, name: str) -> bool:
    """Tell whether a column of reshaped lines was read as an item's flag or as items, whatever its name suggests."""
    column = lines.column(name)
    if column is None or names.is_key(name):
        return False
    sample = evidence.look(sa.select(_text(lines, column), lines.sql.c[ITEM]).limit(SAMPLE_ROWS), lines)
    return any(item in (name, cell) for cell, item in sample if item is not None)


def _spare_columns(table: Table, options: ModelOptions, by_name: bool = True) -> list[Column]:
    """Return the columns that may hold items, because they are not the basket, the customer or the like."""
    given = [
        *options.basket,
        *options.attributes,
        options.customer,
        options.location,
        options.time,
        options.amount,
    ]
    taken = {table.column(text.rpartition(".")[2]) or table.column(text) for text in given if text}

    def has_role(column: Column) -> bool:
        is_party = names.role_of_column(column.name) in (Role.BASKET, Role.CUSTOMER)
        return is_party or names.is_key(column.name) or column.kind in MOMENTS | {Kind.CLOCK}

    spare = [column for column in table.columns if column not in taken]
    return [c for c in spare if not (by_name and has_role(c)) or c.kind is Kind.LIST or len(spare) == 1]


def _numbered(columns: Sequence[Column]) -> list[Column]:
    """Return the columns with names such as `item1` and `item2`, if there are several."""
    found = [c for c in columns if names.mentions(c.name, Role.ITEM) and names.words(c.name)[-1].isdigit()]
    return found if len(found) > 1 else []


def _holds_lists(evidence: Evidence, table: Table, column: Column) -> bool:
    if column.kind is not Kind.TEXT:
        return column.kind is Kind.LIST
    cells = set(evidence.values(table, column.name))
    if (separator := _separator(cells)) is None:
        return False
    parts = [part.strip() for cell in cells for part in cell.split(separator)]
    is_named_so = names.is_plural(column.name) and names.mentions(column.name, Role.ITEM)
    return is_named_so or (len(parts) > 1.5 * len(cells) and len(set(parts)) < 0.8 * len(parts))


def _separator(cells: set[str]) -> str | None:
    counts = {mark: sum(mark in cell for cell in cells) for mark in _SEPARATORS}
    # Commas also occur inside names, so a rarer mark wins where it is about as common.
    return next((mark for mark, count in counts.items() if count and count >= max(counts.values()) / 2), None)


def _looks_like_flags(column: Column, values: Sequence[object]) -> bool:
    spelled = [str(value).strip().lower() for value in values if value is not None]
    is_sparse = 2 * sum(text not in _NO for text in spelled) <= len(values)
    known = (*_YES, *_NO, column.name.lower())
    may_count = is_sparse or (len(set(spelled)) <= 3 and ("0" in spelled or None in values))
    return all(text in known or (text.isdecimal() and may_count) for text in spelled)


def _listed_items(evidence: Evidence, table: Table, options: ModelOptions, spare: list[Column]) -> Expression:
    for item in options.levels[:1]:
        column = table.column(item.rpartition(".")[2]) or table.column(item)
        if column is None:
            known = (column.name for column in table.columns)
            raise InputError(f"there is no column {item!r}.{suggestion(item, known)}")
        spare = [column]
    lists = [c for c in spare if c.kind is Kind.LIST] or _numbered(spare)
    lists = lists or [c for c in spare if _holds_lists(evidence, table, c)]
    if len(lists) > 1 and not _numbered(lists):
        choice = settings(item=lists[0].name)
        raise InputError(f"{listed(c.name for c in lists)} all hold lists. Choose one, as in {choice}.")
    if len(cells := lists or spare) != 1:
        return sa.func.list_value(*(_text(table, column) for column in cells))
    value = table.sql.c[cells[0].name]
    sample = {str(cell) for cell in evidence.values(table, cells[0].name)}
    if cells[0].kind is Kind.LIST or (sample and all(cell.startswith("[") for cell in sample)):
        return value.op("::")(sa.literal_column("VARCHAR[]"))
    parts = sa.func.string_split(_text(table, cells[0]), _separator(sample) or ",")
    return sa.func.list_transform(parts, sa.literal_column("lambda part: nullif(trim(part), '')"))


def _flagged_items(
    evidence: Evidence, table: Table, spare: list[Column], notes: list[str]
) -> tuple[Expression, set[Column]]:
    """Return the names of a row's flags that are set, and the columns that are flags.

    The columns go through lists, since DuckDB's planning grows with the square of a query's expressions.
    """
    numbers = [column for column in spare if column.kind in _COUNTS]
    texts = [column for column in spare if column.kind not in _COUNTS | {Kind.LIST}]
    groups = [found for group in (numbers, texts) if group and (found := _flags(evidence, table, group))]
    if not groups:
        raise InputError(f"no column of {table.full_name} holds item flags, such as 0 and 1.")
    flags = {column for group in groups for column in group}
    if others := [column.name for column in spare if column not in flags]:
        notes.append(f"Not item flags, so not mined: {listed(others)}.")
    return sa.func.list_concat(*(_set_flags(evidence, table, group) for group in groups)), flags


def _flags(evidence: Evidence, table: Table, columns: list[Column]) -> list[Column]:
    """Return those of the columns that hold flags. They are all numbers, or all text."""
    cells = sa.select(
        sa.func.unnest(_names(columns)).label("name"), sa.func.unnest(_cells(table, columns)).label("cell")
    ).subquery("cells")
    spellings = sa.select(cells, sa.func.count().label("n")).group_by(*cells.c).subquery("spellings")
    name, cell, count = spellings.c
    truth = _truth(columns[0], cell, name)
    query = sa.select(
        name,
        sa.func.sum(count),
        *(
            sa.func.sum(sa.case((met, count), else_=0))
            for met in (cell.is_not(None), truth.is_not(None), truth)
        ),
        sa.func.count(cell),
        sa.func.min(sa.case((truth.is_(None), cell))),
    ).group_by(name)
    figures = {name: found for name, *found in evidence.database.rows(query, "Find the item flags")}
    flags = []
    for column in columns:
        rows, filled, understood, held, distinct, stray = figures.get(column.name, (0, 0, 0, 0, 0, None))
        # A row number or an age is above zero nearly everywhere, with many values.
        is_measure = column.kind in NUMBERS and distinct > 3 and held >= min(rows - 1, 0.9 * float(rows))
        if 2 * understood < filled or is_measure:
            continue
        if understood < filled:
            raise InputError(f"the item flag {column.name} holds {stray!r}. Use 0 and 1, or true and false.")
        flags.append(column)
    return flags


def _set_flags(evidence: Evidence, table: Table, columns: list[Column]) -> Expression:
    name: Expression = sa.literal_column("flag[2]")
    item = sa.case((_truth(columns[0], sa.literal_column("flag[1]"), name), name))
    pairs = sa.func.list_zip(_cells(table, columns), _names(columns))
    return sa.func.list_transform(pairs, sa.literal_column(f"lambda flag: {evidence.database.compile(item)}"))


def _names(columns: Sequence[Column]) -> Expression:
    return sa.func.list_value(*(column.name for column in columns))


def _cells(table: Table, columns: Sequence[Column]) -> Expression:
    values = (Field.of(table, column, column.name).sql for column in columns)
    return sa.func.list_value(*map(fn.as_float if columns[0].kind in _COUNTS else fn.as_text, values))


def _truth(like: Column, cell: Expression, name: Expression) -> Expression:
    if like.kind in _COUNTS:
        return sa.func.coalesce(cell > 0, False)
    text = sa.func.lower(sa.func.trim(cell))
    is_yes = sa.or_(text.in_(_YES), text == sa.func.lower(name))
    return sa.case((text.in_(_NO), False), (is_yes, True), else_=fn.parse_number(text) > 0)


def _record_items(
    evidence: Evidence, table: Table, options: ModelOptions, bins: dict[str, Bins | None], notes: list[str]
) -> Expression:
    specs = {table.column(name): spec for name, spec in specs_by_name(options.bins).items()}
    items, identifiers = [], []
    for column in _spare_columns(table, options, by_name=False):
        is_code = names.is_key(column.name) and column not in specs
        if is_code and evidence.is_key(table, [column.name], 1):
            identifiers.append(column.name)
            continue
        if column.doubt:
            raise InputError(column.doubt)
        text = _text(table, column)
        if column.kind in NUMBERS and not is_code:
            value = Field.of(table, column, column.name).sql
            spec = specs.get(column)
            if spec is None and column.name.casefold() == "age":
                spec = ",".join(map(str, AGE_EDGES))
            found = (
                None
                if spec == CATEGORY
                else choose_bins(evidence.database, table.sql, value, column.name, spec)
            )
            bins[column.name] = found
            text = found.case(value) if found else text
        items.append(sa.literal(f"{column.name}=") + text)
    if identifiers:
        notes.append(f"Identifiers, so not mined: {listed(identifiers)}.")
    return sa.func.list_value(*items)


def _text(table: Table, column: Column) -> Expression:
    return as_text(Field.of(table, column, column.name)).sql
