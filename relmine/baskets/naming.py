"""A user names products and attribute values in options, and these functions find them."""

from collections.abc import Iterable

from relmine.baskets import products
from relmine.baskets.baskets import Baskets
from relmine.baskets.choices import coarser_levels, level_with
from relmine.baskets.conditions import Conditions
from relmine.baskets.lines import Lines
from relmine.baskets.merchandise import catalogue_of
from relmine.caller import setting, settings
from relmine.errors import InputError, NotReadError
from relmine.infer import ranges
from relmine.wording import listed, suggestion


def with_attributes_of(lines: Lines, texts: Iterable[str]) -> Lines:
    """Add the attributes that the texts mention, such as `age` for `age=25-34`."""
    for name in dict.fromkeys(text.partition("=")[0] for text in texts if "=" in text):
        present = lines.model.attributes
        if lines.model.given.layout == "table" or name.casefold() in (
            each.name.casefold() for each in present
        ):
            continue
        try:
            lines = lines.with_attributes(*(each.text for each in present), name)
        except NotReadError:
            raise NotReadError.of_column(name) from None
        except InputError:
            # It may be a product with an equals sign in its name.
            continue
    return lines


def condition_named(conditions: Conditions, text: str, option: str) -> int:
    """Return the one item that the text means, or the union of the bins that a span such as `age=25-44` covers."""
    items = conditions.items
    found = items.find(text)
    if len(found) == 1:
        return found[0]
    if found:
        choices = listed((repr(items.labels[item]) for item in found), "or")
        raise InputError(f"{setting(option)} {text!r} could be {choices}. Say which.")
    name, _, value = text.partition("=")
    attributes = [n for n, own in enumerate(items.attributes) if own.casefold() == name.casefold()]
    hint = ""
    if attributes:
        own = items.values_of(attributes[0]).tolist()
        values = [items.keys[item] for item in own]
        if spanned := ranges.covered(value, values):
            return conditions.union(
                [own[place] for place in spanned], f"{items.attributes[attributes[0]]}={value}"
            )
        hint = f" {name} has the values {listed(values, most=12)}."
    elif not items.hierarchy and (level := level_with(conditions.baskets.lines, text)):
        hint = f" It is a value of {level}: add {settings(item=level)}."
    raise InputError(f"no basket holds {text!r}.{hint or near_matches(conditions.baskets, text)}")


def near_matches(baskets: Baskets, text: str) -> str:
    """Return a question that offers the items whose names are like the text, at this level or any other."""
    return suggestion(text, [*_names_of_all_levels(baskets.lines), *baskets.items.labels])


def check_sold(lines: Lines, text: str) -> None:
    """Refuse a product that no level has, before any work is spent on it."""
    model = lines.model
    if "=" in text or model.levels or level_with(lines, text):
        return
    if not products.matching(catalogue_of(lines, model.item, model.label), [text])[0]:
        raise InputError(f"no basket holds {text!r}.{suggestion(text, _names_of_all_levels(lines))}")


def _names_of_all_levels(lines: Lines) -> list[str]:
    model = lines.model
    if model.levels:
        return []
    levels = {model.item: model.label} | dict.fromkeys(coarser_levels(lines, model.item))
    return [name for item, label in levels.items() for _, name in catalogue_of(lines, item, label)]
