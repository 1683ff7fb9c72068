"""Create the run store. docs/jobs.md describes each table."""

from alembic import op

revision = "store_0001"
down_revision = None
branch_labels = ("store",)

_RULE = (
    "run_id BIGINT, step TEXT, rule_id TEXT, rule TEXT, segment TEXT[], antecedent TEXT[], consequent TEXT[]"
)
_TABLES = {
    "runs": """run_id BIGINT, job TEXT, status TEXT, error TEXT, started_at TIMESTAMP, finished_at TIMESTAMP,
        seconds DOUBLE, period_start TIMESTAMP, period_end TIMESTAMP, baskets BIGINT, source TEXT, settings JSON,
        version TEXT""",
    "baselines": "baseline_id BIGINT, job TEXT, step TEXT, first_run BIGINT, fingerprint TEXT, model JSON, chosen JSON",
    "steps": """run_id BIGINT, step TEXT, command TEXT, baseline_id BIGINT, compared_with BIGINT, seconds DOUBLE,
        baskets BIGINT, row_count BIGINT, output TEXT, reached JSON, info JSON""",
    "rules": f"""{_RULE}, count BIGINT, support DOUBLE, confidence DOUBLE, lift DOUBLE, correlation DOUBLE,
        adjusted_lift DOUBLE, sentence TEXT, left_keys TEXT[], right_keys TEXT[], fields JSON""",
    "comparisons": f"""{_RULE}, change TEXT, alert BOOLEAN, z DOUBLE,
        count_before BIGINT, count_after BIGINT, support_before DOUBLE, support_after DOUBLE,
        confidence_before DOUBLE, confidence_after DOUBLE, lift_before DOUBLE, lift_after DOUBLE""",
    "alerts": "run_id BIGINT, baseline_id BIGINT, rule_id TEXT, item_keys TEXT[], rose BOOLEAN",
    "results": "run_id BIGINT, step TEXT, position BIGINT, fields JSON",
}
_VIEWS = {
    "itemsets": ("itemsets", '{"items": ["TEXT"], "count": "BIGINT", "support": "DOUBLE"}'),
    "correlations": (
        "correlate",
        '{"a": "TEXT", "b": "TEXT", "r": "DOUBLE", "n": "BIGINT", "p_value": "DOUBLE"}',
    ),
    "tree_leaves": ("tree", '{"conditions": ["TEXT"], "prediction": "TEXT", "count": "BIGINT"}'),
    "recommendations": ("recommend", '{"item": "TEXT", "score": "DOUBLE", "because": "TEXT"}'),
}


def upgrade() -> None:
    execute = op.get_bind().exec_driver_sql
    for name, columns in _TABLES.items():
        execute(f"CREATE TABLE {name} ({columns})")
    of_command = "FROM results JOIN steps USING (run_id, step) WHERE command ="
    for name, (command, shape) in _VIEWS.items():
        execute(
            f"CREATE VIEW {name} AS SELECT run_id, step, unnest(from_json(fields, '{shape}')) {of_command} '{command}'"
        )
    execute(f"""CREATE VIEW clusters AS SELECT run_id, step, json_extract_string(fields, '$.*')[1] AS key,
        (fields ->> 'cluster')::INTEGER AS cluster {of_command} 'cluster'""")
