"""The example shop has these true patterns, and decoys that only look like patterns."""

from dataclasses import dataclass
from datetime import date


@dataclass(frozen=True)
class Planted:
    """A planted rule is spelled with the item names that mining gives it.

    With an antecedent, `chance` is the share of matching baskets in which the consequent takes another
    product's place. Without one, it is the share of the segment's picks that go to the consequent.
    """

    segment: tuple[str, ...]
    antecedent: tuple[str, ...]
    consequent: str
    chance: float


@dataclass(frozen=True)
class Decoy:
    """A decoy is two products that often share a basket, though neither leads to the other."""

    items: tuple[str, str]
    why: str


# The pairs that hold for everyone have under half the lift of the two that hold in one segment.
# Classic mining restates each of them per attribute value, and those rows would bury the two.
# Segment pairs come last, so that no later rule displaces their consequent.
PLANTED = (
    Planted(("age=18-24",), (), "energy drinks", 0.03),
    Planted(("age=18-24",), (), "instant noodles", 0.03),
    Planted(("age=65+",), (), "black tea", 0.03),
    Planted(("region=South",), (), "iced tea", 0.02),
    Planted((), ("cereal",), "milk", 0.5),
    Planted((), ("tortilla chips",), "salsa", 0.32),
    Planted((), ("pasta",), "pasta sauce", 0.5),
    Planted(("age=25-34",), ("protein bars",), "bottled water", 0.66),
    Planted(("weekday=Friday", "daypart=evening"), ("diapers",), "beer", 0.75),
)

# This share of the customers buys one or the other of the pair, in place of this share of their ordinary picks.
SUBSTITUTES = ("ground coffee", "instant coffee")
SUBSTITUTE_FANS = 0.2
SUBSTITUTE_CHANCE = 0.08

# After buying the first, a customer buys the second on the next visit with this chance.
SEQUEL = ("toothbrushes", "mouthwash")
SEQUEL_CHANCE = 0.45

# Only on these days does the first lead to the second. Over the whole year the link is too weak to be a finding.
CHANGE = ("cookies", "milk")
CHANGE_DAYS = (date(2025, 12, 1), date(2025, 12, 31))
CHANGE_CHANCE = 0.7

REGULAR_CUSTOMER_ID = 1
REGULAR_PAIR = ("anchovies", "marshmallows")

# Only these stores carry the pair, and there each of its products gets this share of the picks.
RANGE_PAIR = ("tofu", "dumplings")
RANGE_STORE_IDS = (2, 5)
RANGE_CHANCE = 0.016

# From the first day to the last, each product of the pair gets this share of the picks, on top of its usual sales.
SEASON_PAIR = ("watermelon", "ice pops")
SEASON_DAYS = (date(2025, 6, 23), date(2025, 8, 17))
SEASON_CHANCE = 0.025

DECOYS = (
    Decoy(("toothpaste", "bananas"), "Both are popular, so they often meet by chance."),
    Decoy(("energy drinks", "instant noodles"), "Customers aged 18-24 like each, independently."),
    Decoy(REGULAR_PAIR, "One customer buys both every week."),
    Decoy(RANGE_PAIR, "Only the same two stores carry them."),
    Decoy(SEASON_PAIR, "Both sell mostly in the same weeks of summer."),
)
