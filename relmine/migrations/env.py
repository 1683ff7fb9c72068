"""Alembic runs this script on the connection that `upgrade` hands over."""

from alembic import context
from alembic.ddl.impl import DefaultImpl

from relmine.migrations import VERSION_SCHEMA


class DuckDBImpl(DefaultImpl):
    """Defining this class is what makes the dialect known to Alembic."""

    __dialect__ = "duckdb"
    transactional_ddl = True


# DuckDB 1.0 cannot open a file with an index that a later release wrote, and a primary key is one.
context.configure(
    connection=context.config.attributes["connection"],
    version_table_schema=VERSION_SCHEMA,
    version_table_pk=False,
)
with context.begin_transaction():
    context.run_migrations()
