"""The table that people read in a terminal."""

import textwrap
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import pyarrow as pa

from relmine.output.text import cell, harmless, name_list

_GAP = "  "
_NARROWEST = 16
_SIDES = ("segment", "antecedent", "consequent")


def _percent(share: float) -> str:
    return f"{share:.1%}" if share >= 0.01 or share == 0 else f"{share * 100:.2g}%"


_FIGURES: dict[str, tuple[str, Callable[[Any], str]]] = {
    "support": ("support", _percent),
    "confidence": ("conf.", _percent),
    "others_confidence": ("others", _percent),
    "hit_rate": ("hit rate", _percent),
    "adjusted_lift": ("adjusted", "{:.2f}".format),
    "q_value": ("q", "{:.1g}".format),
    "score": ("score", "{:.3f}".format),
    "r": ("r", "{:.3f}".format),
    "plain_r": ("plain r", "{:.3f}".format),
    "p_value": ("p", "{:.2g}".format),
    "revenue": ("revenue", "{:,.0f}".format),
    "seconds": ("seconds", "{:.1f}".format),
    "lift": ("lift", "{:.2f}".format),
    "correlation": ("corr.", "{:.2f}".format),
}
# The first table of a rule has no room for these; every other format has them.
_LEFT_OUT = ("baseline_confidence", "segment_lift")


def rule_text(row: Mapping[str, Any]) -> str:
    return f"{name_list(row['segment'] + row['antecedent'])} → {name_list(row['consequent'])}"


def display_columns(table: pa.Table, keep: Sequence[str] = ()) -> list[tuple[str, list[str], bool]]:
    """Heading, cells, and whether they are figures, for each column that is shown."""
    left_out = (*_LEFT_OUT, *(("n", "strength") if "plain_r" in table.column_names else ()))
    names = [name for name in table.column_names if name not in left_out or name in keep]
    columns = []
    if set(_SIDES) <= set(names):
        rules = [harmless(rule_text(row)) for row in table.select(_SIDES).to_pylist()]
    for name in names:
        if name in _SIDES and set(_SIDES) <= set(names):
            columns += [("rule", rules, False)] if name == "consequent" else []
            continue
        type_ = table.schema.field(name).type
        is_figure = pa.types.is_integer(type_) or pa.types.is_floating(type_)
        plain: Callable[[Any], str] = "{:,}".format if pa.types.is_integer(type_) else "{:.4g}".format
        heading, spell = _FIGURES.get(name, (name, plain)) if is_figure else (name, cell)
        cells = ["-" if value is None else harmless(spell(value)) for value in table[name].to_pylist()]
        columns.append((harmless(heading), cells, is_figure))
    return columns


def table_lines(table: pa.Table, width: int | None, keep: Sequence[str] = ()) -> Iterator[str]:
    """Within `width`, text wraps; where that is not enough, each row becomes a paragraph. Nothing is cut."""
    columns = display_columns(table, keep)
    widths = [max(map(_width, [heading, *cells])) for heading, cells, _ in columns]
    texts = [index for index, (_, _, is_figure) in enumerate(columns) if not is_figure]
    while width and sum(widths) + len(_GAP) * (len(widths) - 1) > width:
        widest = max(texts, key=widths.__getitem__, default=None)
        if widest is None or widths[widest] <= _NARROWEST:
            yield from _paragraphs(columns, width)
            return
        widths[widest] = min(widths[widest] - 1, width)
    rows = zip(
        *([heading, "─" * room, *cells] for (heading, cells, _), room in zip(columns, widths, strict=True)),
        strict=True,
    )
    for row in rows:
        wrapped = [
            textwrap.wrap(text, room, subsequent_indent="  ", break_on_hyphens=False)
            if _width(text) > room
            else [text]
            for text, room in zip(row, widths, strict=True)
        ]
        for line in range(max(map(len, wrapped))):
            parts = [lines[line] if line < len(lines) else "" for lines in wrapped]
            yield _GAP.join(
                _padded(text, room, is_figure)
                for text, room, (_, _, is_figure) in zip(parts, widths, columns, strict=True)
            ).rstrip()


def _paragraphs(columns: list[tuple[str, list[str], bool]], width: int) -> Iterator[str]:
    headings = [heading for heading, _, _ in columns]
    for first, *rest in zip(*(cells for _, cells, _ in columns), strict=True):
        yield from textwrap.wrap(f"{headings[0]} {first}" if columns[0][2] else first, width)
        # A figure stays on the line of its name.
        pairs = (f"{heading}\0{text}" for heading, text in zip(headings[1:], rest, strict=True))
        lines = textwrap.wrap(
            ", ".join(pairs), width, initial_indent="  ", subsequent_indent="  ", break_on_hyphens=False
        )
        yield from (line.replace("\0", " ") for line in lines)


def _width(text: str) -> int:
    if text.replace("→", "").replace("─", "").isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def _padded(text: str, room: int, on_left: bool) -> str:
    padding = " " * (room - _width(text))
    return padding + text if on_left else text + padding
