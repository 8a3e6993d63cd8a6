import pytest

from coreset_bench.optimum.incumbent import Incumbent
from support.certificates import verifying_every_bound

verified = pytest.fixture(autouse=True)(verifying_every_bound)


@pytest.fixture(scope="module")
def claimed():
    """Every (bound, proof) as it was proved, those that did not beat an earlier one too."""
    bounds, prove = [], Incumbent.prove

    def recording(self, bound, proof, argument):
        bounds.append((bound, proof))
        prove(self, bound, proof, argument)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Incumbent, "prove", recording)
        yield bounds
