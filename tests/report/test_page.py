import csv
import io
import re
from urllib.parse import quote

import duckdb
import pandas as pd
import pyarrow as pa
import pytest
from axe_playwright_python.sync_playwright import Axe

import relmine
from relmine.commands.report import content, rules
from relmine.commands.report.page import page as page_of
from tests.databases import Databases
from tests.jobs.conftest import Folder, shop_lines

ALERT = "<script>alert(1)</script>"
FORMULA = '=HYPERLINK("x")</script><!--'
LONG = "Extra long name of a product that differs only at its very end " * 2
LINKS = {(10, 11): 0.6, (12, 13): 0.5, (14, 15): 0.4, (16, 17): 0.5, (18, 19): 0.5, (20, 21): 0.5}
NAMES = {"p10": ALERT, "p11": FORMULA, "p12": f"{LONG}red", "p13": f"{LONG}blue", "p14": "Crème 100% a/b #1"}


@pytest.fixture(scope="module")
def lines():
    """One region's three customers are too few to be shown, though they have a habit of their own."""
    sold = shop_lines(0, 40, lambda _: LINKS, per_day=100).drop(columns="income")
    few = sold.drop_duplicates("order_id").query("order_id % 20 == 0")
    sold = pd.concat([sold, few.assign(item="p23")]).drop_duplicates(["order_id", "item"])
    is_few = sold["order_id"] % 20 == 0
    numbers = (sold["customer_id"] % 300).mask(is_few, 300 + sold["order_id"] % 3)
    return sold.assign(
        customer_id="person-" + numbers.astype(str),
        region=(sold["customer_id"] % 2).map({0: "north", 1: "south"}).mask(is_few, "tinyisland"),
        item=sold["item"].replace(NAMES),
        price=sold["item"].str[1:].astype(int) + 0.5,
    )


