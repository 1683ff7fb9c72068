"""These sentences and lines say what follows what, what is bought again, and what brings a customer back."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from relmine.output.layout import aligned
from relmine.output.text import wrapped
from relmine.significance.sentences import times
from relmine.wording import counted, percent

Row = Mapping[str, Any]


def sequel_sentence(row: Row) -> str:
    window = f"within {_days(row['within_days'])}"
    span = f"on the very next visit ({window})" if row["next_visit"] else window
    return (
        f"Buying {row['antecedent'][0]} was followed by {row['consequent'][0]} {span} {row['count']:,} times, "
        f"and preceded by it {counted(row['count_before'], 'time')}. Allowing for the calendar and basket "
        f"sizes, it is {times(row['adjusted_lift'])} times as likely after as before. "
        f"The typical gap is {_days(row['median_days'])}."
    )


def repeat_sentence(row: Row) -> str:
    customers = counted(row["customers"], "customer")
    if row["repeat_rate"] is None:
        text = (
            f"Of the {customers} who bought {row['item']}, {row['repeaters']:,} bought it again so far. "
            f"Too few have had {_days(row['within_days'])} to give a rate."
        )
    else:
        text = (
            f"Of the {customers} who bought {row['item']}, an estimated {percent(row['repeat_rate'])} "
            f"buy it again within {_days(row['within_days'])}."
        )
    if row["cycle_days"] is None:
        return text
    return f"{text} Allowing for repeats still to come, the typical gap is about {_days(row['cycle_days'])}."


def opener_sentence(row: Row) -> str:
    return (
        f"Of {row['customers']:,} new customers with {row['item']} in their first order, "
        f"{percent(row['return_rate'])} ordered again within {_days(row['within_days'])}, where "
        f"{percent(row['return_rate'] / row['adjusted_lift'])} would be expected from the order's size and date."
    )


def new_customers_sentence(figures: Row) -> str:
    """Say how many new customers came back, and who does not count as one."""
    window = _days(figures["within_days"])
    text = f"No new customer has been watched for {window}."
    if figures["customers"]:
        share = percent(figures["returned"] / figures["customers"])
        text = f"Of {counted(figures['customers'], 'new customer')}, {share} ordered again within {window}."
    if figures["early"]:
        text += (
            f" That leaves out {figures['early']:,} first seen in the data's first {_days(figures['opening_days'])}, "
            "who may have bought before it begins; so may some who count as new."
        )
    if figures["recent"]:
        text += f" Another {figures['recent']:,} came too lately to tell."
    return text


def sequel_lines(sequels: Iterable[Row], width: int | None) -> Iterator[str]:
    for row in sequels:
        yield from wrapped(f"{row['antecedent'][0]}, then {row['consequent'][0]}", width, "  ")
        yield from wrapped(row["sentence"], width, "    ")


def repeat_lines(repeats: list[Row], width: int | None) -> Iterator[str]:
    if len(repeats) < 2:
        return sentence_lines((row["sentence"] for row in repeats), width)
    cells = [["product", "customers", f"again within {_days(repeats[0]['within_days'])}", "typical gap"]]
    for row in repeats:
        rate = "-" if row["repeat_rate"] is None else percent(row["repeat_rate"])
        cycle = "-" if row["cycle_days"] is None else _days(row["cycle_days"])
        cells.append([row["item"], f"{row['customers']:,}", rate, cycle])
    return aligned(cells, "<>>>", width=width)


def sentence_lines(sentences: Iterable[str], width: int | None) -> Iterator[str]:
    for sentence in sentences:
        yield from wrapped(sentence, width, "  ")


def _days(days: float) -> str:
    return counted(round(days), "day")
