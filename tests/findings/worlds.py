"""These simulated shops have a known truth, against which the findings of `discover` are scored.

In every world, products are drawn independently given who buys, when, where and how much. A few rules are then
planted. Any other link between the products of a trip, or between an age group and a product, is false.
"""

import itertools
import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

AGES = ("18-24", "25-34", "35-44", "45-54", "55-64")
WALK_IN = 99_999
_FIRST_MONDAY = pd.Timestamp("2024-01-01")
_WEEKS = 52
_DAYS = 7 * _WEEKS
_SYLLABLES = ("ba", "de", "fi", "go", "ku", "la", "me", "ni", "po", "ru", "sa", "te", "vi", "zo")
# A planted rule stands this many standard errors above what its baskets held before.
_CLEAR_Z = 8

Finding = Mapping[str, Any]


@dataclass(frozen=True)
class Rule:
    """Baskets that hold the whole antecedent, and are of the age group if there is one, favour the consequent."""

    antecedent: tuple[str, ...]
    consequent: str
    age: str | None = None

    @property
    def products(self) -> frozenset[str]:
        return frozenset([*self.antecedent, self.consequent])


class Shop:
    """A shop is a year of trips before their baskets are filled. A world's traits change it in place.

    `age` and `home` have an entry for each customer, and the other arrays one for each trip. `appeal` has a
    column for each product, and a single row until a trait makes the trips differ.
    """

    def __init__(self, world: "World", seed: int, baskets: int) -> None:
        self.random = random = np.random.default_rng(seed)
        self.baskets = baskets
        self.products = world.products
        self.stores = world.stores
        self.customers = math.ceil(baskets / world.visits)

        self.age = random.integers(len(AGES), size=self.customers)
        self.home = random.integers(self.stores, size=self.customers)
        if world.has_regulars:
            loyalty = random.lognormal(0, 0.9, self.customers)
            self.customer = random.choice(self.customers, baskets, p=loyalty / loyalty.sum())
        else:
            self.customer = random.permutation(baskets) // world.visits
        self.is_walk_in = np.zeros(baskets, bool)

        self.day = np.sort(random.integers(_DAYS, size=baskets))
        self.hour = random.integers(7, 22, baskets)
        is_away = random.random(baskets) < 0.2
        self.store = np.where(is_away, random.integers(self.stores, size=baskets), self.home[self.customer])
        self.channel: np.ndarray | None = None

        appetite = random.gamma(6, 1 / 6, self.customers)
        self.size = world.size * appetite[self.customer] * random.gamma(2, 1 / 2, baskets)
        ranks = np.arange(self.products, dtype=np.float32)
        self.appeal = (ranks[np.newaxis] + 8) ** -world.skew

    def some_products(self, share: float) -> np.ndarray:
        """Return this share of the products, chosen at random."""
        return self.random.choice(self.products, math.ceil(share * self.products), replace=False)

    def vary(self, group: np.ndarray, factors: np.ndarray) -> None:
        """Multiply each trip's appeal by the row of factors that its group has."""
        self.appeal = self.appeal * factors.astype(np.float32)[group]

    def favour(self, trips: np.ndarray, share: float, factor: float) -> None:
        """Multiply the appeal of a share of the products on the trips that are marked."""
        factors = np.ones((2, self.products))
        factors[1, self.some_products(share)] = factor
        self.vary(trips.astype(int), factors)

    def promote(self, period: np.ndarray) -> None:
        """Give each period its own few products, which sell five times as well."""
        is_offered = self.random.random((period.max() + 1, self.products)) < 0.06
        self.vary(period, np.where(is_offered, 5, 1))

    def tastes(self, groups: int) -> np.ndarray:
        """Return a row of factors for each group, with a few favourites that are unrelated to one another."""
        return self.random.lognormal(0, 1.1, (groups, self.products)).astype(np.float32)


# Each way of drawing returns a matrix that says which products each basket holds.


def coin_for_each_product(shop: Shop) -> np.ndarray:
    """Each product is bought or not on its own, so a basket's size is only roughly the intended one."""
    shares = shop.appeal / shop.appeal.sum(axis=1, keepdims=True)
    rates = shares * shop.size[:, np.newaxis].astype(np.float32)
    return shop.random.random(rates.shape, np.float32) < rates / (1 + rates)


def size_then_products(shop: Shop) -> np.ndarray:
    """The size is settled first, and that many products are drawn without replacement."""
    sizes = np.clip(np.ceil(shop.size).astype(int), 1, shop.products)
    # The first to arrive in a race of exponential waits are a weighted sample without replacement.
    waits = shop.random.standard_exponential((shop.baskets, shop.products), np.float32)
    with np.errstate(divide="ignore", invalid="ignore"):
        waits /= shop.appeal
    last_wait = np.sort(waits, axis=1)[np.arange(shop.baskets), sizes - 1]
    return (waits <= last_wait[:, np.newaxis]) & (shop.appeal > 0)


