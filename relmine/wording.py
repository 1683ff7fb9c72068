"""These are small pieces of the sentences in notes and errors."""

import difflib
import re
from collections.abc import Collection, Iterable
from datetime import date
from decimal import ROUND_DOWN, Context

_MOST_SUGGESTED = 5


def counted(number: int, noun: str) -> str:
    """Return a number with its noun, as in `1 line` or `1,200 lines`."""
    return f"{number:,} {noun}" + ("" if number == 1 else "s")


def listed(words: Iterable[str], conjunction: str = "and", most: int = 8) -> str:
    """Join words as `a, b and c`, and cut a long list short."""
    words = list(words)
    if len(words) > most:
        return f"{', '.join(words[:most])} {conjunction} {len(words) - most:,} more"
    if len(words) < 2:
        return "".join(words)
    return f"{', '.join(words[:-1])} {conjunction} {words[-1]}"


def suggestion(word: str, known: Iterable[str]) -> str:
    """Return ` Did you mean …?` where something known is spelled nearly like `word` or holds it, and else nothing."""
    by_folded = {name.casefold(): name for name in known}
    folded = word.casefold()
    holding = sorted(_holding(folded, by_folded), key=len)
    # A slip of the finger comes before a longer name, and that before a loose likeness.
    close = difflib.get_close_matches(folded, by_folded, n=3, cutoff=0.7)
    slips = [name for name in close if difflib.SequenceMatcher(None, folded, name).ratio() >= 0.85]
    found = list(dict.fromkeys([*slips, *holding] if slips or holding else close))
    if not found:
        return ""
    return f" Did you mean {listed((repr(by_folded[name]) for name in found), 'or', most=_MOST_SUGGESTED)}?"


def _holding(text: str, names: Collection[str]) -> list[str]:
    """Return the names that hold every word of the text, in any order. A word that none holds may be misspelt."""
    found = list(names)
    typed = re.findall(r"[^\W_]+", text)
    for word in typed:
        if not any(word in name for name in names):
            vocabulary = {each for name in found for each in re.findall(r"[^\W\d_]+", name)}
            spellings = difflib.get_close_matches(word, vocabulary, n=3, cutoff=0.8)
        else:
            spellings = [word]
        found = [name for name in found if any(spelling in name for spelling in spellings)]
    return found if typed else []


def percent(share: float) -> str:
    """Spell a share with as few digits as still tell it from zero."""
    return f"{share:.0%}" if share >= 0.095 or share == 0 else f"{share * 100:.2g}%"


def day_text(moment: str) -> str:
    """Spell the day of an ISO date or time, as in `3 May 2025`."""
    day = date.fromisoformat(moment[:10])
    return f"{day.day} {day:%B %Y}"


def byte_size(size: float) -> str:
    return f"{size / 2**30:.1f} GiB" if size >= 2**30 else f"{size / 2**20:.0f} MiB"


def share_at_least(count: int, total: int) -> str:
    """Return a short decimal which, as a minimum share of `total`, asks for exactly `count`."""
    shares = (Context(digits, ROUND_DOWN).divide(count, total) for digits in range(1, 20))
    return format(next(share for share in shares if share * total > count - 1), "f")


def figure(number: float) -> str:
    """Spell a number with three significant digits, or as a whole number where it has more."""
    return f"{number:,.0f}" if 100 <= abs(number) < 1e15 else f"{number:.3g}"


def money(amount: float) -> str:
    """Spell an amount with its cents only while it is small. The data does not name its currency."""
    return f"{amount:.2f}" if amount == 0 or 0.01 <= abs(amount) < 100 else figure(amount)


def column_words(name: str) -> str:
    """Spell the name of a feature for a reader."""
    known = {"recency": "days since last order", "frequency": "orders", "basket_size": "items per basket"}
    return known.get(name) or re.sub("^share_", "share of ", name).replace("_", " ")


def quoted_name(column: str) -> str:
    """Return a column's name as it must be written in a SQL expression."""
    return column if column.isidentifier() else '"{}"'.format(column.replace('"', '""'))
