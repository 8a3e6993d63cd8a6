import numpy as np
from numpy.typing import NDArray

from coreset_bench.optimum.kcenter.decision._partition import Partition

class Refutation(Partition):
    conflicts: list[dict[int, float]]
    """Rows that no ball holds, each with its share in the proof of that."""
    def write(self, most_entries: int, most_conflicts: int) -> NDArray[np.int32] | None:
        """None if it is too large, if a conflict has no proof, or if the rows can be served."""
