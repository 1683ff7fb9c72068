"""A short list holds the best findings, and keeps a few places for each section so that none goes unseen."""

from collections import Counter
from collections.abc import Sequence

from relmine.caller import settings
from relmine.commands.discover.text import SECTION_TITLES
from relmine.wording import listed

_MOST_RESERVED = 3


def shortlist(sections: Sequence[str], top: int) -> list[int]:
    """Return the places of the findings to keep, in order, given the sections of all of them from the best down."""
    # At least half of the places go by rank alone.
    reserved = min(_MOST_RESERVED, top // (2 * len(SECTION_TITLES)))
    seen: Counter[str] = Counter()
    leaders: list[int] = []
    others: list[int] = []
    for place, section in enumerate(sections):
        seen[section] += 1
        (leaders if seen[section] <= reserved else others).append(place)
    return sorted([*leaders, *others][: top or None])


def left_out_note(sections: Sequence[str], kept: Sequence[int]) -> str:
    """Say how many more findings each section has, and how to get them."""
    rest = Counter(sections) - Counter(sections[place] for place in kept)
    counts = [f"{rest[name]:,} more under “{title}”" for name, title in SECTION_TITLES.items() if rest[name]]
    return f"These are {len(kept):,} of {len(sections):,} findings. {settings(top=0)} gives all: {listed(counts)}."
