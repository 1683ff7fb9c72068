"""This is the result of `inspect`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Self

import pyarrow as pa

from relmine.arrays import text_to_arrow
from relmine.commands.inspect.text import inspection_lines, inspection_rows
from relmine.options.toml import model_toml
from relmine.output.result import Info, Prose


class Inspection(Prose):
    """What was found out is in `info`, and the rows give it in words."""

    @classmethod
    def of(cls, info: Info) -> Self:
        columns = map(text_to_arrow, zip(*inspection_rows(info), strict=True))
        return cls(pa.table(list(columns), names=["section", "name", "value"]), info)

    def lines(self, rows: int | None = None, width: int | None = None) -> Iterator[str]:
        return inspection_lines(self.info, width)

    def _saved(self, path: Path) -> bytes:
        return model_toml(self.info.model, path, [each["option"] for each in self.info.attributes])
