"""Add a nullable store_id to orders."""

import sqlalchemy as sa
from alembic import op

revision = "shop_0002"
down_revision = "shop_0001"
branch_labels = None

_ORDERS_TABLE = sa.text(
    "SELECT 1 FROM duckdb_tables() WHERE database_name = current_database() "
    "AND schema_name = 'main' AND lower(table_name) = 'orders'"
)


def upgrade() -> None:
    # The user may have dropped the table, or put a view in its place.
    if not op.get_bind().execute(_ORDERS_TABLE).fetchall():
        return
    # A loaded file may have brought a store_id of its own, which keeps its type and values.
    op.execute("ALTER TABLE orders ADD COLUMN IF NOT EXISTS store_id BIGINT")


def downgrade() -> None:
    op.drop_column("orders", "store_id")
