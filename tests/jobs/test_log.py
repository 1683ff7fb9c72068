"""What a job says of its runs is true, and its advice can be pasted."""

import re

import pandas as pd
import pytest

import relmine
from tests.jobs.conftest import shop_lines
from tests.support import run


def test_a_failed_run_stays_until_enough_good_ones_have_followed(folder):
    folder.holds(shop_lines(0, 32))
    job = folder.runs('window = "30 days"\nkeep = 2', more="max_length = 2")
    with pytest.raises(relmine.DataError):
        relmine.run(job, as_of="2024-06-01")
    relmine.run(job, as_of="2025-01-31")
    assert [row["status"] for row in relmine.runs(folder.store)] == ["failed", "ok"]
    relmine.run(job, as_of="2025-02-01")
    with pytest.raises(relmine.InputError, match="has no run 1"):
        relmine.runs(folder.store, run=1)


def test_the_log_has_one_count_of_baskets_spells_options_as_toml_and_says_if_it_compared(folder):
    lines = shop_lines(0, 60)
    postage = lines.drop_duplicates("order_id")[::20].assign(item="POSTAGE")
    alone = postage.assign(order_id=-1 - postage["order_id"])
    folder.holds(pd.concat([lines, postage, alone, lines[:50].assign(item="P0")]))
    folder.job.write_text(folder.runs().read_text().partition("command")[0] + 'command = "discover"')
    first, second = (run("run", folder.job, "--as-of", day) for day in ("2025-01-31", "2025-03-02"))
    assert (first.stdout.strip(), second.stdout.strip()) == ("Nothing was compared.", "No change to report.")
    assert "keep_all_lines = true" in second.stderr
    assert re.findall(r"--[a-z-]+|=True", first.stderr + second.stderr) == []
    earlier, later = lines.groupby(lines["sold_at"] >= "2025-01-31")["order_id"].nunique()
    assert f"Compared {later:,} baskets with the {earlier:,} of run 1." in second.stderr
    assert [row["baskets"] for row in relmine.runs(folder.store)] == [earlier, later]
