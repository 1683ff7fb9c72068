"""Each folder here holds one command: its options, its computation, its result and its views."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from inspect import signature
from typing import TYPE_CHECKING, Any, Generic, ParamSpec, Self, TypeVar, cast

from relmine.errors import InputError
from relmine.options.declare import option, takes
from relmine.options.order import OrderOptions
from relmine.options.source import ConnectOptions

if TYPE_CHECKING:
    from relmine.commands.run import Run
    from relmine.output.result import Result

Keywords = ParamSpec("Keywords")
Declared = TypeVar("Declared", bound="CommandOptions")
Answer = TypeVar("Answer", bound="Result")


@dataclass(frozen=True, kw_only=True)
class CommandOptions(OrderOptions):
    """Every command's options extend these, and their docstring is the command's own."""

    show_sql: bool = option(False, "", "Print the SQL that the database runs.")

    @classmethod
    def of(cls, values: Any) -> Self:
        for name in (values.keys() - cls.spellings()) & ConnectOptions.spellings().keys():
            raise InputError(f"{name} is a model option. Give it to connect().")
        return super().of(values)

    @property
    def works_on_baskets(self) -> bool:
        return True

    @property
    def most_rows(self) -> int | None:
        """A sorted result keeps this many rows. A command whose `top` counts something else says None."""
        return getattr(self, "top", None)

    def settings(self) -> dict[str, Any]:
        """Return the given options that decide the rows, without those that only say where things go."""
        elsewhere = ("output", "format", "into", "into_table", "save", "plot", "show_sql", "trace", "test")
        return {name: value for name, value in self.given().items() if name not in elsewhere}


class Command(Generic[Keywords, Answer]):
    """Named in the body of `Dataset`, a command becomes a method, a shell command and a step of a job.

    `computation` returns the function that does the work. It is not called until that is needed, so
    that listing the commands imports none of their libraries.
    """

    def __init__(
        self,
        options: Callable[Keywords, Declared],
        computation: Callable[[], Callable[["Run", Declared], Answer]],
    ) -> None:
        self.options = cast(type[CommandOptions], options)
        self._computation = cast(Callable[[], Callable[["Run", CommandOptions], Answer]], computation)

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, dataset: object, owner: type | None = None) -> Callable[Keywords, Answer]:
        return self._method.__get__(dataset, owner)

    def answer(self, run: "Run", options: CommandOptions) -> Answer:
        """Do the work, and give the result the run's notes. No file is written."""
        run.asked = options
        result = self._sorted(run, options) if options.sort else self._computation()(run, options)
        # Where `top` counts something else than rows, 0 would give another result and not the rest of this one.
        result.has_top = hasattr(options, "top") and options.most_rows == options.top
        result.info["notes"] = list(dict.fromkeys([*result.info.notes, *run.notes]))
        result.sources = run.snapshot.files()
        return result

    def result_type(self) -> Any:
        """Return the computation's annotation: a kind of result, or a union of kinds."""
        return signature(self._computation()).return_annotation

    def _sorted(self, run: "Run", options: CommandOptions) -> Answer:
        """Sort all the rows that the command can give, so that `top` keeps the first in that order."""
        top = options.most_rows
        unshortened: dict[str, Any] = {"top": 0} if top else {}
        result = self._computation()(run, replace(options, **unshortened))
        # The info must repeat the run as the user asked for it.
        for recorded in (result.info.get(name, {}) for name in ("thresholds", "settings")):
            if top and "top" in recorded:
                recorded["top"] = top
        return result.sort(options.sort, top)

    @cached_property
    def _method(self) -> Any:
        command = self

        def method(self: Any, options: CommandOptions) -> Any:
            return self._answer(command, options)

        method.__name__ = method.__qualname__ = self.name
        method.__doc__ = self.options.__doc__
        method.__annotations__ = {"return": self.result_type()}
        return takes(self.options)(method)
