"""Whole counts from the decimals that users write."""

import math
from typing import Annotated, TypeAlias

from coreset_bench.model import Claims, Problem, Range

Factor: TypeAlias = Annotated[float, Range(1)]

_ROUNDING = 1e-12  # In floats, 4.35 × 100 is below 435 and 21 / 0.7 is above 30.


def center_count(problem: Problem, beta: float) -> int:
    """⌊βk⌋, but at least 1, and no more than there are rows."""
    return max(math.floor(min(beta * problem.k * (1 + _ROUNDING), problem.n)), 1)


def rounded_up(size: float, limit: int) -> int:
    return math.ceil(min(size * (1 - _ROUNDING), limit))


def beta_claim(problem: Problem, *, beta: float, **_: object) -> Claims:
    """β as given; no α is certain."""
    return Claims(beta=beta)
