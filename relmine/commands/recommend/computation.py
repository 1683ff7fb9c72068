"""`recommend` ranks the offers for a basket, for every product or for every customer, or measures how good they are."""

import pyarrow as pa

from relmine.baskets.baskets import Baskets
from relmine.baskets.conditions import Conditions
from relmine.baskets.customers import guest_notes, guests_of
from relmine.baskets.merchandise import merchandise
from relmine.baskets.naming import condition_named, with_attributes_of
from relmine.baskets.purchases import customer_keys
from relmine.caller import setting, settings
from relmine.commands.recommend import RecommendOptions
from relmine.commands.recommend.evaluation import evaluate
from relmine.commands.recommend.pages import product_pages
from relmine.commands.recommend.ranker import ranker_of
from relmine.commands.recommend.recommender import Recommender
from relmine.commands.recommend.result import Evaluation, Recommendations
from relmine.commands.recommend.weights import SITUATIONS, Situation
from relmine.commands.run import Run
from relmine.errors import InputError


def recommend(run: Run, options: RecommendOptions) -> Recommendations | Evaluation:
    products = (text for text in options.have if "=" not in text)
    lines = merchandise(run.lines_with(*products), *options.have)
    baskets = run.baskets(with_attributes_of(lines, [*options.have, *options.segment]))
    if options.evaluate:
        table, notes = evaluate(baskets)
        run.note(*guest_notes(baskets.lines), *notes)
        return run.result(Evaluation, table, baskets)
    if options.each == "product":
        table, notes = product_pages(baskets, options.top)
        run.note(*notes)
    elif options.each == "customer":
        table = _for_each_customer(run, baskets, options.top)
    else:
        table = _for_one_basket(run, baskets, options)
    return run.result(Recommendations, table, baskets)


def recommender(run: Run) -> Recommender:
    baskets = run.baskets(merchandise(run.lines))
    ranker = ranker_of(baskets, *SITUATIONS)
    notes = dict.fromkeys([*baskets.notes, *guest_notes(baskets.lines), *ranker.notes])
    return Recommender(ranker, run.info(baskets, notes=list(notes)))


def _for_one_basket(run: Run, baskets: Baskets, options: RecommendOptions) -> pa.Table:
    conditions = Conditions(baskets)
    named = (
        condition_named(conditions, text, name)
        for name in ("have", "segment")
        for text in getattr(options, name)
    )
    held = sorted({conditions.members(each)[0] for each in named})
    customer = None if options.for_customer is None else str(options.for_customer)
    if customer is not None:
        _need_customers(run, baskets, setting("for_customer"))
        if customer in map(str, guests_of(baskets.lines).shares):
            raise InputError(
                f"{customer!r} stands for walk-ins or guests, and so is no customer. Leave {setting('for_customer')} out."
            )
        if customer not in map(str, customer_keys(baskets).to_pylist()):
            raise InputError(
                f"there is no customer {customer!r}. Leave {setting('for_customer')} out for a new customer."
            )
    has_basket = bool(baskets.items.is_product[held].any())
    ranker = ranker_of(baskets, *{Situation(has_basket, known) for known in (False, customer is not None)})
    run.note(*ranker.notes)
    table = ranker.table([held], [0 if customer is None else ranker.customers[customer]], options.top)
    return table.drop_columns(["basket", "rank"])


def _for_each_customer(run: Run, baskets: Baskets, top: int) -> pa.Table:
    _need_customers(run, baskets, settings(each="customer"))
    ranker = ranker_of(baskets, Situation(False, False), Situation(False, True))
    run.note(*ranker.notes)
    keys = customer_keys(baskets)
    run.observer.stage("Rank the offers for each customer")
    table = ranker.table([()] * len(keys), range(1, len(keys) + 1), top, run.observer)
    own = keys.take(table["basket"])
    return (
        table.drop_columns("basket").add_column(0, "for_key", own).add_column(0, "for", own.cast(pa.string()))
    )


def _need_customers(run: Run, baskets: Baskets, option: str) -> None:
    if not baskets.model.customer:
        raise InputError(f"{option} needs a column of customers. Name it with {settings(customer='COLUMN')}.")
    run.note(*guest_notes(baskets.lines))
