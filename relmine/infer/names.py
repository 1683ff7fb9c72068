"""The name of a table or column is read as English words, in any letter case, singular or plural."""

import re
import unicodedata
from enum import Enum
from functools import cache

from relmine.infer import vocabulary
from relmine.infer.vocabulary import DECORATION, EQUIVALENTS, FILLERS, ITEM_CODES, KEYS, LABELS, LINES


class Role(Enum):
    BASKET = "basket"
    ITEM = "item"
    CUSTOMER = "customer"
    STAFF = "staff"
    PLACE = "place"


def _unaccented(word: str) -> str:
    if word.isascii():
        return word
    letters = unicodedata.normalize("NFD", word.casefold().replace("ł", "l").replace("ø", "o"))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


_ROLE_WORDS = {
    Role.BASKET: vocabulary.BASKETS | vocabulary.WEAK_BASKETS,
    Role.ITEM: vocabulary.ITEMS,
    Role.CUSTOMER: vocabulary.CUSTOMERS | vocabulary.WEAK_CUSTOMERS,
    Role.STAFF: vocabulary.STAFF,
    Role.PLACE: vocabulary.STORES | vocabulary.TILLS | {"warehouse"},
}
_ENGLISH = {_unaccented(other): word for word, others in EQUIVALENTS.items() for other in others.split()}
# Only these are parted where a name is shown to people, so that a German compound stays whole.
_PLAIN = frozenset(
    {"date", "time", "qty", "quantity", "price", "total", "amount", "line", "detail", "unit", "birth", "ship"}
).union({"extended", "num", "nr", "cust", "prod", "ord", "desc", "ref"}, KEYS, LABELS, *_ROLE_WORDS.values())
KNOWN = _PLAIN.union(
    EQUIVALENTS, *(each for each in vars(vocabulary).values() if isinstance(each, frozenset))
)
_EVERY_WORD = KNOWN.union(_ENGLISH) - FILLERS - {"at", "on"}


@cache
def words(name: str) -> tuple[str, ...]:
    """Split a name into singular words: `SalesOrderID`, `sales_order_id` and `SALESORDERID` give sale, order, id."""
    numbered = re.sub(r"#|№|\b[Nn]\.?[°º]", " no ", unicodedata.normalize("NFC", name))
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", numbered)
    found = re.findall(r"[^\W\d_]+|\d+", spaced.casefold())
    split = [part for word in found for part in _unglued(word, _PLAIN) or (_singular(word),)]
    # Warehouses prefix each column with its table's initials: l_orderkey, ss_item_sk.
    has_initials = len(split) > 1 and len(split[0]) <= 2 and split[0] not in _EVERY_WORD and "_" in name[:3]
    return tuple(split[1:] if has_initials else split)


@cache
def meanings(name: str) -> tuple[str, ...]:
    """Return the words of a name in English: `Bestellnummer` and `order_num` both give order, number."""
    plain = map(_unaccented, words(re.sub(r"(?i)\be[- _]?(?=mail|post)", "e", name)))
    parts = (part for word in plain for part in _unglued(word, _EVERY_WORD) or (word,))
    return tuple(_ENGLISH.get(part, part) for part in parts if part not in FILLERS)


@cache
def is_key(name: str) -> bool:
    """Tell whether the name is that of an identifier: `order_no` and `code_client` are, `no_of_items` is not."""
    found = meanings(name)
    if not found:
        return False
    is_count = is_plural(name) or "of" in words(name)
    leads = found[0] == "id" or (found[0] in KEYS and not is_count and bool(_role_of_word(found[-1])))
    return leads or found[-1] in KEYS | ITEM_CODES or words(name)[-1] == "tid"


def is_plural(name: str) -> bool:
    return name.casefold().endswith("s") and words(name)[-1:] != (name.casefold(),)


@cache
def subject(name: str) -> tuple[str, ...]:
    """Return what a key or a table is about: `dim_customers` and `CustomerID` both give customer."""
    about = tuple(word for word in meanings(name) if word not in KEYS | DECORATION and not word.isdigit())
    # Like `id`, a `row_id` is the key of whichever table has it.
    return () if about in (("row",), ("record",)) and is_key(name) else about


@cache
def role_of_table(name: str) -> Role | None:
    about = subject(name)
    roles = [_role_of_word(word) for word in about]
    # An order item is a line, and is neither an order nor an item.
    if not about or LINES & set(about) or (Role.BASKET in roles and Role.ITEM in roles):
        return None
    return Role.STAFF if about[-1] == "person" and Role.BASKET in roles else roles[-1]


def role_of_column(name: str) -> Role | None:
    """Return a column's role. Only a key may carry unknown words: `web_order_id` is a basket, `sort_order` is not."""
    role = role_of_table(name)
    if is_key(name) or all(_role_of_word(word) == role for word in subject(name)):
        return role
    return None


def labels(name: str, role: Role) -> bool:
    """Tell whether the column names things of the role: `name` and `product_name` name items, `brand_name` does not."""
    found = meanings(name)
    others = [word for word in found if word not in LABELS]
    return len(others) < len(found) and (not others or _role_of_word(others[-1]) == role)


def mentions(name: str, role: Role) -> bool:
    return has(name, _ROLE_WORDS[role])


def has(name: str, wanted: str | frozenset[str]) -> bool:
    """Tell whether the name holds one of these words, as it is written or in English."""
    listed = frozenset(wanted.split()) if isinstance(wanted, str) else wanted
    return not (listed.isdisjoint(words(name)) and listed.isdisjoint(meanings(name)))


def _role_of_word(word: str) -> Role | None:
    return next((role for role, known in _ROLE_WORDS.items() if word in known), None)


def _singular(word: str) -> str:
    if _unaccented(word) in _EVERY_WORD or len(word) < 4 or word.endswith(("ss", "us", "is")):
        return "id" if word == "ids" else word
    if word.endswith("ies") and not word.endswith(("movies", "cookies")):
        return word[:-3] + "y"
    return word[:-2] if word.endswith(("sses", "shes", "ches", "xes", "tuses")) else word.removesuffix("s")


def _unglued(word: str, known: frozenset[str]) -> tuple[str, ...]:
    """Split a word such as `orderid` into known words. Return none if it holds anything else."""
    if _singular(word) in known:
        return (_singular(word),)
    for cut in range(len(word) - 2, 2, -1):
        head = _singular(word[:cut])
        if head in known and (rest := _unglued(word[cut:], known)):
            return (head, *rest)
    return ()