@pytest.fixture(scope="module")
def report(lines, tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "report.html"
    relmine.connect(lines).report(output=path)
    return path


@pytest.fixture
def opened(browser):
    """Open a report at an address. Any request, console message, error or alert fails the test."""
    context = browser.new_context(permissions=["clipboard-read", "clipboard-write"])
    page = context.new_page()
    events = []
    for name in ("console", "pageerror", "dialog"):
        page.on(name, events.append)
    page.on(
        "request", lambda request: request.url.startswith(("file:", "blob:")) or events.append(request.url)
    )

    def at(path, address=""):
        page.goto("about:blank")
        page.goto(f"{path.as_uri()}{address}")
        return page

    yield at
    context.close()
    assert events == []


def title_is(page, text):
    page.wait_for_function("text => document.querySelector('#view h1')?.textContent === text", arg=text)


def addresses(opened, report):
    finding = opened(report).get_attribute("#opportunities a.screen", "href")
    product = f"#/product/{quote(NAMES['p12'], safe='')}"
    return [
        "",
        "#/findings",
        "#/products",
        "#/segments",
        "#/segment/region%3Dnorth",
        "#/method",
        product,
        finding,
    ]


def test_it_opens_with_what_to_try_also_without_scripts(browser, report):
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.goto(report.as_uri())
        first = page.locator("#opportunities li")
        assert first.count() == 5
        label = "in past sales above what was expected; not a forecast"
        assert all(text.startswith("Offer ") and label in text for text in first.all_inner_texts())
        assert "no forecast" in page.inner_text("#first-page")


def test_search_works_by_keyboard_and_names_stay_text(opened, report):
    page = opened(report)
    for typed, name in (("alert", ALERT), ("creme", NAMES["p14"]), ("blue long", NAMES["p13"])):
        page.focus("#search")
        page.keyboard.type(typed)
        assert page.locator("#matches li").all_inner_texts() == [name]
        page.keyboard.press("Enter")
        title_is(page, name)
        assert page.evaluate("document.activeElement.tagName") == "H1"
    page.fill("#search", "long name")
    second = page.locator("#matches li").nth(1).inner_text()
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    title_is(page, second)
    assert page.locator("script").count() == 2


def test_links_lead_on_the_back_button_returns_and_an_address_can_be_sent(opened, report):
    page = opened(report, "#/findings")
    page.fill("#view input", "alert")
    page.get_by_role("link", name=ALERT).first.click()
    title_is(page, ALERT)
    page.get_by_role("link", name=FORMULA).first.click()
    title_is(page, FORMULA)
    sent = "#" + page.url.partition("#")[2]
    page.go_back()
    page.go_back()
    title_is(page, "All findings")
    assert page.input_value("#view input") == "alert"
    title_is(opened(report, sent), FORMULA)
    title_is(opened(report, "#/product/%"), "This report has no such page")


def test_a_products_page_shows_what_product_shows(opened, report, lines):
    with relmine.connect(lines).snapshot() as shop:
        for name in ("p16", "p0"):
            text = opened(report, f"#/product/{name}").inner_text("#view")
            assert [row["sentence"] for row in shop.product(about=name) if row["sentence"] not in text] == []
            assert ("no findings for this product" in text) == (name == "p0")


def test_every_headline_opens_and_is_in_the_table(opened, report):
    page = opened(report)
    headlines = page.locator("#summary a.screen").evaluate_all("links => links.map(link => link.hash)")
    assert len(headlines) >= len(LINKS)
    listed = opened(report, "#/findings").locator("#view a.screen").count()
    assert listed >= len(headlines)
    for address in headlines:
        page = opened(report, address)
        assert page.is_visible("#counts")
        assert "By week" in page.inner_text("#view")


def test_the_table_sorts_by_money_and_downloads_with_names_as_text(opened, report):
    page = opened(report, "#/findings")
    for is_falling in (True, False):
        page.get_by_role("button", name="Extra sales").press("Enter")
        sales = [
            float(text.replace(",", ""))
            for text in page.locator("[data-label='Extra sales']").all_inner_texts()
        ]
        assert sales == sorted(sales, reverse=is_falling) != sorted(sales, reverse=not is_falling)
    page = opened(report, "#/products")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").click()
    rows = list(csv.DictReader(io.StringIO(download.value.path().read_text("utf-8-sig"))))
    assert len(rows) == 24
    assert {ALERT, f"'{FORMULA}", NAMES["p14"]} <= {row["Product"] for row in rows}


@pytest.mark.parametrize("kind", ["file", "duckdb", "postgresql"])
def test_the_copied_sql_gives_the_pages_counts(opened, lines, kind, tmp_path, request):
    if kind == "file":
        lines.to_csv(source := tmp_path / "sales.csv", index=False)
    else:
        databases = Databases(kind, tmp_path, request.getfixturevalue(kind) if kind == "postgresql" else None)
        source = databases.holding({"sales": pa.Table.from_pandas(lines, preserve_index=False)})
    relmine.connect(source, since="2025-01-03").report(output=tmp_path / "report.html")
    page = opened(tmp_path / "report.html", "#/findings")
    sample = page.locator("#view a.screen").evaluate_all("links => links.map(link => link.hash)")[:4]
    assert len(sample) == 4
    for address in sample:
        page = opened(tmp_path / "report.html", address)
        page.get_by_role("button", name="Copy the SQL").click()
        page.get_by_text("Copied.").wait_for()
        sql = page.evaluate("navigator.clipboard.readText()")
        [found] = (
            duckdb.connect().sql(sql).to_arrow_table().to_pylist()
            if kind == "file"
            else databases.query(source, sql)
        )
        both, left, right, neither = (
            int(n.replace(",", "")) for n in page.locator("#counts td").all_inner_texts()
        )
        assert list(found.values()) == [both + left + right + neither, both + left, both + right, both]


def test_every_kind_of_page_fits_a_phone_and_has_no_serious_problem_of_access(opened, report):
    for address in addresses(opened, report):
        page = opened(report, address)
        page.set_viewport_size({"width": 390, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") == 390, address
        found = Axe().run(page).response["violations"]
        assert [
            (each["id"], each["nodes"][0]["html"])
            for each in found
            if each["impact"] in ("serious", "critical")
        ] == []


def test_the_first_printed_page_is_the_summary(opened, report):
    page = opened(report)
    # This is A4 within its margins.
    page.set_viewport_size({"width": 688, "height": 1016})
    page.emulate_media(media="print")
    assert page.locator("#first-page").bounding_box()["height"] < 1016
    assert not page.is_visible("#search")
    assert len(re.findall(rb"/Type /Page\b", page.pdf(format="A4"))) == 2
    for address in addresses(opened, report):
        assert opened(report, address).evaluate("document.documentElement.scrollWidth") == 688


def test_no_customer_and_no_small_group_is_in_the_file(report):
    text = report.read_text()
    assert "region=north" in text
    assert "person-" not in text
    assert "tinyisland" not in text


def test_a_few_guests_do_not_make_a_small_group_large(lines):
    is_guest = (lines["region"] == "tinyisland") & (lines["order_id"] % 200 == 0)
    assert lines[is_guest]["order_id"].nunique() >= 10
    text = relmine.connect(lines.assign(customer_id=lines["customer_id"].mask(is_guest))).report()._page()
    assert "region=north" in text
    assert "tinyisland" not in text


def test_a_segments_finding_is_not_broken_down_to_a_few_customers():
    """Each plan has over a hundred customers, but only three of those in the north have gold."""
    sold = shop_lines(0, 40).drop(columns="income")
    sold["customer_id"] %= 300
    habit = sold.drop_duplicates("order_id").query("customer_id < 150 and order_id % 2 == 0")
    sold = pd.concat([sold, habit.assign(item="p23")]).drop_duplicates(["order_id", "item"])
    sold["region"] = (sold["customer_id"] < 150).map({True: "north", False: "south"})
    sold["plan"] = sold["customer_id"].between(147, 260).map({True: "gold", False: "basic"})
    found = relmine.connect(sold, attributes=["region", "plan"]).report().content
    rows = (dict(zip(content.RULE_FIELDS, row, strict=True)) for row in found["rules"])
    rule = next(row for row in rows if (row["segment"], row["consequent"]) == (["region=north"], ["p23"]))
    values = [value for part in found["parts"] for value in part["values"]]
    lefts = dict(zip(values, rule["left_by_part"], strict=True))
    assert sold.query("region == 'north' and plan == 'gold'")["order_id"].nunique() >= 20
    assert lefts["gold"] == 0
    assert lefts["basic"] == sold.query("region == 'north' and plan == 'basic'")["order_id"].nunique()


def test_near_misses_name_no_small_group(data):
    """Northwind has seven customers in the UK, and thirteen in the USA."""
    found = relmine.connect(data / "northwind/northwind.sqlite").report()
    assert any("in UK" in miss["sentence"] for miss in found.info["near_misses"])
    assert "in USA" in found._page()
    assert "in UK" not in found._page()


def test_all_changes_are_counted_and_none_names_a_small_group(lines):
    found = relmine.connect(lines).report()
    change = {"antecedent": ["p1"], "consequent": ["p2"], "change": "new", "z": 5.0, "alert": True}
    change |= {"lift_before": 1.0, "lift_after": 2.0, "confidence_before": 0.1, "confidence_after": 0.2}
    segments = [["region=tinyisland"], ["region=north"], *[[]] * 18]
    changes = [change | {"segment": each, "sentence": f"Changed in {''.join(each)}."} for each in segments]
    text = page_of(list(found), found.info, found.content, changes)
    assert "20 rules changed" in text
    assert "Changed in region=north" in text
    assert "Left out: 1 change in" in text
    assert "tinyisland" not in text


def test_findings_without_room_do_not_count_as_withheld(lines, monkeypatch):
    monkeypatch.setattr(rules, "_MOST_FINDINGS", 2)
    found = relmine.connect(lines.drop(columns="region")).report().content
    assert found["unlisted"] > 0
    assert found["withheld"] == 0


def test_segments_are_listed_in_their_natural_order(lines):
    bands = (lines["customer_id"].str[7:].astype(int) % 3).map({0: "5-14K", 1: "15-99K", 2: "100K+"})
    found = relmine.connect(lines.assign(income=bands), attributes=["income", "weekday"]).report().content
    names = [each["name"].partition("=")[2] for each in found["segments"]]
    assert names[:5] == ["5-14K", "15-99K", "100K+", "Monday", "Tuesday"]


def test_a_report_about_one_product_says_nothing_false_of_the_others(opened, lines, tmp_path):
    relmine.connect(lines).report(about="p16", output=(path := tmp_path / "report.html"))
    assert "only those about p16" in opened(path).inner_text("#first-page")
    assert opened(path, "#/findings").inner_text("#view h1") == "Findings about p16"
    assert "also have p19" in opened(path, "#/product/p18").inner_text("#view")


def test_a_problem_with_the_data_stands_above_the_findings(opened, lines, tmp_path, report):
    assert not opened(report).is_visible("#cautions")
    relmine.connect(lines.assign(quantity=(lines["order_id"] % 4 > 0) * 1)).report(
        output=(path := tmp_path / "report.html")
    )
    page = opened(path)
    assert "with a quantity of zero or less" in page.inner_text("#cautions")
    assert page.locator("#cautions").bounding_box()["y"] < page.locator("#opportunities").bounding_box()["y"]


def test_a_catalogue_that_is_too_large_says_which_products_have_pages(opened, lines, tmp_path, monkeypatch):
    monkeypatch.setattr(content, "_MOST_BYTES", 12_000)
    relmine.connect(lines).report(output=(path := tmp_path / "report.html"))
    assert re.search(
        r"The \d+ products with the most sales have pages, of 24",
        opened(path, "#/products").inner_text("#view"),
    )


@pytest.mark.parametrize(
    ("baskets", "reason"),
    [
        ([], "There are no baskets"),
        ([["a"], ["b"]] * 20, "No basket holds two"),
        ([["a", "b"], ["a"]], "too little data"),
    ],
)
def test_a_page_without_findings_gives_the_true_reason(opened, baskets, reason, tmp_path):
    relmine.connect(baskets).report(output=(path := tmp_path / "report.html"))
    assert reason in opened(path).inner_text("#first-page")
    for address in ("#/findings", "#/products", "#/method"):
        assert opened(path, address).inner_text("main")


def test_in_a_notebooks_frame_links_stay_in_the_report(opened, lines, tmp_path):
    (path := tmp_path / "notebook.html").write_text(
        f'<meta charset="utf-8">{relmine.connect(lines).report()._repr_html_()}'
    )
    frame = opened(path).frame_locator("iframe")
    frame.get_by_role("link", name="Products").click()
    frame.get_by_role("heading", name="All products").wait_for()


@pytest.mark.slow
def test_as_a_job_step_it_says_what_changed_in_both_periods(opened, tmp_path):
    folder = Folder(tmp_path)
    folder.holds(shop_lines(0, 60, lambda day: {(16, 17): 0.6 * (day >= 30)}))
    job = folder.runs(more='[[steps]]\ncommand = "report"\noutput = "nightly.html"')
    for day in ("2025-01-31", "2025-03-02"):
        relmine.run(job, as_of=day)
    text = opened(tmp_path / "nightly.html").inner_text("#changes")
    assert all(part in text for part in ("p16", "30 January 2025", "1 March 2025"))


@pytest.mark.slow
@pytest.mark.parametrize("source", ["completejourney", "online_retail/online_retail.csv.gz"])
def test_a_real_shops_page_is_under_five_megabytes_and_has_every_product(opened, data, source, tmp_path):
    relmine.connect(data / source).report(output=(path := tmp_path / "report.html"))
    assert path.stat().st_size < 5_000_000
    assert "have pages" not in opened(path, "#/products").inner_text("#view")
