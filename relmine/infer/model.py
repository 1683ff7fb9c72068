"""The model says which rows are the order lines, and what part each column plays."""

from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from datetime import date
from typing import Any, Self

from relmine.infer.attributes import Attribute
from relmine.infer.bins import CATEGORY, Bins, spelled
from relmine.infer.extras import Extras
from relmine.infer.fields import Field
from relmine.infer.sales.outcome import Sales
from relmine.infer.scope import Scope
from relmine.infer.scoring import Ranking
from relmine.infer.vocabulary import LABELS
from relmine.options.source import SWITCHED_OFF, ModelOptions

ROLES = ("label", "customer", "location", "time", "quantity", "amount")


@dataclass(frozen=True, eq=False)
class Model:
    """A model is inferred once. Its `with_…` methods give variations of it without inferring again."""

    scope: Scope
    extras: Extras
    asked: ModelOptions
    """These are the options as the user gave them."""
    given: ModelOptions
    """These are the user's options with the layout, table, basket and item filled in."""
    basket: Field
    item: Field
    levels: tuple[Field, ...]
    """A taxonomy lists its levels here, coarsest first. The item is then a line's values on all of them."""
    label: Field | None
    customer: Field | None
    location: Field | None
    """This is the key of the store where a basket was bought."""
    time: Field | None
    quantity: Field | None
    amount: Field | None
    where: Field | None
    attributes: tuple[Attribute, ...]
    record_bins: dict[str, Bins | None]
    """The `table` layout puts each number of a record into one of these bins."""
    remarks: tuple[str, ...]
    """These notes say what was skipped or assumed in reading the source."""
    rankings: dict[str, Ranking[Any]]
    """These are the candidates for each part that was inferred, with their clues."""
    sales: Sales = Sales()
    on_server: frozenset[str] = frozenset()
    """A server applies these filters, of "where" and "period", before the lines reach us."""

    @property
    def roles(self) -> dict[str, Field | None]:
        return {role: getattr(self, role) for role in ROLES}

    @property
    def bins(self) -> dict[str, Bins | None]:
        """These are the bins of each number, or None where each of its values is a category."""
        return self.record_bins | {each.name: each.bins for each in self.attributes if each.is_number}

    @property
    def shown(self) -> list[Field]:
        """These are the fields whose values appear in a result."""
        named = [self.item, self.label, *(attribute.source for attribute in self.attributes)]
        return [field for field in named if field]

    @property
    def notes(self) -> list[str]:
        return [*self.remarks, *(field.note for field in (*self.levels, *self.shown) if field.note)]

    def with_item(self, level: str) -> Self:
        """Return the model whose items are the values of a coarser level, such as a category."""
        item = self.extras.level_named(level)
        assert item is not None
        return replace(self._asking(item=level, label=None), item=item, label=None, levels=())

    def with_attributes(self, texts: Iterable[str]) -> Self:
        texts = tuple(texts)
        return replace(self._asking(attributes=texts), attributes=self.extras.attributes_named(texts))

    def with_period(self, since: str | date | None, until: str | date | None) -> Self:
        return self._asking(since=since, until=until)

    def without_roles(self, roles: Iterable[str]) -> Self:
        unset: dict[str, Any] = dict.fromkeys(roles)
        return replace(self._asking(**dict.fromkeys(unset, SWITCHED_OFF)), **unset)

    def options(self) -> ModelOptions:
        """Return options that give this very model with nothing left to infer."""
        settled = {role: field for role, field in self.roles.items() if not (field and field.doubt)}
        used = [self.basket, self.where, *settled.values(), *self.shown]
        links = self.scope.links_for(field for field in used if field)
        explicit: dict[str, Any] = {
            **{declared.name: getattr(self.given, declared.name) for declared in fields(ModelOptions)},
            **{role: field.text if field else SWITCHED_OFF for role, field in settled.items()},
            "attributes": [attribute.text for attribute in self.attributes],
            "bins": [f"{name}={_spec(bins)}" for name, bins in self.bins.items()],
            "joins": [
                join for link in links if not self.scope.routes[link.parent].rivals for join in link.joins
            ],
        }
        return ModelOptions(**explicit)

    def summary(self) -> str:
        """Describe the model in a line or two."""
        source = "the query" if self.given.query else self.scope.lines.full_name
        parts = [f"basket {', '.join(self.given.basket) or 'one row'}"]
        if self.given.layout == "lines":
            parts.append(f"item {self.item.text}" + (f" shown as {self.label.text}" if self.label else ""))
        else:
            source += f" ({self.given.layout} layout)"
        for role, field in self.roles.items():
            if field and not field.doubt and role != "label":
                parts.append(f"{role} {field.text}")
        parts += [f"discount {column}" for column in self.sales.discounts]
        if self.attributes:
            shown = (each.text if each.name.casefold() in LABELS else each.name for each in self.attributes)
            parts.append(f"attributes {', '.join(shown)}")
        return f"Reading {source}: {'; '.join(parts)}."

    def _asking(self, **changes: Any) -> Self:
        return replace(self, asked=replace(self.asked, **changes), given=replace(self.given, **changes))


def _spec(bins: Bins | None) -> str:
    return ",".join(map(spelled, bins.edges)) if bins and bins.edges else CATEGORY
