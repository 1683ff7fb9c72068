"""The name of a table or column suggests its role, in any letter case, singular or plural."""

import re
from enum import Enum
from functools import cache


class Role(Enum):
    BASKET = "basket"
    ITEM = "item"
    CUSTOMER = "customer"
    STAFF = "staff"
    PLACE = "place"


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


STORES = _set(
    "store shop branch outlet location site restaurant filiale filialen filial filiali laden geschäft geschaeft "
    "standort standorte verkaufsstelle magasin boutique succursale tienda sucursal sucursale negozio negozi loja "
    "winkel filiaal vestiging butik butikk butiker sklep sklepy prodejna myymälä pdv"
)
WEAK_STORES = _set("location site standort standorte")
_ROLE_WORDS = {
    Role.BASKET: _set(
        "order ord invoice transaction trans txn tx trx tid receipt sale cart basket ticket bill purchase "
        "checkout check docket session visit trip booking bestellung rechnung beleg bon commande facture "
        "pedido factura venta prescription"
    ),
    Role.ITEM: _set(
        "item product prod sku article stock part good merchandise material variant upc ean gtin barcode plu "
        "asin isbn dish artikel produkt produit producto produto articulo drug medication"
    ),
    Role.CUSTOMER: _set(
        "customer cust client household hh hshd member buyer shopper user patron guest consumer purchaser "
        "account subscriber loyalty kunde kunden cliente patient passenger partner"
    ),
    Role.STAFF: _set(
        "employee staff cashier clerk salesperson salesman rep agent waiter server manager operator "
        "supplier vendor seller shipper carrier manufacturer doctor physician"
    ),
    Role.PLACE: STORES | _set("till register terminal warehouse"),
}
WEAK_BASKETS = _set("session visit trip cart checkout")
WEAK_CUSTOMERS = _set("user account loyalty guest partner")
_KEYS = _set("id key code no nr num number nbr sk fk pk uuid guid ref reference nummer cd")
_KEYS_THEMSELVES = _set("sku upc ean gtin barcode plu asin isbn tid")
_LINES = _set("line lineitem detail position entry row")
_DECORATION = _set(
    "dim fact fct tbl table dataset data master header head stg raw list info all export entity"
)
LABELS = _set("name title description desc descr label bezeichnung nom nombre nome naam")
QUANTITIES = _set("quantity qty qnty unit menge anzahl cantidad quantite")
TIMES = _set("date time timestamp datetime ts dt at on day datum fecha")
_ENDINGS = _KEYS | LABELS | _set("date time qty quantity price total amount line item detail")
_KNOWN = _ENDINGS.union(*_ROLE_WORDS.values(), _set("unit birth ship extended line"))


@cache
def words(name: str) -> tuple[str, ...]:
    """Split a name into singular words: `SalesOrderID`, `sales_order_id` and `SALESORDERID` give sale, order, id."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", name.replace("#", " no "))
    found = re.findall(r"[^\W\d_]+|\d+", spaced.casefold())
    split = [part for word in found for part in _unglued(word) or (_singular(word),)]
    # Warehouses prefix each column with its table's initials: l_orderkey, ss_item_sk.
    has_initials = len(split) > 1 and len(split[0]) <= 2 and split[0] not in _KNOWN and "_" in name[:3]
    return tuple(split[1:] if has_initials else split)


def is_key(name: str) -> bool:
    found = words(name)
    return bool(found) and (found[-1] in _KEYS | _KEYS_THEMSELVES or found[0] == "id")


def is_plural(name: str) -> bool:
    return name.casefold().endswith("s") and words(name)[-1:] != (name.casefold(),)


@cache
def subject(name: str) -> tuple[str, ...]:
    """Return what a key or a table is about: `dim_customers` and `CustomerID` both give customer."""
    return tuple(word for word in words(name) if word not in _KEYS | _DECORATION and not word.isdigit())


@cache
def role_of_table(name: str) -> Role | None:
    about = subject(name)
    roles = [_role_of_word(word) for word in about]
    # An order item is a line, and is neither an order nor an item.
    if not about or _LINES & set(about) or (Role.BASKET in roles and Role.ITEM in roles):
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
    found = words(name)
    others = [word for word in found if word not in LABELS]
    return len(others) < len(found) and (not others or _role_of_word(others[-1]) == role)


def mentions(name: str, role: Role) -> bool:
    return not _ROLE_WORDS[role].isdisjoint(words(name))


def has(name: str, wanted: str | frozenset[str]) -> bool:
    """Tell whether the name holds one of these words."""
    return not (_set(wanted) if isinstance(wanted, str) else wanted).isdisjoint(words(name))


def _role_of_word(word: str) -> Role | None:
    return next((role for role, known in _ROLE_WORDS.items() if word in known), None)


def _singular(word: str) -> str:
    if word in _KNOWN or len(word) < 4 or word.endswith(("ss", "us", "is")):
        return "id" if word == "ids" else word
    if word.endswith("ies") and not word.endswith(("movies", "cookies")):
        return word[:-3] + "y"
    return word[:-2] if word.endswith(("sses", "shes", "ches", "xes")) else word.removesuffix("s")


def _unglued(word: str) -> tuple[str, ...]:
    """Split a word such as `orderid` into known words. Return none if it holds anything else."""
    if _singular(word) in _KNOWN:
        return (_singular(word),)
    for cut in range(len(word) - 2, 2, -1):
        head = _singular(word[:cut])
        if head in _KNOWN and (rest := _unglued(word[cut:])):
            return (head, *rest)
    return ()
