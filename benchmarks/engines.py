"""The engines beside each other, and `sql` beside a plain self-join for each level."""

import duckdb

from benchmarks import contenders
from benchmarks.inputs import lines_file
from benchmarks.miners import Job
from benchmarks.timing import heading, measure, row

JOBS = (
    Job("Complete Journey by category, 1%", "categories", 1559),
    Job("Complete Journey by category, 0.2%", "categories", 312),
    Job("mushroom, 40%", "mushroom", 3250),
)


def run(options):
    heading("Workload", "Self-join", "sql", "bitmap", "auto", "Self-join / sql", "auto / the better")
    for job in (job for job in JOBS if options.only in job.name):
        path = lines_file(options.cache, job.lines)
        sql, bitmap, auto = (
            measure(contenders.relmine_, path, job, engine) for engine in ("sql", "bitmap", "auto")
        )
        plain = measure(self_join, path, job)
        if not plain.answer == sql.answer[0] == bitmap.answer[0] == auto.answer[0]:
            raise SystemExit(f"{job.name}: the answers differ")
        ratios = plain.seconds / sql.seconds, auto.seconds / min(sql.seconds, bitmap.seconds)
        row(job.name, plain, sql, bitmap, auto, *(f"{ratio:.2f}" for ratio in ratios))


def self_join(path, job):
    """Each level's (basket, itemset) rows are joined with their siblings, counted, and kept if frequent."""
    database = duckdb.connect(path, read_only=True)
    database.execute("SET enable_progress_bar = false")

    def work():
        database.execute(f"""
            CREATE OR REPLACE TEMP TABLE level AS
            WITH held AS (SELECT DISTINCT basket, item FROM lines WHERE item IS NOT NULL),
            codes AS (SELECT item, row_number() OVER (ORDER BY count(*))::INT AS code
                      FROM held GROUP BY item HAVING count(*) >= {job.min_count})
            SELECT basket::INT AS basket, 0 AS parent, code AS node FROM held JOIN codes USING (item)""")
        joined, found = (
            "level a JOIN level b ON a.basket = b.basket AND a.parent = b.parent AND a.node < b.node",
            0,
        )
        while True:
            [(frequent,)] = database.execute(f"""
                CREATE OR REPLACE TEMP TABLE frequent AS
                SELECT a.node AS first, b.node AS second, row_number() OVER (ORDER BY first, second)::INT AS node
                FROM {joined} GROUP BY first, second HAVING count(*) >= {job.min_count}""").fetchall()
            if not frequent:
                return found
            found += frequent
            database.execute(f"""
                CREATE OR REPLACE TEMP TABLE level AS SELECT a.basket, a.node AS parent, f.node
                FROM {joined} JOIN frequent f ON f.first = a.node AND f.second = b.node""")

    return work, int
