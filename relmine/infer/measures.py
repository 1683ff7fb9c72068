"""Each number on the lines is scored as the quantity and as the amount."""

import re
from collections.abc import Iterator
from itertools import permutations

import numpy as np

from relmine.infer import names, namings, roles
from relmine.infer.fields import Field
from relmine.infer.profile import LEAST_CASES, Key, Profile
from relmine.infer.scope import Scope
from relmine.infer.scoring import ENOUGH, Candidate, Clue, Ranking
from relmine.infer.vocabulary import BASKETS, LINES, MONEY
from relmine.sources.catalog import NUMBERS, Kind, Table

Factors = tuple[Field, ...]
"""An amount is the product of these: a line's total alone, or a price and the quantity."""

_LEAST_PAIRS = 5
_TAX = "(?:tax|vat|gst|mwst|ust|iva|tva|btw|mom|moms)"
_DISCOUNT = "(?:discount|rabatt|remise|descuento|sconto|desconto|korting)"
_QUALIFIERS = [
    (re.compile(rf"\b(?:{pattern})\b"), word)
    for pattern, word in (
        (f"(?:after|less|nach|après) {_DISCOUNT}", "net"),
        (f"(?:before|pre|without|vor|avant) {_DISCOUNT}", "gross"),
        (f"(?:ex|excl|excluding|before|pre|without|ohne|sin|sem|senza) {_TAX}|{_TAX} excl(?:uded)?", "net"),
        (f"(?:inc|incl|inkl|including|after|with|mit|con|com) {_TAX}|{_TAX} incl(?:uded)?", "gross"),
    )
]


def rank_quantities(scope: Scope, basket: Key, item: Field) -> Ranking[Field]:
    profile = scope.evidence.profile(scope.lines)
    found = []
    for name in _numeric(scope.lines):
        # `Units` counts, whereas `Unit` is a kilogram or a box.
        is_units = names.has(name, "unit") and "units" in name.casefold()
        spelled = f"{name} piece" if is_units else name
        if namings.QUANTITY.fits(spelled):
            clues = [namings.QUANTITY.clue(spelled), *_against(profile, name, basket, of_the_order=-2)]
        else:
            clues = list(_counts_units(scope, name, item))
        if clues:
            found.append(Candidate.of(scope.field(scope.lines, name), name, clues))
    return Ranking.of(found)


def _counts_units(scope: Scope, name: str, item: Field) -> Iterator[Clue]:
    """Yield what shows a column to be the quantity although it is called `amount`, or by an unknown word."""
    about = set(names.meanings(name)) - LINES - {"item", "product", "sold", "ordered"}
    if about != {"amount"} and not names.KNOWN.isdisjoint(about):
        return
    profile = scope.evidence.profile(scope.lines)
    numbers = profile.numbers(name)
    counts = numbers[numbers > 0]
    if len(counts) < LEAST_CASES or (counts % 1 == 0).mean() < 0.9 or (counts == 1).mean() < 0.15:
        return
    money = [
        each for each in _numeric(scope.lines) if each != name and max(_as_total(each), _as_price(each)) > 0
    ]
    growth = [_grows(profile, each, item, scope.field(scope.lines, name)) for each in money]
    listed = (each for table in roles.catalogues(scope, item) for each in _numeric(table))
    if any(growth):
        yield Clue(3.5, "it holds small counts, with which a total grows")
    elif about == {"amount"} and (False in growth or any(map(namings.PRICE.fits, listed))):
        # A total would follow the item's price, and so be 1 for only a few items.
        items = profile.codes(item.text)
        if 2 * len(set(items[numbers == 1])) > len(set(items)):
            yield Clue(3.5, "it holds small counts, beside a price")


def rank_amounts(scope: Scope, basket: Key, item: Field, quantity: Field | None) -> Ranking[Factors]:
    """Score the totals and prices of the lines, and then the catalogue's prices."""
    profile = scope.evidence.profile(scope.lines)
    named = {
        name: max(_as_total(name), _as_price(name)) or _as_payment(profile, name)
        for name in _numeric(scope.lines)
    }
    money = [
        name for name, points in named.items() if points > 0 and not (quantity and quantity.text == name)
    ]
    growth = {name: _grows(profile, name, item, quantity) for name in money}
    is_total = {
        name: _as_total(name) > _as_price(name) if growth[name] is None else growth[name] for name in money
    }
    totals = [name for name in money if is_total[name] and named[name] > ENOUGH + 2]
    lesser = {low for low, high in permutations(totals, 2) if _is_net_of(profile, low, high)}
    found = []
    for name in money:
        clues = [Clue(named[name], "its name fits"), *_against(profile, name, basket, of_the_order=-8)]
        if growth[name] is not None:
            verb = "grows with" if growth[name] else "does not change with"
            clues.append(Clue(0.25, f"it {verb} the quantity"))
        if name in lesser:
            clues.append(Clue(1.25, "it is what another total leaves after discounts or tax"))
        if _may_be_the_orders(profile, name, basket):
            clues.append(Clue(-2, "it may be the whole order's"))
        found.append(_amount(scope.field(scope.lines, name), None if is_total[name] else quantity, clues))
    for table in roles.catalogues(scope, item):
        for name in filter(namings.PRICE.fits, _numeric(table)):
            clue = Clue(ENOUGH + namings.PRICE.points(name) / 50, "it is the catalogue's price")
            found.append(_amount(scope.field(table, name), quantity, [clue]))
    return Ranking.of(found)


