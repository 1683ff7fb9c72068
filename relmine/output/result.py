"""What a command returns: a table of rows, and what is needed to repeat the run."""

import html
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, Self

import numpy as np
import pyarrow as pa

from relmine.arrays import rows_taken, to_arrow
from relmine.errors import InputError
from relmine.options.declare import Options
from relmine.options.output import OutputOptions
from relmine.output import files, formats, terminal
from relmine.output.order import SortKey, parse_order, row_order, sortable
from relmine.output.selection import meeting
from relmine.wording import counted

if TYPE_CHECKING:
    import pandas as pd

_REPR_ROWS, _REPR_WIDTH = 10, 100


class Info(dict[str, Any]):
    """`info.baskets` is `info["baskets"]`."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(f"info has no {name!r}; it has {', '.join(self)}")
        return self[name]


class Result:
    noun = "row"
    best_first: tuple[SortKey, ...] = ()
    """The order for people. The rows themselves stay as they were mined until they are sorted."""
    changes: pa.Table | None = None
    """In a job, the comparison with an earlier run."""

    def __init__(
        self,
        table: pa.Table,
        info: Info,
        sources: Sequence[Path] = (),
        identities: Callable[[str], str] = str,
    ) -> None:
        self.info = Info(info, kind=type(self).__name__)
        self._table = table
        self._sources = sources
        self.identity = identities
        """From an item's label to what stays the same for it from run to run."""
        self._unapplied = self.best_first
        self._sorted_by: Sequence[str] = ()

    def __len__(self) -> int:
        return int(self._table.num_rows)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        for batch in self._table.to_batches(1 << 14):
            yield from batch.to_pylist()

    def __getitem__(self, rows: int | slice) -> Any:
        """A row as a dict, or some rows as a result; in the order that the repr shows."""
        places = range(len(self))[rows]
        if isinstance(places, int):
            return self._best(places + 1).slice(places).to_pylist()[0]
        result = self._with(rows_taken(self._best(max(places, default=0) + 1), np.array(places, np.int64)))
        result._unapplied = ()
        return result

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._table.__arrow_c_stream__(requested_schema)

    def to_arrow(self) -> pa.Table:
        return self._table

    def to_pandas(self) -> "pd.DataFrame":
        """Lists of names become Python lists."""
        import pandas as pd

        columns = {
            name: pd.Series(formats.python_values(column), dtype=object)
            if pa.types.is_nested(column.type)
            else column.to_pandas()
            for name, column in zip(self._table.column_names, self._table.columns, strict=True)
        }
        return pd.DataFrame(columns, copy=False)

    def filter(self, condition: str) -> Self:
        """The rows that meet a SQL condition, such as `"conviction > 1.2 AND 'beer' IN consequent"`."""
        return self._with(
            self._table.filter(to_arrow(meeting(self._with_fields(condition), condition, self._fields)))
        )

    def sort(self, by: str | None = None, top: int | None = None) -> Self:
        """By falling fields, as in `"confidence,count"` or `"lift:asc"`; by default best first. `top` keeps so many."""
        keys = self._with_fields(by or "")
        order = parse_order(by, sortable(keys)) if by else ()
        rows = row_order(keys, (*order, *self._unapplied), top or None)
        result = self._with(self._table.take(to_arrow(rows)))
        result._unapplied, result._sorted_by = (), [key.field for key in order] or self._sorted_by
        if len(result) < len(self):
            kept = f"Kept the first {len(result):,} of {counted(len(self), self.noun)}."
            result.info = Info(self.info, notes=[*self.info.notes, kept])
        return result

    def best(self, top: int) -> Self:
        """What `--top` would have kept."""
        return self.sort(top=top)

    def write(self, path: str | PathLike[str], format: str | None = None) -> None:
        """Every row, best first, in the format that the suffix names."""
        self.write_files(Options(), OutputOptions(output=path, format=format))

    def write_files(self, options: Options, output: OutputOptions) -> None:
        for path, write in self.files(options, output):
            with files.replacing(path) as file:
                write(file)

    def files(
        self, options: Options, output: OutputOptions
    ) -> Iterator[tuple[Path, Callable[[BinaryIO], object]]]:
        """Each file that the options ask for, with what writes it."""
        if output.output:
            yield self._target(output.output), partial(self.dump, format=files.format_of(output))
        if saved := getattr(options, "save", None):
            yield (path := self._target(saved)), lambda file: file.write(self._saved(path))
        if plotted := getattr(options, "plot", None):
            from relmine.output.style import rendered

            yield (
                self._target(plotted),
                lambda file: file.write(rendered(self.plot(), Path(plotted).suffix.lower())),
            )

    def plot(self) -> Any:
        """An Altair chart, which a notebook displays."""
        from relmine.output import style

        return (
            style.styled(*self._chart())
            if len(self)
            else style.styled(style.nothing(f"No {self.noun} to draw."))
        )

    def dump(self, file: BinaryIO, format: str) -> None:
        if format == "table":
            file.writelines(f"{line}\n".encode() for line in self.lines())
        elif format == "html":
            file.write(self._page().encode())
        else:
            formats.WRITERS[format](self._best(), self.info, file)

    def lines(self, rows: int | None = None, width: int | None = None) -> Iterator[str]:
        """The result for a terminal, shortened to so many rows."""
        yield from terminal.table_lines(self._best(rows), width, self._sorted_by)
        if rows is not None and len(self) > rows:
            yield f"… {rows} of {counted(len(self), self.noun)} shown. --top 0 shows all; -o FILE saves all."

    def __repr__(self) -> str:
        table = terminal.table_lines(self._best(_REPR_ROWS), _REPR_WIDTH, self._sorted_by)
        return "\n".join([self._heading(), *(table if len(self) else ()), *self.info.notes])

    def _repr_html_(self) -> str:
        columns = terminal.display_columns(self._best(_REPR_ROWS), self._sorted_by)

        def row(tag: str, texts: Sequence[str]) -> str:
            sides = ("right" if is_figure else "left" for _, _, is_figure in columns)
            cells = (
                f'<{tag} style="text-align:{side}">{html.escape(text)}</{tag}>'
                for text, side in zip(texts, sides, strict=True)
            )
            return f"<tr>{''.join(cells)}</tr>"

        head = row("th", [heading for heading, _, _ in columns])
        body = "".join(row("td", texts) for texts in zip(*(cells for _, cells, _ in columns), strict=True))
        notes = "".join(f"<div><small>{html.escape(note)}</small></div>" for note in self.info.notes)
        table = f"<table><thead>{head}</thead><tbody>{body}</tbody></table>"
        return f'<div class="tex2jax_ignore mathjax_ignore"><p>{html.escape(self._heading())}</p>{table}{notes}</div>'

    def _target(self, path: str | PathLike[str]) -> Path:
        files.check_target(target := Path(path).expanduser(), self._sources)
        return target

    def _chart(self) -> tuple[Any, str, str]:
        """With its title and subtitle."""
        raise InputError("only rules, findings, correlations, trees and clusters can be plotted.")

    def _page(self) -> str:
        raise InputError("only a report is written as HTML. For a picture of this result, use --plot.")

    def _saved(self, path: Path) -> bytes:
        """What `--save` writes."""
        raise InputError("this result has nothing for --save to write.")

    def _heading(self) -> str:
        source = f" from {counted(self.info['baskets'], 'basket')}" if "baskets" in self.info else ""
        return (
            counted(len(self), self.noun)
            + source
            + (f"; the first {_REPR_ROWS}:" if len(self) > _REPR_ROWS else "")
        )

    @property
    def _fields(self) -> list[str]:
        return list(self._table.column_names)

    def _with_fields(self, text: str) -> pa.Table:
        """The table with whatever else this order or condition can name."""
        return self._table

    def _best(self, rows: int | None = None) -> pa.Table:
        if not self._unapplied:
            return self._table.slice(0, rows)
        return rows_taken(self._table, row_order(self._table, self._unapplied, rows))

    def _with(self, table: pa.Table) -> Self:
        result = copy(self)
        result._table = table
        return result


class Prose(Result):
    """A result that people read as text rather than as a table."""

    def __repr__(self) -> str:
        return "\n".join([*self.lines(width=_REPR_WIDTH), *self.info.notes])

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(repr(self))}</pre>"
