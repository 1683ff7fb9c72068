"""The tests of this folder ask small shops these questions."""

import pytest

import relmine


def revenues(shop):
    found = shop.itemsets(min_count=1, max_length=1, measures=["revenue"])
    return pytest.approx({row["items"][0]: row["revenue"] for row in found})


def notes(shop):
    return "\n".join(shop.itemsets(min_count=1, max_length=1).info.notes)


def from_text(folder, text, **options):
    path = folder / "sales.csv"
    path.write_text("\n".join(line.strip() for line in text.strip().splitlines()), encoding="utf-8")
    return relmine.connect(path, **options)
