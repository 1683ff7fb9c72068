"""Features that are the columns of a table or query."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import sqlalchemy as sa

from relmine.arrays import table_of
from relmine.errors import InputError
from relmine.features.features import Feature, FeatureTable, feature_of, names_its_rows
from relmine.infer import names
from relmine.infer.build import choose_table
from relmine.infer.expressions import condition, resolve
from relmine.infer.fields import Field, as_number, as_text
from relmine.infer.line_table import ask
from relmine.infer.scope import Scope
from relmine.infer.spelling import one_spelling
from relmine.options.source import ModelOptions
from relmine.sources import functions as fn
from relmine.sources.catalog import NUMBERS, Kind
from relmine.sources.database import Database
from relmine.sources.functions import Expression
from relmine.wording import counted, listed, pasteable

FOR_BASKETS = ("since", "until", "exclude", "exclude_baskets_with", "max_basket_size", "attributes", "bins")


def plain_features(
    database: Database, options: ModelOptions, columns: Sequence[str], also: Sequence[str] = ()
) -> FeatureTable:
    """The named columns, or else all but identifiers and dates; `also` are wanted either way."""
    if unusable := [name for name in FOR_BASKETS if name in options.given()]:
        raise InputError(
            f"{unusable[0]} works on baskets. Add --per customer or --per basket, or use -c and --where."
        )
    scope, notes = _scope(database, options), list(database.notes)
    own = [scope.field(scope.lines, column) for column in scope.lines.columns]
    named = {field.text: field for field in (resolve(scope, text, "--column") for text in (*columns, *also))}
    keys = [field for field in own if _is_identifier(scope, field) and field.kind is not Kind.LIST]
    offered = [
        field for field in own if field not in keys and field.kind in NUMBERS | {Kind.TEXT, Kind.BOOLEAN}
    ]
    fields = list((named if columns else {field.text: field for field in offered} | named).values())
    key = next((field for field in keys if scope.evidence.is_key(scope.lines, [field.name], 1)), None)
    first = (
        own[0]
        if key is None and own[0].kind is Kind.TEXT and scope.evidence.is_key(scope.lines, [own[0].name], 1)
        else None
    )
    key = key or first
    read = [
        reading(field if options.keep_case else one_spelling(scope, field, notes), database)
        for field in fields
    ]
    where = condition(scope, options.where, "--where") if options.where else None
    selected = [*read, *filter(None, [key])]
    if not fields:
        raise InputError(
            f"{scope.lines.full_name} has no columns but identifiers and dates. Name some with -c."
        )
    query = sa.select(*(field.sql.label(f"c{index}") for index, field in enumerate(selected)))
    query = query.select_from(scope.joined([*selected, *filter(None, [where])])).where(
        *([where.sql] if where else [])
    )
    is_typed = scope.lines.typed_by_people and not options.keep_case
    found = database.fetch(query, "Fetch the features")
    features = [
        feature_of(f.name, values, f.kind in NUMBERS, kind=f.kind, typed_by_people=is_typed)
        for f, values in zip(fields, found.columns, strict=False)
    ]
    features = [
        f for f, field in zip(features, fields, strict=True) if field.text in named or not names_its_rows(f)
    ]
    if not columns and (unused := [f.name for f in own if all(f.name != each.name for each in features)]):
        notes.append(f"Identifiers, dates and free text are left out unless -c names them: {listed(unused)}.")
    if where:
        [(total,)] = scope.evidence.look(sa.select(sa.func.count()).select_from(scope.lines.sql), scope.lines)
        notes.append(f"Left out {counted(total - found.num_rows, 'row')} by --where.")
    identity = (
        pa.table({key.name: found.columns[-1]})
        if key
        else table_of({"row": np.arange(1, found.num_rows + 1)})
    )
    return FeatureTable(identity, features, "row", notes)


def bare_column(feature: Feature, database: Database) -> Expression:
    """The feature as SQL over a table that has a column of its name."""
    bare: Expression = sa.column(feature.name)
    if feature.kind is None or (feature.kind in (Kind.TEXT, Kind.INTEGER) and not database.collates):
        return bare
    value = fn.without_nan(bare) if feature.kind is Kind.FLOAT else bare
    return reading(Field(feature.name, feature.name, value, feature.kind, frozenset()), database).sql


def reading(field: Field, database: Database) -> Field:
    """As a double or as exact text. The tree's SQL reads a column the same way."""
    if field.kind not in NUMBERS:
        return as_text(field)
    number = as_number(field, database.mixes_types)
    return Field(
        field.text, field.name, fn.as_float(number.sql), Kind.FLOAT, field.tables, field.doubt, number.parsed
    )


def _scope(database: Database, options: ModelOptions) -> Scope:
    if not (options.table or options.query) and len(database.tables) - len(options.with_files) > 1:
        tables = [
            pasteable("--table", table.full_name)
            for table in sorted(database.tables, key=lambda table: table.is_view)
        ]
        raise ask(
            "the source has several tables. Say what a row is:", ["--per customer", "--per basket", *tables]
        )
    links, table = choose_table(database, options)
    return Scope(table, links)


def _is_identifier(scope: Scope, field: Field) -> bool:
    is_numbering = field.name.casefold() in ("index", "row", "rowid", "unnamed: 0")
    is_key = names.is_key(field.name) and field.kind is not Kind.FLOAT
    # `education_num` is a quantity, and `invoice_num` is not.
    is_count = names.words(field.name)[-1:] in (("num",), ("number",)) and not names.role_of_column(
        field.name
    )
    return is_numbering or (field.name,) in scope.lines.keys or (is_key and not is_count)
