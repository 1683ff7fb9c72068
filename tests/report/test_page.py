import duckdb
import pytest

import relmine
from tests.jobs.conftest import Folder, shop_lines
from tests.support import run

ALERT, CLOSE = "<script>alert(1)</script>", "</script>"


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    folder = Folder(tmp_path_factory.mktemp("report"))
    lines = shop_lines(0, 60, lambda day: {(10, 11): 0.6, (16, 17): 0.6 * (day >= 30)})
    folder.holds(lines.replace({"p10": ALERT, "p11": CLOSE}))
    assert run("report", folder.path / "shop.duckdb", "-o", folder.path / "report.html").returncode == 0
    return folder


@pytest.fixture
def page(browser, shop):
    """Any request, console message, error or alert fails the test."""
    page, events, address = browser.new_page(), [], (shop.path / "report.html").as_uri()
    for name in ("console", "pageerror", "dialog"):
        page.on(name, events.append)
    page.on("request", lambda request: request.url.startswith("file:") or events.append(request.url))
    page.goto(address)
    yield page
    page.close()
    assert events == []


def column(page, number):
    return page.locator(f"#table tbody td:nth-child({number})").all_inner_texts()


def test_names_appear_as_text(page):
    for section in ("#findings", "#table", "#network .wide"):
        assert ALERT.replace("</", "") in page.text_content(section).replace("\u200b", "").replace("</", "")
    assert ALERT in page.inner_text("#findings")
    assert page.locator("script").count() == 2


def test_search_filters_and_sorting(page):
    page.fill("#search", "ALERT script")
    assert column(page, 1) and all(ALERT in text for text in column(page, 1))
    page.fill("#search", "")
    page.select_option("#product", "p17")
    page.check("#confirmed")
    assert column(page, 1) == ["p16 → p17"]
    page.uncheck("#confirmed")
    for falling in (True, False):
        page.click("[data-key=count]")
        counts = [int(text.replace(",", "")) for text in column(page, 2)]
        assert counts == sorted(counts, reverse=falling) != sorted(counts, reverse=not falling)


def test_the_evidence_opens_by_keyboard_and_its_sql_gives_its_counts(page, shop):
    page.focus("#table tbody button")
    page.keyboard.press("Enter")
    both, left_only, right_only, neither = (
        int(n.replace(",", "")) for n in page.locator("#evidence td").all_inner_texts()
    )
    with duckdb.connect(shop.path / "shop.duckdb", read_only=True) as database:
        counted = database.sql(page.inner_text("#evidence-sql")).fetchall()
    assert counted == [(both + left_only + right_only + neither, both + left_only, both + right_only, both)]
    page.keyboard.press("Escape")
    assert not page.is_visible("#evidence")


def test_it_fits_a_phone_and_prints_without_controls(page):
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.emulate_media(media="print")
    assert not page.is_visible("#search")


@pytest.mark.slow
def test_as_a_job_step_it_leads_with_what_changed(page, shop):
    job = shop.runs(more='[[steps]]\ncommand = "report"\noutput = "nightly.html"')
    for day in ("2025-01-31", "2025-03-02"):
        relmine.run(job, as_of=day)
    page.goto((shop.path / "nightly.html").as_uri())
    assert "p16 → p17" in page.inner_text("main > section:first-child#changes")


@pytest.mark.parametrize(("baskets", "sections"), [([], 2), ([["a", "b"], ["a"]], 4)])
def test_sections_without_data_are_left_out(baskets, sections, tmp_path):
    relmine.connect(baskets).report(output=tmp_path / "report.html")
    assert (tmp_path / "report.html").read_text().count("<section") == sections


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
    result = getattr(relmine.connect(shop.path / "shop.duckdb"), command)(
        **options, plot=tmp_path / "chart.svg"
    )
    assert text in (tmp_path / "chart.svg").read_text()
    assert "<script" not in (tmp_path / "chart.svg").read_text()
    assert CLOSE not in result.plot().to_json()


@pytest.mark.parametrize(("suffix", "start"), [("png", b"\x89PNG"), ("html", b"<!doctype html>")])
def test_the_other_picture_formats(fixtures, tmp_path, suffix, start):
    relmine.connect(fixtures / "breakfast.csv").rules(plot=tmp_path / f"chart.{suffix}")
    assert (tmp_path / f"chart.{suffix}").read_bytes().startswith(start)
