"""Features as the coordinates of points, for clustering."""

import numpy as np

from relmine.arrays import Floats
from relmine.errors import InputError
from relmine.features.features import Feature, FeatureTable
from relmine.wording import listed

_MOST_CATEGORIES = 200
# Together, the departments' shares weigh as much as this many other features.
_SHARES_WEIGHT = 2


def points_of(table: FeatureTable, are_named: bool, scale: bool) -> tuple[Floats, list[str], list[str]]:
    """The points, the names of their coordinates, and notes. Categories count only where they are named or all there is."""
    behaviours = [each for each in table.features if each.is_number and each.shape != "attribute"]
    used, notes = table.features if are_named or not behaviours else behaviours, []
    if not used:
        raise InputError("there is no column to cluster by. Name some with -c.")
    if others := [each.name for each in table.features if each not in used]:
        notes.append(
            f"Used to describe the clusters, not to form them, unless -c names them: {listed(others)}."
        )
    notes += table.missing_note(used, "A number is replaced by the mean; a category matches none.")
    if scale and (skewed := [each.name for each in used if each.shape == "count"]):
        notes.append(
            f"Compared by their logarithms, so that a few large values do not decide: {listed(skewed)}."
        )
    shares = [np.sqrt(each.numbers) for each in used if each.shape == "share"]
    share_unit = np.sqrt(sum(np.var(own[~np.isnan(own)]) for own in shares) / _SHARES_WEIGHT)
    columns = [column for each in used for column in _coordinates(each, scale, share_unit)]
    names = [
        name
        for each in used
        for name in (
            [each.name]
            if each.is_number
            else [f"{each.name}={value}" for value in each.categories[1] or [""]]
        )
    ]
    return np.stack(columns, axis=1), names, notes


def _coordinates(feature: Feature, scale: bool, share_unit: float) -> list[Floats]:
    if not feature.is_number:
        codes, values = feature.categories
        if len(values) > _MOST_CATEGORIES:
            raise InputError(
                f"{feature.name} has {len(values):,} values; clustering takes up to {_MOST_CATEGORIES}."
            )
        return [(codes == code).astype(float) for code in range(max(len(values), 1))]
    numbers = feature.numbers
    if scale and feature.shape in ("count", "share"):
        numbers = (
            np.sqrt(numbers) if feature.shape == "share" else np.sign(numbers) * np.log1p(np.abs(numbers))
        )
    if (missing := np.isnan(numbers)).any():
        numbers = np.where(missing, 0 if missing.all() else numbers[~missing].mean(), numbers)
    if not scale:
        return [numbers]
    centred = numbers - numbers.mean()
    centred /= (share_unit if feature.shape == "share" else np.sqrt(centred @ centred / len(centred))) or 1
    return [centred]
