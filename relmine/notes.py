"""A note is plain text. Most could change what a user concludes, and those that cannot are marked."""

# Lines that are left out, or that lack something, matter from this share on.
_TELLING_SHARE = 0.05


class Routine(str):
    """This note only records what was done. It is kept in a result's info, but is not put before the reader."""

    __slots__ = ()


def routine_if_few(note: str, lines: int, all_lines: int) -> str:
    """Mark a note that is about so few of the lines that no conclusion hangs on it."""
    return Routine(note) if lines < _TELLING_SHARE * all_lines else note
