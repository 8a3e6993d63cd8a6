import numpy as np
from numpy.typing import NDArray

from coreset_bench.model import Floats, Indices
from coreset_bench.optimum.sums.bounds.multipliers import Multipliers

def profits_of(costs: Floats, picked: Indices, multipliers: Floats) -> Floats:
    """Σ max(0, multiplier − cost) along each picked line of a candidates × rows table."""

class Offers:
    """Each candidate's costs below `limits`: all that matter at multipliers up to those."""

    count: int
    def __init__(self, limits: Floats, candidates: int, capacity: int) -> None: ...
    @property
    def size(self) -> int:
        """The costs held."""

    @property
    def lists(self) -> tuple[Indices, NDArray[np.int32], Floats]:
        """Where each candidate's entries start, and their rows and costs."""

    def add(self, costs: Floats, picked: Indices, rows: Indices) -> bool:
        """Append the picked lines of a table of these rows. False if they did not all fit."""

    def add_listed(
        self, starts: Indices, rows: NDArray[np.int32], costs: Floats, picked: Indices
    ) -> bool:
        """The same, from lists."""

def listed_profits(
    starts: Indices, rows: NDArray[np.int32], costs: Floats, picked: Indices, multipliers: Floats
) -> Floats: ...

class Ascent:
    """Raises the multipliers of rows that the best k candidates serve too little, and lowers the
    others. A candidate may open `copies` times."""

    values: Floats
    drift: Floats
    edge: float
    best_values: Floats
    best_edge: float
    best_bound: float
    openings: Floats
    """Each candidate's, over all the steps."""
    steps: int
    def __init__(self, offers: Offers, multipliers: Multipliers, k: int, copies: int) -> None: ...
    def advance(self, step_sizes: Floats, enough: float) -> None:
        """It stops at a bound above `enough`."""
