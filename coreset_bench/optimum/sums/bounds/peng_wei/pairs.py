"""Costs of pairs, such that a cluster costs at least Σᵢⱼ mᵢmⱼ·pair(i, j) / Σ mᵢ + Σ mᵢ·offset.

k-means     Half the squared distance. That is exact.
any metric  The distance to the power z, over 2^z: two rows are no farther apart than through
            their centre.
k-median    In a Euclidean space, r ≥ Σ λ(1 − K) over a few kernels K = exp(−tr²). By Cauchy–Schwarz
            in a kernel's space, a cluster's mean K to its centre is at most the root of its mean K
            between pairs, and so at most (that mean / a + a)/2 for any a > 0.

The λ come from r = ∫ (1 − exp(−tr²)) dt / (2√π·t^1.5). The trapezoid rule with t in steps of a
factor 8 is within 0.5% of that at every r. A term outside the few that are kept is at least a
multiple of the nearest kept one, since 1 − K rises with t and (1 − K)/t falls.
"""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from coreset_bench.model import Floats, Problem
from coreset_bench.primitives.sampling import draw_by

SHARPNESS = 0.005 * 8.0 ** np.arange(5)  # Each t, times the squared mean distance.
SLOPES = math.log(8) / 1.005 / np.sqrt(4 * math.pi * SHARPNESS)  # Each λ, over the mean distance.
SLOPES[[0, -1]] /= 1 - 8**-0.5
SAMPLE_ROWS = 256
METRIC_SHARE = 0.7  # Of the cost, that the pairs in a metric make up.


class Pairs(NamedTuple):
    of_distances: Callable[[Floats], Floats]
    offset: float = 0.0
    share: float = 1.0
    """Roughly how much of a row's loss they and the offset make up."""
    kernels: Floats = np.zeros(1 + len(SHARPNESS))
    """The mean distance and each a, if they are by kernels."""


def pairs_for(problem: Problem, centers: Floats, rng: np.random.Generator) -> Pairs:
    """The best kind for clusters like those of these centres."""
    if problem.is_kmeans:
        return Pairs(lambda table: np.square(table) / 2)
    power = problem.objective.power or 1
    if power == 1 and problem.space.norm and not problem.space.is_cubic:
        kernels = _by_kernels(problem, centers, rng)
        if kernels and kernels.share > METRIC_SHARE:
            return kernels
    return Pairs(lambda table: (table / 2) ** power, 0.0, METRIC_SHARE**power)


def _by_kernels(problem: Problem, centers: Floats, rng: np.random.Generator) -> Pairs | None:
    distances, labels = problem.nearest(centers)
    masses = problem.counted_weights(distances) / problem.weights * problem.masses
    if (mean := float(np.average(distances / problem.scales, weights=masses))) < 1e-140:
        return None
    rows = draw_by(masses, SAMPLE_ROWS, rng)
    together, points = labels[rows, None] == labels[rows], problem.points[rows]
    shares = together / together.sum(axis=1, keepdims=True) / len(rows)
    table = problem.space.passes.pairwise(points, points) * together / mean
    a = np.sqrt([1 - np.sum(shares * each) for each in _complements(table)])
    slopes = mean * SLOPES

    def of_distances(table: Floats) -> Floats:
        terms = zip(slopes / (2 * a), _complements(table / mean), strict=True)
        return sum((factor * each for factor, each in terms), np.zeros(()))

    offset = -float(slopes @ (np.square(1 - a) / (2 * a)))
    return Pairs(of_distances, offset, float(SLOPES @ (1 - a)), np.append(mean, a))


def _complements(table: Floats) -> Iterator[Floats]:
    """Each 1 − K, of distances over their mean. This way of squaring K keeps the digits."""
    yield (rest := -np.expm1(-SHARPNESS[0] * np.square(np.minimum(table, 1e3))))
    for _ in SHARPNESS[1:]:
        for _ in range(3):
            rest = rest * (2 - rest)
        yield rest
