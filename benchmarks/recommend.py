"""Races the recommender against EASE, which gets the ridge that is best on the very baskets that are scored."""

import os
from pathlib import Path

import numpy as np

import relmine
from relmine.baskets.merchandise import merchandise
from relmine.baskets.purchases import purchases_of
from relmine.commands.recommend.weights import questions

RIDGES = (10, 25, 50, 100, 250, 1000, 4000)
SHOPS = {
    "Online Retail": ("online_retail/online_retail.csv.gz", {}),
    "Complete Journey by category": ("completejourney", {"item": "product_category"}),
    "Complete Journey by type": ("completejourney", {"item": "product_type"}),
}


def race(source, **options):
    """Return the hit rate of each of relmine's methods, and that of the tuned EASE on the same questions."""
    with relmine.connect(source, **options).snapshot() as shop:
        rates = {row["method"]: row["hit_rate"] for row in shop.recommend(evaluate=True)}
        with shop._running(show_sql=False) as run:
            purchases = purchases_of(run.baskets(merchandise(run.lines)))
    cut = int(0.8 * purchases.total)
    earlier = purchases.bought[:cut].astype(float)
    asked, hidden = questions(purchases.where(slice(cut, None)), 50_000)
    values, vectors = np.linalg.eigh((earlier.T @ earlier).toarray())
    tuned = max(_hit_rate((vectors / (values + ridge)) @ vectors.T, asked.bought, hidden) for ridge in RIDGES)
    return rates | {"tuned EASE": tuned}


def _hit_rate(inverse, shown, hidden):
    scores = shown @ (inverse / -np.diag(inverse))
    scores[shown.nonzero()] = -np.inf
    return float(((scores > scores[np.arange(len(hidden)), hidden, None]).sum(axis=1) < 5).mean())


def run(options):
    methods = ("best sellers", "own favourites", "tuned EASE", "rules", "rules with the customer")
    print("| | Best sellers | Own favourites | EASE, tuned | relmine | relmine with the customer |")
    print("|---" * 6 + "|")
    for name, (source, own) in SHOPS.items():
        if options.only in name:
            rates = race(Path(os.environ["RELMINE_DATA"]) / source, **own)
            print(
                f"| {name} | " + " | ".join(f"{rates[method]:.1%}" for method in methods) + " |", flush=True
            )
