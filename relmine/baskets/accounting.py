"""Every line is accounted for: it counts, or a note says why it does not."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import sqlalchemy as sa

from relmine.baskets.lines import Filter, Lines, fields_of, remembered, row_filters
from relmine.baskets.merging import can_merge, merged
from relmine.caller import settings
from relmine.infer.links import Link
from relmine.infer.names import Role
from relmine.notes import Routine, routine_if_few
from relmine.sources import functions as fn
from relmine.wording import counted, listed


class Account(NamedTuple):
    """This many lines count. `left_out` has a note for each filter that met others, and `gaps` for what those that count lack."""

    lines: int
    left_out: list[str]
    gaps: list[str]
    unasked: int
    """This many lines are left out for what they are, and not by the user's choice."""
    lacking: dict[str, int]
    """So many of the lines that count lack something. A key completes "12 lines …"."""

    @property
    def notes(self) -> list[str]:
        return self.left_out + self.gaps


@remembered
def account_of(lines: Lines) -> Account:
    """Count the lines that each filter leaves out, and the links that lead nowhere."""
    model = lines.model
    links = model.scope.links_for([*model.shown, *fields_of(row_filters(model)), *fields_of(lines.filters)])
    # A table that the pass over all lines need not join is quicker to check on merged lines.
    needed = model.scope.links_for([model.item, *fields_of(lines.filters)])
    in_pass = needed if can_merge(lines) and not lines.copy else links
    with lines.database.observer.aside():
        fates = _fates(lines, in_pass)
        kept, with_item, *missing = fates.pop(len(lines.filters), [0] * (2 + len(in_pass)))
        orphans = dict(zip(in_pass, missing, strict=True))
        orphans |= orphans_of(lines, [link for link in links if link not in orphans])
        failed = [(lines.filters[place], counts[0]) for place, counts in sorted(fates.items())]
        unasked = sum(count for cause, count in failed if not cause.is_asked)
        left_out = list(lines.remarks)
        if held_back := [each.reason for each in lines.filters if each.is_on_server]:
            note = f"The database left out the lines {listed(held_back)}."
            left_out.append(Routine(note) if kept else note)
        left_out += [
            _left_out_note(lines, cause, count, kept + unasked)
            for cause, count in failed
            if not cause.is_on_server
        ]
    lacking = {f"have no row in {link.parent.full_name}": orphans[link] for link in links}
    notes = [_graded_gap_note(link, orphans[link], kept) for link in links if orphans[link]]
    if nameless := kept - with_item:
        noun = "line" if model.given.layout == "lines" else "row"
        note = f"No item on {counted(nameless, noun)}; such a basket still counts."
        notes.append(routine_if_few(note, nameless, kept))
    return Account(kept, left_out, notes, unasked, lacking | {"have no item": nameless})


def orphans_of(lines: Lines, links: Sequence[Link]) -> dict[Link, int]:
    """Count the lines for which each link leads to no row."""
    model = lines.model
    # Merged lines are few only if the links all start from one key.
    by_start = defaultdict(list)
    for link in links:
        by_start[model.scope.routes[link.parent].path[0]].append(link)
    found: dict[Link, int] = {}
    for own in by_start.values():
        gaps = {f"gap_{n}": model.extras.gap(link) for n, link in enumerate(own)}
        rows = merged(lines, "linked_lines", **gaps)
        query = sa.select(*(fn.total(rows.c[name] * rows.c.lines) for name in gaps))
        [counts] = lines.database.rows(query, "Look for links that lead nowhere")
        found.update(zip(own, counts, strict=True))
    return found


def gap_note(link: Link, lines: int) -> str:
    return f"{link.parent.full_name} has no row for the {listed(link.columns)} of {counted(lines, 'line')}."


def _fates(lines: Lines, links: Sequence[Link]) -> dict[int, list[int]]:
    """Count all lines, those with an item, and each link's orphans, by the first filter that they fail.

    The lines that pass every filter come last.
    """
    model = lines.model
    # A field that cannot be read stops the command before any line is counted.
    lines.joined(map(lines.value, model.shown))
    fields = list(map(lines.value, [model.item, *map(model.extras.gap, links)]))
    failures = [
        (sa.not_(sa.func.coalesce(each.keeps, sa.false())), n) for n, each in enumerate(lines.filters)
    ]
    fate = sa.case(*failures, else_=len(failures)) if failures else sa.literal(0)
    cells = (field.sql.label(f"cell_{n}") for n, field in enumerate(fields))
    every_line = sa.select(fate.label("fate"), *cells).select_from(lines.joined(fields))
    fates = lines.database.step(every_line, "fates")
    query = sa.select(fates.c.fate, sa.func.count(), *map(sa.func.count, fates.c[1:])).group_by(fates.c.fate)
    return {place: counts for place, *counts in lines.database.rows(query, "Account for every line")}


def _left_out_note(lines: Lines, cause: Filter, count: int, all_lines: int) -> str:
    which = cause.reason
    if cause.unwanted is not None:
        listing = sa.select(sa.func.count()).select_from(cause.unwanted)
        [(baskets,)] = lines.database.rows(listing, "Count the baskets")
        which = f"in {counted(baskets, 'basket')} {which}"
    way_back = f" {settings(keep_all_lines=True)} keeps them." if cause.is_default else ""
    note = f"Left out {counted(count, 'line')} {which}.{way_back}"
    # The user's own filter is no news, unless it leaves nothing.
    return Routine(note) if cause.is_asked and all_lines else routine_if_few(note, count, all_lines)


def _graded_gap_note(link: Link, count: int, all_lines: int) -> str:
    """Many customers lack a profile, which only limits what can be said about segments."""
    note = gap_note(link, count)
    if link.role is Role.CUSTOMER and count < all_lines:
        return Routine(note)
    return routine_if_few(note, count, all_lines)
