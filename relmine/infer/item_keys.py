"""Each column of the lines is scored as the item, which is what a line sells."""

from collections.abc import Iterator

import numpy as np

from relmine.infer import names, namings
from relmine.infer.links import KEY_KINDS, Link, Links
from relmine.infer.names import Role
from relmine.infer.profile import Key, Profile
from relmine.infer.scoring import ENOUGH, Candidate, Clue, Ranking
from relmine.infer.vocabulary import LABELS
from relmine.sources.catalog import Column, Kind, Table

ONLY_A_CATEGORY = "it is named like a category"
_MANY_BASKETS = 20


def rank_items(links: Links, table: Table, basket: Key = ()) -> Ranking[Key]:
    """Score the table's columns as the item. Once the `basket` is known, there is more evidence."""
    leads = {key: clues for key, clues in _leads(links, table, basket) if clues}
    if not leads:
        return Ranking(())
    profile = links.evidence.profile(table)
    # Where nothing has values, names alone give a model, and an empty result.
    keys = [key for key in leads if links.evidence.has_values(table, key[-1])] or list(leads)
    return Ranking.of(
        Candidate.of(key, ", ".join(key), [*leads[key], *_behaviour(profile, key, basket, keys)])
        for key in keys
    )


def are_nested(profile: Profile, first: Key, second: Key) -> bool:
    """Tell whether one key only divides the other's values further, as a variant does a product."""
    return profile.are_alike(first, second) or any(
        profile.determines(fine, coarse, least=1) for fine, coarse in ((first, second), (second, first))
    )


def has_names(table: Table) -> bool:
    return any(column.kind is Kind.TEXT and names.has(column.name, LABELS) for column in table.columns)


def _leads(links: Links, table: Table, basket: Key) -> Iterator[tuple[Key, list[Clue]]]:
    """Yield each column with what its name and its link say, before any look at its values."""
    linked = {link.columns[-1]: link for link in links.of(table)}
    spare = [column for column in table.columns if column.name not in basket and column.kind in KEY_KINDS]
    texts = [column for column in spare if column.kind is Kind.TEXT]
    for column in spare:
        link = linked.get(column.name)
        if link and link.role not in (None, Role.ITEM) and not namings.ITEM.fits(column.name):
            continue
        clues = [*_by_name(column), *_by_link(link)]
        if basket and sum(clue.points for clue in clues) < ENOUGH and not names.role_of_column(column.name):
            clues = list(_by_values(links.evidence.profile(table), table, column, texts == [column])) or clues
        is_composite = link is not None and link.role is Role.ITEM
        yield (link.columns if link and is_composite else (column.name,)), clues


def _by_name(column: Column) -> Iterator[Clue]:
    name = column.name
    is_text = column.kind is Kind.TEXT
    # `items` and `products` count things.
    is_measure = not is_text and not names.is_key(name) and names.is_plural(name)
    is_grouping = names.meanings(name)[-2:] == ("product", "line")
    if namings.ITEM.fits(name) and not is_measure and not is_grouping:
        yield namings.ITEM.clue(name)
    elif is_text and namings.LABEL.fits(name):
        yield Clue(namings.LABEL.points(name), "it is named like a description")
    elif namings.CATEGORY.fits(name) and (is_text or names.is_key(name)):
        yield Clue(min(namings.CATEGORY.points(name), 3.0), ONLY_A_CATEGORY)


def _by_link(link: Link | None) -> Iterator[Clue]:
    if link and link.role is Role.ITEM:
        is_named = namings.ITEM.fits(link.columns[-1])
        yield Clue(2 if is_named else 7, f"it leads to {link.parent.full_name}")
    elif link and has_names(link.parent) and not namings.CATEGORY.fits(link.columns[-1]):
        yield Clue(4, f"it leads to the names in {link.parent.full_name}")


def _by_values(profile: Profile, table: Table, column: Column, is_only_text: bool) -> Iterator[Clue]:
    """Find what speaks for a column whose name holds a word that the vocabulary lacks, such as `pizza_id`."""
    is_nameable = column.kind is Kind.TEXT or names.is_key(column.name)
    noun = set(names.subject(column.name)) - LABELS
    if is_only_text:
        yield Clue(3, "it is the only text beside the basket")
    elif is_nameable and noun and names.KNOWN.isdisjoint(noun):
        prices = (each.name for each in table.columns if namings.PRICE.fits(each.name))
        if any(profile.distinct(each) > 2 and profile.determines((column.name,), (each,)) for each in prices):
            yield Clue(4, "each of its values has one price")


def _behaviour(profile: Profile, key: Key, basket: Key, candidates: list[Key]) -> Iterator[Clue]:
    """Yield what the key's values say, by themselves and beside the other candidates."""
    if not profile.knows(key) or not profile.distinct(*key):
        return
    others = [other for other in candidates if other != key and profile.knows(other)]
    rivals = [other for other in others if not namings.CATEGORY.fits(other[-1])]
    if (filled := profile.filled(*key)) < 0.9 and others:
        yield Clue(-3 * (1 - filled), "it is often blank")
    has_twin = any(profile.are_alike(key, other) for other in rivals)
    is_numbered = names.is_key(key[-1]) and not profile.repeats(*key)
    if is_numbered and any(profile.repeats(*other) > profile.rows / 4 for other in rivals):
        yield Clue(-7, "it differs on every line")
    elif not has_twin and _counts_lines(profile, key[-1], basket, bool(rivals)):
        yield Clue(-9, "it counts the lines of each basket")
    if profile.distinct(*key) > 1 and profile.determines(basket, key) and others:
        yield Clue(-3, "it never varies within a basket")
    if profile.distinct(*key) == 1 and any(profile.distinct(*other) > 1 for other in others):
        yield Clue(-4, "it has only one value")
    peers = others if namings.CATEGORY.fits(key[-1]) else rivals
    if any(_is_named_by(profile, key, other) for other in rivals):
        yield Clue(1, "each of its values has one name")
    elif peers and all(profile.distinct(*key) > profile.distinct(*other) for other in peers):
        yield Clue(0.5, "it tells the most things apart")


def _is_named_by(profile: Profile, key: Key, name: Key) -> bool:
    is_name = names.is_key(key[-1]) and not names.is_key(name[-1])
    return is_name and profile.determines(key, name) and 2 * profile.distinct(*name) > profile.distinct(*key)


def _counts_lines(profile: Profile, column: str, basket: Key, has_rivals: bool) -> bool:
    """Tell whether the values run 1, 2, 3 or 10, 20, 30 in nearly every basket."""
    if not profile.knows(basket):
        return False
    numbers = profile.numbers(column)
    codes = profile.codes(*basket)
    known = (codes >= 0) & ~np.isnan(numbers)
    sizes = np.bincount(codes[known])
    if not (sizes > 1).any() or (not has_rivals and (len(sizes) < _MANY_BASKETS or len(set(sizes)) < 4)):
        return False
    first, step = np.append(np.unique(numbers[known]), np.inf)[:2]
    places = (numbers[known] - first) / (step - first)
    # The places 0 to n - 1 have a smaller sum than any other n different ones.
    is_counted = np.bincount(codes[known], places) == sizes * (sizes - 1) / 2
    return bool(is_counted[sizes > 0].mean() >= 0.9)
