"""The lightweight coreset (Bachem, Lucic and Krause, 2018): sampling around the mean alone."""

import numpy as np

from coreset_bench.model import Algorithm, Count, Needs, Problem, Summary
from coreset_bench.primitives.lloyd import mean
from coreset_bench.primitives.sensitivity import sensitivity_sample
from coreset_bench.primitives.summaries import summary_of
from coreset_bench_plugins.algorithms.sensitivity import sample_size
from coreset_bench_plugins.algorithms.uniform import size_claim
from coreset_bench_plugins.objectives import SUMS


def lightweight(
    problem: Problem, rng: np.random.Generator, *, size: Count | None = None
) -> Summary:
    """`size` rows (200k by default), half by weight and half by their cost to the mean.

    Its error is a share of one mean's cost, which can be far above the cost of k centres.
    """
    sample = sensitivity_sample(problem, sample_size(problem, size), rng, mean(problem))
    return summary_of(problem, *sample)


_NEEDS = Needs(SUMS, ("euclidean", "linf"), outliers=False)
LIGHTWEIGHT = Algorithm("lightweight", lightweight, _NEEDS, size_claim)
