"""Every role is filled in one way: each candidate collects points from clues, and the most points win."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

from relmine.errors import InputError
from relmine.infer import names
from relmine.wording import listed

T = TypeVar("T")

# A candidate with fewer points does not get the role, even if it is the only one.
ENOUGH = 3.0
# Candidates that differ by less are equally likely.
TIE = 0.01
_MOST_CHOICES = 8


class Clue(NamedTuple):
    """A clue is one fact that speaks for a candidate or, with negative points, against it."""

    points: float
    reason: str


@dataclass(frozen=True)
class Naming:
    """A naming says what each word of a name is worth for one role.

    The best of the `heads` counts, and every one of the `modifiers`. Any other word costs `unknown`, or
    `foreign` if the vocabulary knows it as something else.
    """

    heads: Mapping[str, float]
    modifiers: Mapping[str, float]
    unknown: float = -1.0
    foreign: float = -6.0

    def points(self, name: str) -> float:
        found = set(names.meanings(name))
        head = max((self.heads[word] for word in found & self.heads.keys()), default=0.0)
        return head + sum(map(self._worth, found - self.heads.keys()))

    def fits(self, name: str) -> bool:
        """Tell whether the name holds a head, and is worth something for all its other words."""
        return not self.heads.keys().isdisjoint(names.meanings(name)) and self.points(name) > 0

    def clue(self, name: str) -> Clue:
        points = self.points(name)
        return Clue(points, "its name fits" if points > 0 else "its name says little")

    def _worth(self, word: str) -> float:
        is_foreign = word in names.KNOWN or word.isdigit()
        return self.modifiers.get(word, self.foreign if is_foreign else self.unknown)


@dataclass(frozen=True)
class Candidate(Generic[T]):
    value: T
    text: str
    clues: tuple[Clue, ...]

    @classmethod
    def of(cls, value: T, text: str, clues: Iterable[Clue]) -> "Candidate[T]":
        return cls(value, text, tuple(clue for clue in clues if clue.points))

    @property
    def score(self) -> float:
        return round(sum(clue.points for clue in self.clues), 2)

    @property
    def reasons(self) -> str:
        """Say what speaks for the candidate and what against it, the weightiest first."""
        ordered = sorted(self.clues, key=lambda clue: -abs(clue.points))
        pros = listed(clue.reason for clue in ordered if clue.points > 0)
        cons = listed(clue.reason for clue in ordered if clue.points < 0)
        return ", but ".join(filter(None, (pros, cons)))


@dataclass(frozen=True)
class Ranking(Generic[T]):
    """These are the candidates for one role, the likeliest first."""

    candidates: tuple[Candidate[T], ...]

    @classmethod
    def of(cls, candidates: Iterable[Candidate[T]]) -> "Ranking[T]":
        return cls(tuple(sorted(candidates, key=lambda candidate: -candidate.score)))

    @property
    def best(self) -> Candidate[T] | None:
        return next((each for each in self.candidates[:1] if each.score >= ENOUGH), None)

    def rivals(self, margin: float, alike: Callable[[T, T], bool] = lambda *_: False) -> list[Candidate[T]]:
        """List the candidates that trail the best by less than the margin, unless they are `alike` to it."""
        best = self.candidates[0]
        close = (each for each in self.candidates[1:] if best.score - each.score < margin)
        return [each for each in close if each.score >= ENOUGH and not alike(best.value, each.value)]


def ask(question: str, choices: Iterable[str]) -> InputError:
    lines = list(dict.fromkeys(choices))
    if len(lines) > _MOST_CHOICES:
        lines[_MOST_CHOICES:] = [f"… and {len(lines) - _MOST_CHOICES} more"]
    return InputError(question + "".join(f"\n  {choice}" for choice in lines))
