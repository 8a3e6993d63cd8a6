"""The solver's first answer under a sum, as an algorithm."""

from typing import Annotated

import numpy as np

from coreset_bench.model import Algorithm, Centers, Claims, Needs, Problem, Range
from coreset_bench.optimum import settled_centers
from coreset_bench_plugins.objectives import SUMS


def kmeans(
    problem: Problem, rng: np.random.Generator, *, effort: Annotated[float, Range(1e-4, 1e4)] = 1.0
) -> Centers:
    """Seed k centres, settle them and stop, with no bound: k-means, k-median or k-medoids.

    `effort` multiplies the work. Well under 1, only a sample of the rows shapes the centres.
    """
    return Centers.of(settled_centers(problem, rng, effort))


_NEEDS = Needs(SUMS, centers=("free", "points", "sites"), fixed=True, float16=True)
KMEANS = Algorithm("kmeans", kmeans, _NEEDS, Claims(beta=1))
