import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=50, suppress_health_check=HealthCheck
)
settings.register_profile("brief", settings.get_profile("seeded"), max_examples=20)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def lacking():
    """Ends a test for want of something outside the project. CI must have it all."""
    return pytest.fail if os.environ.get("CI") else pytest.skip


@pytest.fixture(scope="session")
def shared_data(lacking):
    """Real point sets and reference optima, which are not part of the project."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        lacking(f"the reference data is not in {folder}")
    return folder
