"""The report is one HTML file. Its first page needs no script, and the others are drawn from the data that it holds."""

import json
from collections.abc import Mapping, Sequence
from pathlib import PurePath
from typing import Any
from urllib.parse import quote

import jinja2
from markupsafe import Markup

from relmine.commands.discover.text import NEAR_MISSES_TITLE, SECTION_TITLES, backing, legend, miss_backing
from relmine.commands.product.facts import TOPICS
from relmine.commands.report.content import RULE_FIELDS
from relmine.commands.report.opportunities import action, opportunities
from relmine.commands.report.privacy import FEWEST_BEHIND_A_RULE
from relmine.output.changes import change_text, change_word, shown_changes
from relmine.output.text import harmless
from relmine.wording import counted, day_text, money, percent

_MOST_CHANGES = 12
_PRODUCT_FIELDS = ("name", "key", "count", "customers", "revenue", "by_period", "facts", "silences")
_AS_THEY_ARE = (
    "about",
    "rules",
    "unlisted",
    "parts",
    "sql",
    "marks",
    "periods",
    "unit",
    "baskets_by_period",
    "segments",
    "network",
)
Row = Mapping[str, Any]


def page(findings: Sequence[Row], info: Row, content: Row, changes: Sequence[Row] | None) -> str:
    """Return the report's HTML. `changes` is None unless a job compared this run with another."""
    listed = {_sides(dict(zip(RULE_FIELDS, row, strict=True))) for row in content["rules"]}
    # Changes and near misses may name only those groups that are known to be large enough.
    groups = {(), *(sides[0] for sides in listed), *((each["name"],) for each in content["segments"])}
    open_changes = [row for row in changes or () if tuple(row["segment"]) in groups]
    # A finding that is missing from the rules is about too few customers to be shown.
    shown = [row for row in findings if _sides(row) in listed]
    leading = opportunities(shown, content["location"])
    others = [row for row in shown if row not in leading]
    file_name = PurePath((info["source"] or "").partition("?")[0]).name
    return _template().render(
        title=file_name.partition(".")[0].replace("_", " "),
        info=info,
        content=content,
        notes=[note for note in info["notes"] if note not in content["hidden_notes"]],
        changes=shown_changes(open_changes, _MOST_CHANGES),
        changed=None if changes is None else len(changes),
        withheld_changes=len(changes or ()) - len(open_changes),
        leading=leading,
        sections=[
            (title, own)
            for name, title in SECTION_TITLES.items()
            if (own := [row for row in others if row["section"] == name])
        ],
        near_misses=[
            miss
            for miss in info["near_misses"]
            if miss["customers"] >= FEWEST_BEHIND_A_RULE and tuple(miss["segment"]) in groups
        ],
        near_misses_title=NEAR_MISSES_TITLE,
        legend=legend(info),
        payload=_as_script(_payload(info, content)),
    )


def _payload(info: Row, content: Row) -> dict[str, Any]:
    """Gather what the scripts need. Long lists are rows without their fields' names, to keep the file small."""
    silences = list(dict.fromkeys(text for product in content["products"] for text in product["silences"]))
    products = [
        each | {"silences": list(map(silences.index, each["silences"]))} for each in content["products"]
    ]
    return {name: content[name] for name in _AS_THEY_ARE} | {
        "total": info["baskets"],
        "catalogue": content["sizes"]["items"],
        "has_money": content["revenue"] is not None,
        "rule_fields": RULE_FIELDS,
        "product_fields": _PRODUCT_FIELDS,
        "products": [[each[name] for name in _PRODUCT_FIELDS] for each in products],
        "silences": silences,
        "topics": TOPICS,
        "sections": SECTION_TITLES,
    }


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("relmine.commands.report", "page_parts"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters |= {
        "action": action,
        "address": lambda row: "#/finding/" + quote(json.dumps(_sides(row), ensure_ascii=False), safe=""),
        "backing": backing,
        "change_text": change_text,
        "change_word": change_word,
        "counted": counted,
        "day": day_text,
        "miss_backing": miss_backing,
        "money": money,
        "names": lambda row: json.dumps([*row["antecedent"], *row["consequent"], *row.get("family", ())]),
        "percent": percent,
    }
    environment.finalize = lambda value: harmless(value, keep_lines=True) if type(value) is str else value
    return environment.get_template("page.html")


def _sides(row: Row) -> tuple[tuple[str, ...], ...]:
    return tuple(tuple(row[side]) for side in ("segment", "antecedent", "consequent"))


def _as_script(payload: Row) -> Markup:
    """Spell JSON so that no name in it can end its script element."""
    text = json.dumps(payload, ensure_ascii=False, separators=(",", ":"), allow_nan=False)
    return Markup(text.replace("<", "\\u003c"))
