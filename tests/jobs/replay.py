"""A job is run night after night on Complete Journey, in which a few links are planted on known days."""

from datetime import date, timedelta
from typing import NamedTuple

import duckdb

import relmine

_JOB = """
name = "replay"
source = "journey.duckdb"
store = "{command}.duckdb"
window = "30 days"

[[steps]]
command = "{command}"
item = "product_category"
"""
# The hash picks the same baskets on every machine, and no shopper more than another.
_PLANTING = """
INSERT INTO transactions
SELECT DISTINCT ON (basket_id) transactions.* REPLACE (
    (SELECT mode(product_id) FROM transactions JOIN products USING (product_id) WHERE product_category = $effect)
    AS product_id)
FROM transactions JOIN products USING (product_id)
WHERE product_category = $cause AND transaction_timestamp >= $start AND quantity > 0
  AND md5_number_lower(basket_id::TEXT) % 100 < $percent
ORDER BY basket_id, product_id"""


class Planted(NamedTuple):
    """From `start` on, this percentage of the baskets with the `cause` get the `effect` too."""

    start: date
    cause: str
    effect: str
    percent: int

    def is_in(self, change):
        return {self.cause, self.effect} <= {*change["antecedent"], *change["consequent"]}


PLANTED = (
    Planted(date(2017, 3, 15), "YOGURT", "PAPER TOWELS", 40),
    Planted(date(2017, 6, 15), "COFFEE", "CARROTS", 50),
    Planted(date(2017, 9, 15), "SOUP", "BATH TISSUES", 30),
)


class Night(NamedTuple):
    day: date
    alerts: list
    refusal: str | None = None


def write_shop(data, folder):
    with duckdb.connect(folder / "journey.duckdb") as shop:
        for table in ("transactions", "products", "demographics"):
            shop.read_parquet(str(data / "completejourney" / f"{table}.parquet")).create(table)
        for planted in PLANTED:
            shop.execute(_PLANTING, planted._asdict())


def every_day(first, last):
    return [first + timedelta(days) for days in range((last - first).days + 1)]


def replay(folder, command, days):
    """Run a job of one step on the folder's shop as of each day, and yield what each night brought."""
    job = folder / f"{command}.toml"
    job.write_text(_JOB.format(command=command))
    for day in days:
        try:
            yield Night(day, [change for change in relmine.run(job, as_of=day) if change["alert"]])
        except relmine.DataError as error:
            yield Night(day, [], str(error))


def days_to_report(planted, nights):
    """Return how many days of sales it took to report the planted link, or None if no night did."""
    days = (night.day for night in nights if any(map(planted.is_in, night.alerts)))
    return next(((day - planted.start).days for day in days), None)
