"""Files or sheets of one shape, whose names differ only in a number or a month, are one table."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

from relmine.sources.files import paths
from relmine.sources.files.table import Cells
from relmine.wording import listed

Group = tuple[str, list[Cells]]

_MONTHS = (
    "jan(uary?|vier|uari|eiro)?|ene(ro)?|gennaio|feb(ruary?|ruari|rero|braio)?|f[eé]v(rier|ereiro)?"
    "|mar(ch|s|zo|ço)?|m(ä|ae)rz?|maart|apr(ile?)?|avril|abr(il)?|ma[yi]o?|maggio|mei|jun([ei]|io|ho)?|juin|giugno"
    "|jul([yi]|io|ho)?|juillet|luglio|aug(ust(us)?)?|ao[uû]t|ago(sto)?|sept?(ember|embre|iembre)?|sett?embr[eo]"
    "|o[ck]t(ober|obre|ubre)?|ottobre|outubro|nov(ember|embr[eo]|iembre)?|d[eé][cz](ember|embr[eo])?|dici?embre"
)
_PERIOD = re.compile(rf"(?<![^\W\d_])(?:{_MONTHS}|(?:q|h|w|fy)(?=\d))(?![^\W\d_])|\d+", re.IGNORECASE)
# An export gains or loses a few columns over the years.
_LEAST_SHARED = 0.7


def grouped(parts: Sequence[Cells], source: Path, keeps_apart: Callable[[str], bool]) -> list[Group]:
    """Return each table's name and parts. A glob's files are one table if they all have one shape."""
    if paths.is_glob(source) and all(_alike(parts[0], part) for part in parts):
        return [(_tidy(re.sub(r"\[.*?\]|[*?]", " ", source.name.partition(".")[0])), list(parts))]
    series: dict[str, list[list[Cells]]] = defaultdict(list)
    for part in parts:
        name = part.target.name
        shapes = series[_series_name(name).casefold() if _PERIOD.search(_spaced(name)) else f"/{name}"]
        if same := next((group for group in shapes if _alike(group[0], part)), None):
            same.append(part)
        else:
            shapes.append([part])
    taken = {part.target.name.casefold() for part in parts}
    groups: list[Group] = []
    for group in (group for shapes in series.values() for group in shapes):
        names = {part.target.name for part in group}
        if len(names) == 1 or any(map(keeps_apart, names)):
            groups += [(part.target.name, [part]) for part in group]
            continue
        name = _series_name(group[0].target.name)
        while name.casefold() in taken:
            name += "_all"
        taken.add(name.casefold())
        groups.append((name, group))
    return groups


def left_apart(groups: Sequence[Group], keeps_apart: Callable[[str], bool]) -> list[str]:
    """Return a note for each set of tables that have the same columns, of which only one would be mined."""
    by_shape = defaultdict(list)
    for name, (first, *_) in groups:
        by_shape[frozenset(first.names)].append(name)
    return [
        f"{listed(names)} have the same columns, but are separate tables. A glob that matches only them makes them one."
        for names in by_shape.values()
        if len(names) > 1 and not any(map(keeps_apart, names))
    ]


def _series_name(name: str) -> str:
    return _tidy(_PERIOD.sub(" ", _spaced(name)))


def _spaced(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)


def _tidy(name: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", name)) or "data"


def _alike(first: Cells, second: Cells) -> bool:
    ours = set(first.names)
    theirs = set(second.names)
    same_kind = first.is_typed == second.is_typed and len(first.lists) == len(second.lists)
    return same_kind and len(ours & theirs) >= _LEAST_SHARED * len(ours | theirs)
