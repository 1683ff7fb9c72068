"""The miners on other shapes of data: text keys, unsorted lines, long baskets, many rare items."""

from benchmarks import miners
from benchmarks.miners import Job

JOBS = (
    Job("BMS1", "BMS1", 36),
    Job("Online Retail: text keys, some huge baskets", "invoices", 150),
    Job("Complete Journey by type: hashed text keys, shuffled lines", "shuffled", 50),
    Job("10,000 baskets of 300 items", "long", 30),
    Job("70,000 dense baskets of 43 items", "dense", 56_000),
    Job("500,000 baskets over a million items", "rare", 10),
)


def run(options):
    miners.run(options, JOBS)
