"""`correlate`, `tree` and `cluster` share these options, and get their feature table in the same way."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from relmine.commands import CommandOptions
from relmine.deferred import deferred
from relmine.options.declare import option
from relmine.options.output import PlotOptions
from relmine.options.types import Text

if TYPE_CHECKING:
    from relmine.commands.run import Run
    from relmine.features.built import Wanted
    from relmine.features.features import FeatureTable
    from relmine.output.result import Info
    from relmine.snapshot import Snapshot

built = deferred("relmine.features.built")
sql = deferred("relmine.output.sql")


@dataclass(frozen=True, kw_only=True)
class FeatureOptions(CommandOptions, PlotOptions):
    per: Literal["customer", "basket"] | None = option(
        None, "ROW", "Build a row for each customer or basket."
    )
    columns: Sequence[Text] = option((), "COL", "Use this column. [default: all but identifiers]", short="-c")

    @property
    def works_on_baskets(self) -> bool:
        return bool(self.per)


def feature_table(
    snapshot: "Snapshot", options: FeatureOptions, also: Sequence[str] = (), wanted: "Wanted | None" = None
) -> "FeatureTable":
    """Return the rows that the options ask for. The columns in `also` are wanted whichever others are."""
    if not options.per:
        return snapshot.records.features(options.columns, also)
    snapshot.database.observer.say(snapshot.model.summary())
    columns = [*options.columns, *also] if options.columns else []
    return built.built_features(snapshot.lines, options.per, columns, wanted or built.Wanted())


def feature_info(run: "Run", features: "FeatureTable", options: FeatureOptions, **own: Any) -> "Info":
    if features.sql:
        own["features_sql"] = sql.pretty_sql(features.sql, run.snapshot.database.sqlglot_dialect)
    model = (features.model or run.snapshot.options).given()
    return run.plain_info(features.notes, rows=len(features), model=model, settings=options.settings(), **own)
