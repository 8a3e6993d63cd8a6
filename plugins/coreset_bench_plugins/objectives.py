"""The objectives of k-center, k-median and k-means, and the powers between and beyond them."""

from typing import Annotated

from coreset_bench.model import Objective, Range

MAX_POWER = 100  # Past this, distances that differ by 1,000 times differ by more than a float can.
EDGE = 1 + 1e-12  # So that a path of 0.1 and 0.2 is within 0.3, as it is not in floats.
SUMS = "sum_squares", "sum", "power"
"""For `Needs`: the sums of a power of the distance."""


def power(z: Annotated[float, Range(1, MAX_POWER)]) -> Objective:
    """The sum of their z-th powers: (k, z)-clustering."""
    return Objective("power", power=z, configure=power, example={"z": 3})


def coverage(radius: Annotated[float, Range(0)]) -> Objective:
    """The weight that lies beyond a radius of every centre: maximal covering."""
    return Objective("coverage", within=radius * EDGE, configure=coverage, example={"radius": 1})


MAX = Objective("max", power=1, sums=False, about="The largest distance: k-center.")
SUM = Objective("sum", power=1, about="The sum of the distances: k-median.")
SUM_SQUARES = Objective("sum_squares", power=2, about="The sum of their squares: k-means.")
POWER, COVERAGE = power(2), coverage(1)
