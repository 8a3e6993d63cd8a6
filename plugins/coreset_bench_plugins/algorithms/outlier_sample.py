"""A coreset for sums with outliers, after Huang, Jiang, Lou and Wu.

Any row may be the one that a query cannot drop, so the rough solution's outliers are kept whole.
The rest are drawn evenly along their distance from its centres, which gives each ring its share.
"""

import numpy as np

from coreset_bench.model import Floats, Indices, Points, Problem
from coreset_bench.optimum import Budget, find_optimum
from coreset_bench.primitives.clusters import Clusters, innermost, quotient, sums_by
from coreset_bench.primitives.sensitivity import Shortlist, capped_rate, from_pilots


def outlier_sample(
    problem: Problem, size: int, rng: np.random.Generator, centers: Points | None
) -> tuple[Indices, Floats]:
    """The outliers, `size` draws, and a row for each cluster that those miss; with weights."""
    if size >= problem.n:
        return np.arange(problem.n), np.array(problem.weights)
    if centers is not None:
        return _Split(problem, centers).sample(size, rng)
    split = from_pilots(
        problem,
        rng,
        lambda pilot: find_optimum(pilot, Budget(steps=0), rng).centers,
        lambda centers, _: _Split(problem, centers),
    )
    return split.sample(size, rng)


class _Split:
    """The rows that some centres leave out, and the others."""

    def __init__(self, problem: Problem, centers: Points) -> None:
        self.problem, self.centers = problem, centers
        distances, self.labels = problem.nearest(centers)
        is_near = problem.counted_weights(distances) == problem.weights
        self.masses, self.losses = problem.weights * is_near, problem.objective.losses(distances)

    def sample(self, size: int, rng: np.random.Generator) -> tuple[Indices, Floats]:
        problem, masses = self.problem, self.masses.copy()
        if np.count_nonzero(masses) <= size:
            return np.arange(problem.n), np.array(problem.weights)
        masses[dominant := _dominant(masses * self.losses, size // 2)] = 0
        size -= len(dominant)
        parts = [(slice(0, None), self.losses, self.labels)]
        clusters = Clusters(problem, self.centers, masses, parts)
        rows, weights = Shortlist(clusters, size, rng).sample(size, rng)
        # A cluster may be a query's outliers, so each keeps its exact weight, even if undrawn.
        found = sums_by(self.labels[rows], weights, len(clusters.loads))
        weights *= quotient(clusters.loads, found)[self.labels[rows]]
        missed = np.flatnonzero((found == 0)[self.labels] & (masses > 0))
        places, loads = innermost(self.labels[missed], self.losses[missed], masses[missed])
        whole = np.flatnonzero(masses == 0)
        rows = np.concatenate([rows, missed[places], whole])
        weights = np.concatenate([weights, loads, problem.weights[whole]])
        order = np.argsort(rows)
        return rows[order], weights[order]


def _dominant(costs: Floats, size: int) -> Indices:
    """The rows that a sample of this size by cost is sure to hold.

    Far rows just inside the budget are such, and would leave the cost no say over the others.
    """
    if not size or np.count_nonzero(costs) <= size:
        return np.flatnonzero(costs)[:size]
    return np.flatnonzero(costs * capped_rate(costs, size) > 1)
