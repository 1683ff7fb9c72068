"""Small pieces of the sentences in notes and errors."""

import shlex
from collections.abc import Iterable


def counted(number: int, noun: str) -> str:
    """`1 line`, `1,200 lines`."""
    return f"{number:,} {noun}" + ("" if number == 1 else "s")


def listed(words: Iterable[str], conjunction: str = "and", most: int = 8) -> str:
    """`a, b and c`, with a long list cut short."""
    words = list(words)
    if len(words) > most:
        return f"{', '.join(words[:most])} {conjunction} {len(words) - most:,} more"
    if len(words) < 2:
        return "".join(words)
    return f"{', '.join(words[:-1])} {conjunction} {words[-1]}"


def suggestion(word: str, known: Iterable[str]) -> str:
    """` Did you mean …?` where something known is spelled nearly like `word`, else nothing."""
    import difflib

    by_folded = {name.casefold(): name for name in known}
    folded = word.casefold()
    close = difflib.get_close_matches(folded, by_folded, n=3, cutoff=0.7)
    close = close or sorted((name for name in by_folded if folded in name), key=len)[:3]
    return f" Did you mean {listed((repr(by_folded[name]) for name in close), 'or')}?" if close else ""


def pasteable(flag: str, value: object) -> str:
    """An option as it would be typed in a shell."""
    return f"{flag} {shlex.quote(str(value))}"


def percent(share: float) -> str:
    """A share with as few digits as still tell it from zero."""
    return f"{share:.0%}" if share >= 0.095 or share == 0 else f"{share * 100:.2g}%"


def byte_size(size: float) -> str:
    return f"{size / 2**30:.1f} GiB" if size >= 2**30 else f"{size / 2**20:.0f} MiB"


def share_at_least(count: int, total: int) -> str:
    """A short decimal which, as a minimum share of `total`, asks for exactly `count`."""
    from decimal import ROUND_DOWN, Context

    shares = (Context(digits, ROUND_DOWN).divide(count, total) for digits in range(1, 20))
    return format(next(share for share in shares if share * total > count - 1), "f")


def figure(number: float) -> str:
    """With three significant digits, or as a whole number."""
    return f"{number:,.0f}" if 100 <= abs(number) < 1e15 else f"{number:.3g}"


def quoted_name(column: str) -> str:
    """As it must be written in an expression."""
    return column if column.isidentifier() else '"{}"'.format(column.replace('"', '""'))
