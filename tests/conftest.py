import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from relmine.observer import Observer
from relmine.options.shop import DemoOptions
from relmine.shop.demo import build_demo

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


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
