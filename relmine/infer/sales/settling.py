"""Once the roles are known, the data is asked which lines are sales and what they earned."""

from dataclasses import replace

from relmine.infer.model import Model
from relmine.infer.sales.currencies import in_one_currency
from relmine.infer.sales.discounts import after_discounts
from relmine.infer.sales.future import future_lines
from relmine.infer.sales.line_keys import child_rows, without_copies
from relmine.infer.sales.looking import readable
from relmine.infer.sales.order_discounts import after_order_discounts
from relmine.infer.sales.outcome import Sales
from relmine.infer.sales.placeholders import placeholder_lines
from relmine.infer.sales.reversals import with_reversals
from relmine.infer.sales.statuses import marked_lines
from relmine.infer.spelling import one_key


def of_sales(model: Model) -> Model:
    """Return the model that counts only what was sold, at what was paid for it."""
    given = model.given
    if given.layout not in ("lines", "baskets") or not (
        readable(model, model.basket) and readable(model, model.item)
    ):
        return model
    notes: list[str] = []
    if not (given.keep_case or model.levels) and (label := readable(model, model.label)):
        model = replace(model, item=one_key(model.scope, model.item, label))
    if not given.keep_all_lines:
        unsold = [
            *marked_lines(model, notes),
            child_rows(model),
            placeholder_lines(model),
            future_lines(model),
        ]
        model = replace(model, sales=Sales(tuple(filter(None, unsold))))
    model, of_orders = after_discounts(in_one_currency(model, notes), notes)
    if given.layout == "lines" and not given.keep_all_lines:
        model = with_reversals(replace(model, amount=without_copies(model, notes)))
    model = after_order_discounts(model, of_orders, notes)
    return replace(model, remarks=(*model.remarks, *notes))
