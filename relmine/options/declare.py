"""The means to declare an option once, for the command line, the Python API and files alike."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import Field, dataclass, field, fields
from pathlib import Path
from typing import Any, Self

from relmine.errors import InputError
from relmine.wording import suggestion

# Takes what the user gave, as text or as a Python value. Raises ValueError with the accepted forms.
Check = Callable[[Any], Any]


class OptionError(InputError):
    def __init__(self, name: str, flag: str, problem: str) -> None:
        super().__init__(name, flag, problem)
        self.in_a_file = f"{name} {problem}"

    def __str__(self) -> str:
        return " ".join(self.args[1:])


@dataclass(frozen=True)
class Option:
    help: str
    check: Check
    metavar: str
    flag: str | None
    short: str | None
    repeatable: bool
    is_mostly_single: bool
    """Whether one value stays a plain value, and only several make a list."""


def option(
    default: Any,
    metavar: str,
    check: Check,
    help: str,
    *,
    flag: str | None = None,
    short: str | None = None,
    or_several: bool = False,
) -> Any:
    """A field of an `Options` class. A default of `()` makes it repeatable, and False a switch."""
    declared = Option(help, check, metavar, flag, short, default == () or or_several, or_several)
    return field(default=default, metadata={"option": declared})


def flag_of(declared: Field[Any]) -> str:
    return str(declared.metadata["option"].flag or "--" + declared.name.replace("_", "-"))


@dataclass(frozen=True, kw_only=True)
class Options:
    """A group of options, checked and normalised when it is made."""

    def __post_init__(self) -> None:
        for declared in fields(self):
            given = getattr(self, declared.name)
            if given is not declared.default:
                object.__setattr__(self, declared.name, _checked(declared, given))

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> Self:
        """Like the constructor, with a suggestion for a mistyped name."""
        known = cls.spellings()
        for name in values:
            if name not in known:
                raise InputError(f"there is no option {name!r}.{suggestion(name, set(known.values()))}")
        return cls(**{known[name]: value for name, value in values.items()})

    @classmethod
    def spellings(cls) -> dict[str, str]:
        """Each accepted name with its field. A repeatable option answers to its flag and to that flag's plural."""
        flags = {
            f.name: flag_of(f)[2:].replace("-", "_") for f in fields(cls) if f.metadata["option"].repeatable
        }
        others = {
            spelling: name
            for name, flag in flags.items()
            for spelling in (flag, flag.removesuffix("s") + "s")
        }
        return others | {declared.name: declared.name for declared in fields(cls)}

    def check_together(self) -> None:
        """Raises InputError for values that are right one by one but not as a whole."""

    def written(self) -> list[Any]:
        """The files that these options ask for, beside the result itself."""
        return [path for name in ("save", "plot") if (path := getattr(self, name, None))]

    def check_written(self, output: Any, model: Any = None) -> None:
        if output and model and Path(output).expanduser().resolve() == Path(model).expanduser().resolve():
            raise InputError(f"{output} is the model file. Choose another file for the result.")
        paths = [Path(path).expanduser().resolve() for path in filter(None, [output, *self.written()])]
        if twice := [path for path in paths if paths.count(path) > 1]:
            raise InputError(f"{twice[0].name} would be written twice. Give each output a file of its own.")

    def given(self) -> dict[str, Any]:
        """The values that differ from their defaults."""
        return {
            declared.name: list(value) if isinstance(value, tuple) else value
            for declared in fields(self)
            if (value := getattr(self, declared.name)) is not declared.default
            if declared.default is None or value != declared.default
        }

    def arguments(self) -> Iterator[str]:
        """The command-line words that give these options."""
        given = self.given()
        for declared in fields(self):
            values = given.get(declared.name, [])
            for value in values if isinstance(values, list) else [values]:
                yield declared.metadata["option"].short or flag_of(declared)
                if value is not True:
                    yield str(value)


def _checked(declared: Field[Any], given: Any) -> Any:
    spec: Option = declared.metadata["option"]

    def check(value: Any) -> Any:
        try:
            return spec.check(value)
        except (ValueError, TypeError) as error:
            raise OptionError(declared.name, flag_of(declared), f"cannot be {value!r}: {error}") from None

    if given is None:
        return declared.default
    if not spec.repeatable:
        return check(given)
    if isinstance(given, Mapping):
        given = [f"{key}={_spelled(value)}" for key, value in given.items()]
    values = given if isinstance(given, list | tuple | set | frozenset) else [given]
    checked = tuple(dict.fromkeys(map(check, values)))
    return checked if len(checked) > 1 or not spec.is_mostly_single else next(iter(checked), None)


def _spelled(value: Any) -> str:
    return ",".join(map(str, value)) if isinstance(value, list | tuple | range) else str(value)
