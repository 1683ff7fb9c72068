import os
import shutil
from pathlib import Path

import duckdb
import pytest
from hypothesis import HealthCheck, settings

from relmine.observer import Observer
from relmine.options.shop import DemoOptions
from relmine.shop.demo import build_demo
from tests import servers
from tests.databases import KINDS, databases_of, marked

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Without temporary tables, MariaDB takes long over a whole shop in SQL."""
    for item in items:
        if "mariadb-sql" in item.name and "small_shop" in item.fixturenames:
            item.add_marker("slow")


@pytest.fixture(scope="session")
def fixtures():
    return Path(__file__).parent.parent / "fixtures"


@pytest.fixture(scope="session")
def data():
    """The folder of public data sets."""
    if "RELMINE_DATA" not in os.environ:
        pytest.skip("RELMINE_DATA does not name the folder of public data")
    return Path(os.environ["RELMINE_DATA"]).resolve()


@pytest.fixture(params=["sql", "bitmap"])
def engine(request):
    return request.param


@pytest.fixture(scope="session")
def demo_shop(tmp_path_factory):
    path = tmp_path_factory.mktemp("demo") / "shop.duckdb"
    build_demo(path, DemoOptions(), Observer())
    return path


@pytest.fixture(scope="session")
def small_shop(tmp_path_factory):
    """The tables of a demo shop that every database can mine quickly."""
    path = tmp_path_factory.mktemp("small") / "shop.duckdb"
    build_demo(path, DemoOptions(orders=1600), Observer())
    with duckdb.connect(path) as shop:
        return {
            name: shop.table(name).to_arrow_table()
            for name in ("customers", "orders", "order_items", "products")
        }


@pytest.fixture(scope="session")
def postgresql():
    with servers.postgresql() as server:
        yield server


@pytest.fixture(scope="session")
def mariadb():
    with servers.mariadb() as server:
        yield server


@pytest.fixture(scope="session")
def trino():
    with servers.trino() as server:
        yield server


@pytest.fixture(scope="session")
def clickhouse():
    with servers.clickhouse() as server:
        yield server


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    with servers.spark("local[2]", tmp_path_factory.mktemp("spark")) as server:
        yield server


@pytest.fixture(params=marked(*KINDS, "spark", "spark_connect"))
def databases(request, tmp_path):
    """Each database that can count with SQL. A test can name others with `indirect=True`."""
    return databases_of(request.param, request, tmp_path)


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    program = shutil.which("chromium") or servers.missing("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-background-networking"])
