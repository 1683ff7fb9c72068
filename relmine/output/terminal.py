"""A result's rows are shown in a terminal as a table, or as paragraphs where a table does not fit."""

import textwrap
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

import pyarrow as pa

from relmine.deferred import deferred
from relmine.output.fields import is_key
from relmine.output.layout import GAP, aligned
from relmine.output.text import cell, harmless, name_list

rich_cells = deferred("rich.cells")
# The stand-in looks its module up on every read, which a long table would repeat for each cell.
_cell_len = cache(lambda: rich_cells.cell_len)

_NARROWEST = 16
# Rich takes about a second for 4,000 rows, so a longer table than this is padded without it.
_MOST_WRAPPED_ROWS = 200
_SIDES = ("segment", "antecedent", "consequent")


def _percent(share: float) -> str:
    return f"{share:.1%}" if share >= 0.01 or share == 0 else f"{share * 100:.2g}%"


def _score(score: float) -> str:
    return "<0.001" if 0 < score < 0.001 else f"{score:.3f}"


_FIGURES: dict[str, tuple[str, Callable[[Any], str]]] = {
    "support": ("support", _percent),
    "confidence": ("conf.", _percent),
    "others_confidence": ("others", _percent),
    "coverage": ("coverage", _percent),
    "hit_rate": ("hit rate", _percent),
    "adjusted_lift": ("adjusted", "{:.2f}".format),
    "q_value": ("q", "{:.1g}".format),
    "score": ("score", _score),
    "r": ("r", "{:.3f}".format),
    "plain_r": ("plain r", "{:.3f}".format),
    "p_value": ("p", "{:.2g}".format),
    "revenue": ("revenue", "{:,.0f}".format),
    "seconds": ("seconds", "{:.1f}".format),
    "lift": ("lift", "{:.2f}".format),
    "correlation": ("corr.", "{:.2f}".format),
}
# A terminal has no room for these fields. Every other format has them.
_LEFT_OUT = ("baseline_confidence", "segment_lift")


class Column(NamedTuple):
    heading: str
    cells: list[str]
    is_figure: bool


def rule_text(row: Mapping[str, Any]) -> str:
    return f"{name_list(row['segment'] + row['antecedent'])} → {name_list(row['consequent'])}"


def display_columns(table: pa.Table, keep: Sequence[str] = ()) -> list[Column]:
    """Return the columns that people see, as text. The fields in `keep` are shown even if they are minor."""
    left_out: tuple[str, ...] = (
        (*_LEFT_OUT, "n", "strength") if "plain_r" in table.column_names else _LEFT_OUT
    )
    left_out += tuple(name for name in table.column_names if is_key(name, table.column_names))
    names = [name for name in table.column_names if name not in left_out or name in keep]
    has_rules = set(_SIDES) <= set(names)
    columns = []
    for name in names:
        if not has_rules or name not in _SIDES:
            columns.append(_column(name, table[name]))
        elif name == "consequent":
            rules = [harmless(rule_text(row)) for row in table.select(_SIDES).to_pylist()]
            columns.append(Column("rule", rules, is_figure=False))
    return columns


def table_lines(table: pa.Table, width: int | None, keep: Sequence[str] = ()) -> Iterator[str]:
    """Lay out a table within `width`. Where wrapping its text is not enough, each row becomes a paragraph."""
    columns = display_columns(table, keep)
    widths = [max(map(_width, [column.heading, *column.cells])) for column in columns]
    texts = [index for index, column in enumerate(columns) if not column.is_figure]
    while width and sum(widths) + GAP * (len(widths) - 1) > width:
        widest = max(texts, key=widths.__getitem__, default=None)
        if widest is None or widths[widest] <= _NARROWEST:
            return _paragraphs(columns, width)
        widths[widest] = min(widths[widest] - 1, width)
    headed = (
        [column.heading, "─" * room, *column.cells] for column, room in zip(columns, widths, strict=True)
    )
    rows = zip(*headed, strict=True)
    sides = "".join(">" if column.is_figure else "<" for column in columns)
    if table.num_rows <= _MOST_WRAPPED_ROWS:
        return aligned(rows, sides, indent=0, column_widths=widths)
    return ((" " * GAP).join(map(_padded, row, widths, sides)).rstrip() for row in rows)


def _column(name: str, values: pa.ChunkedArray) -> Column:
    is_figure = pa.types.is_integer(values.type) or pa.types.is_floating(values.type)
    plain: Callable[[Any], str] = "{:,}".format if pa.types.is_integer(values.type) else "{:.4g}".format
    heading, spell = _FIGURES.get(name, (name, plain)) if is_figure else (name, cell)
    cells = ["-" if value is None else harmless(spell(value)) for value in values.to_pylist()]
    return Column(harmless(heading), cells, is_figure)


def _paragraphs(columns: list[Column], width: int) -> Iterator[str]:
    lead, *others = columns
    for first, *rest in zip(*(column.cells for column in columns), strict=True):
        yield from textwrap.wrap(f"{lead.heading} {first}" if lead.is_figure else first, width)
        # No line breaks at a NUL, so a figure stays beside its name.
        pairs = (f"{column.heading}\0{text}" for column, text in zip(others, rest, strict=True))
        lines = textwrap.wrap(
            ", ".join(pairs), width, initial_indent="  ", subsequent_indent="  ", break_on_hyphens=False
        )
        yield from (line.replace("\0", " ") for line in lines)


def _width(text: str) -> int:
    is_plain = text.replace("→", "").isascii()
    return len(text) if is_plain else _cell_len()(text)


def _padded(text: str, room: int, side: str) -> str:
    padding = " " * (room - _width(text))
    return padding + text if side == ">" else text + padding
