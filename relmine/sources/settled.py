"""A view or a query whose rows could change is copied once, and statements then read the copy under its name."""

from typing import Any

from sqlalchemy.sql.compiler import SQLCompiler


class CopyingCompiler(SQLCompiler):
    def visit_table(self, table: Any, *arguments: Any, **kw: Any) -> str:
        return self._copy_of(table, kw) or super().visit_table(table, *arguments, **kw)

    def visit_alias(self, alias: Any, *arguments: Any, **kw: Any) -> str:
        return self._copy_of(alias, kw) or super().visit_alias(alias, *arguments, **kw)

    def copy_name(self, rows: Any, kw: dict[str, Any]) -> str | None:
        """Name the copy that `Database.settle` made of a view or query, if there is one."""
        copy = kw.get("settled", {}).get(rows)
        return None if copy is None else str(copy.name)

    def _copy_of(self, rows: Any, kw: dict[str, Any]) -> str | None:
        """Spell the copy of these rows under the original's name."""
        copy = self.copy_name(rows, kw)
        if copy is None or not kw.get("asfrom"):
            return None
        enclosing = kw.get("enclosing_alias")
        if enclosing is not None and enclosing.element is rows:
            return copy
        return f"{copy} AS {self.preparer.quote(rows.name)}"
