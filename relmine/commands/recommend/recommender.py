"""Users keep a recommender to score many baskets without mining again."""

from collections.abc import Iterable, Sequence
from typing import Any

from relmine.commands.recommend.ranker import Ranker
from relmine.commands.recommend.result import Recommendations
from relmine.errors import InputError
from relmine.output.result import Info
from relmine.wording import counted, listed


class Recommender:
    """A recommender holds no connection, and can be pickled."""

    def __init__(self, ranker: Ranker, info: Info) -> None:
        self._ranker = ranker
        self.info = info

    def __repr__(self) -> str:
        return f"<relmine recommender from {counted(self.info.baskets, 'basket')}>"

    def recommend(
        self, baskets: Iterable[Iterable[Any]], customers: Sequence[Any] | None = None, top: int = 10
    ) -> Recommendations:
        """Return the best offers for each basket, whose position is the field `basket`.

        Parameters
        ----------
        baskets
            Each lists names or keys of products, and values such as `age=25-34`.
        customers
            The key of each basket's customer, or None for a stranger.
        top
            How many items to give for each basket; 0 gives all.
        """
        ranker = self._ranker
        given = list(baskets)
        if any(isinstance(basket, str) for basket in given):
            raise InputError("give a list of baskets, such as [['bread', 'milk'], ['beer']].")
        names = [[str(name) for name in basket] for basket in given]
        keys = [None] * len(names) if customers is None else list(customers)
        if len(keys) != len(names):
            raise InputError(
                f"there are {counted(len(names), 'basket')} but {counted(len(keys), 'customer')}."
            )
        numbers = [ranker.customers.get(str(key), 0) for key in keys]
        notes = list(self.info.notes)
        if unknown := sorted({name for basket in names for name in basket} - ranker.items.keys()):
            notes.append(f"Never seen, so ignored: {listed(map(repr, unknown))}.")
        return Recommendations(
            ranker.table(list(map(ranker.known, names)), numbers, top).drop_columns("rank"),
            Info(self.info, notes=notes),
        )
