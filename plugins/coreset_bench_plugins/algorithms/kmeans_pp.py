"""k-means++ seeding (Arthur and Vassilvitskii, 2007), for any sum of powers."""

import math
from typing import Annotated

import numpy as np

from coreset_bench.model import Algorithm, Centers, Claims, Needs, Positive, Problem, Range
from coreset_bench.primitives.lloyd import refine
from coreset_bench.primitives.sampling import seeding
from coreset_bench_plugins.algorithms.sizes import center_count
from coreset_bench_plugins.objectives import SUMS


def kmeans_pp(
    problem: Problem,
    rng: np.random.Generator,
    *,
    beta: Positive = 1.0,
    lloyd: Annotated[int, Range(0)] = 0,
) -> Centers:
    """k-means++: β·k rows, each drawn with a chance ∝ what it costs so far.

    Up to `lloyd` rounds of Lloyd's or Weiszfeld's iteration follow.
    """
    rows = seeding(problem, center_count(problem, beta), rng)
    # There is nothing to draw where the fixed centres already leave no cost.
    centers = problem.points[rows] if len(rows) else problem.points[:1]
    return Centers(refine(problem, centers, lloyd) if lloyd else centers)


def claims(problem: Problem, *, beta: float, lloyd: int) -> Claims:
    """In expectation, α ≤ 8(ln k + 2) for Euclidean k-means."""
    plain = problem.is_kmeans and problem.gamma == 1 and problem.fixed is None and beta >= 1
    alpha = 8 * (math.log(problem.k) + 2) if plain else None
    return Claims(alpha=alpha, beta=max(beta, 1 / problem.k), certain=False)


KMEANS_PP = Algorithm("kmeans_pp", kmeans_pp, Needs(SUMS, fixed=True), claims)
