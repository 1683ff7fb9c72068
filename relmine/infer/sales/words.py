"""These are the words by which shops mark what is no sale, in lower case and without accents.

A word that ends in `*` stands for all that begin like it, and one that starts with `*` for all that end like it.
"""

import re
import unicodedata
from collections.abc import Iterable

from relmine.infer import names

_WORD = re.compile(r"[^\W\d_]+")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")


class Words:
    def __init__(self, text: str) -> None:
        listed = text.split()
        self._whole = frozenset(listed)
        self._starts = tuple(word[:-1] for word in listed if word.endswith("*"))
        self._ends = tuple(word[1:] for word in listed if word.startswith("*"))

    def __contains__(self, word: str) -> bool:
        return word in self._whole or word.startswith(self._starts) or word.endswith(self._ends)

    def among(self, words: Iterable[str]) -> bool:
        return any(word in self for word in words)


def plain(text: str) -> str:
    """Return the text in lower case and without accents."""
    if text.isascii():
        return text.lower().strip()
    letters = unicodedata.normalize("NFKD", text.casefold().replace("ø", "o").replace("ł", "l"))
    return "".join(letter for letter in letters if not unicodedata.combining(letter)).strip()


def of_value(text: str) -> list[str]:
    """Split a cell into its words, leaving out numbers."""
    has_both_cases = text.lower() != text != text.upper()
    return _WORD.findall(plain(_HUMP.sub(" ", text) if has_both_cases else text))


def of_column(name: str) -> list[str]:
    return [plain(word) for word in names.words(name)]


def _phrases(text: str) -> list[str]:
    return text.split(", ")


UNSOLD = Words(
    "cancel* void* fail* draft test testing testorder delet* trash* declined rejected abandoned aborted expired "
    "quote quotation training "
    "storn* *storno *abbruch abgebrochen abgelehnt fehlgeschlagen entwurf geloscht geloescht testbestellung testauftrag angebot "
    "annul* echec echou* brouillon supprim* refuse refusee devis "
    "anul* fallid* borrador prueba eliminad* rechazad* falhou falhad* rascunho teste excluid* recusad* "
    "fallit* bozza prova eliminat* rifiutat* "
    "geannuleerd mislukt concept verwijderd geweigerd "
    "makuler* avbrut* misslyck* mislykk* utkast kladde raderad slettet peruutettu peruttu "
    "usuniet* nieudan* szkic zrusen* отмен* аннулир* удален* черновик тест тестовыи"
)
STAGES = Words("draft quote quotation training test expired entwurf angebot brouillon devis borrador bozza")
NEGATIONS = Words("not non no un nicht pas nao niet")
# With one of these, a status says that the order is not cancelled yet, or not all of it, or no longer.
HEDGES = Words(
    "partial* part partly request* reversal reversed teil* angefragt partiel* demande* parcial* solicit* "
    "parzial* richiest* deels gedeeltelijk"
)
STATUS = Words(
    "*status state stage statut etat estado estatus situacao stato zustand staat stan tila stav статус"
)
# These words for a status also name a part of a country.
REGION = Words("state etat estado stato staat stan")
CODE = Words("code flag")
SHORT_STATUSES = Words("new ok due won neu pay on in out yes no not ny pre")
KIND = Words("type typ tipo art belegart belegtyp вид тип")
# These name a row that takes goods back. A status of `returned` is said of the sale itself, which did take place.
RETURN = Words(
    "return refund creditnote creditmemo retoure ruckgabe gutschrift retour avoir remboursement devolucion "
    "devolucao reembolso reso creditnota retur zwrot возврат"
)
CREDIT = Words("credit credito")
NOTE = Words("note memo nota")
# Beside one of these, a `return` is a journey.
ONE_WAY = Words("single way oneway aller")
FINISHED = Words("complete completed finalized finalised")
LANGUAGE = Words("language lang locale culture sprache langue idioma")
SALE = Words(
    "order sale invoice receipt transaction trans txn ticket bill check document doc payment purchase record "
    "bestellung auftrag beleg bon rechnung commande facture vente pedido factura venta venda ordine bestelling "
    "operation operacion operacao операции документа чека заказа"
)
LINE = Words("line lineitem item row detail position pos zeile ligne linea linha riga regel")
# A status of one of these says nothing about the sale.
OTHER_SUBJECTS = Words(
    "product sku stock inventory listing customer client member account user store shop employee staff supplier "
    "vendor email mail sms notification sync export print review coupon promo* subscription return refund "
    "dispute marketing previous old artikel* produkt* kunde* produit producto produto prodotto cliente klant*"
)
WHEN_OR_WHY = Words(
    "at on date time timestamp datetime dt ts utc reason am datum *datum grund *grund le motif fecha motivo data em op"
)
FLAG = Words("is was has flag flg ind indicator yn mode ist kennzeichen est es de del la di da")
YES = Words("1 -1 true t yes y x ja j oui o si s sim tak да")
NO = Words("0 false f no n none null nan nat n/a na - nein non nao nee nej nie нет")
# Systems that allow no NULL write a date of one of these years for "never".
NEVER = ("0000", "0001", "1753", "1899", "1900", "1970", "2099", "2999", "9999")

