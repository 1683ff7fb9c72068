"""Options of `itemsets` and `rules`."""

from dataclasses import dataclass

from relmine.options import checks
from relmine.options.declare import Options, option


@dataclass(frozen=True, kw_only=True)
class CommandOptions(Options):
    show_sql: bool = option(False, "", checks.switch, "Print the SQL that the database runs.")
