"""Create the customers, products, orders and order_items tables.

They declare no foreign keys, because DuckDB cannot alter a table that one points to.
"""

import sqlalchemy as sa
from alembic import op

revision = "shop_0001"
down_revision = None
branch_labels = ("shop",)


def upgrade() -> None:
    op.create_table(
        "customers",
        sa.Column("customer_id", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("age", sa.Integer),
        sa.Column("gender", sa.String),
        sa.Column("region", sa.String),
        sa.Column("income", sa.Integer),
    )
    op.create_table(
        "products",
        sa.Column("product_id", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("name", sa.String),
        sa.Column("category", sa.String),
        sa.Column("department", sa.String),
        sa.Column("price", sa.Numeric(10, 2)),
    )
    op.create_table(
        "orders",
        sa.Column("order_id", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("customer_id", sa.BigInteger),
        sa.Column("ordered_at", sa.TIMESTAMP),
        sa.Column("channel", sa.String),
    )
    op.create_table(
        "order_items",
        sa.Column("order_id", sa.BigInteger),
        sa.Column("product_id", sa.BigInteger),
        sa.Column("quantity", sa.Integer),
        sa.Column("unit_price", sa.Numeric(10, 2)),
    )


def downgrade() -> None:
    for table in ("order_items", "orders", "products", "customers"):
        op.drop_table(table)
