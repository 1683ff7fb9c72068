"""Beside its roles, a source offers columns that could be attributes or coarser items."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain

import sqlalchemy as sa

from relmine.caller import setting, settings
from relmine.errors import InputError, NotReadError
from relmine.infer import candidates, locations, nesting, retirement, roles
from relmine.infer.attributes import Attribute, attribute
from relmine.infer.bins import CATEGORY, specs_by_name
from relmine.infer.expressions import resolve
from relmine.infer.fields import Field, as_composite_key, as_key, as_text
from relmine.infer.item_keys import rank_items
from relmine.infer.links import Link
from relmine.infer.scope import Scope
from relmine.infer.spelling import one_spelling
from relmine.options.source import SWITCHED_OFF, ModelOptions
from relmine.sources.catalog import Kind, Table
from relmine.wording import listed, suggestion


class Extras:
    """Each of these is worked out when it is first needed, and is the same object ever after.

    All variations of a model share them, and a snapshot knows a column that it has read by that identity.
    """

    def __init__(
        self, scope: Scope, options: ModelOptions, item: Field, others: dict[str, Field | None]
    ) -> None:
        """`others` has the basket and every role."""
        self._scope = scope
        self._options = options
        self._roles = others
        self._item = item
        self._taken = {field.text for field in others.values() if field}
        self._specs = {name.casefold(): spec for name, spec in specs_by_name(options.bins).items()}
        self._attributes: dict[str, Attribute] = {}
        self._gaps: dict[Link, Field] = {}
        self._rows: dict[Table, int] = {}

    @cached_property
    def possible_attributes(self) -> list[Attribute]:
        """These columns could describe a basket, going by their names and a sample of their values."""
        location = self._roles["location"]
        stores = locations.spellings(self._scope, location) if location else []
        store = next((field for field in stores if can_join(self._scope, field)), None)
        taken = {self._item.text, *self._taken, *(field.text for field in stores)}
        fields = candidates.attribute_fields(
            self._scope, self._options, self._item, taken, self.has_time, store
        )
        found = (self._usable(field.text) for field in fields)
        return [each for each in found if each]

    @cached_property
    def age_from_birth(self) -> Attribute | None:
        """This is the customer's age on the day of the order, where the source has a date of birth."""
        return self._usable("age") if self.has_time and roles.birth_date(self._scope, self._item) else None

    @cached_property
    def has_time(self) -> bool:
        return bool(self._roles["time"] and can_join(self._scope, self._roles["time"]))

    @cached_property
    def product(self) -> tuple[Field, Field | None] | None:
        """This is the key and the name of what is bought, even where the items are coarser."""
        if not self._options.item:
            return self._item, self._roles["label"]
        basket = self._roles["basket"]
        best = rank_items(self._scope.links, self._scope.lines, (basket.text,) if basket else ()).best
        if best is None:
            return None
        if best.text == self._item.text:
            return self._item, self._roles["label"]
        parts = [resolve(self._scope, text, "item") for text in best.value]
        key = as_composite_key(parts) if parts[1:] else as_key(parts[0], self._scope.database.mixes_types)
        label = roles.label(self._scope, key)
        return key, label and as_text(label)

    @cached_property
    def retired(self) -> Field | None:
        """This is 1 on the lines of a product that the catalogue marks as no longer sold."""
        mark = retirement.retired_mark(self._scope, self.product[0]) if self.product else None
        return mark if mark and can_join(self._scope, mark) else None

    def levels_beside(self, item: Field) -> list[Field]:
        """Return the columns other than the item's own that could group the items."""
        for group in self._level_groups:
            if others := [field for field in group if field.text != nesting.column_of(item.text)]:
                return others
        return []

    def told_apart(self, level: Field) -> Field:
        """Return the level with its parent added to each name that several parents share, if it has any."""
        return self._told_apart.get(level, level)

    def without_parent(self, level: Field) -> Field | None:
        """Return the plain column of a level such as `type within category`, or None for any other level."""
        column = nesting.column_of(level.text)
        return None if column == level.text else self.level_named(column)

    def level_named(self, text: str) -> Field | None:
        """Return the level that an option spells like this."""
        for level in chain.from_iterable(self._level_groups):
            if level.text == text:
                return level
            if level.text == nesting.column_of(text):
                return self.told_apart(level)
        return None

    def attributes_named(self, texts: Sequence[str]) -> tuple[Attribute, ...]:
        """Resolve values of the `attributes` option. Two with the same name are called by their full ones."""
        resolved = (self._attribute(text) for text in texts if text != SWITCHED_OFF)
        found = list({each.text: each for each in resolved}.values())
        names = [each.name.casefold() for each in found]
        return tuple(
            replace(each, name=each.text) if names.count(each.name.casefold()) > 1 else each for each in found
        )

    def check_bins(self, attributes: Sequence[Attribute], record_numbers: Sequence[str]) -> None:
        """Refuse bins that belong to no attribute, or to one that is not a number."""
        used = {self._bins_name(each.text, each.name) for each in attributes}
        for name in sorted(self._specs.keys() - used - {name.casefold() for name in record_numbers}):
            known = [*(each.name for each in attributes), *record_numbers]
            hint = suggestion(name, known) or f" Add {settings(attributes=name)}."
            raise InputError(f"{setting('bins')} names {name!r}, which is not an attribute.{hint}")
        if worded := [
            each.name for each in attributes if each.spec not in (None, CATEGORY) and not each.is_number
        ]:
            raise InputError(f"{setting('bins')} is for numbers, which {listed(worded)} is not.")

    def gap(self, link: Link) -> Field:
        """Return a field that is 1 on the lines for which the link leads to no row, and else NULL."""
        if link not in self._gaps:
            is_missing = sa.and_(
                link.table.sql.c[link.columns[-1]].is_not(None), link.parent.sql.c[link.keys[-1]].is_(None)
            )
            name = link.parent.full_name
            self._gaps[link] = Field(
                name, name, sa.case((is_missing, 1)), Kind.INTEGER, frozenset({link.parent})
            )
        return self._gaps[link]

    def rows_in(self, table: Table) -> int:
        if table not in self._rows:
            query = sa.select(sa.func.count()).select_from(table.sql)
            [(self._rows[table],)] = self._scope.evidence.look(query, table)
        return self._rows[table]

    def every_field(self) -> Iterator[Field]:
        """Yield whatever a command could choose by itself, for a snapshot to read."""
        offered = [*self.possible_attributes, self.age_from_birth, *self._attributes.values()]
        yield from (each.source for each in offered if each and each.source)
        yield from filter(None, (*(self.product or ()), self.retired))
        for level in self.levels_beside(self._item):
            yield level
            yield from self.levels_beside(level)
        yield from self.levels_beside(self.product[0]) if self.product else ()
        yield from chain.from_iterable(self._told_apart.items())

    @cached_property
    def _told_apart(self) -> dict[Field, Field]:
        # Only columns that are named like a grouping form a hierarchy: a colour is the same in every category.
        named = self._level_groups[0] if self._level_groups else []
        return nesting.told_apart(self._scope, self._item, named)

    @cached_property
    def _level_groups(self) -> list[list[Field]]:
        if self._options.layout == "table":
            return []
        return [
            [
                self._spelled(as_key(field, self._scope.database.mixes_types))
                for field in group
                if can_join(self._scope, field)
            ]
            for group in candidates.level_fields(self._scope, self._item, self._taken)
        ]

    def _usable(self, text: str) -> Attribute | None:
        try:
            found = self._attribute(text)
        except NotReadError:
            raise
        except InputError:
            return None
        return found if found.source and can_join(self._scope, found.source) else None

    def _attribute(self, text: str) -> Attribute:
        found = attribute(self._scope, text, self._spec, self._item, self._roles["time"])
        location = self._roles["location"]
        if location and found.text == location.text and found.is_raw_number:
            # A store's number is a name, which bins would mix with its neighbours'.
            found = replace(found, source=as_text(location))
        if found.text not in self._attributes:
            self._attributes[found.text] = replace(found, source=found.source and self._spelled(found.source))
        return self._attributes[found.text]

    def _spelled(self, field: Field) -> Field:
        return field if self._options.keep_case else one_spelling(self._scope, field)

    def _spec(self, text: str, name: str) -> str | None:
        return self._specs.get(self._bins_name(text, name) or "")

    def _bins_name(self, text: str, name: str) -> str | None:
        wanted = {text.casefold(), name.casefold()}
        return next((own for own in self._specs if wanted & {own, own.rpartition(".")[2]}), None)


def can_join(scope: Scope, field: Field) -> bool:
    """Say whether the field can be read, which an ambiguous link or a bad value prevents."""
    try:
        scope.joined([field])
    except InputError:
        return False
    return True
