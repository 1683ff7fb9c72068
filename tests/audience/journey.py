"""Complete Journey's categories are learned from before October, and scored on the last quarter."""

import duckdb
import numpy as np

import relmine

OCTOBER = "2017-10-01"


class Journey:
    """`before` counts each household's baskets of each category until October, and `after` says if it bought later."""

    def __init__(self, data):
        folder = data / "completejourney"
        self.lines = duckdb.sql(f"""
            SELECT DISTINCT basket_id, household_id, product_category AS item, transaction_timestamp AS bought_at
            FROM '{folder}/transactions.parquet' JOIN '{folder}/products.parquet' USING (product_id)
            WHERE quantity > 0 AND item IS NOT NULL""").df()
        is_early = self.lines.bought_at < OCTOBER
        early = self.lines[is_early]
        self.before = _counts(early)
        self.after = _counts(self.lines[~is_early]).reindex_like(self.before).fillna(0) > 0
        self.orders = early.groupby("household_id").basket_id.nunique()
        is_new = self.before == 0
        self.categories = self.before.columns[(is_new.sum() > 800) & ((is_new & self.after).sum() >= 40)]

    def lift(self, ranked):
        """Average how many times more often the best tenth of `ranked(category)` buy it than all who never had."""
        lifts = []
        for category in self.categories:
            bought = self.after.loc[list(ranked(category)), category].to_numpy()
            assert len(bought) == (self.before[category] == 0).sum()
            lifts.append(bought[: len(bought) // 10].mean() / bought.mean())
        return np.mean(lifts)

    def lift_of_relmine(self):
        model = {"basket": "basket_id", "item": "item", "customer": "household_id", "time": "bought_at"}
        with relmine.connect(self.lines, until=OCTOBER, keep_all_lines=True, **model).snapshot() as shop:
            return self.lift(
                lambda category: shop.audience(about=category).to_arrow()["customer"].to_pylist()
            )


def _counts(lines):
    return lines.groupby(["household_id", "item"]).size().unstack(fill_value=0)
