"""`correlate` compares the columns of a feature table, or the products in the baskets."""

from relmine.commands.correlate import CorrelateOptions, correlation
from relmine.commands.correlate.item_correlation import correlate_items
from relmine.commands.correlate.result import Correlations
from relmine.commands.discover.computation import at_chosen_level
from relmine.commands.featured import feature_info, feature_table
from relmine.commands.run import Run

_ITEM_PAIRS = 10


def correlate(run: Run, options: CorrelateOptions) -> Correlations:
    if options.items:
        baskets = run.baskets(at_chosen_level(run))
        table, notes = correlate_items(baskets, _ITEM_PAIRS if options.top is None else options.top)
        run.note(*notes)
        return run.result(Correlations, table, baskets)
    features = feature_table(run.snapshot, options)
    table, own, notes = correlation.correlate(features, options.method, options.drop_redundant)
    run.note(*notes)
    result = Correlations(table, feature_info(run, features, options, **own))
    return result.sort(top=options.top) if options.top else result
