"""The examples in the README and the manual run, their links lead somewhere, and the reference is current."""

import re
import runpy
import shlex
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from relmine.cli.commands import app
from relmine.observer import Observer
from relmine.options.shop import DemoOptions
from relmine.shop.demo import build_demo

HOME = Path(__file__).parent.parent
PAGES = [HOME / "README.md", *sorted((HOME / "docs").rglob("*.md"))]
BLOCK = re.compile(r"(?:Save this as `(\S+)`:\s+)?^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def name_of(page):
    return page.relative_to(HOME).as_posix()


@pytest.fixture(scope="module")
def demo_shop(tmp_path_factory):
    path = tmp_path_factory.mktemp("demo") / "shop.duckdb"
    build_demo(path, DemoOptions(), Observer())
    return path


def output_of(script):
    printed = ""
    for line in (line for line in script.splitlines() if line.startswith("relmine ")):
        done = CliRunner().invoke(app, shlex.split(line, comments=True)[1:], catch_exceptions=False)
        assert (done.exit_code, "matches no item" in done.output) == (0, False), line
        printed += done.output
    return printed


def without_layout_and_timings(text):
    return " ".join(re.sub(r"\d+\.\d+ s\b", "", text).split())


@pytest.mark.slow
@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_the_examples_run_and_the_guides_show_what_they_print(page, tmp_path, monkeypatch, demo_shop):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(HOME / "fixtures", "fixtures")
    is_guide = page.parent.name == "guides" or page.name == "index.md"
    if is_guide:
        shutil.copy(demo_shop, "shop.duckdb")
    else:
        build_demo(Path("shop.duckdb"), DemoOptions(orders=6000), Observer())
    printed = None
    for name, language, text in BLOCK.findall(page.read_text()):
        if name:
            Path(name).write_text(text)
        if language == "python":
            exec(text, {})
        if language == "text" and is_guide and printed is not None:
            for excerpt in text.split("…"):
                assert without_layout_and_timings(excerpt) in without_layout_and_timings(printed)
        printed = output_of(text) if language == "sh" else None


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, HOME / "CHANGELOG.md"], ids=name_of)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors_of(target)


def test_the_reference_pages_are_those_that_the_code_gives():
    for path, text in runpy.run_path(str(HOME / "docs/reference/make.py"))["pages"]().items():
        assert path.read_text(encoding="utf-8") == text, "Run `make reference`."
