"""These sentences say who is on a list, how the ranking fared in its test, and what a campaign did."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date, timedelta
from typing import Any

from relmine.caller import settings
from relmine.wording import counted, day_text, money, percent

Figures = Mapping[str, Any]

_AGAINST_ACTIVE = {
    "better": "The ranking did clearly better than choosing the most active customers.",
    "unclear": "The ranking beat chance, but was not clearly better than choosing the most active customers.",
    "worse": "Choosing the most active customers did clearly better than the ranking.",
}


def iso_day(day: int) -> str:
    """Spell a day since 1970 as in `2025-05-03`."""
    return (date(1970, 1, 1) + timedelta(day)).isoformat()


def spelled_day(day: int) -> str:
    """Spell a day since 1970 as in `3 May 2025`."""
    return day_text(iso_day(day))


def list_sentence(info: Figures, since: str | date | None) -> str:
    """Say who is listed. Orders before `since` were not read, so a "new" customer may have bought it then."""
    about = info["about"]
    unbought = f"have not bought {about} since {since}. Earlier orders were not read, so some may have bought it then"
    whom = {
        "new": unbought if since else f"have never bought {about}",
        "lapsed": f"have bought {about}, but not in the data's last {info['period_days']} days",
        "any": f"are ranked for {about}, whether or not they have bought it",
    }[info["who"]]
    text = f"{info['eligible']:,} of {counted(info['customers'], 'known customer')} {whom}."
    if not info["eligible"]:
        return f"{text} {settings(who='any')} lists everyone."
    if info["listed"] < info["eligible"]:
        text += f" The list has the best {info['listed']:,}."
    if info["held_out"]:
        text += f" Contact {info['listed'] - info['held_out']:,}, and leave the holdout of {info['held_out']:,} alone."
    return text


def backtest_sentences(test: Figures) -> list[str]:
    if "why_not" in test:
        return [f"The ranking is untested: {test['why_not']}."]

    def outcome(group: Figures, verb: str = "") -> str:
        spent = "" if group["revenue"] is None else f" and spent {money(group['revenue'])} on it"
        return f"{group['buyers']:,} ({percent(group['buyers'] / group['customers'])}) {verb}{spent}"

    best = test["best"]
    verdict = _AGAINST_ACTIVE[test["against_active"]]
    if not test["beats_chance"] and test["against_active"] != "worse":
        verdict = "The ranking was not clearly better than choosing at random, so do not rely on its order."
    return [
        f"Backtest: a list made on {day_text(test['since'])} would have had "
        f"{counted(best['customers'], 'customer')} in its best tenth. In the next {test['days']} days, "
        f"{outcome(best, 'of them bought it')}. That is {best['lift']:.1f} times the rate of "
        f"all {test['all']['customers']:,}. Of the most active tenth, {outcome(test['active'], 'bought it')}.",
        verdict,
    ]


def campaign_heading(info: Figures) -> str:
    return f"Purchases of {info['about']} from {day_text(info['since'])} to {day_text(info['last_day'])}"


def campaign_cells(groups: Sequence[Figures]) -> Iterator[list[str]]:
    yield ["group", "customers", "buyers", "rate", "revenue", "per customer"]
    for row in groups:
        amounts = (
            "-" if row[name] is None else money(row[name]) for name in ("revenue", "revenue_per_customer")
        )
        yield [row["group"], f"{row['customers']:,}", f"{row['buyers']:,}", f"{row['rate']:.1%}", *amounts]


def campaign_sentences(contact: Figures) -> list[str]:
    """Say what the contact group's row shows: the differences, their intervals, and whether they could be chance."""
    size = contact["customers"]
    rate, rate_low, rate_high = (contact[f"rate_{part}"] for part in ("difference", "low", "high"))
    sentences = [
        f"{_verdict(rate_low, rate_high, 'the number of buyers')} The share who bought differs by "
        f"{100 * rate:+.1f} points (95% interval {100 * rate_low:+.1f} to {100 * rate_high:+.1f}), which is "
        f"{size * rate:+,.0f} buyers ({size * rate_low:+,.0f} to {size * rate_high:+,.0f}) among the {size:,} contacted."
    ]
    if contact["revenue_difference"] is not None:
        gaps = [contact[f"revenue_{part}"] for part in ("difference", "low", "high")]
        each, low, high = (_signed(gap) for gap in gaps)
        total, total_low, total_high = (_signed(size * gap) for gap in gaps)
        sentences.append(
            f"{_verdict(gaps[1], gaps[2], 'revenue')} Per customer it differs by {each} (95% interval {low} to {high}), "
            f"which is {total} in all ({total_low} to {total_high})."
        )
    return sentences


def _verdict(low: float, high: float, what: str) -> str:
    if low <= 0 <= high:
        return f"There is no clear effect on {what}."
    return f"The campaign {'raised' if low > 0 else 'lowered'} {what}."


def _signed(amount: float) -> str:
    return f"{'+' if amount >= 0 else ''}{money(amount)}"
