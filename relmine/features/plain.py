"""The columns of a table or query can be the features as they are."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import sqlalchemy as sa

from relmine.arrays import table_of
from relmine.caller import setting, settings
from relmine.errors import InputError, NotReadError
from relmine.features.features import Feature, FeatureTable, feature_of, names_its_rows
from relmine.infer import names
from relmine.infer.build import choose_table
from relmine.infer.evidence import Evidence
from relmine.infer.expressions import condition, resolve
from relmine.infer.fields import Field, as_number, as_text
from relmine.infer.scope import Scope
from relmine.infer.scoring import ask
from relmine.infer.spelling import one_spelling
from relmine.options.source import ModelOptions
from relmine.sources import functions as fn
from relmine.sources.catalog import NUMBERS, Kind
from relmine.sources.database import Database
from relmine.sources.functions import Expression
from relmine.sources.mirror import Mirror
from relmine.wording import counted, listed

FOR_BASKETS = (
    "since",
    "until",
    "exclude",
    "exclude_baskets_with",
    "only_baskets_with",
    "max_basket_size",
    "attributes",
    "bins",
)


class _Fetched(NamedTuple):
    keys: pa.Table
    features: dict[str, Feature]
    spelling_notes: dict[str, str | None]
    left_out: int


class Records:
    """These are the rows of a table or query, whose own columns are the features."""

    def __init__(self, database: Database, options: ModelOptions) -> None:
        if unusable := [name for name in FOR_BASKETS if name in options.given()]:
            raise InputError(
                f"{setting(unusable[0])} works on baskets. Add {settings(per='customer')} or {settings(per='basket')}, "
                f"or use {setting('columns')} and {setting('where')}."
            )
        if isinstance(database, Mirror):
            database.narrow(None)
        self._options = options
        self._scope = scope = _scope(database, options)
        self._own = [scope.field(scope.lines, column) for column in scope.lines.columns]
        identifiers = [
            field for field in self._own if _is_identifier(scope, field) and field.kind is not Kind.LIST
        ]
        kinds = NUMBERS | {Kind.TEXT, Kind.BOOLEAN}
        self._offered = [field for field in self._own if field not in identifiers and field.kind in kinds]
        keys = [*identifiers, *(field for field in self._own[:1] if field.kind is Kind.TEXT)]
        self._key = next(
            (field for field in keys if scope.evidence.is_key(scope.lines, [field.name], 1)), None
        )
        self._kept: _Fetched | None = None

    def keep(self, columns: Sequence[str]) -> None:
        """Fetch the usual features and these columns now, so that the source is not needed again."""
        named = [field for text in columns if (field := self._scope.column(text))]
        self._kept = self._fetch([field for field in (*self._offered, *named) if not field.doubt])

    def features(self, columns: Sequence[str], also: Sequence[str] = ()) -> FeatureTable:
        """Return the named columns, or else all but identifiers and dates. `also` are wanted either way."""
        named = {
            field.text: field
            for field in (resolve(self._scope, text, "columns") for text in (*columns, *also))
        }
        fields = named if columns else {field.text: field for field in self._offered} | named
        if not fields:
            raise InputError(
                f"{self._scope.lines.full_name} has no columns but identifiers and dates. Name some with {setting('columns')}."
            )
        fetched = self._kept or self._fetch(list(fields.values()))
        for text in fields.keys() - fetched.features.keys():
            raise InputError(fields[text].doubt) if fields[text].doubt else NotReadError.of_column(text)
        notes = [*self._scope.database.notes, *filter(None, map(fetched.spelling_notes.get, fields))]
        features = [
            fetched.features[text]
            for text in fields
            if text in named or not names_its_rows(fetched.features[text])
        ]
        used = {feature.name for feature in features}
        if not columns and (unused := [field.name for field in self._own if field.name not in used]):
            notes.append(
                f"Identifiers, dates and free text are left out unless {setting('columns')} names them: {listed(unused)}."
            )
        if self._options.where:
            notes.append(f"Left out {counted(fetched.left_out, 'row')} by {setting('where')}.")
        return FeatureTable(fetched.keys, features, "row", notes)

    def _fetch(self, fields: list[Field]) -> _Fetched:
        scope = self._scope
        options = self._options
        spelled = fields if options.keep_case else [one_spelling(scope, field) for field in fields]
        selected = [*(reading(field, scope.database) for field in spelled), *filter(None, [self._key])]
        tests = [condition(scope, options.where, "where")] if options.where else []
        query = sa.select(*(field.sql.label(f"c{n}") for n, field in enumerate(selected)))
        query = query.select_from(scope.joined(selected + tests)).where(*(test.sql for test in tests))
        found = scope.database.fetch(query, "Fetch the features")
        total = len(found)
        if tests:
            [(total,)] = scope.evidence.look(
                sa.select(sa.func.count()).select_from(scope.lines.sql), scope.lines
            )
        is_typed = scope.lines.typed_by_people and not options.keep_case
        features = {
            field.text: feature_of(
                field.name, values, field.kind in NUMBERS, kind=field.kind, typed_by_people=is_typed
            )
            for field, values in zip(fields, found.columns, strict=False)
        }
        keys = {self._key.name: found.columns[-1]} if self._key else {"row": np.arange(1, len(found) + 1)}
        return _Fetched(
            table_of(keys), features, {field.text: field.note for field in spelled}, total - len(found)
        )


def bare_column(feature: Feature, database: Database) -> Expression:
    """Return the feature as SQL over a table that has a column of its name."""
    bare: Expression = sa.column(feature.name)
    if feature.kind is None or (feature.kind in (Kind.TEXT, Kind.INTEGER) and not database.collates):
        return bare
    value = fn.without_nan(bare) if feature.kind is Kind.FLOAT else bare
    return reading(Field(feature.name, feature.name, value, feature.kind, frozenset()), database).sql


def reading(field: Field, database: Database) -> Field:
    """Read the field as a double or as exact text. The tree's SQL reads a column the same way."""
    if field.kind not in NUMBERS:
        return as_text(field)
    number = as_number(field, database.mixes_types)
    return replace(number, sql=fn.as_float(number.sql), kind=Kind.FLOAT)


def _scope(database: Database, options: ModelOptions) -> Scope:
    if not (options.table or options.query) and len(database.tables) - len(options.with_files) > 1:
        tables = [
            settings(table=table.full_name)
            for table in sorted(database.tables, key=lambda table: table.is_view)
        ]
        raise ask(
            "the source has several tables. Say what a row is:",
            [settings(per="customer"), settings(per="basket"), *tables],
        )
    links, table = choose_table(Evidence(database), options)
    return Scope(table, links)


def _is_identifier(scope: Scope, field: Field) -> bool:
    is_numbering = field.name.casefold() in ("index", "row", "rowid", "unnamed: 0")
    is_key = names.is_key(field.name) and field.kind is not Kind.FLOAT
    # `education_num` is a quantity, and `invoice_num` is not.
    is_count = names.words(field.name)[-1:] in (("num",), ("number",)) and not names.role_of_column(
        field.name
    )
    return is_numbering or (field.name,) in scope.lines.keys or (is_key and not is_count)
