"""The result of `recommend`."""

from typing import TYPE_CHECKING

from relmine.output.result import Result

if TYPE_CHECKING:
    pass


class Recommendations(Result):
    noun = "recommendation"
