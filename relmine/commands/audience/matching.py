"""The keys in a saved list are matched with the shop's customers, whatever a spreadsheet has made of them."""

import re
from collections import defaultdict
from decimal import Decimal
from pathlib import Path

import numpy as np

from relmine.arrays import Ints
from relmine.commands.audience import CONTACT, HOLDOUT
from relmine.commands.audience.list_file import Listed
from relmine.errors import InputError
from relmine.wording import listed

UNKNOWN = -1
_NUMBER = re.compile(r"[+-]?[0-9]+([.][0-9]+)?([eE][+-]?[0-9]{1,2})?")
_PADDED = re.compile(r"0[0-9]+")
# A spreadsheet shows a long number as 1.23457E+11, and keeps only its first 15 digits.
_ROUNDED = re.compile(r"[0-9]([.,][0-9]+)?E\+[0-9]+|[0-9]{15,}0")
_WAY_OUT = "Use the file as audience wrote it. In an .xlsx list, the keys survive a spreadsheet."


def groups_of(path: Path, found: Listed, keys: list[str]) -> dict[str, Ints]:
    """Return the numbers of each group's customers, with UNKNOWN for each who is not among the shop's keys."""
    number_of = {key: number for number, key in enumerate(keys)}
    has_kept_zeros = any(_PADDED.fullmatch(key) for key, _ in found.members)
    by_value: dict[Decimal, list[str]] = defaultdict(list)
    if found.may_be_resaved and not has_kept_zeros:
        for key in filter(_NUMBER.fullmatch, keys):
            by_value[Decimal(key)].append(key)

    def meant(key: str) -> str:
        alike = by_value.get(Decimal(key), []) if by_value and _NUMBER.fullmatch(key) else []
        if len(alike) > 1:
            choices = listed(map(repr, alike), "or")
            raise InputError(
                f"customer {key} in {path} could be {choices}, since spreadsheets drop zeros. {_WAY_OUT}"
            )
        # In CSV, an apostrophe keeps a key such as =1 from being run as a formula.
        for spelling in (key, *alike, key.removeprefix("'")):
            if spelling in number_of:
                return spelling
        if found.may_be_resaved and _ROUNDED.fullmatch(key):
            raise InputError(f"a spreadsheet has rounded the keys in {path}, such as {key}. {_WAY_OUT}")
        return key

    group_of: dict[str, str] = {}
    for key, group in found.members:
        if group_of.setdefault(meant(key), group) != group:
            raise InputError(f"{path} has customer {key!r} in both groups.")
    return {
        name: np.array([number_of.get(key, UNKNOWN) for key, own in group_of.items() if own == name], int)
        for name in (CONTACT, HOLDOUT)
    }
