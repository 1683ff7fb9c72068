"""In files that people typed, `Milk`, `milk` and `MILK ` are one name."""

import unicodedata
from collections import Counter, defaultdict
from dataclasses import replace

import sqlalchemy as sa

from relmine.caller import settings
from relmine.infer import names
from relmine.infer.fields import Field
from relmine.infer.scope import Scope
from relmine.notes import Routine
from relmine.sources.catalog import Kind
from relmine.wording import counted


def fold(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).lower().split())


def _preference(counted_spelling: tuple[str, ...]) -> tuple[object, ...]:
    """Prefer the commonest spelling and, among equals, one that is tidy and does not shout."""
    text, count = counted_spelling
    return -int(count), text != " ".join(unicodedata.normalize("NFKC", text).split()), text.isupper(), text


def is_spelled_by_people(field: Field) -> bool:
    table = field.table
    return (
        table is not None
        and table.typed_by_people
        and field.kind is Kind.TEXT
        and not names.is_key(field.name)
    )


def one_spelling(scope: Scope, field: Field) -> Field:
    """Return the field with each name in its commonest spelling. Keys and a database's values stay as they are."""
    table = field.table
    if table is None or not is_spelled_by_people(field):
        return field
    query = sa.select(field.sql, sa.func.count()).where(field.sql.is_not(None)).group_by(field.sql)
    commonest: dict[str, str] = {}
    changes = [
        (spelling, name)
        for spelling, _ in sorted(scope.evidence.look(query, table), key=_preference)
        if (name := commonest.setdefault(fold(spelling), spelling)) != spelling
    ]
    if not changes:
        return field
    note = Routine(
        f"{field.name.removeprefix('row_')}: merged {counted(len(changes), 'spelling')} with a name that differs only in case or "
        f"spacing, such as {changes[0][0]!r} with {changes[0][1]!r}. {settings(keep_case=True)} keeps them apart."
    )
    return _respelled(scope, field, changes, note)


def one_key(scope: Scope, key: Field, label: Field) -> Field:
    """Return a file's product key with one spelling for those that differ only in case and carry the same name."""
    table = key.table
    if table is None or not table.typed_by_people or key.kind is not Kind.TEXT:
        return key
    keys = sa.select(key.sql.label("spelling")).distinct().subquery("product_keys")
    folded = sa.func.lower(keys.c.spelling)
    shared = sa.select(folded).group_by(folded).having(sa.func.count() > 1)
    if not (twins := [text for (text,) in scope.evidence.look(shared, table) if text]):
        return key
    query = sa.select(key.sql, label.sql, sa.func.count()).select_from(scope.joined([key, label]))
    query = query.where(sa.func.lower(key.sql).in_(twins), label.sql != "").group_by(key.sql, label.sql)
    names_of: dict[str, Counter[str]] = defaultdict(Counter)
    for spelling, name, count in sorted(scope.evidence.look(query, table)):
        names_of[spelling][fold(name)] += count
    # The first in the alphabet, unlike the commonest, stays the same from one run of a job to the next.
    first: dict[tuple[str, str], str] = {}
    changes = []
    for spelling, own in names_of.items():
        [(usual, _)] = own.most_common(1)
        if kept := first.get((spelling.lower(), usual)):
            changes.append((spelling, kept))
        else:
            for name in own:
                first.setdefault((spelling.lower(), name), spelling)
    if not changes:
        return key
    note = Routine(
        f"{key.name}: merged {counted(len(changes), 'key')} with one that differs only in case and has the same name, "
        f"such as {changes[0][0]!r} with {changes[0][1]!r}. {settings(keep_case=True)} keeps them apart."
    )
    return _respelled(scope, key, changes, note)


def _respelled(scope: Scope, field: Field, changes: list[tuple[str, str]], note: str) -> Field:
    database = scope.database
    listed = sa.values(sa.column("spelling", sa.String), sa.column("name", sa.String), name="listed")
    spellings = database.keep(sa.select(listed.data(changes)), "spellings", "List the spellings")
    lookup = sa.select(spellings.c.name).where(spellings.c.spelling == field.sql).correlate_except(spellings)
    return replace(field, sql=sa.func.coalesce(lookup.scalar_subquery(), field.sql), note=note)
