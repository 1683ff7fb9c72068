import csv

import duckdb

import relmine
from tests.jobs.conftest import shop_lines
from tests.jobs.test_changes import AFTER, BEFORE, day


def test_changes_have_keys_and_steps_can_sort(folder):
    lines = shop_lines(0, 60, lambda day: BEFORE if day < 30 else AFTER)
    folder.holds(lines.assign(product_id=lines["item"].str[1:].astype(int) + 100))
    job = folder.runs(more='sort = "count:asc"\ntop = 3\nitem = "product_id"\nlabel = "item"\n')
    relmine.run(job, as_of=day(30))
    relmine.run(job, as_of=day(60))
    written = [
        int(row["count"]) for row in csv.DictReader((folder.path / "rules.csv").read_text().splitlines())
    ]
    rarest = folder.query("SELECT count FROM rules WHERE run_id = 2 ORDER BY count LIMIT 3")
    assert written == [count for (count,) in rarest]
    changes = list(relmine.diff(folder.store, sort="z:asc"))
    assert [row["z"] for row in changes] == sorted(row["z"] for row in changes)
    assert [row["consequent_keys"] for row in changes] == [
        [int(row["consequent"][0][1:]) + 100] for row in changes
    ]
    # An older version kept no keys.
    with duckdb.connect(folder.store) as store:
        store.execute("""UPDATE steps SET info = json_merge_patch(info, '{"changed_keys": null}')""")
    assert [row["consequent_keys"] for row in relmine.diff(folder.store)] == [[None]] * 3
