"""The coreset of StreamKM++ (Ackermann and others, 2010): k-means++ with many centres.

Its authors' coreset tree only approximates these draws, to save time. Here they are exact, and
rejection saves the time: the rows are read once for a batch of draws, not once a draw.
"""

import numpy as np

from coreset_bench.model import Algorithm, Count, Floats, Indices, Problem, Summary
from coreset_bench.primitives.sampling import draw_by, first_seed
from coreset_bench.primitives.summaries import summary_of
from coreset_bench_plugins.algorithms.sensitivity import sample_size
from coreset_bench_plugins.algorithms.textbook_sensitivity import BASELINE_NEEDS
from coreset_bench_plugins.algorithms.uniform import size_claim

MAX_BATCH = 1024


def streamkm(problem: Problem, rng: np.random.Generator, *, size: Count | None = None) -> Summary:
    """`size` rows (200k by default), each drawn by its cost so far and weighing as its cluster."""
    size = sample_size(problem, size)
    if size >= problem.n:
        return summary_of(problem, np.arange(problem.n))
    passes, masses = problem.space.passes, problem.masses
    rows, added = np.empty(0, np.int64), first_seed(problem, rng)
    losses, labels = np.full(problem.n, np.inf), np.zeros(problem.n, np.int64)
    while True:
        centers = np.asarray(problem.points[added], np.float64)
        distances, nearest = passes.nearest(problem.points, centers)
        new = problem.objective.losses(np.asarray(distances, np.float64))
        np.copyto(labels, nearest + len(rows), where=new < losses)
        np.minimum(losses, new, out=losses)
        rows = np.append(rows, added)
        if len(rows) == size or not (costs := losses * masses).any():
            break
        proposed = draw_by(costs, min(4 * len(rows), MAX_BATCH), rng)
        added = _accepted(problem, proposed, losses[proposed], rng)[: size - len(rows)]
    weights = np.bincount(labels, masses, len(rows)) * problem.weights[rows] / masses[rows]
    order = np.argsort(rows)
    return summary_of(problem, rows[order], weights[order])


def _accepted(
    problem: Problem, proposed: Indices, losses: Floats, rng: np.random.Generator
) -> Indices:
    """Each in turn, with the chance that is the share of its loss left by those before it."""
    points = problem.points[proposed]
    table = problem.objective.losses(problem.space.passes.pairwise(points, points))
    thresholds, alive = losses * rng.random(len(losses)), np.ones(len(losses), np.bool_)
    for place in range(len(proposed)):
        if alive[place]:
            later = slice(place + 1, None)
            alive[later] &= table[place, later] > thresholds[later]
    return proposed[alive]


STREAMKM = Algorithm("streamkm", streamkm, BASELINE_NEEDS, size_claim)
