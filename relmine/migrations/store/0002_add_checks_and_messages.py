"""Keep what each step saw of the data, the date of each run and alert, and the messages to be sent."""

from alembic import op

revision = "store_0002"
down_revision = "store_0001"

_STATEMENTS = (
    "ALTER TABLE runs ADD COLUMN as_of TIMESTAMP",
    "ALTER TABLE steps ADD COLUMN health JSON",
    "ALTER TABLE baselines ADD COLUMN baskets BIGINT",
    "ALTER TABLE alerts ADD COLUMN as_of TIMESTAMP",
    "ALTER TABLE alerts ADD COLUMN reached JSON",
    "CREATE TABLE messages (run_id BIGINT, job TEXT, subject TEXT, content JSON, delivered_at TIMESTAMP)",
    """UPDATE baselines SET baskets = (
        SELECT arg_min(steps.baskets, run_id) FROM steps WHERE steps.baseline_id = baselines.baseline_id)""",
    # A run that failed after noting its alerts has told nobody.
    "DELETE FROM alerts WHERE run_id IN (SELECT run_id FROM runs WHERE status = 'failed')",
    "UPDATE runs SET as_of = least(period_end, date_trunc('day', started_at) + INTERVAL 1 DAY)",
    "UPDATE alerts SET as_of = (SELECT as_of FROM runs WHERE runs.run_id = alerts.run_id)",
)


def upgrade() -> None:
    for statement in _STATEMENTS:
        op.get_bind().exec_driver_sql(statement)
