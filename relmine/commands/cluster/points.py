"""For clustering, each row becomes a point whose coordinates come from its features."""

import numpy as np

from relmine.arrays import Floats
from relmine.caller import setting
from relmine.errors import InputError
from relmine.features.features import Feature, FeatureTable
from relmine.wording import listed

_MOST_CATEGORIES = 200
# Together, the departments' shares weigh as much as this many other features.
_SHARES_WEIGHT = 2


def points_of(table: FeatureTable, are_named: bool, scale: bool) -> tuple[Floats, list[str], list[str]]:
    """Return the points, the names of their coordinates, and notes.

    Categories and attributes are used only if the user named them, or if there is nothing else.
    """
    behaviours = [each for each in table.features if each.is_number and each.shape != "attribute"]
    used = table.features if are_named or not behaviours else behaviours
    notes = []
    if not used:
        raise InputError(f"there is no column to cluster by. Give {setting('columns')} a column.")
    if others := [each.name for each in table.features if each not in used]:
        notes.append(
            f"Used to describe the clusters, not to form them, unless {setting('columns')} names them: {listed(others)}."
        )
    notes += table.missing_note(used, "A number is replaced by the mean; a category matches none.")
    if scale and (skewed := [each.name for each in used if each.shape == "count"]):
        notes.append(
            f"Compared by their logarithms, so that a few large values do not decide: {listed(skewed)}."
        )
    shares = [np.sqrt(each.numbers) for each in used if each.shape == "share"]
    share_unit = np.sqrt(sum(np.var(own[~np.isnan(own)]) for own in shares) / _SHARES_WEIGHT)
    columns = [column for each in used for column in _coordinates(each, scale, share_unit)]
    return np.stack(columns, axis=1), [name for each in used for name in _coordinate_names(each)], notes


def _coordinate_names(feature: Feature) -> list[str]:
    if feature.is_number:
        return [feature.name]
    return [f"{feature.name}={value}" for value in feature.categories[1] or [""]]


def _coordinates(feature: Feature, scale: bool, share_unit: float) -> list[Floats]:
    if not feature.is_number:
        codes, values = feature.categories
        if len(values) > _MOST_CATEGORIES:
            raise InputError(
                f"{feature.name} has {len(values):,} values; clustering takes up to {_MOST_CATEGORIES}."
            )
        return [(codes == code).astype(float) for code in range(max(len(values), 1))]
    numbers = feature.numbers
    if scale and feature.shape == "share":
        numbers = np.sqrt(numbers)
    elif scale and feature.shape == "count":
        numbers = np.sign(numbers) * np.log1p(np.abs(numbers))
    missing = np.isnan(numbers)
    if missing.any():
        numbers = np.where(missing, 0 if missing.all() else numbers[~missing].mean(), numbers)
    if not scale:
        return [numbers]
    centred = numbers - numbers.mean()
    centred /= (share_unit if feature.shape == "share" else np.sqrt(centred @ centred / len(centred))) or 1
    return [centred]