NUMBER = Words("id no nr num number nbr key seq sequence index idx uuid nummer numero n")
LINE_NUMBER = Words(
    "lineno linenum linenumber lineid rowid seq sequence positionsnummer posnr zeilennummer regelnummer lfd"
)
PARENT = Words("parent* eltern* ubergeordnet* padre pai")

PLACEHOLDERS = _phrases(
    "none, null, nan, n/a, #n/a, <na>, undefined, unknown, (none), (null), (blank), (empty), (not set), -, --, ---, "
    "?, no item, no product, keine, unbekannt, aucun, inconnu, ninguno, desconocido, nessuno, sconosciuto, nenhum, "
    "geen, onbekend"
)

DISCOUNT = Words(
    "discount* disc reduction rebate скидк* *rabatt rabatt* nachlass remise descuento dto desconto sconto korting rabat"
)
NOT_A_DISCOUNT = Words(
    "id code key type name price preis prix precio after before tax is has flag count base invoiced refunded "
    "discounted net"
)
RATE = Words("pct percent* perc rate ratio share *prozent *satz taux pourcentage porcentaje percentual*")
SUM = Words("amount amt value total sum *betrag wert montant importe monto valor importo bedrag")
PER_UNIT = Words("unit each stuck unitaire unitario")
PRICE = Words("*price *preis prix precio preco prezzo *prijs pris cena rate mrp")
BEFORE_DISCOUNT = Words("gross before list")
AFTER_DISCOUNT = Words("net final paid after discounted actual")

CURRENCY = Words(
    "currency currencycode ccy curr *wahrung *waehrung devise moneda divisa moeda valuta waluta валюта"
)
CONVERTED = Words("base home reporting converted exchange fx usd eur gbp chf")

# A name that ends in one of these is a charge, whatever comes before.
CHARGE_ENDINGS = Words(
    "postage fee fees surcharge surcharges levy gratuity commission shipping *gebuhr *gebuhren *gebuehr "
    "*kosten *zuschlag *pauschale *pfand statiegeld *toeslag *avgift *gebyr"
)
CHARGE_OPENINGS = Words("frais gastos spese taxa recargo versandkosten verzendkosten")
# These are also words for goods, such as a carriage clock or asparagus tips, and count only beside qualifiers.
DELIVERY = Words(
    "shipping postage delivery carriage freight handling courier versand lieferung fracht livraison "
    "envio portes frete spedizione consegna verzending bezorging frakt fragt wysylka dostawa доставка"
)
CHARGES = Words(
    "charge charges tip tips manual adjust adjustment adjustments rounding discount discounts coupon coupons "
    "tax vat deposit trinkgeld rabatt korrektur rundung leergut pourboire remise ajustement arrondi consigne "
    "propina descuento ajuste redondeo gorjeta desconto mancia sconto coperto arrotondamento fooi korting "
    "afronding dricks pant napiwek tragetasche tragetute plastiktute papiertute tute draagtas barkasse"
)
QUALIFIERS = Words(
    "standard express next same day overnight priority economy ground air free flat rate local home "
    "international domestic saturday first second class st nd cost costs and packing packaging service bank card "
    "cash cover extra additional order price sales staff driver bad debt entry bottle minimum small large "
    "bag carrier plastic paper p c ct cent eur per amount store und klein gross de a domicile domicilio gratis "
    "gratuite estandar manuelle manuel manuale"
)
INCLUDING = Words("free with incl including plus no mit ohne inkl zzgl")
BAG_DETAILS = Words("small medium large p c ct cent")
CARRIER_BAGS = _phrases(
    "carrier bag, carrier bags, checkout bag, plastic bag, paper bag, single use bag, bag for life, sac de caisse, "
    "sac plastique, bolsa de plastico, bolsa plastico, saco de plastico, sacchetto, plastic tas"
)
SHOPPING_BAGS = _phrases("shopping bag, shopping bags, grocery bag, grocery bags, einkaufstasche")
