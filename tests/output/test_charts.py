import re

import pytest

import relmine
from tests.jobs.conftest import Folder, shop_lines

ALERT, CLOSE = "<script>alert(1)</script>", "</script>"
LONG = "Extra large hand painted porcelain teapot with a bamboo handle and six matching cups, " * 2


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    folder = Folder(tmp_path_factory.mktemp("charts"))
    lines = shop_lines(0, 60, lambda day: {(10, 11): 0.6, (12, 13): 0.6, (16, 17): 0.6 * (day >= 30)})
    folder.holds(lines.replace({"p10": ALERT, "p11": CLOSE, "p12": LONG + "crimson", "p13": LONG + "indigo"}))
    return folder.path / "shop.duckdb"


@pytest.fixture
def phone(browser):
    """Any request, console message, error or alert fails the test."""
    page = browser.new_page(viewport={"width": 390, "height": 800}, is_mobile=True, has_touch=True)
    events = []
    for name in ("console", "pageerror", "dialog"):
        page.on(name, events.append)
    page.on("request", lambda request: request.url.startswith("file:") or events.append(request.url))
    yield page
    page.close()
    assert events == []


@pytest.mark.parametrize(
    ("command", "options", "text"),
    [
        ("rules", {}, "Confidence"),
        ("rules", {"min_support": 0.9}, "No rule to draw"),
        ("discover", {}, "p16 → p17"),
        ("correlate", {"per": "customer"}, "items per basket"),
        ("correlate", {"items": True}, "p16"),
        ("tree", {"per": "customer", "target": "frequency"}, "All rows"),
        ("cluster", {"per": "customer", "method": "ward", "k": 3}, "cut at"),
    ],
)
def test_each_result_has_a_picture(shop, tmp_path, command, options, text):
    result = getattr(relmine.connect(shop), command)(**options, plot=tmp_path / "chart.svg")
    assert text in (tmp_path / "chart.svg").read_text()
    assert "<script" not in (tmp_path / "chart.svg").read_text()
    assert CLOSE not in result.plot().to_json()
    assert not len(result) or '"tooltip"' in result.plot().to_json()


@pytest.mark.parametrize(("suffix", "start"), [("png", b"\x89PNG"), ("html", b"<!doctype html>")])
def test_the_other_picture_formats(fixtures, tmp_path, suffix, start):
    relmine.connect(fixtures / "breakfast.csv").rules(plot=tmp_path / f"chart.{suffix}")
    assert (tmp_path / f"chart.{suffix}").read_bytes().startswith(start)


@pytest.mark.parametrize(("command", "options"), [("discover", {}), ("correlate", {"items": True})])
def test_long_names_keep_what_tells_them_apart(shop, tmp_path, command, options):
    result = getattr(relmine.connect(shop), command)(**options, plot=tmp_path / "chart.svg")
    drawn = re.sub("<[^>]*>", " ", (tmp_path / "chart.svg").read_text())
    for text in (drawn, "\n".join(result.lines(width=80))):
        assert "crimson" in text and "indigo" in text


def test_a_page_fits_a_phone_and_a_tap_shows_names_as_text(shop, tmp_path, phone):
    relmine.connect(shop).discover(plot=tmp_path / "chart.html")
    phone.goto((tmp_path / "chart.html").as_uri())
    assert phone.evaluate("[innerWidth, document.documentElement.scrollWidth]") == [390, 390]
    for word, name in (("alert", ALERT), ("indigo", LONG + "indigo")):
        phone.locator(f".mark-rect > [aria-label*='{word}']").first.tap()
        assert name in phone.inner_text("#tip").replace("\u200b", "")
        box = phone.locator("#tip").bounding_box()
        assert 0 <= box["x"] <= 390 - box["width"]
    phone.touchscreen.tap(200, 790)
    assert not phone.is_visible("#tip")


def test_pointing_at_a_rule_gives_its_figures(tmp_path, phone):
    baskets = [["tea", "jam"]] * 3 + [["jam"], ["ham"]]
    relmine.connect(baskets).rules(min_support=0.5, min_confidence=0.9, plot=tmp_path / "chart.html")
    phone.goto((tmp_path / "chart.html").as_uri())
    phone.hover(".mark-symbol.role-mark > path")
    assert phone.inner_text("#tip") == "tea → jam: support 60%, confidence 100%, lift 1.25"
