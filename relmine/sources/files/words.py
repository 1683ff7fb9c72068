"""These are the words that cells and column names commonly use."""

import re

from relmine.sources.files.table import literals

NEVER_TEXT = ("NULL", "\\N", "NaN", "nan", "#N/A", "N/A")
"""These markers always mean a missing value, since no product or place is called so."""

MISSING = (
    *NEVER_TEXT,
    *("NA", "na", "n/a", "n.a.", "null", "Null", "None", "none", "NaT", "<NA>"),
    *("-", "--", "–", "—", "?", "."),
    *("#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"),
)
"""These markers mean a missing value among numbers or dates."""

NEVER_TEXT_SQL = f"({literals(NEVER_TEXT)})"
MISSING_SQL = f"({literals(MISSING)})"

FLAGS = frozenset({"0", "1", "0.0", "1.0", "true", "false", "t", "f", "yes", "no", "y", "n", "x", "?"})
TOTAL = re.compile(r"(grand )?(totals?|totale|totaal|sum|summe|gesamt(summe)?)\s*:?", re.IGNORECASE)

_LISTS = frozenset({"items", "products", "articles", "skus", "itemset", "list", "ids"})
_MEASURES = frozenset(
    {"price", "amount", "total", "cost", "revenue", "value", "discount", "tax", "quantity", "qty", "weight"}
)
_KEYS = frozenset({"id", "tid", "no", "nr", "number", "key", "code", "sku"})
_THINGS = frozenset(
    {"order", "invoice", "transaction", "receipt", "sale", "basket", "cart", "customer", "user", "member"}
    | {"item", "product", "article", "name", "description", "category", "label", "date", "time"}
)
_ORDER = re.compile(
    r"(sales?|pos)?(order|invoice|transaction|trans|txn|receipt|basket|cart|ticket|bill|check|sale|tid"
    r"|auftrags?|bestell(ung)?|rechnungs?|beleg|(kassen)?bon|commande|facture|pedido|factura|venta|venda"
    r"|ordine|fattura|scontrino|bestelling|factuur|ordre|faktura|zamówieni[ae]|paragonu?|заказа?|чека?)"
)
_NUMBER = re.compile(r"id|no|nr|num|n|number|key|code|ref|reference|nummer|num[eé]ro|número|номер|de|di|du")


def names_an_order(name: str) -> bool:
    """Tell whether the name says no more than that the column numbers the orders."""
    pattern = f"(?:{_NUMBER.pattern})*(?:{_ORDER.pattern})(?:{_NUMBER.pattern})*"
    return bool(re.fullmatch(pattern, "".join(_words(name))))


def is_column_name(cell: str) -> bool:
    """Tell whether the cell is made of the words that shops head their columns with."""
    words = _words(cell)
    known = _LISTS | _MEASURES | _KEYS | _THINGS
    if not words or cell.lower() in FLAGS or any(map(str.isdigit, cell)):
        return False
    return words[-1] == "id" or known.issuperset(words)


def names_a_list(name: str) -> bool:
    return not _LISTS.isdisjoint(_words(name)[-1:])


def names_a_measure(name: str) -> bool:
    words = _words(name)
    return not _MEASURES.isdisjoint(words) and _KEYS.isdisjoint(words)


def names_a_date(name: str) -> bool:
    words = _words(name)
    return not {"date", "datetime", "timestamp", "datum"}.isdisjoint(words) and _KEYS.isdisjoint(words)


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
