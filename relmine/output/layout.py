"""Rich lays out columns and branches, which come back as plain lines of text."""

from collections.abc import Iterable, Iterator, Sequence
from io import StringIO
from itertools import zip_longest
from typing import TYPE_CHECKING

from relmine.deferred import deferred
from relmine.output.text import harmless

if TYPE_CHECKING:
    from rich import console as rich_console
    from rich import table as rich_table
else:
    rich_console = deferred("rich.console")
    rich_table = deferred("rich.table")

GAP = 2
_UNLIMITED = 10**9
# Rich drops the text of a column for which it has no room at all.
_NARROWEST = 40


def plain_lines(renderable: "rich_console.RenderableType", width: int | None = None) -> Iterator[str]:
    """Render a table or a tree without colour, and without reading any markup in its text."""
    console = rich_console.Console(file=StringIO(), markup=False, emoji=False, highlight=False)
    options = console.options.update_width(max(width or _UNLIMITED, _NARROWEST))
    for segments in console.render_lines(renderable, options, pad=False):
        yield "".join(segment.text for segment in segments).rstrip()


def aligned(
    rows: Iterable[Iterable[str]],
    sides: str,
    *,
    indent: int = 2,
    width: int | None = None,
    column_widths: Sequence[int] = (),
) -> Iterator[str]:
    """Set rows in columns. `sides` has `<` for each column that is flush left, and `>` for each flush right.

    Text wraps to stay within the whole `width`, or within the `column_widths`. It is never cut.
    """
    table = rich_table.Table(box=None, show_header=False, padding=(0, GAP, 0, 0))
    for side, room in zip_longest(sides, column_widths):
        table.add_column(justify="left" if side == "<" else "right", width=room, overflow="fold")
    for row in rows:
        table.add_row(*map(harmless, row))
    # The gap after the last column is stripped, so it takes no room.
    return (" " * indent + line for line in plain_lines(table, width and width - indent + GAP))
