"""What stays the same for an item from run to run, whatever it is called and however it is numbered."""

from dataclasses import dataclass
from functools import cached_property

from relmine.baskets.vocabulary import Vocabulary
from relmine.infer.bins import spelled
from relmine.infer.ranges import parse_range
from relmine.infer.spelling import fold


@dataclass
class Identities:
    """A product is its key, and a bin is its edges."""

    vocabulary: Vocabulary
    is_folded: bool
    binned: frozenset[str]

    @cached_property
    def by_code(self) -> list[str]:
        keys = (str(key) for key in self.vocabulary.catalogue[0].to_pylist())
        values = map(self._of_value, self.vocabulary.labels[: self.vocabulary.products.start])
        return [*values, *(f"item:{fold(key) if self.is_folded else key}" for key in keys)]

    def __call__(self, label: str) -> str:
        return self._by_label.get(label) or self._of_value(label)

    @cached_property
    def _by_label(self) -> dict[str, str]:
        return dict(zip(self.vocabulary.labels, self.by_code, strict=True))

    def _of_value(self, label: str) -> str:
        """`25-34` becomes `25-<35` once a fraction turns up in the data, so both are given as the latter."""
        name, _, value = label.partition("=")
        span = parse_range(value) if name in self.binned and value[0] != "<" and value[-1] != "+" else None
        return f"value:{name}={spelled(span.low)} to <{spelled(span.high)}" if span else f"value:{label}"
