import pytest

from support.certificates import verifying_every_bound

verified = pytest.fixture(autouse=True)(verifying_every_bound)
