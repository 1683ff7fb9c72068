import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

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
