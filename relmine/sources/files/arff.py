"""Weka's ARFF declares its columns, and then gives dense rows `a,b` or sparse ones `{0 a, 5 b}`."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from relmine.errors import InputError
from relmine.sources.files import words
from relmine.sources.files.decoding import PlainText, plain_text
from relmine.sources.files.grid import held_baskets, keys_for
from relmine.sources.files.table import Cells, Habits, Target, excerpt

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\S.*)", re.IGNORECASE)
_BEFORE_REMARK = re.compile(rf"(?:{_QUOTED}|[^%])*")
_CELL = re.compile(rf"\s*((?:\d+\s+)?(?:{_QUOTED})|[^,\t]*)\s*?(?:[,\t]|$)")
_WEIGHT = re.compile(r",\s*\{\s*([0-9.]+)\s*\}$")
_NUMERIC = ("numeric", "real", "integer")
_ABSENT = frozenset({"0", "0.0", "f", "false", "n", "no", "?"})

Lines = Iterator[tuple[int, str]]


@dataclass(frozen=True)
class _Attribute:
    name: str
    omitted: str | None
    """A sparse row means this value where it gives none."""
    is_flag: bool


def read_arff(target: Target) -> Cells:
    with plain_text(target) as text:
        lines = _lines(text)
        attributes = _attributes(target, lines)
        data = list(lines)
        rows = (_row(target, number, line, attributes) for number, line in data)
        is_sparse = any(line.startswith("{") for _, line in data)
        if is_sparse and target.options.layout in (None, "baskets") and all(a.is_flag for a in attributes):
            usual = {position: a.omitted for position, a in enumerate(attributes) if _is_held(a.omitted)}
            baskets = (
                [attributes[at].name for at, cell in (usual | row).items() if _is_held(cell)] for row in rows
            )
            return held_baskets(
                target, f"SELECT cells AS items FROM ({_as_lists(text, baskets)})", text.notes
            )
        dense = ([row.get(position, a.omitted) for position, a in enumerate(attributes)] for row in rows)
        keys = keys_for(len(attributes))
        columns = ", ".join(f"cells[{position + 1}] AS {key}" for position, key in enumerate(keys))
        held = target.hold(f"SELECT {columns} FROM ({_as_lists(text, dense)})")
        header = {key: attribute.name for key, attribute in zip(keys, attributes, strict=True)}
        return Cells(target, held, header, text.notes, Habits(",", lambda key: True))


def _lines(text: PlainText) -> Lines:
    with text.path.open(encoding="utf-8") as file:
        for number, line in enumerate(file, 1):
            before = _BEFORE_REMARK.match(line) if "%" in line else None
            if content := (before[0] if before else line).strip():
                yield number, content


def _attributes(target: Target, lines: Lines) -> list[_Attribute]:
    attributes: list[_Attribute] = []
    for number, line in lines:
        if line.lower().startswith("@data") and attributes:
            return attributes
        if line.lower().startswith("@relation"):
            continue
        match = _ATTRIBUTE.fullmatch(line)
        if not match or match[2].lower() == "relational":
            raise _broken(target, number, line, "does not declare a plain attribute")
        attributes.append(_attribute(_value(match[1]) or "?", match[2]))
    raise InputError(f"{target.origin} is empty or cut short: it has no @data line.")


def _attribute(name: str, kind: str) -> _Attribute:
    if not kind.startswith("{"):
        is_number = kind.lower().startswith(_NUMERIC)
        return _Attribute(name, "0" if is_number else None, is_number and not words.is_column_name(name))
    values = [_value(cell) for cell in _cells(kind.strip("{}"))]
    is_flag = all((value or "?").lower() in words.FLAGS for value in values)
    # An omitted value is the first one, but where there is no other, as in `{t}`, it can only mean absence.
    return _Attribute(name, values[0] if len(values) > 1 else None, is_flag)


def _row(target: Target, number: int, line: str, attributes: Sequence[_Attribute]) -> dict[int, str | None]:
    """Return the values that a line gives, by the positions of their attributes."""
    if weight := _WEIGHT.search(line):
        if not re.fullmatch(r"1(\.0*)?", weight[1]):
            raise _broken(target, number, line, "has a weight, but every row counts once here")
        line = line[: weight.start()]
    if not line.startswith("{"):
        cells = _cells(line)
        if len(cells) != len(attributes):
            raise _broken(target, number, line, f"has {len(cells)} values instead of {len(attributes)}")
        return dict(enumerate(map(_value, cells)))
    pairs = [cell.split(None, 1) for cell in _cells(line[1:-1])]
    is_whole = all(
        len(pair) == 2 and pair[0].isdecimal() and int(pair[0]) < len(attributes) for pair in pairs
    )
    if not is_whole or not line.endswith("}"):
        raise _broken(target, number, line, "is not a list of attribute numbers and values")
    return {int(position): _value(cell) for position, cell in pairs}


def _cells(text: str) -> list[str]:
    return [cell.strip() for cell in _CELL.findall(text) if cell.strip()]


def _value(cell: str) -> str | None:
    if len(cell) > 1 and cell[0] == cell[-1] and cell[0] in "'\"":
        return (
            re.sub(r"\\(.)", lambda escape: " " if escape[1] in "ntr" else escape[1], cell[1:-1]).strip()
            or None
        )
    return None if cell == "?" else cell


def _is_held(cell: str | None) -> bool:
    return cell is not None and cell.lower() not in _ABSENT and not cell.startswith("-")


def _as_lists(text: PlainText, rows: Iterator[Sequence[str | None]]) -> str:
    """Return a query whose column `cells` holds these rows, which are written beside the text's copy."""
    lists = PlainText(text.path.with_name("lists"), ())
    with lists.path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(row) + "\n" for row in rows)
    return f"SELECT from_json(line, '[\"VARCHAR\"]') AS cells FROM {lists.lines()}"


def _broken(target: Target, number: int, line: str, fault: str) -> InputError:
    return InputError(f"line {number:,} of {target.origin} {fault}: {excerpt(line)}.")