def picks_with_repeats(shop: Shop) -> np.ndarray:
    """Each pick may repeat an earlier one. This is quick for a large range, but all trips must share one appeal."""
    [appeal] = shop.appeal.astype(float)
    basket = np.repeat(np.arange(shop.baskets), shop.random.poisson(shop.size))
    product = shop.random.choice(shop.products, len(basket), p=appeal / appeal.sum())
    held = np.zeros((shop.baskets, shop.products), bool)
    held[basket, product] = True
    return held


# Each trait makes products meet, or an age group buy them, without any link between them.


def habits(shop: Shop) -> None:
    """Each customer has favourites."""
    shop.vary(shop.customer, shop.tastes(shop.customers))


def drifting_tastes(shop: Shop) -> None:
    """Each customer's favourites give way to others as the year goes on."""
    early = shop.tastes(shop.customers)[shop.customer]
    late = shop.tastes(shop.customers)[shop.customer]
    progress = (shop.day / _DAYS).astype(np.float32)[:, np.newaxis]
    shop.appeal = shop.appeal * (early * (1 - progress) + late * progress)


def lifestyles(shop: Shop) -> None:
    """Pet owners, parents and the like each favour some products, on every trip alike."""
    for share_of_customers in (0.08, 0.12, 0.2, 0.3):
        belongs = shop.random.random(shop.customers) < share_of_customers
        shop.favour(belongs[shop.customer], share=0.04, factor=7)


def walk_ins(shop: Shop) -> None:
    """Most trips are made without a card, and are recorded under one id with no age."""
    shop.is_walk_in = shop.random.random(shop.baskets) < 0.65


