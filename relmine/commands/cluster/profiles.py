"""A profile describes a cluster in words: its size, and what sets it apart."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from relmine.arrays import Floats, Ints
from relmine.commands.cluster.favourites import FEWEST_PEOPLE, LEAST_SHARE, favourites
from relmine.features.features import Feature, FeatureTable
from relmine.wording import counted, figure, listed, percent

_MOST_TRAITS = 4
# A trait is named if it lies this many standard deviations from the average.
_NOTABLE = 0.3


def profiles(table: FeatureTable, labels: Ints) -> list[dict[str, Any]]:
    sizes = np.bincount(labels)
    traits: dict[int, list[tuple[float, str]]] = {cluster: [] for cluster in range(1, len(sizes))}
    means: dict[int, dict[str, float]] = {cluster: {} for cluster in traits}
    for feature in table.features:
        # Products say more than their departments do.
        is_told = not (table.bought and feature.shape == "share")
        traits_of = _of_number if feature.is_number else _of_category
        for cluster, distance, text, mean in traits_of(feature, labels):
            if is_told and distance >= _NOTABLE:
                traits[cluster].append((distance, text))
            if mean is not None:
                means[cluster][feature.name] = mean
    revenues = _revenue_shares(table, labels)
    found = []
    for cluster, own in traits.items():
        entry: dict[str, Any] = {"cluster": cluster, "size": int(sizes[cluster])}
        entry["share"] = entry["size"] / len(labels)
        if revenues is not None:
            entry["revenue_share"] = float(revenues[cluster])
        if table.bought:
            entry["buys_more"] = favourites(table.bought, np.flatnonzero(labels == cluster))
            entry["name"] = listed(each["item"] for each in entry["buys_more"]) or "No favourites"
        texts = [text for _, text in sorted(own, reverse=True)[:_MOST_TRAITS]]
        found.append(entry | {"profile": _sentence(entry, texts, table.noun), "means": means[cluster]})
    return found


def _revenue_shares(table: FeatureTable, labels: Ints) -> Floats | None:
    if table.spend is None:
        return None
    revenues = np.bincount(labels, np.nan_to_num(table.spend.numbers))
    return revenues / revenues.sum() if revenues.sum() > 0 else None


def _sentence(entry: dict[str, Any], traits: list[str], noun: str) -> str:
    shares = percent(entry["share"])
    if "revenue_share" in entry:
        shares += f" of {noun}s, {percent(entry['revenue_share'])} of revenue"
    size = f"{counted(entry['size'], noun)} ({shares})"
    if products := [f"{each['item']} ({each['lift']:.1f}×)" for each in entry.get("buys_more", [])]:
        return f"{size} who buy more {listed(products)}." + (
            f" They have {listed(traits)}." if traits else ""
        )
    return f"{size} with {listed(traits)}." if traits else f"{size}, close to the average in everything."


def _is_of_few(feature: Feature, people: int, size: int) -> bool:
    """Tell whether too few of a cluster's members have an attribute for it to describe them."""
    return feature.shape == "attribute" and people < max(FEWEST_PEOPLE, LEAST_SHARE * size)


def _of_number(feature: Feature, labels: Ints) -> Iterator[tuple[int, float, str, float | None]]:
    numbers = feature.numbers
    members = np.bincount(labels)
    missing = np.isnan(numbers)
    if missing.any():
        numbers = numbers[~missing]
        labels = labels[~missing]
    if not len(numbers):
        return
    sizes = np.bincount(labels)
    means = np.bincount(labels, numbers) / np.maximum(sizes, 1)
    overall = float(numbers.mean())
    # A few huge spenders would make every other difference look small.
    compared = np.log1p(np.abs(numbers)) if feature.shape == "count" else numbers
    centres = means if compared is numbers else np.bincount(labels, compared) / np.maximum(sizes, 1)
    distances = np.abs(centres - compared.mean()) / (compared.std() or 1)
    spell = percent if feature.shape == "share" else figure
    for cluster in np.flatnonzero(sizes).tolist():
        name = _trait_name(feature, is_high=means[cluster] > overall)
        text = f"{name} ({spell(means[cluster])} against {spell(overall)})"
        is_of_few = _is_of_few(feature, sizes[cluster], members[cluster])
        yield cluster, 0.0 if is_of_few else distances[cluster], text, float(means[cluster])


def _trait_name(feature: Feature, is_high: bool) -> str:
    if feature.shape == "share":
        return f"{'much' if is_high else 'little'} {feature.name.removeprefix('share_')}"
    if feature.shape == "count" and feature.name == "recency":
        return f"{'many' if is_high else 'few'} days since the last order"
    return f"{'high' if is_high else 'low'} {feature.name.replace('_', ' ')}"


def _of_category(feature: Feature, labels: Ints) -> Iterator[tuple[int, float, str, float | None]]:
    codes, values = feature.categories
    members = np.bincount(labels)
    known = codes >= 0
    shape = (labels.max() + 1, len(values))
    cells = labels[known] * len(values) + codes[known]
    counts = np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape)
    overall: Floats = counts.sum(axis=0) / max(known.sum(), 1)
    for cluster in np.flatnonzero(counts.sum(axis=1)).tolist():
        total = counts[cluster].sum()
        shares = counts[cluster] / total
        best = int((shares - overall).argmax())
        distance = (shares[best] - overall[best]) / np.sqrt(overall[best] * (1 - overall[best]) or 1)
        text = f"{feature.name.replace('_', ' ')} “{values[best]}” ({percent(shares[best])} against {percent(overall[best])})"
        is_beyond_chance = distance * np.sqrt(total) > 3
        is_of_few = _is_of_few(feature, counts[cluster, best], members[cluster])
        yield cluster, distance if is_beyond_chance and not is_of_few else 0.0, text, None


def name_leaves(node: dict[str, Any] | None, table: FeatureTable) -> None:
    """Name each leaf of a dendrogram, in place, by its row's key or by how many rows it stands for."""
    if node and "children" in node:
        for child in node["children"]:
            name_leaves(child, table)
    elif node:
        key = table.keys[0][node.pop("row")].as_py()
        key = f"row {key}" if table.keys.column_names == ["row"] else str(key)
        node["name"] = key if node["size"] == 1 else counted(node["size"], table.noun)
