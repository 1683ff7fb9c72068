"""`recommend` ranks the offers for one basket, or measures how good such rankings are."""

from relmine.baskets.conditions import Conditions
from relmine.baskets.customers import guest_notes, guests_of
from relmine.baskets.merchandise import merchandise
from relmine.baskets.naming import condition_named, with_attributes_of
from relmine.caller import setting, settings
from relmine.commands.recommend import RecommendOptions
from relmine.commands.recommend.evaluation import evaluate
from relmine.commands.recommend.ranker import Ranker
from relmine.commands.recommend.recommender import Recommender
from relmine.commands.recommend.result import Recommendations
from relmine.commands.run import Run
from relmine.errors import InputError
from relmine.output.result import Result


def recommend(run: Run, options: RecommendOptions) -> Recommendations | Result:
    baskets = run.baskets(
        with_attributes_of(merchandise(run.lines, *options.have), [*options.have, *options.segment])
    )
    if options.evaluate:
        table, notes = evaluate(baskets)
        run.note(*guest_notes(baskets.lines), *notes)
        return run.result(Result, table, baskets)
    conditions = Conditions(baskets)
    named = [
        condition_named(conditions, text, name)
        for name in ("have", "segment")
        for text in getattr(options, name)
    ]
    customer = None if options.for_customer is None else str(options.for_customer)
    if customer is not None and not baskets.model.customer:
        raise InputError(
            f"{setting('for_customer')} needs a column of customers. Name it with {settings(customer='COLUMN')}."
        )
    if customer is not None:
        if customer in map(str, guests_of(baskets.lines).shares):
            raise InputError(
                f"{customer!r} stands for walk-ins or guests, and so is no customer. Leave {setting('for_customer')} out."
            )
        run.note(*guest_notes(baskets.lines))
    ranker = Ranker(baskets, with_history=customer is not None)
    if customer is not None and customer not in ranker.customers:
        raise InputError(
            f"there is no customer {customer!r}. Leave {setting('for_customer')} out for a new customer."
        )
    run.note(*ranker.notes)
    held = ranker.translated(baskets.items, [conditions.members(each)[0] for each in named])
    table = ranker.table([held], [ranker.customers[customer] if customer else 0], options.top)
    return run.result(Recommendations, table.drop_columns("basket"), baskets)


def recommender(run: Run) -> Recommender:
    baskets = run.baskets(merchandise(run.lines))
    ranker = Ranker(baskets, with_history=True)
    notes = dict.fromkeys([*baskets.notes, *guest_notes(baskets.lines), *ranker.notes])
    return Recommender(ranker, run.info(baskets, notes=list(notes)))
