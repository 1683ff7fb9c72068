"""Alembic runs this script on the connection that `upgrade` hands over."""

from alembic import context
from alembic.ddl.impl import DefaultImpl

from relmine.migrations import VERSION_SCHEMA


class DuckDBImpl(DefaultImpl):
    """Defining this class is what makes the dialect known to Alembic."""

    __dialect__ = "duckdb"
    transactional_ddl = True


context.configure(connection=context.config.attributes["connection"], version_table_schema=VERSION_SCHEMA)
with context.begin_transaction():
    context.run_migrations()
