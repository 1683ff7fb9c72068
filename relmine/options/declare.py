"""A group of options is a dataclass, whose annotations say which values each option accepts."""

import inspect
import textwrap
from collections.abc import Callable, Mapping
from dataclasses import Field, dataclass, field, fields
from functools import cache, wraps
from typing import Any, Concatenate, ParamSpec, Self, TypeVar, cast, get_type_hints

from relmine.caller import flag, setting
from relmine.deferred import deferred
from relmine.errors import InputError
from relmine.wording import listed, suggestion

pydantic = deferred("pydantic")

Keywords = ParamSpec("Keywords")
First = TypeVar("First")
Declared = TypeVar("Declared", bound="Options")
Returned = TypeVar("Returned")


def option(default: Any, metavar: str, help: str, *, short: str = "", or_several: bool = False) -> Any:
    """Declare a field of an `Options` class.

    A default of False makes a switch, and one of `()` a repeatable option. With `or_several` the
    option is repeatable too, but a single value is not put into a list.
    """
    is_repeatable = default == () or or_several
    described = {"metavar": metavar, "help": help, "short": short, "is_repeatable": is_repeatable}
    return field(default=default, metadata=described)


@dataclass(frozen=True, kw_only=True)
class Options:
    """This is the base of every group of options. `of` checks what a user gave; the constructor does not."""

    def __init_subclass__(cls) -> None:
        """Refuse an option with the name of a method or property, since one would silently hide the other."""
        options = {name for ancestor in cls.__mro__ for name in inspect.get_annotations(ancestor)}
        for ancestor in cls.__mro__:
            for name in options & (vars(ancestor).keys() - inspect.get_annotations(ancestor).keys()):
                raise TypeError(f"{cls.__name__}'s option {name!r} clashes with {ancestor.__name__}.{name}")

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> Self:
        """Check the values and return them as options. None stands for an option's default."""
        known = cls.spellings()
        checked = {}
        for name, value in values.items():
            if name not in known:
                names = [declared.name for declared in fields(cls)]
                raise InputError(f"there is no option {name!r}.{suggestion(name, names)}")
            if value is not None:
                checked[known[name].name] = _checked(known[name], value)
        options = cls(**checked)
        options.check_together()
        return options

    @classmethod
    def declared(cls) -> list[Field[Any]]:
        """Return the fields, with the class's own before those that it inherits."""
        order = [name for ancestor in cls.__mro__ for name in inspect.get_annotations(ancestor)]
        return sorted(fields(cls), key=lambda declared: order.index(declared.name))

    @classmethod
    def spellings(cls) -> dict[str, Field[Any]]:
        """Map each accepted name to its field. A repeatable option also answers to its flag and its plural."""
        known = {}
        for declared in fields(cls):
            if declared.metadata["is_repeatable"]:
                word = flag(declared.name).removeprefix("--").replace("-", "_")
                known[word] = known[word.removesuffix("s") + "s"] = declared
        return known | {declared.name: declared for declared in fields(cls)}

    def check_together(self) -> None:
        """Raise InputError for values that are right one by one but not as a whole."""

    def given(self) -> dict[str, Any]:
        """Return the values that differ from their defaults."""
        given = {}
        for declared in fields(self):
            value = getattr(self, declared.name)
            if value is not None and (declared.default is None or value not in (declared.default, [])):
                given[declared.name] = list(value) if isinstance(value, tuple) else value
        return given


def takes(
    declared: Callable[Keywords, Declared],
) -> Callable[[Callable[[First, Declared], Returned]], Callable[Concatenate[First, Keywords], Returned]]:
    """Let a function of one options object be called with that class's fields as keywords.

    The function gets their signature, and its docstring a section that describes them.
    """
    group = cast(type[Declared], declared)

    def decorate(function: Callable[[First, Declared], Returned]) -> Any:
        @wraps(function)
        def call(first: First, /, *unnamed: Any, **keywords: Any) -> Returned:
            if unnamed:
                names = listed((each.name for each in group.declared()), "or", most=4)
                raise TypeError(f"{function.__name__}() takes its options by name, such as {names}")
            return function(first, group.of(keywords))

        own = inspect.signature(function)
        first = next(iter(own.parameters.values()))
        call.__signature__ = own.replace(parameters=[first, *_parameters(group)])  # type: ignore[attr-defined]
        call.__doc__ = _documented(inspect.getdoc(function) or "", group)
        return call

    return decorate


def _parameters(group: type[Options]) -> list[inspect.Parameter]:
    types = get_type_hints(group)
    kind = inspect.Parameter.KEYWORD_ONLY
    return [
        inspect.Parameter(each.name, kind, default=each.default, annotation=types[each.name])
        for each in group.declared()
    ]


def _documented(summary: str, group: type[Options]) -> str:
    """Add the options to a docstring, in NumPy's format."""
    lines = [summary] if "Parameters\n---" in summary else [summary, "", "Parameters", "----------"]
    for declared in group.declared():
        lines += [declared.name, textwrap.indent(textwrap.fill(declared.metadata["help"], 76), "    ")]
    return "\n".join(lines)


def _checked(declared: Field[Any], given: Any) -> Any:
    if not declared.metadata["is_repeatable"]:
        return _validated(declared, given, given)
    if isinstance(given, Mapping):
        given = [f"{key}={_joined(value)}" for key, value in given.items()]
    values = given if isinstance(given, list | tuple | set | frozenset) else [given]
    checked = tuple(dict.fromkeys(_validated(declared, [value], value)[0] for value in values))
    if declared.default is None and len(checked) <= 1:
        return next(iter(checked), None)
    return checked


def _validated(declared: Field[Any], value: Any, shown: Any) -> Any:
    try:
        # Unless it is strict, pydantic takes True for the number 1.
        return _adapter(declared).validate_python(value, strict=isinstance(value, bool) or None)
    except pydantic.ValidationError as error:
        # Of the types that a union allows, a list comes last and explains best.
        problem = min(reversed(error.errors()), key=lambda each: each["type"] != "value_error")
        cause = problem.get("ctx", {}).get("error") or problem["msg"].replace("Input", "it", 1) + "."
        raise InputError(f"{setting(declared.name)} cannot be {shown!r}: {cause}") from None


@cache
def _adapter(declared: Field[Any]) -> Any:
    return pydantic.TypeAdapter(declared.type, config={"allow_inf_nan": False})


def _joined(value: Any) -> str:
    return ",".join(map(str, value)) if isinstance(value, list | tuple | range) else str(value)
