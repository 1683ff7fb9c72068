"""How often `discover` finds what is there and what is not, and whether its findings hold on other customers."""

import statistics

import numpy as np
import pandas as pd

import relmine
from benchmarks.inputs import data
from benchmarks.timing import heading, row
from relmine.errors import InputError
from relmine.observer import Observer
from relmine.options.shop import DemoOptions
from relmine.shop.demo import build_demo
from tests.findings import shops, worlds
from tests.findings.test_discover import demo_faults

SEEDS = range(10)
_MOST_LOOKED_UP = 300


def run(options):
    _experiments(options)
    _worlds(options)
    _split_half(options)


def _experiments(options):
    """Print in how many seeds each experiment on shuffled or planted data comes out as it should."""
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
    chosen = [name for name in experiments if options.only in name]
    if not chosen:
        return
    heading("Experiment", "Seeds in which it holds")
    for name in chosen:
        row(name, f"{sum(map(experiments[name], SEEDS))} of {len(SEEDS)}")
    print()


def _worlds(options):
    """Print the score in each simulated shop, summed over the seeds."""
    chosen = [name for name in worlds.WORLDS if options.only in f"world {name}"]
    if not chosen:
        return
    heading(f"Simulated shop, over {len(SEEDS)} seeds", "Planted", "Found", "False")
    totals = np.zeros(3, int)
    for name in chosen:
        own = np.sum([_world_score(name, seed) for seed in SEEDS], axis=0)
        row(f"world {name}", *own)
        totals += own
    row("in all", *totals)
    print()


def _world_score(name, seed):
    lines, planted = worlds.build(name, seed)
    found, false = worlds.score(relmine.connect(lines).discover(top=0), planted)
    return len(planted), found, false


def _split_half(options):
    """Print how the findings from half of Complete Journey's households fare among the other half."""
    name = "Complete Journey, split-half"
    if options.only not in name:
        return
    random = np.random.default_rng(0)
    first, second = _journey_halves(random)
    with relmine.connect(first).snapshot() as explored:
        findings = explored.discover(top=0)
        default_list = _about_trips(explored.discover())
    every = _about_trips(findings)
    sample = [every[place] for place in random.permutation(len(every))[:_MOST_LOOKED_UP]]

    # The model fixes the level of items and the attributes, which the other half might choose differently.
    with relmine.connect(second, **findings.info.model).snapshot() as held_out:
        holding = sum(_lift_in(held_out, finding) > 1 for finding in sample)
        lifts = [(finding["adjusted_lift"], _lift_in(held_out, finding)) for finding in default_list]
    ratios = [claimed / measured for claimed, measured in lifts if measured > 0]

    heading("Trial", "Findings", "Hold in the other half", "Default list's lifts are overstated by")
    row(name, len(every), _share_text(holding, len(sample)), _overstatement_text(ratios, len(lifts)))


def _journey_halves(random):
    """Return two sources with all of Complete Journey's columns, which share no household."""
    folder = data() / "completejourney"
    transactions = pd.read_parquet(folder / "transactions.parquet")
    products = pd.read_parquet(folder / "products.parquet")
    demographics = pd.read_parquet(folder / "demographics.parquet")
    households = random.permutation(np.unique(transactions["household_id"]))
    return [
        {
            "transactions": transactions[transactions["household_id"].isin(half)],
            "products": products,
            "demographics": demographics[demographics["household_id"].isin(half)],
        }
        for half in np.array_split(households, 2)
    ]


def _about_trips(findings):
    """Leave out shared audiences, which claim no lift within a basket."""
    return [finding for finding in findings if finding["section"] != "same_customers"]


def _lift_in(dataset, finding):
    """Return the finding's adjusted lift in another dataset, or zero where it cannot be measured."""
    try:
        [rule] = dataset.explain(if_=finding["segment"] + finding["antecedent"], then=finding["consequent"])
    except InputError as error:
        # Any other refusal is a fault of this trial, and must not pass for a finding that fails.
        if "no basket holds" not in str(error):
            raise
        return 0.0
    lift = rule["adjusted_lift"]
    return lift if lift is not None and np.isfinite(lift) else 0.0


def _share_text(part, whole):
    return f"{part / whole:.1%} of {whole}" if whole else "-"


def _overstatement_text(ratios, listed):
    """A finding with no lift in the other half has no ratio, so the text says how many have one."""
    if not ratios:
        return "-"
    return f"{statistics.geometric_mean(ratios) - 1:.1%}, over {len(ratios)} of {listed}"
