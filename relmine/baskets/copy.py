"""A snapshot keeps a copy of the lines, with a column for each field that it has read."""

from dataclasses import dataclass, replace

from relmine.errors import InputError, NotReadError
from relmine.infer.fields import Field
from relmine.sources.catalog import Table
from relmine.sources.database import Database


@dataclass(frozen=True, eq=False)
class Copy:
    """The copy holds the lines that pass the model's row filters, and `remarks` account for the others."""

    database: Database
    table: Table
    columns: dict[Field, str]
    faults: dict[Field, str]
    """These fields could not be read, each for the cause that a command which needs it will raise."""
    remarks: tuple[str, ...]

    def column(self, field: Field) -> Field:
        """Return the copy's column for a field of the source."""
        if field.tables == {self.table}:
            return field
        if field in self.faults:
            raise InputError(self.faults[field])
        if field not in self.columns:
            raise NotReadError.of_column(field.text)
        return replace(
            field, sql=self.table.sql.c[self.columns[field]], tables=frozenset({self.table}), parsed=()
        )
