import numpy as np
from numpy.typing import NDArray

from coreset_bench.model import Floats, Indices, Points

def advance(
    state: Points, costs: Points, block: Points, relaxation: float, per_cost: float
) -> None: ...
def begin(
    pair_costs: Floats,
    first: int,
    roots: Floats,
    guesses: Floats,
    caps: Floats,
    labels: Indices,
    per_load: Floats,
    scale: float,
    per_cost: float,
    costs: Points,
    state: Points,
) -> None: ...
def in_steps(
    table: Floats, state: Points, y: Floats, u: Floats, served: Floats, step: float
) -> tuple[NDArray[np.int8], NDArray[np.int32]]: ...
