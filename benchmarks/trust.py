"""How often `discover` finds what is there and what is not, over ten seeds of each experiment."""

import numpy as np

import relmine
from benchmarks.inputs import data
from benchmarks.timing import heading, row
from relmine.observer import Observer
from relmine.options.shop import DemoOptions
from relmine.shop.demo import build_demo
from tests.findings import shops
from tests.findings.test_discover import demo_faults

SEEDS = range(10)


def run(options):
    lines, households = shops.journey(data())
    tables = {"Complete Journey": lines, "Northwind": shops.northwind(data()), "Sakila": shops.sakila(data())}

    def found(source, floor=None, **model):
        return list(relmine.connect(source, **model).discover(top=0, min_count=floor))

    def demo(seed):
        build_demo(path := options.cache / "demo.duckdb", DemoOptions(seed=seed), Observer())
        return not demo_faults(path)

    def shuffled_households(seed):
        keys = np.random.default_rng(seed).permutation(households["household_id"])
        rows = found({"lines": lines, "households": households.assign(household_id=keys)})
        return not any(each["segment"] for each in rows)

    def water(share, seed):
        rows = found({"lines": shops.with_water(lines, households, share, seed), "households": households})
        return any(
            r["segment"] == ["age=25-34"] and {*r["antecedent"], *r["consequent"]} == {"YOGURT", shops.WATER}
            for r in rows
        )

    experiments = {
        "demo shop: every planted rule, no decoy, no echo": demo,
        **{
            f"{name}, items swapped, floor {floor or 'automatic'}: nothing": (
                lambda seed, name=name, floor=floor: (
                    not found(shops.swapped(tables[name], seed), floor, item="item")
                )
            )
            for name, floors in {
                "Complete Journey": [None, 1000],
                "Northwind": [None, 2],
                "Sakila": [None, 3],
            }.items()
            for floor in floors
        },
        "independent items: nothing": lambda seed: not found(shops.independent(seed, size=6)),
        "Complete Journey, households shuffled: no segment": shuffled_households,
        "Complete Journey, water with 30% of yogurt: found": lambda seed: water(0.3, seed),
        "Complete Journey, water with 20% of yogurt: found": lambda seed: water(0.2, seed),
    }
    heading("Experiment", "Seeds in which it holds")
    for name, holds in experiments.items():
        if options.only in name:
            row(name, f"{sum(map(holds, SEEDS))} of {len(SEEDS)}")
