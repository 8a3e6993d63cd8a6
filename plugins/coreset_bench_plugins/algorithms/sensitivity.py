"""Sensitivity sampling: for k-median and k-means, and for any family that gives sensitivities."""

import math

import numpy as np

from coreset_bench.errors import Unfit
from coreset_bench.model import Algorithm, Claims, Count, Eps, Needs, Problem, Summary
from coreset_bench.primitives.rough import rough_centers, rough_claims
from coreset_bench.primitives.sensitivity import capped_sample, sensitivity_sample
from coreset_bench.primitives.summaries import summary_of
from coreset_bench_plugins.algorithms.outlier_sample import outlier_sample
from coreset_bench_plugins.objectives import SUMS

ROWS_PER_CENTER = 200
FAILURE = 0.1


def sensitivity(
    problem: Problem,
    rng: np.random.Generator,
    *,
    size: Count | None = None,
    eps: Eps | None = None,
    rough: Algorithm | None = None,
) -> Summary:
    """Rows sampled by how much of any solution's cost they could be.

    From a rough solution, a row's chance is ∝ w·cost(p) / total cost + w / (clusters · its
    cluster's weight), and it weighs w / chance. There are `size` rows; else 4(k + 4)/ε² given
    `eps`; else 200·k. Outliers are kept besides.
    """
    if problem.space.family:
        return _in_family(problem, rng, size, eps, rough)
    if problem.gamma < 1 and problem.space.scaled:
        raise Unfit("sensitivity needs gamma = 1 where weights multiply distances")
    centers = rough_centers(problem, rng, rough)
    count = sample_size(problem, size, eps, 0 if centers is None else len(centers))
    sample = outlier_sample if problem.outliers.weight else sensitivity_sample
    return summary_of(problem, *sample(problem, count, rng, centers))


def sample_size(
    problem: Problem, size: int | None, eps: float | None = None, clusters: float = 0
) -> int:
    """The sensitivities add up to about the number of rough clusters."""
    # Theorems leave the constant open. This one is measured: see benchmarks/coreset_guarantees.py.
    from_eps = eps and math.ceil(min(4 * (max(problem.k, clusters) + 4) / eps / eps, problem.n))
    return int(size or from_eps or ROWS_PER_CENTER * problem.k)


def _in_family(
    problem: Problem,
    rng: np.random.Generator,
    size: int | None,
    eps: float | None,
    rough: Algorithm | None,
) -> Summary:
    """The size for an ε is the matrix Chernoff bound's, which suits sums of squares."""
    family, name = problem.space.family, problem.space.name
    if not (family and family.sensitivities):
        raise Unfit(f"sensitivity does not work in the space {name}")
    if rough:
        raise Unfit(f"sensitivity takes no rough stage in the space {name}, which needs none")
    # The share of the weight is one more sum to keep, and gives every row a chance.
    importances = family.sensitivities(problem) + problem.weights / problem.total_weight
    per_unit: float = ROWS_PER_CENTER
    if eps:
        per_unit = 2 * math.log(2 * (problem.d + 1) / FAILURE) * (1 + 1 / eps) * (1 + 1 / eps)
    count = size or round(min(per_unit * importances.sum(), problem.n))
    rows, copies = capped_sample(importances, count, rng)
    return summary_of(problem, rows, copies * problem.weights[rows])


def claims(
    problem: Problem, *, size: int | None, eps: float | None, rough: Algorithm | None
) -> Claims:
    """At most `size` rows and the outliers; given `eps` instead, probably an error within it."""
    error = None if size or (problem.objective.power or 0) > 2 else eps
    if problem.space.family:
        return Claims(size=size, error=error, certain=error is None)
    stage = rough_claims(problem, rough) if rough else Claims(alpha=1, beta=1)
    error = error if stage.alpha else None
    clusters = stage.beta * problem.k if stage.beta and stage.is_certain("beta") else math.inf
    limit: float = sample_size(problem, size, eps, clusters)
    if problem.outliers.weight:
        outliers = math.ceil(problem.outliers.most / float(problem.weights.min()))
        limit = min(limit + outliers + clusters, problem.n)
    return Claims(size=limit, error=error, certain=error is None)


_NEEDS = Needs(SUMS, metric=True, families=True)
SENSITIVITY = Algorithm("sensitivity", sensitivity, _NEEDS, claims, keeps_outliers=True)
