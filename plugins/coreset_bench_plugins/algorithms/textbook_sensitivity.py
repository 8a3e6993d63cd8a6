"""Sensitivity sampling as the theorems state it (Feldman and Langberg, 2011)."""

import numpy as np

from coreset_bench.model import Algorithm, Count, Needs, Problem, Summary
from coreset_bench.primitives.rough import rough_centers
from coreset_bench.primitives.sampling import draw_by
from coreset_bench.primitives.sensitivity import rough_clusters
from coreset_bench.primitives.summaries import summary_of
from coreset_bench_plugins.algorithms.sensitivity import sample_size
from coreset_bench_plugins.algorithms.uniform import size_claim
from coreset_bench_plugins.objectives import SUMS


def textbook_sensitivity(
    problem: Problem,
    rng: np.random.Generator,
    *,
    size: Count | None = None,
    rough: Algorithm | None = None,
) -> Summary:
    """m = `size` independent draws (200k by default), each with the weight w / (m · chance).

    The chances are those of `sensitivity`. Repeats are merged, and nothing is rescaled.
    """
    centers, size = rough_centers(problem, rng, rough), sample_size(problem, size)
    if size >= problem.n:
        return summary_of(problem, np.arange(problem.n))
    clusters = rough_clusters(problem, rng, centers)
    importances = np.empty(problem.n)
    for part, losses, labels in clusters.parts():
        np.multiply(losses, clusters.per_cost, out=importances[part])
        importances[part] += clusters.per_weight[labels]
    importances *= clusters.masses
    rows, draws = np.unique(draw_by(importances, size, rng), return_counts=True)
    chances = importances[rows] / importances.sum()
    return summary_of(problem, rows, draws * problem.weights[rows] / (size * chances))


BASELINE_NEEDS = Needs(SUMS, metric=True, outliers=False)
TEXTBOOK = Algorithm("textbook_sensitivity", textbook_sensitivity, BASELINE_NEEDS, size_claim)
