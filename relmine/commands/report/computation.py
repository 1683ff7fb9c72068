"""`report` gathers the findings, and all else that its page shows, from one snapshot."""

from relmine.baskets.calendar import zone_notes
from relmine.commands.discover.computation import discovered
from relmine.commands.report import ReportOptions
from relmine.commands.report.content import content
from relmine.commands.report.result import Report
from relmine.commands.run import Run


def report(run: Run, options: ReportOptions) -> Report:
    found = discovered(run, options)
    command = run.invocation.text("report", run.asked)
    result = run.result(Report, found.table, found.judge.baskets, **found.info, command=command)
    result.content = content(found, found.info["about"], zone_notes(run.lines))
    return result
