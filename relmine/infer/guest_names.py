"""Some customer ids say in words that they stand for anyone, such as `GUEST` or `Walk-in customer`."""

import re

import sqlalchemy as sa

from relmine.sources.functions import Expression


def _phrases(text: str) -> list[list[str]]:
    return [phrase.split("-") for phrase in text.split()]


_ANYONE = _phrases(
    "guest anonymous anon unknown unregistered unidentified none null cash no-customer non-member gast anonym "
    "unbekannt anonyme inconnu invité anonimo anónimo desconocido invitado ospite sconosciuto anoniem onbekend"
)
# With a number, `guest 17` is one person, whereas `walk-in 17` is the walk-ins of one till.
_PASSERS_BY = _phrases(
    "walk-in cash-sale counter-sale laufkunde laufkundschaft barverkauf barkunde de-passage comptoir mostrador "
    "contado consumidor-final occasionale"
)
_FILLER = "(?:(?:customer|client|cliente|user|buyer|account|checkout|order|sale|kunde|klant|vente|venta)s?)*"
_SAYS_GUEST = re.compile(
    "{filler}(?:(?:{anyone})(?:s|er)?{filler}|(?:{passers_by})[sn]?{filler}[0-9]*)".format(
        filler=_FILLER, anyone="|".join(map("".join, _ANYONE)), passers_by="|".join(map("".join, _PASSERS_BY))
    )
)


def says_guest(key: str) -> bool:
    """Tell whether the whole id, or an email address's first part, means anyone. `Johnny Cash` does not."""
    squeezed = re.sub(r"[\W_]+", "", key.partition("@")[0].casefold())
    return bool(_SAYS_GUEST.fullmatch(squeezed))


def may_say_guest(key: Expression) -> Expression:
    """Return a SQL condition that picks out the few ids which are worth giving to `says_guest`."""
    lowered = sa.func.lower(key, type_=sa.String)
    # Some databases lower only ASCII letters, so any other letter is left open.
    patterns = (re.sub("[^a-z]", "%", f" {' '.join(words)} ") for words in [*_ANYONE, *_PASSERS_BY])
    return sa.or_(*map(lowered.like, patterns))
