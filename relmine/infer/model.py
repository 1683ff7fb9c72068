"""The model: which rows are the lines, and what part each column plays."""

from dataclasses import dataclass, fields, replace

from relmine.infer.attributes import Attribute
from relmine.infer.bins import CATEGORY, Bins, spelled
from relmine.infer.fields import Field
from relmine.infer.names import LABELS
from relmine.infer.scope import Scope
from relmine.options.source import SWITCHED_OFF, ModelOptions
from relmine.sources.database import Database

ROLES = ("label", "customer", "time", "quantity", "amount")


@dataclass(frozen=True)
class Model:
    source: Database
    """The scope's database is another where the table had to be copied into DuckDB."""
    asked: ModelOptions
    scope: Scope
    given: ModelOptions
    """The user's options, with the layout, table, basket and item filled in."""
    basket: Field
    item: Field
    levels: tuple[Field, ...]
    """Of a taxonomy, coarsest first; the item is then a line's values on all of them."""
    label: Field | None
    customer: Field | None
    time: Field | None
    quantity: Field | None
    amount: Field | None
    where: Field | None
    attributes: tuple[Attribute, ...]
    record_bins: dict[str, Bins | None]
    """The bins of the `table` layout's numbers."""
    product: tuple[Field, Field | None] | None
    """The key and name of what is bought, where items are coarser and some are to be left out."""
    notes: tuple[str, ...]

    @property
    def roles(self) -> dict[str, Field | None]:
        return {role: getattr(self, role) for role in ROLES}

    @property
    def bins(self) -> dict[str, Bins | None]:
        """For each number; None where it is a category."""
        return self.record_bins | {a.name: a.bins for a in self.attributes if a.is_number}

    def options(self) -> ModelOptions:
        """Options that give this very model with nothing left to infer."""
        settled = {role: field for role, field in self.roles.items() if not (field and field.doubt)}
        used = [self.basket, self.item, self.where, *settled.values(), *(a.source for a in self.attributes)]
        links = self.scope.links_for(field for field in used if field)
        explicit = replace(
            self.given,
            **{role: field.text if field else SWITCHED_OFF for role, field in settled.items()},  # type: ignore[arg-type]
            attributes=[attribute.text for attribute in self.attributes],
            bins=[f"{name}={_spec(bins)}" for name, bins in self.bins.items()],
            joins=[
                join for link in links if not self.scope.routes[link.parent].rivals for join in link.joins
            ],
        )
        return ModelOptions(**{field.name: getattr(explicit, field.name) for field in fields(ModelOptions)})

    def summary(self) -> str:
        """The model in a line or two."""
        source = "the query" if self.given.query else self.scope.lines.full_name
        parts = [f"basket {', '.join(self.given.basket) or 'one row'}"]
        if self.given.layout == "lines":
            parts.append(f"item {self.item.text}" + (f" shown as {self.label.text}" if self.label else ""))
        else:
            source += f" ({self.given.layout} layout)"
        parts += [
            f"{role} {field.text}"
            for role, field in self.roles.items()
            if field and not field.doubt and role != "label"
        ]
        if self.attributes:
            shown = (each.text if each.name.casefold() in LABELS else each.name for each in self.attributes)
            parts.append(f"attributes {', '.join(shown)}")
        return f"Reading {source}: {'; '.join(parts)}."


def _spec(bins: Bins | None) -> str:
    return ",".join(map(spelled, bins.edges)) if bins and bins.edges else CATEGORY
