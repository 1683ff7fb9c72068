"""These patterns run across a customer's visits or the calendar, and are planted in baskets that are already full.

As with the other rules, a planted product takes another's place. It never takes that of a product in another pattern.
"""

import numpy as np

from relmine.arrays import Flags, Ints
from relmine.shop import planted
from relmine.shop.catalogue import Catalogue
from relmine.shop.timeline import is_between

GUEST = -1


class Histories:
    """Remembers each customer's taste and last basket from one chunk of orders to the next."""

    def __init__(self, rng: np.random.Generator, catalogue: Catalogue, customers: int) -> None:
        self._rng = rng
        self._catalogue = catalogue
        # The last entry is the guests'.
        self._is_fan = rng.random(customers + 1) < planted.SUBSTITUTE_FANS
        self._is_fan[GUEST] = False
        self._preference = rng.beta(3, 2, customers + 1)
        self._is_due = np.zeros(customers + 1, bool)
        spared = [*planted.SUBSTITUTES, *planted.SEQUEL, *planted.CHANGE]
        spared += [name for rule in planted.PLANTED for name in (*rule.antecedent, rule.consequent)]
        spared += [name for decoy in planted.DECOYS for name in decoy.items]
        self._is_ordinary = ~np.isin(catalogue.names, spared)

    def plant(self, held: Flags, customer: Ints, seconds: Ints) -> None:
        """Change these baskets, which come in order of time."""
        self._plant_substitutes(held, customer)
        self._plant_sequel(held, customer)
        first, second = map(self._catalogue.position, planted.CHANGE)
        is_due = held[:, first] & is_between(seconds, *planted.CHANGE_DAYS)
        self._put(held, self._some(is_due, planted.CHANGE_CHANCE), second)

    def _plant_substitutes(self, held: Flags, customer: Ints) -> None:
        """Only some customers buy either product. Each of them leans to one, and never takes both."""
        pair = [self._catalogue.position(name) for name in planted.SUBSTITUTES]
        for product in pair:
            self._take_out(held, np.flatnonzero(held[:, product]), product)
        picks = held[:, self._is_ordinary].sum(axis=1)
        wanting = self._some(self._is_fan[customer], 1 - (1 - planted.SUBSTITUTE_CHANCE) ** picks)
        takes_first = self._rng.random(len(wanting)) < self._preference[customer[wanting]]
        self._put(held, wanting[takes_first], pair[0])
        self._put(held, wanting[~takes_first], pair[1])

    def _plant_sequel(self, held: Flags, customer: Ints) -> None:
        first, second = map(self._catalogue.position, planted.SEQUEL)
        order = np.argsort(customer, kind="stable")
        buyer = customer[order]
        had_it = held[order, first] & (buyer != GUEST)
        is_new_buyer = np.diff(buyer, prepend=GUEST - 1) != 0
        is_due = np.empty(len(order), bool)
        is_due[order] = np.where(is_new_buyer, self._is_due[buyer], np.roll(had_it, 1))
        is_last = np.roll(is_new_buyer, -1)
        self._is_due[buyer[is_last]] = had_it[is_last]
        self._put(held, self._some(is_due, planted.SEQUEL_CHANCE), second)

    def _some(self, is_eligible: Flags, chance: float | Ints) -> Ints:
        return np.flatnonzero(is_eligible & (self._rng.random(len(is_eligible)) < chance))

    def _put(self, held: Flags, baskets: Ints, product: int) -> None:
        """Put the product in place of an ordinary one, in those of the baskets that have one."""
        baskets = baskets[~held[baskets, product] & (held[baskets] & self._is_ordinary).any(axis=1)]
        others = held[baskets] & self._is_ordinary
        held[baskets, np.argmax(others + self._rng.random(others.shape), axis=1)] = False
        held[baskets, product] = True

    def _take_out(self, held: Flags, baskets: Ints, product: int) -> None:
        """Put an ordinary product, picked by popularity, in this one's place."""
        weights = self._catalogue.popularity * self._is_ordinary * ~held[baskets]
        held[baskets, np.argmax(weights / self._rng.exponential(size=weights.shape), axis=1)] = True
        held[baskets, product] = False
