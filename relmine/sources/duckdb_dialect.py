"""This SQLAlchemy dialect for DuckDB 2 does just enough to compile Core statements and to run Alembic."""

from typing import Any

import duckdb
from sqlalchemy import Connection, Engine, StaticPool, create_engine, text
from sqlalchemy.dialects import registry
from sqlalchemy.engine.default import DefaultDialect
from sqlalchemy.sql import compiler

from relmine.sources.settled import CopyingCompiler


class DuckDBCompiler(CopyingCompiler):
    def limit_clause(self, select: Any, **kw: Any) -> str:
        clauses = (("LIMIT", select._limit_clause), ("OFFSET", select._offset_clause))
        return "".join(f" {word} {self.process(value, **kw)}" for word, value in clauses if value is not None)


class _Preparer(compiler.IdentifierPreparer):
    reserved_words = compiler.RESERVED_WORDS | set(
        """anti asof at by columns describe fetch generated glob lambda lateral map pivot pivot_longer
        pivot_wider positional qualify returning semi show struct summarize tablesample try_cast unpack
        tuple unpivot variadic window with collation concurrently""".split()  # noqa: SIM905
    )


class DuckDBDialect(DefaultDialect):
    name = "duckdb"
    driver = "relmine"
    statement_compiler = DuckDBCompiler
    preparer = _Preparer
    default_paramstyle = "qmark"
    supports_statement_cache = True
    supports_native_boolean = True
    supports_native_decimal = True
    supports_sane_rowcount = False
    supports_sane_multi_rowcount = False
    supports_multivalues_insert = True
    postfetch_lastrowid = False

    @classmethod
    def import_dbapi(cls) -> Any:
        return duckdb

    def has_table(
        self, connection: Connection, table_name: str, schema: str | None = None, **kw: Any
    ) -> bool:
        found = connection.execute(
            text(
                "SELECT 1 FROM information_schema.tables WHERE lower(table_name) = lower(:name) "
                "AND table_catalog = current_database() AND table_schema = coalesce(:schema, current_schema())"
            ),
            {"name": table_name, "schema": schema},
        )
        return bool(found.fetchall())


class _Borrowed:
    """This wraps a connection for SQLAlchemy, and leaves it to its owner to begin, commit and close.

    DuckDB's own `cursor()` opens a second connection, outside the owner's transaction.
    """

    def __init__(self, connection: duckdb.DuckDBPyConnection) -> None:
        self._connection = connection

    def __getattr__(self, name: str) -> Any:
        return getattr(self._connection, name)

    def cursor(self) -> "_Borrowed":
        return self

    def _leave_to_owner(self) -> None:
        pass

    close = commit = rollback = _leave_to_owner


def engine_on(connection: duckdb.DuckDBPyConnection) -> Engine:
    """Return an engine whose statements run inside whatever transaction `connection` has open."""
    registry.register("duckdb.relmine", __name__, "DuckDBDialect")
    return create_engine("duckdb+relmine://", creator=lambda: _Borrowed(connection), poolclass=StaticPool)
