"""An explanation is shown as a verdict, counts, measures, breakdowns and SQL."""

from collections.abc import Iterator, Mapping
from typing import Any

from relmine.output.terminal import rule_text
from relmine.output.text import harmless, wrapped
from relmine.wording import percent

_MOST_VALUES, _MOST_LAUNCHES = 24, 5

# Under this many baskets, a breakdown is noise.
_FEWEST_BROKEN_DOWN = 10


def explanation_lines(row: Mapping[str, Any], info: Mapping[str, Any], width: int | None) -> Iterator[str]:
    yield from wrapped(rule_text(row), width)
    yield ""
    yield from wrapped(info["verdict"], width)
    both, left, right, total = row["count"], info["left_count"], info["right_count"], info["baskets"]
    yield f"\n{'Baskets':<18}{'right side':>12}{'without it':>12}{'all':>12}"
    for name, (yes, every) in {
        "left side": (both, left),
        "without it": (right - both, total - left),
        "all": (right, total),
    }.items():
        yield f"  {name:<16}{yes:>12,}{every - yes:>12,}{every:>12,}"
    yield "\nMeasures"
    figures = [(name, value) for name, value in row.items() if not isinstance(value, list | str)]
    cells = [f"{name:<24}{'-' if value is None else _measure(value):>10}" for name, value in figures]
    half = (len(cells) + 1) // 2
    yield from ("  " + "     ".join(cells[index::half]) for index in range(half))
    for name, parts in info["breakdown"].items() if both >= _FEWEST_BROKEN_DOWN else ():
        yield f"\nConfidence by {harmless(name)}"
        shown = parts[-_MOST_VALUES:] if name == "month" else parts[:_MOST_VALUES]
        room, best = max(len(harmless(p["value"])) for p in shown), max(p["confidence"] for p in shown) or 1
        for part in shown:
            figures_text = f"{percent(part['confidence']):>6} of {part['left_count']:<9,}"
            yield f"  {harmless(part['value']):<{room}}  {figures_text} {'█' * round(20 * part['confidence'] / best)}".rstrip()
        if len(parts) > len(shown):
            yield f"  … and {len(parts) - len(shown):,} more in --format json"
    yield "\nSQL"
    yield harmless(info["sql"], keep_lines=True) + ";"


def _measure(value: float) -> str:
    return f"{value:,.0f}" if isinstance(value, int) or 1000 <= abs(value) < 1e9 else f"{value:.4g}"
