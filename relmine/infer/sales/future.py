"""An order that is dated in the future has a wrong date, which would pass for the end of the data."""

from datetime import UTC, datetime, timedelta

import sqlalchemy as sa

from relmine.infer import zones
from relmine.infer.model import Model
from relmine.infer.sales.looking import condition, look, readable
from relmine.infer.sales.outcome import Unsold
from relmine.sources import functions as fn

# This allows for any time zone.
_MARGIN = timedelta(days=2)
# Where more rows lie ahead, the dates are those of deliveries, or made up.
_MOST_AHEAD = 0.1


def future_lines(model: Model) -> Unsold | None:
    if (time := readable(model, model.time)) is None:
        return None
    today = datetime.now(UTC).replace(hour=0, minute=0, second=0, microsecond=0, tzinfo=None)
    is_ahead = time.sql >= zones.timestamp(today + _MARGIN)
    # The orders alone are much quicker to look at than their lines.
    source = time.table.sql if time.table else model.scope.joined([time])
    [(ahead, rows)] = look(model, sa.select(fn.count_if(is_ahead), sa.func.count()).select_from(source))
    if not 0 < ahead <= _MOST_AHEAD * rows:
        return None
    return Unsold(condition(is_ahead, time), "dated in the future")
