"""`audience` finds the campaign's item and the known customers, and then lists them or measures a list."""

from dataclasses import replace

from relmine.baskets.conditions import Conditions
from relmine.baskets.customers import guest_notes
from relmine.baskets.lines import Filter, Lines
from relmine.baskets.merchandise import merchandise
from relmine.baskets.naming import condition_named
from relmine.baskets.retired import is_marked_retired
from relmine.caller import setting, settings
from relmine.commands.audience import AudienceOptions
from relmine.commands.audience.history import customer_keys
from relmine.commands.audience.listing import listing
from relmine.commands.audience.measuring import measured
from relmine.commands.audience.result import Audience, Campaign
from relmine.commands.run import Run
from relmine.errors import InputError
from relmine.infer.times import boundary


def audience(run: Run, options: AudienceOptions) -> Audience | Campaign:
    _check_roles(run.lines, options)
    about = str(options.about)
    lines = _at_level_of(run, about)
    if options.since:
        replace(lines.model.given, since=options.since).check_together()
    if options.since and not options.measure:
        lines = _from_date(lines, str(options.since))
    baskets = run.baskets(lines)
    item = condition_named(Conditions(baskets), about, "about")
    keys = customer_keys(baskets)
    if not len(keys):
        raise InputError("no order has a known customer, and walk-ins and guests cannot be contacted.")
    run.note(*guest_notes(lines))
    if not options.measure and is_marked_retired(baskets)[item]:
        run.note(f"The catalogue marks {baskets.items.labels[item]} as no longer sold.")
    work = measured if options.measure else listing
    return work(run, options, baskets, item, keys)


def _check_roles(lines: Lines, options: AudienceOptions) -> None:
    if lines.model.customer is None:
        raise InputError(
            f"an audience needs a column of customers. Name it with {settings(customer='COLUMN')}."
        )
    if lines.model.time is None and (options.measure or options.since):
        asked = setting("measure" if options.measure else "since")
        raise InputError(
            f"{asked} needs the orders' dates. Name their column with {settings(time='COLUMN')}."
        )


def _at_level_of(run: Run, about: str) -> Lines:
    """Return the lines of merchandise, without attributes, at the level of items that has this one."""
    lines = merchandise(run.lines_with(about), about)
    return lines.with_attributes() if lines.model.attributes else lines


def _from_date(lines: Lines, since: str) -> Lines:
    assert lines.model.time is not None
    time = lines.value(lines.model.time)
    return lines.where(Filter(time.sql >= boundary(since, lines.model.given), (time,), f"before {since}"))
