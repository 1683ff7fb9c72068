"""Makes the README's pictures from the demo shop. It needs `chromium` on the PATH."""

import html
import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

import relmine
from relmine.observer import Observer
from relmine.options.shop import DemoOptions
from relmine.shop.demo import build_demo

HERE = Path(__file__).parent
TERMINAL = "display: inline-block; margin: 0; padding: 20px; background: #1f2933; color: #e9edf1; font: 14px/1.45 monospace"

with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
    shop, page_file = Path(folder, "shop.duckdb"), Path(folder, "report.html")
    build_demo(shop, DemoOptions(), Observer())
    dataset = relmine.connect(shop)
    dataset.report(output=page_file)
    page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(
        viewport={"width": 920, "height": 680}
    )
    page.goto(page_file.as_uri())
    page.screenshot(path=HERE / "report.png")
    text = "\n".join(["$ relmine discover shop.duckdb --top 4", *dataset.discover(top=4).lines(width=124)])
    page.set_content(f'<pre style="{TERMINAL}">{html.escape(text)}</pre>')
    page.locator("pre").screenshot(path=HERE / "terminal.png")
