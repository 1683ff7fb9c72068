"""These functions turn values into text for people. Names from the data are shown, never interpreted."""

import json
import re
import textwrap
from collections.abc import Sequence

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def harmless(text: str, keep_lines: bool = False) -> str:
    """Replace each character that a terminal would obey, such as Escape, with its backslash code."""
    if keep_lines:
        return "\n".join(map(harmless, text.split("\n")))
    return _CONTROL.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def name_list(names: Sequence[str]) -> str:
    """Join names with commas, and quote any that could be misread in such a list."""
    return ", ".join(
        json.dumps(name, ensure_ascii=False)
        if "," in name or name[:1] in '"' or name != name.strip()
        else name
        for name in names
    )


def cell(value: object) -> str:
    if isinstance(value, list):
        return name_list(["-" if each is None else str(each) for each in value])
    if isinstance(value, float):
        return f"{value:.6g}"
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "" if value is None else str(value)


def info_json(info: object) -> str:
    return json.dumps(info, ensure_ascii=False, allow_nan=False, default=str)


def wrapped(text: str, width: int | None, lead: str = "") -> list[str]:
    room = max(min(width, 110), len(lead) + 20) if width else 10**9
    return textwrap.wrap(
        harmless(text), room, initial_indent=lead, subsequent_indent=" " * len(lead), break_on_hyphens=False
    )
