"""The report is one HTML file. Its charts are drawn as SVG, so the page needs no library and prints well."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import PurePath
from typing import Any

import jinja2
from markupsafe import Markup

from relmine.commands.cluster.charts import cluster_scatter
from relmine.commands.correlate.charts import matrix
from relmine.commands.discover.charts import comparison
from relmine.commands.discover.text import NEAR_MISSES_TITLE, SECTION_TITLES, backing, legend, miss_backing
from relmine.commands.report.charts import heat_map
from relmine.commands.rules import charts as rules
from relmine.output import style
from relmine.output.changes import change_text, shown_changes
from relmine.output.text import harmless
from relmine.significance.sentences import sentence
from relmine.wording import counted, day_text

_WIDE = 800
_NARROW = 340
_MOST_CHANGES = 12
_LISTED = (
    "segment",
    "antecedent",
    "consequent",
    "count",
    "left_count",
    "right_count",
    "customers",
    "anonymous_baskets",
    "adjusted_lift",
    "is_finding",
    "is_same_customers",
)


def page(
    findings: Sequence[Mapping[str, Any]],
    info: Mapping[str, Any],
    content: Mapping[str, Any],
    changes: Sequence[Mapping[str, Any]] | None,
) -> str:
    """Return the report's HTML. `changes` is None unless a job compared this run with another."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("relmine.commands.report", "."),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters |= {
        "backing": backing,
        "change_text": change_text,
        "counted": counted,
        "day": day_text,
        "miss_backing": miss_backing,
        "bars": _bars,
    }
    environment.finalize = lambda value: harmless(value, keep_lines=True) if type(value) is str else value
    listed = content["rules"]
    confirmed = [rule for rule in listed if rule["is_finding"]]
    payload = {
        "total": info["baskets"],
        "sql": content["sql"],
        "marks": content["marks"],
        "rules": [{name: rule[name] for name in _LISTED} | {"sentence": sentence(rule)} for rule in listed],
    }
    file_name = PurePath((info["source"] or "").partition("?")[0]).name
    return environment.get_template("page.html").render(
        title=file_name.partition(".")[0].replace("_", " "),
        info=info,
        content=content,
        changes=changes and shown_changes(changes, _MOST_CHANGES),
        sections=[
            (title, own)
            for name, title in SECTION_TITLES.items()
            if (own := [row for row in findings if row["section"] == name])
        ],
        legend=legend(info),
        near_misses_title=NEAR_MISSES_TITLE,
        payload=payload,
        confirmed=len(confirmed),
        scatter=listed and _sized(rules.scatter, listed),
        plotted=min(len(listed), rules.MOST_POINTS),
        network=rules.network(confirmed) is not None and _sized(rules.network, confirmed),
        heat_maps=[_sized(heat_map, name, cells) for name, cells in content["heat_maps"].items()],
        matrix=content.get("correlations", [[]])[0] and _sized(matrix, *content["correlations"]),
        cluster_scatter="points" in content and _sized(cluster_scatter, *content["points"]),
    )


def _sized(chart: Callable[..., style.Chart], *arguments: Any) -> Markup:
    """Draw a chart once for a desktop and once for a phone, since shrinking it would make its labels too small."""
    wide, narrow = (style.svg(style.styled(chart(*arguments, width))) for width in (_WIDE, _NARROW))
    return Markup(f'<div class="chart wide">{wide}</div><div class="chart narrow">{narrow}</div>')


def _bars(finding: Mapping[str, Any]) -> Markup:
    return Markup(style.svg(style.styled(comparison(finding, 260))))
