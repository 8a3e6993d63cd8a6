import numpy as np
from numpy.typing import NDArray

from coreset_bench.model import Floats, Indices

class SparseSwaps:
    total: float
    visits: float
    """The work so far, in entries of the lists."""

    def __init__(
        self,
        starts: Indices,
        rows: NDArray[np.int32],
        costs: Floats,
        ceilings: Floats,
        opened: Indices,
    ) -> None:
        """Site s lists rows and costs from starts[s] to starts[s + 1], all below the ceilings."""

    @property
    def opened(self) -> Indices: ...
    def descend(self, allowance: float) -> bool: ...
    def sweep(self, sites: Indices) -> Floats: ...
    def shake(self, sites: Indices, allowance: float) -> None:
        """Only once `descend` has finished, or after a `sweep`."""
