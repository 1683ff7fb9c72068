"""The example shop's products are read from products.csv."""

import csv
from dataclasses import dataclass
from importlib.resources import files

import numpy as np

from relmine.arrays import Floats, Ints


@dataclass(frozen=True)
class Catalogue:
    """Each field has one entry per product. A product's id is its position plus one.

    Popularity holds in every store and all year, so it is 0 for a product that only some stores carry.
    """

    names: list[str]
    categories: list[str]
    departments: list[str]
    cents: Ints
    popularity: Floats

    def position(self, name: str) -> int:
        return self.names.index(name)


def read_catalogue() -> Catalogue:
    text = files("relmine.shop").joinpath("products.csv").read_text(encoding="utf-8")
    rows = list(csv.DictReader(text.splitlines()))
    return Catalogue(
        names=[row["name"] for row in rows],
        categories=[row["category"] for row in rows],
        departments=[row["department"] for row in rows],
        cents=np.array([round(float(row["price"]) * 100) for row in rows]),
        popularity=np.array([float(row["popularity"]) for row in rows]),
    )
