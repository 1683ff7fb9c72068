"""A command returns a table of rows, together with what is needed to repeat the run."""

import html
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from copy import copy
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, NamedTuple, Self

import numpy as np
import pyarrow as pa

from relmine.arrays import rows_taken, to_arrow
from relmine.caller import setting, settings
from relmine.deferred import deferred
from relmine.errors import InputError
from relmine.options.output import OutputOptions
from relmine.options.types import user_path
from relmine.output import files, formats, terminal
from relmine.output.order import SortKey, parse_order, row_order
from relmine.output.selection import meeting
from relmine.wording import counted

if TYPE_CHECKING:
    import pandas as pd
else:
    pd = deferred("pandas")
style = deferred("relmine.output.style")
tables = deferred("relmine.output.tables")

_SETTINGS = {"source", "model", "settings", "notes", "command", "sql", "features_sql", "summary"}
_REPR_ROWS = 10
_REPR_WIDTH = 100


class Titled(NamedTuple):
    chart: Any
    title: str
    subtitle: str


class Info(dict[str, Any]):
    """These are the facts about a result, such as its model and notes. `info.baskets` is `info["baskets"]`."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(f"info has no {name!r}; it has {', '.join(self)}")
        return self[name]


class Result:
    """A result holds a command's rows. It iterates as dicts, and DuckDB and Polars can read it directly.

    Attributes
    ----------
    info
        What is needed to repeat the run, such as the model, the thresholds and the notes.
    """

    noun = "row"
    best_first: tuple[SortKey, ...] = ()
    """People see the rows in this order. The table itself stays as it was mined until it is sorted."""
    changes: pa.Table | None = None
    """In a job, this is the comparison with an earlier run."""
    sources: Sequence[Path] = ()
    """No output may replace these files, which the result was read from."""
    has_top = False
    """The command that gave this result has the option `top`."""

    def __init__(self, table: pa.Table, info: Info, identity: Callable[[str], str] = str) -> None:
        """`identity` maps an item's label to what stays the same for it from run to run."""
        self.info = Info(info, kind=type(self).__name__)
        self.identity = identity
        self._table = table
        self._unapplied = self.best_first
        self._sorted_by: Sequence[str] = ()

    def __len__(self) -> int:
        return int(self._table.num_rows)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        for batch in self._table.to_batches(1 << 14):
            yield from batch.to_pylist()

    def __getitem__(self, rows: int | slice) -> Any:
        """Return a row as a dict, or some rows as a result, in the order that the repr shows."""
        places = range(len(self))[rows]
        if isinstance(places, int):
            return self._best(places + 1).slice(places).to_pylist()[0]
        result = self._with(rows_taken(self._best(max(places, default=0) + 1), np.array(places, np.int64)))
        result._unapplied = ()
        return result

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._table.__arrow_c_stream__(requested_schema)

    def to_arrow(self) -> pa.Table:
        """Return the rows as an Arrow table, in the order in which they were mined unless they have been sorted."""
        return self._table

    def to_pandas(self) -> "pd.DataFrame":
        """Return the rows as a DataFrame, in which lists of names are Python lists."""
        columns = {
            name: pd.Series(formats.python_values(column), dtype=object)
            if pa.types.is_nested(column.type)
            else column.to_pandas()
            for name, column in zip(self._table.column_names, self._table.columns, strict=True)
        }
        return pd.DataFrame(columns, copy=False)

    def filter(self, condition: str) -> Self:
        """Return the rows that meet a condition.

        Parameters
        ----------
        condition
            SQL on the fields, such as `"conviction > 1.2 AND 'beer' IN consequent"`.
        """
        return self._with(
            self._table.filter(to_arrow(meeting(self._with_fields(condition), condition, self._fields)))
        )

    def sort(self, by: str | None = None, top: int | None = None) -> Self:
        """Return the rows in order.

        Parameters
        ----------
        by
            Fields to sort by, as in `"confidence,count"` or `"lift:asc"`: figures highest first, and names
            from A. The default is best first.
        top
            Keep only this many rows.
        """
        keys = self._with_fields(by or "")
        order = parse_order(by, keys) if by else ()
        rows = row_order(keys, (*order, *self._unapplied), top or None)
        result = self._with(self._table.take(to_arrow(rows)))
        result._unapplied = ()
        result._sorted_by = [key.field for key in order] or self._sorted_by
        if len(result) < len(self):
            kept = f"Kept the first {len(result):,} of {counted(len(self), self.noun)}."
            result.info = Info(self.info, notes=[*self.info.notes, kept])
        return result

    def best(self, top: int) -> Self:
        """Return the rows that the command's `top` option would have kept."""
        return self.sort(top=top)

    def conceal(self, hidden: Callable[[Any], Any]) -> None:
        """Pass all that repeats the run's settings through `hidden`, which takes secrets out of it."""
        for name in self.info.keys() & _SETTINGS:
            self.info[name] = hidden(self.info[name])

    def write(self, path: str | PathLike[str], format: str | None = None) -> None:
        """Write every row to a file, best first.

        Parameters
        ----------
        path
            The file, which appears whole or not at all.
        format
            table, json, csv, parquet, markdown or xlsx; html for a report. The default follows the suffix.
        """
        self.write_files(OutputOptions.of({"output": path, "format": format}))

    def into(self, database: str | PathLike[str], table: str) -> None:
        """Write every row into a table of a database, which readers see change in one step.

        Parameters
        ----------
        database
            A PostgreSQL or MySQL URL, or a DuckDB or SQLite file, which is created if it is missing.
        table
            The table, as `name` or `schema.name`. Only one that relmine made is replaced.
        """
        self.write_files(OutputOptions.of({"into": database, "into_table": table}))

    def write_files(self, options: OutputOptions) -> None:
        with tables.replacing([(options, self.in_order())]) if options.into else nullcontext():
            for path, write in self.files(options):
                with files.replacing(path) as file:
                    write(file)

    def in_order(self) -> pa.Table:
        """Return every row as an Arrow table, best first."""
        return self._best()

    def files(self, options: OutputOptions) -> Iterator[tuple[Path, Callable[[BinaryIO], object]]]:
        """Yield each file that the options ask for, with the function that writes it."""
        if options.output:
            yield self._target(options.output), partial(self.dump, format=files.format_of(options))
        if saved := getattr(options, "save", None):
            path = self._target(saved)
            yield path, lambda file: file.write(self._saved(path))
        if plotted := getattr(options, "plot", None):
            suffix = Path(plotted).suffix.lower()
            yield self._target(plotted), lambda file: file.write(style.rendered(self.plot(), suffix))

    def plot(self) -> Any:
        """Return an Altair chart of the result, which a notebook displays."""
        if not len(self):
            return style.styled(style.nothing(f"No {self.noun} to draw."))
        return style.styled(*self._chart())

    def dump(self, file: BinaryIO, format: str) -> None:
        if format == "table":
            file.writelines(f"{line}\n".encode() for line in self.lines())
        elif format == "html":
            file.write(self._page().encode())
        else:
            formats.WRITERS[format](self._best(), self.info, file)

    def lines(self, rows: int | None = None, width: int | None = None) -> Iterator[str]:
        """Yield the result as lines for a terminal, shortened to so many rows."""
        yield from terminal.table_lines(self._best(rows), width, self._sorted_by)
        if rows is not None and len(self) > rows:
            shown = f"{rows} of {counted(len(self), self.noun)} shown"
            showing = f"{settings(top=0)} shows all; " if self.has_top else ""
            yield f"… {shown}. {showing}{settings(output='FILE')} saves all."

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
        files.check_target(target := user_path(path), self.sources)
        return target

    def _chart(self) -> Titled:
        raise InputError("only rules, findings, correlations, trees and clusters can be plotted.")

    def _page(self) -> str:
        raise InputError(
            f"only a report is written as HTML. For a picture of this result, use {setting('plot')}."
        )

    def _saved(self, path: Path) -> bytes:
        """Return what the `save` option writes to this path."""
        raise InputError("this result has nothing to save.")

    def _heading(self) -> str:
        heading = counted(len(self), self.noun)
        if "baskets" in self.info:
            heading += f" from {counted(self.info.baskets, 'basket')}"
        return f"{heading}; the first {_REPR_ROWS}:" if len(self) > _REPR_ROWS else heading

    @property
    def _fields(self) -> list[str]:
        return list(self._table.column_names)

    def _with_fields(self, text: str) -> pa.Table:
        """Return the table with whatever else this order or condition names."""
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
    """People read this kind of result as text rather than as a table."""

    def __repr__(self) -> str:
        return "\n".join([*self.lines(width=_REPR_WIDTH), *self.info.notes])

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(repr(self))}</pre>"
