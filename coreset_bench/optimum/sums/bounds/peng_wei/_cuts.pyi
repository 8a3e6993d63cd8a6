import numpy as np
from numpy.typing import NDArray

from coreset_bench.model import Points

def sweep(
    state: Points,
    costs: Points,
    per_root: Points,
    cuts: NDArray[np.int32],
    multipliers: Points,
    penalty: float,
) -> None: ...
def violated(shares: Points, draws: Points, least: float) -> NDArray[np.int32]: ...