def _amount(money: Field, quantity: Field | None, clues: list[Clue]) -> Candidate[Factors]:
    factors = (money, quantity) if quantity else (money,)
    return Candidate.of(factors, " * ".join(factor.text for factor in factors), clues)


def _unqualified(name: str) -> str:
    """Reword `total after discount` and `price_tax_incl`, which are neither a discount nor a tax."""
    spelled = " ".join(names.words(name))
    for pattern, word in _QUALIFIERS:
        rest = pattern.sub("", spelled)
        if rest != spelled and names.has(rest, MONEY | {"sale"}):
            spelled = f"{rest} {word}"
    return spelled


def _as_total(name: str) -> float:
    name = _unqualified(name)
    # `sale_price` and `net_price` are prices, unlike `total_price`.
    is_price = names.has(name, "price") and not names.has(name, "total subtotal extended sum")
    return namings.TOTAL.points(name) if namings.TOTAL.fits(name) and not is_price else 0


def _as_price(name: str) -> float:
    name = _unqualified(name)
    is_per_unit = names.has(name, "unit piece each") and names.has(name, "amount value net gross")
    spelled = f"{name} price" if is_per_unit else name
    return namings.PRICE.points(spelled) if namings.PRICE.fits(spelled) else 0


def _as_payment(profile: Profile, name: str) -> float:
    """A name such as `Charged` or `Sold for` may be that of a count or a flag, and is money if its values have cents."""
    is_named = set(names.meanings(name)) - {"for", "at"} in ({"sold"}, {"paid"}, {"charged"}, {"each"})
    return ENOUGH + 0.5 if is_named and profile.rows and (profile.numbers(name) % 1 > 0).mean() > 0.3 else 0


def _numeric(table: Table) -> Iterator[str]:
    """Yield the columns that may hold numbers. Text counts, so that one stray word is reported, not passed over."""
    for column in table.columns:
        if column.kind in NUMBERS | {Kind.TEXT} and not names.is_key(column.name):
            yield column.name


def _against(profile: Profile, name: str, basket: Key, of_the_order: float) -> Iterator[Clue]:
    """Yield what the values say against a column as a measure of the line."""
    if not profile.rows or not profile.knows([name]):
        return
    texts = profile.values(name)
    numbers = profile.numbers(name)
    if not texts:
        yield Clue(-6 if profile.is_whole else -2, "it is empty")
    elif len(texts) > 1 and not any(letter.isdigit() for text in texts for letter in text):
        yield Clue(-6, "it holds no numbers")
    elif (numbers[profile.is_filled(name)] == 0).mean() > 0.9:
        yield Clue(-2.5, "it is nearly always zero")
    elif _is_per_basket(profile, name, basket):
        yield Clue(of_the_order, "it is the same for all lines of a basket")


def _is_per_basket(profile: Profile, name: str, basket: Key) -> bool:
    """Tell whether this is the whole order's figure, which exports repeat on each line or give on the first alone."""
    if not profile.knows(basket):
        return False
    baskets = profile.codes(*basket)
    values = profile.codes(name)
    first, second = profile.pairs(basket, baskets >= 0)
    in_larger = np.union1d(values[first], values[second])
    # Where everything has one price, a line's total is constant too.
    is_varied = np.count_nonzero(in_larger >= 0) > 3
    share = profile.agreement(basket, (name,), least=1)
    return bool(is_varied and (share is None or share >= 0.98))


def _may_be_the_orders(profile: Profile, name: str, basket: Key) -> bool:
    """Tell whether a total is named after the order, and nothing shows that it varies between its lines."""
    is_named_so = names.has(name, BASKETS - {"sale", "purchase"}) and not names.has(name, LINES | {"item"})
    return is_named_so and profile.agreement(basket, (name,), least=1) == 1


def _grows(profile: Profile, name: str, item: Field, quantity: Field | None) -> bool | None:
    """Tell whether two of an item cost twice as much as one, or as much. Return None where the lines do not say."""
    if quantity is None or not profile.knows([name, item.text, quantity.text]):
        return None
    money = profile.numbers(name)
    count = profile.numbers(quantity.text)
    first, second = profile.pairs((item.text,), (money > 0) & (count > 0))
    differ = count[first] != count[second]
    first, second = first[differ], second[differ]
    if len(first) < _LEAST_PAIRS:
        return None
    slopes = np.log(money[first] / money[second]) / np.log(count[first] / count[second])
    if (abs(slopes - 1) < 0.35).mean() >= 0.7:
        return True
    # Fuel and deposits are sold in round sums, so only an exact price overrules the name of a total.
    return False if (abs(slopes) < 0.01).mean() >= 0.8 else None


def _is_net_of(profile: Profile, low: str, high: str) -> bool:
    """Tell whether one total is another less something: never more, sometimes less, and usually most of it."""
    lower, higher = profile.numbers(low), profile.numbers(high)
    known = (lower > 0) & (higher > 0)
    shares = lower[known] / higher[known]
    return bool(len(shares) and shares.max() <= 1.001 and shares.min() < 0.999 and np.median(shares) >= 0.7)
