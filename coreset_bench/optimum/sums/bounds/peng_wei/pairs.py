"""Costs of pairs, such that a cluster costs at least Σᵢⱼ mᵢmⱼ·pair(i, j) / Σ mᵢ + Σ mᵢ·offset.

k-means     Half the squared distance. That is exact.
any metric  The distance to the power z, over 2^z: two rows are no farther apart than through
            their centre.
k-median    In a Euclidean space, r ≥ λ(1 − K) for K = exp(−tr²) and λ = 1.5669/√t. By
            Cauchy–Schwarz in that kernel's space, a cluster's mean K to its centre is at most the
            root of its mean K between pairs, and so at most (that mean / a + a)/2 for any a > 0.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from coreset_bench.model import Floats, Problem

SLOPE = 1.5669  # Below the least of s / (1 − exp(−s²)).
SHARPNESS = 1.1  # t, times the squared mean distance.
SPREAD = 1.08  # By about this, the root of the mean between pairs is the larger.
METRIC_SHARE = 0.7  # Of the cost, that the pairs in a metric make up.


class Pairs(NamedTuple):
    of_distances: Callable[[Floats], Floats]
    offset: float = 0.0
    share: float = 1.0
    """Roughly how much of a row's loss they and the offset make up."""


def pairs_for(problem: Problem, distances: Floats, masses: Floats) -> Pairs:
    """The best kind for clusters whose rows are at these unscaled distances from their centres."""
    if problem.is_kmeans:
        return Pairs(lambda table: np.square(table) / 2)
    power, mean = problem.objective.power or 1, float(np.average(distances, weights=masses))
    if power == 1 and problem.space.norm and not problem.space.is_cubic and mean > 1e-140:
        t = SHARPNESS / mean**2
        spans = np.minimum(distances, 100 * mean) / mean
        near = float(np.average(np.exp(-SHARPNESS * np.square(spans)), weights=masses))
        slope, a = SLOPE / math.sqrt(t), SPREAD * near
        if (share := slope * (1 - a) / mean) > METRIC_SHARE:
            offset = slope * (1 - a / 2 - 1 / (2 * a))
            return Pairs(
                lambda table: np.expm1(-t * table * table) * (-slope / 2 / a), offset, share
            )
    return Pairs(lambda table: (table / 2) ** power, 0.0, METRIC_SHARE**power)
