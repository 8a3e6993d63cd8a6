"""The baseline summary: a uniform sample."""

import numpy as np

from coreset_bench.model import Algorithm, Claims, Count, Needs, Problem, Summary
from coreset_bench.primitives.summaries import summary_of
from coreset_bench_plugins.algorithms.sensitivity import sample_size


def uniform(problem: Problem, rng: np.random.Generator, *, size: Count | None = None) -> Summary:
    """`size` rows at random (200k by default), which share the total weight equally.

    Weighted rows are drawn by weight (priority sampling), and very heavy ones keep their own.
    """
    size = sample_size(problem, size)
    if size >= problem.n:
        return summary_of(problem, np.arange(problem.n))
    if problem.given_weights is None:
        rows, weights = np.sort(rng.choice(problem.n, size, replace=False)), np.ones(size)
    else:
        priorities = problem.weights / (1 - rng.random(problem.n))
        top = np.argpartition(priorities, -size - 1)[-size - 1 :]
        rows = np.sort(top[1:])
        weights = np.maximum(problem.weights[rows], priorities[top[0]])
    return summary_of(problem, rows, weights * (problem.total_weight / weights.sum()))


def size_claim(problem: Problem, *, size: int | None, **_: object) -> Claims:
    """At most `size` rows, and nothing about the error."""
    return Claims(size=sample_size(problem, size))


_NEEDS = Needs(("sum_squares", ...), fixed=True, families=True)
UNIFORM = Algorithm("uniform", uniform, _NEEDS, size_claim)
