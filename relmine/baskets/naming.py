"""Finding the items and attribute values that a user names."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from relmine.baskets import products
from relmine.baskets.conditions import Conditions
from relmine.baskets.levels import level_with
from relmine.errors import InputError
from relmine.infer import ranges
from relmine.infer.build import build_model
from relmine.infer.model import Model
from relmine.wording import listed, pasteable, suggestion


def with_attributes_of(model: Model, texts: Iterable[str], offered: Sequence[str] = ()) -> Model:
    """The model with the offered attributes, and with `age` where a text reads `age=25-34`."""
    if offered:
        model = build_model(model.source, replace(model.asked, attributes=offered))
    for name in dict.fromkeys(text.partition("=")[0] for text in texts if "=" in text):
        if model.given.layout != "table" and all(
            name.casefold() != each.name.casefold() for each in model.attributes
        ):
            try:
                model = build_model(
                    model.source,
                    replace(model.asked, attributes=[*(each.text for each in model.attributes), name]),
                )
            except InputError:
                # It may be a product with an equals sign in its name.
                continue
    return model


def condition_named(conditions: Conditions, text: str, flag: str) -> int:
    search, vocabulary = conditions.search, conditions.search.vocabulary
    codes = products.find(text, vocabulary.spellings)
    if len(codes) == 1:
        return int(search.census.rank[codes[0]])
    if codes:
        raise InputError(
            f"{flag} {text!r} could be {listed((repr(vocabulary.labels[n]) for n in codes), 'or')}. Say which."
        )
    name, _, value = text.partition("=")
    own = [
        n
        for n in range(vocabulary.products.start)
        if vocabulary.labels[n].casefold().startswith(f"{name.casefold()}=")
    ]
    values = [str(vocabulary.keys[code]) for code in own]
    if spanned := ranges.covered(value, values):
        label = vocabulary.labels[own[0]][: len(name) + 1] + value
        return conditions.union([int(search.census.rank[own[index]]) for index in spanned], label)
    hint = (
        f" {name} has the values {listed(values, most=12)}." if own else suggestion(text, vocabulary.labels)
    )
    if not own and vocabulary.parents is None and (level := level_with(search.baskets.lines, text)):
        hint = f" It is a value of {level}: add {pasteable('--item', level)}."
    raise InputError(f"{flag}: no basket holds {text!r}.{hint}")
