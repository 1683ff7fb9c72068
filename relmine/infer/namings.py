"""These tables say what the words of a column's name are worth for each role. The file holds data, and no logic."""

from collections.abc import Iterable

from relmine.infer import vocabulary as known
from relmine.infer.scoring import Naming


def _worth(points: float, words: str | Iterable[str]) -> dict[str, float]:
    return dict.fromkeys(words.split() if isinstance(words, str) else words, points)


_NEVER = -20
_OF_THE_LINE = _worth(
    0, known.LINES | known.BASKETS | {"item", "product", "article", "sku", "sold", "ordered"}
)
_CURRENCIES = _worth(0, "eur euro usd gbp chf cent in")

BASKET = Naming(
    heads=_worth(6, known.BASKETS) | _worth(4.5, known.WEAK_BASKETS) | _worth(4, "document voucher slip tab"),
    modifiers=_worth(1, known.KEYS)
    | _worth(0, known.DECORATION)
    | _worth(0.5, "name")
    | _worth(-2, known.TILLS),
)
ITEM = Naming(
    heads=_worth(6, "product article sku")
    | _worth(5.5, "item dish drug medication")
    | _worth(5, known.ITEM_CODES - {"sku"})
    | _worth(4, "variant merchandise")
    | _worth(3, "stock part good material art service"),
    modifiers=_worth(1, known.KEYS)
    | _worth(0, known.LABELS | known.DECORATION | {"menu"})
    | _worth(-0.5, known.LINES | known.BASKETS)
    | _worth(-2, known.STAFF),
    unknown=-1.5,
)
LABEL = Naming(
    heads=_worth(4.5, "name title label") | _worth(4, "description") | _worth(3.5, "detail text"),
    modifiers=_worth(0.5, known.ITEMS - known.ITEM_CODES)
    | _worth(0, known.LINES | known.DECORATION | {"menu"})
    | _worth(-0.5, known.BASKETS),
    unknown=-2,
)
CATEGORY = Naming(
    heads=_worth(3.5, known.GROUPINGS - {"type", "level", "kind", "range", "group", "class", "section"})
    | _worth(1.5, "type group class line"),
    modifiers=_worth(2, "product item article") | _worth(0, known.KEYS | known.LABELS | {"sub"}),
)
CUSTOMER = Naming(
    heads=_worth(7, known.CUSTOMERS)
    | _worth(5, known.WEAK_CUSTOMERS)
    | _worth(4, "email username")
    | _worth(3.75, "contact"),
    modifiers=_worth(1.5, known.KEYS)
    | _worth(0, known.DECORATION | {"card", "billing", "unique", "to", "sold", "sell"})
    | _worth(-0.5, known.BASKETS - {"order", "invoice"} | {"name", "address", "fullname"})
    | _worth(-2, "order invoice ship shipping"),
    unknown=-2.5,
)
TIME = Naming(
    heads={},
    modifiers=_worth(0, known.TIMES | known.KEYS | {"data", "local", "utc"})
    | _worth(2, known.BASKETS | known.WEAK_BASKETS)
    | _worth(2, "ordered sold placed purchased invoiced bought document")
    | _worth(0.25, "created opened")
    | _worth(-1, "closed paid payment completed fulfilled processed settled")
    | _worth(-6, known.CUSTOMERS | known.STAFF)
    | _worth(_NEVER, known.NOT_THE_SALE),
    unknown=-0.5,
    foreign=-0.5,
)
QUANTITY = Naming(
    heads=_worth(6, "quantity") | _worth(5, "piece") | _worth(4, "count"),
    modifiers=_OF_THE_LINE
    | _worth(0, "unit net")
    | _worth(-0.5, "total gross")
    | _worth(-1, "delivered invoiced shipped")
    | _worth(
        _NEVER, "return returned refund refunded hand per backordered cancelled canceled remaining measure"
    ),
    unknown=-1.25,
)
TOTAL = Naming(
    heads=_worth(6, known.MONEY - {"price", "net", "gross"})
    | _worth(6.25, "net subtotal")
    | _worth(5.5, "sale gross"),
    modifiers=_OF_THE_LINE
    | _CURRENCIES
    | _worth(-1.5, known.BASKETS | known.WEAK_BASKETS)
    | _worth(0.5, "line row")
    | _worth(0, "price paid sub final")
    | _worth(-4, "grand")
    | _worth(_NEVER, known.NOT_THE_GOODS | {"unit", "quantity", "piece"}),
    unknown=-1.5,
)
PRICE = Naming(
    heads=_worth(5, "price") | _worth(3.5, "rate"),
    modifiers=_OF_THE_LINE
    | _CURRENCIES
    | _worth(0, "unit piece per each amount value gross variant")
    | _worth(0.25, "net sale selling sold paid actual final discounted")
    | _worth(-1, "list retail original regular base compare recommended purchase")
    | _worth(_NEVER, known.NOT_THE_GOODS | {"exchange", "currency", "total"}),
    unknown=-0.5,
)
NUMBERED_BY = Naming(
    heads=_worth(6, known.STORES - known.WEAK_STORES | known.TENANTS)
    | _worth(5, known.TILLS | {"pos", "device", "lane", "workstation"})
    | _worth(4, known.WEAK_STORES),
    modifiers=_worth(1, known.KEYS)
    | _worth(0, known.BASKETS | known.DECORATION | {"name", "cash", "selling", "retail"}),
    unknown=-2,
)