def promotions(shop: Shop) -> None:
    """The offers change every Monday."""
    shop.promote(shop.day // 7)


def midweek_flyers(shop: Shop) -> None:
    """The offers run from Wednesday to Tuesday, across the weeks of the calendar."""
    shop.promote((shop.day + 5) // 7)


def local_promotions(shop: Shop) -> None:
    """Each store chooses its own offers every week."""
    shop.promote(shop.store * _WEEKS + shop.day // 7)


def seasons(shop: Shop) -> None:
    """Four sets of products each have a peak, short or long, and sell a little all year."""
    days = np.arange(_DAYS)
    factors = np.ones((_DAYS, shop.products))
    for peak, width in ((88, 7), (195, 30), (300, 10), (352, 14)):
        rise = 7 * np.exp(-0.5 * ((days - peak) / width) ** 2)
        factors[:, shop.some_products(0.06)] += rise[:, np.newaxis]
    shop.vary(shop.day, factors)


def trends(shop: Shop) -> None:
    """Some products grow all year, and others fade."""
    growth = shop.random.normal(0, 1.8, shop.products)
    shop.vary(shop.day, np.exp(np.outer(np.linspace(-0.5, 0.5, _DAYS), growth)))


def launches(shop: Shop) -> None:
    """Whole lines of products are launched on one day, and others are withdrawn on one day."""
    for day in shop.random.integers(60, _DAYS - 60, 3):
        shop.favour(shop.day < day, share=0.06, factor=0)
    for day in shop.random.integers(60, _DAYS - 60, 3):
        shop.favour(shop.day >= day, share=0.06, factor=0)


def hot_days(shop: Shop) -> None:
    """Some products sell on hot days, which are scattered through the summer."""
    days = np.arange(_DAYS)
    is_hot = (days >= 130) & (days < 260) & (shop.random.random(_DAYS) < 0.3)
    shop.favour(is_hot[shop.day], share=0.06, factor=6)


def hours(shop: Shop) -> None:
    """Some products sell at breakfast, some at lunch and some in the evening."""
    shop.favour(shop.hour < 10, share=0.06, factor=6)
    shop.favour((shop.hour >= 12) & (shop.hour < 14), share=0.04, factor=4)
    shop.favour(shop.hour >= 19, share=0.06, factor=4)


def weekends(shop: Shop) -> None:
    """Some products sell on Saturdays and Sundays."""
    shop.favour(shop.day % 7 >= 5, share=0.06, factor=4)


def weekend_mornings(shop: Shop) -> None:
    """Some products sell on weekend mornings, but neither on other mornings nor later at the weekend."""
    shop.favour((shop.day % 7 >= 5) & (shop.hour < 12), share=0.06, factor=7)


def store_ranges(shop: Shop) -> None:
    """Only a third of the stores carry the full range, and many of their customers are aged 25-34."""
    is_large = np.arange(shop.stores) % 3 == 0
    shop.favour(~is_large[shop.store], share=0.15, factor=0)
    is_young = is_large[shop.home] & (shop.random.random(shop.customers) < 0.4)
    shop.age[is_young] = AGES.index("25-34")


def gaps_on_shelves(shop: Shop) -> None:
    """Each store lacks its own quarter of the range."""
    shop.vary(shop.store, shop.random.random((shop.stores, shop.products)) >= 0.25)


def web_channel(shop: Shop) -> None:
    """Web orders are larger and have their own range. They are booked to a store like any other."""
    chance_of_web = shop.random.beta(0.6, 1.8, shop.customers)
    is_web = shop.random.random(shop.baskets) < chance_of_web[shop.customer]
    shop.channel = np.where(is_web, "web", "shop")
    shop.size[is_web] *= 1.5
    shop.favour(is_web, share=0.15, factor=0)
    shop.favour(~is_web, share=0.12, factor=0)


def wholesale(shop: Shop) -> None:
    """One basket in a thousand holds most of the range."""
    trips = shop.random.choice(shop.baskets, math.ceil(shop.baskets / 1000), replace=False)
    shop.size[trips] = shop.products * shop.random.uniform(0.5, 0.9, len(trips))


@dataclass(frozen=True)
class World:
    """A world is a kind of shop: its traits, its way of filling baskets, its scale and what it records."""

    traits: Sequence[Callable[[Shop], None]] = ()
    draw: Callable[[Shop], np.ndarray] = coin_for_each_product
    baskets: int = 30_000
    products: int = 250
    stores: int = 40
    size: float = 8
    """This is roughly the mean number of products in a basket."""
    skew: float = 0.75
    """A product's appeal falls with this power of its rank."""
    visits: int = 15
    """This is the mean number of baskets of a customer. Without regulars, everyone has just so many."""
    has_regulars: bool = True
    records_customer: bool = True
    records_clock: bool = True
    pairs: int = 6
    """So many pairs are planted for all customers."""
    age_rules: int = 2
    """So many pairs are planted within an age group, and as many likings."""


WORLDS: dict[str, World] = {
    "sizes": World(),
    "sizes_first": World(draw=size_then_products),
    "habits": World([habits]),
    "drifting_tastes": World([drifting_tastes]),
    "lifestyles": World([lifestyles], size_then_products),
    "walk_ins": World([habits, walk_ins]),
    "two_baskets_each": World([habits], visits=2, has_regulars=False),
    "no_customer": World([seasons, promotions], size_then_products, records_customer=False),
    "promotions": World([promotions]),
    "midweek_flyers": World([midweek_flyers], size_then_products),
    "local_promotions": World([local_promotions], stores=5),
    "seasons": World([seasons], size_then_products),
    "trends": World([trends]),
    "launches": World([launches], size_then_products),
    "hot_days": World([hot_days]),
    "hours": World([hours], size_then_products),
    "weekend_mornings": World([weekend_mornings]),
    "no_clock": World([weekends, promotions], records_clock=False),
    "store_ranges": World([store_ranges], size_then_products),
    "thousand_stores": World([store_ranges, gaps_on_shelves], stores=1000, visits=5),
    "web_channel": World([web_channel]),
    "wholesale": World([wholesale], size_then_products, products=400),
    "long_tail": World(draw=picks_with_repeats, products=2000, size=10, skew=1),
    "cafe": World(
        [hours], size_then_products, baskets=8000, products=20, stores=2, size=2, pairs=2, age_rules=1
    ),
    "everything": World([habits, lifestyles, promotions, seasons, trends, hours, store_ranges]),
}


def build(name: str, seed: int, baskets: int | None = None) -> tuple[pd.DataFrame, list[Rule]]:
    """Return a world's order lines and its planted rules. With few baskets, the rules may be too rare to find."""
    world = WORLDS[name]
    shop = Shop(world, seed, baskets or world.baskets)
    for trait in world.traits:
        trait(shop)
    held = world.draw(shop)
    names = _product_names(shop)
    planted = _choose_rules(world, shop, held, names)
    for rule in planted:
        _plant(rule, shop, held, names)
    return _lines(world, shop, held, names), planted


def _product_names(shop: Shop) -> list[str]:
    """Return made-up words, so that a name says nothing about a product's popularity or partners."""
    words = ["".join(syllables) for syllables in itertools.product(_SYLLABLES, repeat=3)]
    return shop.random.choice(words, shop.products, replace=False).tolist()


def _choose_rules(world: World, shop: Shop, held: np.ndarray, names: list[str]) -> list[Rule]:
    """No two rules share a product or an age group, so that they imply nothing together."""
    best_sellers = [names[product] for product in np.argsort(-held.sum(axis=0), kind="stable")[:50]]
    # A rule with two conditions applies to few baskets, so its antecedent takes the commonest products.
    leaders = best_sellers[: 2 + world.age_rules]
    others = shop.random.permutation(best_sellers[len(leaders) :]).tolist()
    ages = shop.random.permutation(AGES).tolist()

    rules = [Rule((leaders.pop(), leaders.pop()), others.pop())]
    for _ in range(world.pairs):
        rules.append(Rule((others.pop(),), others.pop()))
    for _ in range(world.age_rules):
        rules.append(Rule((leaders.pop(),), others.pop(), ages.pop()))
        rules.append(Rule((), others.pop(), ages.pop()))
    return rules


def _plant(rule: Rule, shop: Shop, held: np.ndarray, names: list[str]) -> None:
    """Add the consequent, where it is on sale, until the rule's count has at least doubled and is beyond doubt."""
    consequent = names.index(rule.consequent)
    applies = held[:, [names.index(name) for name in rule.antecedent]].all(axis=1)
    applies &= shop.appeal[:, consequent] > 0
    if rule.age:
        applies &= (shop.age[shop.customer] == AGES.index(rule.age)) & ~shop.is_walk_in

    before = np.count_nonzero(applies & held[:, consequent])
    # This solves extra / sqrt(before + extra) = z.
    clear_extra = _CLEAR_Z * (_CLEAR_Z + math.sqrt(_CLEAR_Z**2 + 4 * before)) / 2
    extra = max(before, math.ceil(clear_extra))
    lacking = np.flatnonzero(applies & ~held[:, consequent])
    held[shop.random.permutation(lacking)[:extra], consequent] = True


def _lines(world: World, shop: Shop, held: np.ndarray, names: list[str]) -> pd.DataFrame:
    orders = pd.DataFrame({"order_id": np.arange(shop.baskets) + 1})
    if world.records_customer:
        orders["customer_id"] = np.where(shop.is_walk_in, WALK_IN, shop.customer + 100_000)
    orders["age_group"] = np.where(shop.is_walk_in, None, np.array(AGES)[shop.age[shop.customer]])
    orders["store_id"] = shop.store + 1
    if shop.channel is not None:
        orders["channel"] = shop.channel

    dates = _FIRST_MONDAY + pd.to_timedelta(shop.day, unit="D")
    if world.records_clock:
        minutes = 60 * shop.hour + shop.random.integers(60, size=shop.baskets)
        orders["ordered_at"] = dates + pd.to_timedelta(minutes, unit="min")
    else:
        orders["order_date"] = dates.date

    basket, product = np.nonzero(held)
    lines = orders.iloc[basket].reset_index(drop=True)
    return lines.assign(product=np.array(names, object)[product])


def score(findings: Iterable[Finding], planted: Sequence[Rule]) -> tuple[int, int]:
    """Return how many of the planted rules are among the findings, and how many findings are false."""
    findings = list(findings)
    found = sum(any(states(finding, rule) for finding in findings) for rule in planted)
    false = sum(is_false(finding, planted) for finding in findings)
    return found, false


def states(finding: Finding, rule: Rule) -> bool:
    """Say whether a finding is this rule, whichever of its products stands on the right."""
    if not _claims_a_link(finding) or _products(finding) != rule.products:
        return False
    if rule.age is None:
        return not finding["segment"]
    return len(finding["segment"]) == 1 and _names_age(finding, rule.age)


def is_false(finding: Finding, planted: Sequence[Rule]) -> bool:
    """Say whether a finding claims a link that follows from no planted rule."""
    return _claims_a_link(finding) and not any(_follows_from(finding, rule) for rule in planted)


def _claims_a_link(finding: Finding) -> bool:
    """One product with a time, store or channel is no link, and nor is a shared audience."""
    if finding.get("section") == "same_customers":
        return False
    return len(_products(finding)) > 1 or bool(_age_conditions(finding))


def _follows_from(finding: Finding, rule: Rule) -> bool:
    """A rule stays true, though weaker, when conditions are left out, and it is true at any time and place.

    A further product or an age group that plays no part in the rule makes the finding false.
    """
    if _age_conditions(finding) and not (rule.age and _names_age(finding, rule.age)):
        return False
    products = _products(finding)
    return rule.consequent in products and products <= rule.products


def _products(finding: Finding) -> frozenset[str]:
    """A finding that stands for a set of products links them all."""
    return frozenset([*finding["antecedent"], *finding["consequent"], *(finding.get("family") or ())])


def _age_conditions(finding: Finding) -> list[str]:
    return [condition for condition in finding["segment"] if condition.startswith("age_group=")]


def _names_age(finding: Finding, age: str) -> bool:
    """Say whether the finding is about this age group, alone or in a span such as 25-44."""
    youngest = int(age.partition("-")[0])
    for condition in _age_conditions(finding):
        years = [int(number) for number in re.findall(r"\d+", condition)]
        if min(years) <= youngest <= max(years):
            return True
    return False
