"""Each cluster in words: its size, and what sets it apart."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from relmine.arrays import Floats, Ints
from relmine.features.features import Feature, FeatureTable
from relmine.wording import counted, figure, listed, percent

_MOST_TRAITS = 4
# In standard deviations.
_NOTABLE = 0.3


def profiles(table: FeatureTable, labels: Ints) -> list[dict[str, Any]]:
    sizes = np.bincount(labels)
    traits: dict[int, list[tuple[float, str]]] = {cluster: [] for cluster in range(1, len(sizes))}
    means: dict[int, dict[str, float]] = {cluster: {} for cluster in traits}
    for feature in table.features:
        for cluster, distance, text, mean in (_of_number if feature.is_number else _of_category)(
            feature, labels
        ):
            traits[cluster] += [(distance, text)] if distance >= _NOTABLE else []
            means[cluster] |= {} if mean is None else {feature.name: mean}
    found = []
    for cluster, own in traits.items():
        texts = [text for _, text in sorted(own, reverse=True)[:_MOST_TRAITS]]
        size = f"{counted(int(sizes[cluster]), table.noun)} ({percent(sizes[cluster] / len(labels))})"
        text = f"{size} with {listed(texts)}." if texts else f"{size}, close to the average in everything."
        found.append(
            {"cluster": cluster, "size": int(sizes[cluster]), "profile": text, "means": means[cluster]}
        )
    return found


def _of_number(feature: Feature, labels: Ints) -> Iterator[tuple[int, float, str, float | None]]:
    numbers = feature.numbers
    if (missing := np.isnan(numbers)).any():
        numbers, labels = numbers[~missing], labels[~missing]
    if not len(numbers):
        return
    sizes = np.bincount(labels)
    means, overall = np.bincount(labels, numbers) / np.maximum(sizes, 1), float(numbers.mean())
    # A few huge spenders would make every other difference look small.
    compared = np.log1p(np.abs(numbers)) if feature.shape == "count" else numbers
    centres = means if compared is numbers else np.bincount(labels, compared) / np.maximum(sizes, 1)
    distances = np.abs(centres - compared.mean()) / (compared.std() or 1)
    spell = percent if feature.shape == "share" else figure
    for cluster in np.flatnonzero(sizes).tolist():
        is_high = means[cluster] > overall
        name = f"{'high' if is_high else 'low'} {feature.name.replace('_', ' ')}"
        if feature.shape == "share":
            name = f"{'much' if is_high else 'little'} {feature.name.removeprefix('share_')}"
        if (feature.shape, feature.name) == ("count", "recency"):
            name = "many days since the last order" if is_high else "few days since the last order"
        yield (
            cluster,
            distances[cluster],
            f"{name} ({spell(means[cluster])} against {spell(overall)})",
            float(means[cluster]),
        )


def _of_category(feature: Feature, labels: Ints) -> Iterator[tuple[int, float, str, float | None]]:
    codes, values = feature.categories
    known = codes >= 0
    counts = np.bincount(
        labels[known] * len(values) + codes[known], minlength=(labels.max() + 1) * len(values)
    )
    counts = counts.reshape(labels.max() + 1, len(values))
    overall: Floats = counts.sum(axis=0) / max(known.sum(), 1)
    for cluster in np.flatnonzero(counts.sum(axis=1)).tolist():
        total = counts[cluster].sum()
        shares = counts[cluster] / total
        best = int((shares - overall).argmax())
        distance = (shares[best] - overall[best]) / np.sqrt(overall[best] * (1 - overall[best]) or 1)
        text = f"{feature.name.replace('_', ' ')} “{values[best]}” ({percent(shares[best])} against {percent(overall[best])})"
        yield cluster, distance * (distance * np.sqrt(total) > 3), text, None


def name_leaves(node: dict[str, Any] | None, table: FeatureTable) -> None:
    """A dendrogram's leaf is called by its row's key, or by how many rows it stands for."""
    if node and "children" in node:
        for child in node["children"]:
            name_leaves(child, table)
    elif node:
        key = table.keys[0][node.pop("row")].as_py()
        key = f"row {key}" if table.keys.column_names == ["row"] else str(key)
        node["name"] = key if node["size"] == 1 else counted(node["size"], table.noun)
