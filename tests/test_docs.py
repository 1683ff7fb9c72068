"""The examples in the README and the manual run, and their links lead somewhere."""

import re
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
PAGES = [HOME / "README.md", *sorted((HOME / "docs").glob("*.md"))]
BLOCK = re.compile(r"(?:Save this as `(\S+)`:\s+)?^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@pytest.mark.slow
@each_page
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(HOME / "fixtures", "fixtures")
    build_demo(Path("shop.duckdb"), DemoOptions(orders=6000), Observer())
    for name, language, text in BLOCK.findall(page.read_text()):
        if name:
            Path(name).write_text(text)
        if language == "python":
            exec(text, {})
        for line in (line for line in text.splitlines() if language == "sh" and line.startswith("relmine ")):
            done = CliRunner().invoke(app, shlex.split(line, comments=True)[1:], catch_exceptions=False)
            assert (done.exit_code, "matches no item" in done.output) == (0, False), line


@each_page
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or f"# {anchor.replace('-', ' ')}\n" in target.read_text().lower()
