"""This is the result of `recommend`."""

from relmine.output.result import Result


class Recommendations(Result):
    """Each row is an `item` to offer, with its `score` and the reason (`because`)."""

    noun = "recommendation"
