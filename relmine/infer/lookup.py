"""A table or column that the user names is looked up in the catalog."""

from collections.abc import Sequence

from relmine.errors import InputError
from relmine.sources.catalog import Column, Table
from relmine.wording import listed, suggestion


def find_table(name: str, tables: Sequence[Table]) -> Table:
    wanted = name.casefold(), name.replace('"', "").casefold()
    tests = (
        lambda table: table.full_name == name,
        lambda table: table.full_name.casefold() in wanted,
        lambda table: any(table.full_name.casefold().endswith("." + text) for text in wanted),
        lambda table: table.schema is None and wanted[1].partition(".")[2] == table.name.casefold(),
    )
    for test in tests:
        found = [table for table in tables if test(table)]
        if len(found) > 1:
            raise InputError(f"{name!r} could be {listed((t.full_name for t in found), 'or')}. Say which.")
        if found:
            return found[0]
    known = [table.full_name for table in tables]
    raise InputError(
        f"there is no table {name!r}.{suggestion(name, known) or f' There are {listed(known)}.'}"
    )


def find_qualified(text: str, tables: Sequence[Table]) -> tuple[Table, Column] | None:
    """Find the column that `table.column` names. Either part may hold dots or spaces."""
    for cut in (index for index, character in enumerate(text) if character == "."):
        try:
            table = find_table(text[:cut], tables)
        except InputError:
            continue
        if column := table.column(text[cut + 1 :]) or table.column(text[cut + 1 :].strip('"')):
            return table, column
    return None
