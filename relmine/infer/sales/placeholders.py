"""A till that must name an item on every line writes a word such as `NONE` where there is none."""

from collections import Counter

import sqlalchemy as sa

from relmine.infer.fields import Field, as_text, without_blanks
from relmine.infer.model import Model
from relmine.infer.sales.looking import condition, look, product_of, readable, selected
from relmine.infer.sales.outcome import Unsold
from relmine.infer.sales.words import PLACEHOLDERS
from relmine.sources import functions as fn
from relmine.sources.catalog import Kind
from relmine.wording import listed


def placeholder_lines(model: Model) -> Unsold | None:
    key, label = product_of(model)
    name = label or key
    if name.kind is not Kind.TEXT or name.table is None or not readable(model, name):
        return None
    # The column is read as it is stored, and from its own table, which is small where it is a catalogue.
    stored = as_text(model.scope.field(name.table, name.name))
    distinct = sa.select(stored.sql.label("name")).distinct().subquery("item_names")
    found = sorted(
        text for (text,) in look(model, sa.select(distinct).where(_is_placeholder(distinct.c.name)))
    )
    if not found:
        return None
    if label is None:
        return Unsold(condition(stored.sql.in_(found), stored), _reason(found))
    return _keys_without_a_name(model, key, without_blanks(stored), found)


def _keys_without_a_name(model: Model, key: Field, label: Field, placeholders: list[str]) -> Unsold | None:
    """A product stays if another line names it, or if other keys are as nameless, for then only names are missing."""
    rows = selected(model, product=key, name=label).subquery("named_products")
    query = sa.select(rows.c.product, sa.func.min(rows.c.name)).where(rows.c.product.is_not(None))
    query = query.group_by(rows.c.product).having(
        fn.count_if(rows.c.name.not_in(placeholders)) == 0, sa.func.count(rows.c.name) > 0
    )
    nameless = {row[0]: row[1] for row in look(model, query)}
    uses = Counter(nameless.values())
    found = {product: name for product, name in nameless.items() if uses[name] == 1}
    if not found:
        return None
    return Unsold(condition(key.sql.in_(sorted(found)), key), _reason(sorted(found.values())))


def _is_placeholder(name: fn.Expression) -> fn.Expression:
    return sa.func.lower(sa.func.trim(name)).in_(PLACEHOLDERS)


def _reason(names: list[str]) -> str:
    return f"whose item is the placeholder {listed(map(repr, names), 'or')}"
