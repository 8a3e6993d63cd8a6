import numpy as np
from numpy.typing import NDArray

from coreset_bench.model import Floats, Indices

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

    def profits(self, multipliers: Floats) -> Floats: ...
    def shortfall(self, multipliers: Floats, openings: Floats) -> Floats:
        """For each row, 1 less the openings of the candidates that undercut its multiplier."""
