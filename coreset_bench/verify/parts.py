"""Parts of the rows, each with k centres of its own. What they prove adds up.

A row may be in several, if they share its weight between them.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from coreset_bench.verify.problem import Problem
from coreset_bench.verify.reader import Certificate, Floats, Indices, require
from coreset_bench.verify.spaces import rounding

EXCESS = 1e-10  # The shares of a weight are rounded.


def pieces(array: NDArray[Any], sizes: Indices) -> list[NDArray[Any]]:
    require(len(array) == sum(sizes.tolist()), "its parts' arrays have the wrong lengths")
    return np.split(array, np.cumsum(sizes)[:-1])


def part_sizes(problem: Problem, file: Certificate, most: int) -> Indices:
    sizes = file.integers("part_sizes", None, low=1, below=most + 1)
    require(0 < sizes.sum() <= 2 * problem.n, "its parts have no rows, or too many")
    return sizes


def added_up(
    problem: Problem,
    file: Certificate,
    sizes: Indices,
    prove: Callable[[int, Problem], tuple[Floats, float]],
) -> float:
    """`prove` gives a part's multipliers and refund, as `Problem.bound` takes them."""
    rows = file.integers("part_rows", None, below=problem.n)
    weights = file.floats("part_weights", len(rows), low=1e-100)
    shared = np.bincount(rows, weights, problem.n) <= problem.weights * (1 + EXCESS)
    require(problem.space.metric, "parts need a metric")
    require(shared.all(), "its parts are not disjoint")
    parts = zip(pieces(rows, sizes), pieces(weights, sizes), strict=True)
    found = [
        prove(at, replace(problem.take(some), weights=own)) for at, (some, own) in enumerate(parts)
    ]
    multipliers, refund = (
        np.concatenate([each for each, _ in found]),
        sum(each for _, each in found),
    )
    refund += rounding(len(rows)) * (np.abs(multipliers).sum() + refund)
    return problem.bound(np.bincount(rows, multipliers, problem.n), refund) * (1 - 2 * EXCESS)
