"""How well the centres' clusters agree with the true classes. A row counts by its weight."""

import math

import numpy as np

from coreset_bench.errors import Unfit
from coreset_bench.model import Answer, Floats, Indices, Metric, Problem


def ari(problem: Problem, answer: Answer, labels: Indices | None) -> float:
    """The adjusted Rand index (Hubert and Arabie, 1985): 1 is the same partition, and 0 chance."""
    cells, classes, clusters = _contingency(problem, answer, labels)
    # Whole weights are copies, of which none pairs with itself. Fractions are shares of a mass.
    own = float((problem.weights == problem.weights.round()).all())
    every = cells.sum(keepdims=True)
    both, a, b, pairs = (
        math.fsum(each * (each - own)) for each in (cells, classes, clusters, every)
    )
    if len(cells) == len(classes) == len(clusters):
        return 1.0
    chance = a * b / pairs
    return (both - chance) / ((a + b) / 2 - chance)


def nmi(problem: Problem, answer: Answer, labels: Indices | None) -> float:
    """Their mutual information over the mean of their entropies: 1 is the same partition."""
    cells, classes, clusters = _contingency(problem, answer, labels)
    if len(cells) == len(classes) == len(clusters):
        return 1.0
    both, a, b = map(_entropy, (cells, classes, clusters))
    return 2 * (a + b - both) / (a + b)


def _contingency(problem: Problem, answer: Answer, labels: Indices | None) -> list[Floats]:
    """The weights of the pairs of class and cluster that occur, of the classes and of the clusters.

    Outliers count with their nearest centre, and rows that none reaches are a cluster of their own.
    """
    if labels is None:
        raise Unfit("the data set has no labels")
    distances, nearest = problem.nearest(answer.centers)
    nearest = np.where(distances < np.inf, nearest, nearest.max() + 1)
    groups = labels * (nearest.max() + 1) + nearest, labels, nearest
    numbered = (np.unique(each, return_inverse=True)[1] for each in groups)
    return [np.bincount(each, problem.weights).astype(np.float64) for each in numbered]


def _entropy(weights: Floats) -> float:
    shares = weights / weights.sum()
    return -math.fsum(shares * np.log(shares))


ARI = Metric("ari", ari, higher_is_better=True, title="adjusted Rand index")
NMI = Metric("nmi", nmi, higher_is_better=True, title="normalised mutual information")
