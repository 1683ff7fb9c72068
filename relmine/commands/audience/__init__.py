"""These are the options of `audience`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from relmine.caller import setting, settings
from relmine.commands import Command, CommandOptions
from relmine.deferred import deferred
from relmine.errors import InputError
from relmine.options.declare import option
from relmine.options.output import PlotOptions
from relmine.options.types import CountOrZero, File, Moment, Name, Share, user_path

if TYPE_CHECKING:
    from relmine.commands.audience import computation
else:
    computation = deferred("relmine.commands.audience.computation")

Who = Literal["new", "lapsed", "any"]
CONTACT = "contact"
HOLDOUT = "holdout"


@dataclass(frozen=True, kw_only=True)
class AudienceOptions(CommandOptions, PlotOptions):
    """Rank the customers to contact about a product, or measure what contacting them did."""

    about: Name | None = option(None, "ITEM", "The product or category that the campaign is for.")
    who: Who = option(
        "new", "WHO", "Whom to list: new (never bought it), lapsed (did, but not lately) or any."
    )
    holdout: Share | None = option(None, "SHARE", "Set about this share aside as a control, such as 10%.")
    seed: CountOrZero = option(0, "N", "Another number draws another holdout.")
    top: CountOrZero | None = option(
        None, "N", "How many customers to list, the holdout included; 0 gives all. [default: all]"
    )
    measure: File | None = option(None, "FILE", "Compare the two groups of a list that audience wrote.")
    since: Moment | None = option(
        None, "DATE", "Keep lines from this date on. To measure a campaign, give the day that it began."
    )

    @property
    def most_rows(self) -> None:
        """`top` always chooses the best customers, and `sort` only orders those."""

    def check_together(self) -> None:
        super().check_together()
        if self.about is None:
            raise InputError(f"name the product or category with {setting('about')}.")
        if self.holdout == 1:
            raise InputError(f"that holdout leaves nobody to contact. Try {settings(holdout='10%')}.")
        if self.measure is None:
            return
        for name in ("who", "holdout", "seed", "top"):
            if self.given().get(name):
                raise InputError(
                    f"{setting(name)} is for making a list, and {setting('measure')} reads one. Leave it out."
                )
        if user_path(self.measure).resolve() in [path.resolve() for path in self.written()]:
            raise InputError(f"{self.measure} is the list to measure. Choose another file for the result.")


audience = Command(AudienceOptions, lambda: computation.audience)
