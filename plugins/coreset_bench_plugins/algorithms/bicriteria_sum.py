"""Feldman and Langberg's (2011) bi-criteria loop for sums."""

import math
from dataclasses import replace

import numpy as np

from coreset_bench.model import Algorithm, Centers, Claims, Eps, Needs, Problem, Round
from coreset_bench.primitives.lloyd import refine
from coreset_bench.primitives.sampling import draw_rows, seeding
from coreset_bench_plugins.algorithms.sizes import rounded_up

SAMPLE_GAMMA = 0.75  # A round's centres suit this share of its sample, and remove a half.


def bicriteria_sum(problem: Problem, rng: np.random.Generator, *, eps: Eps = 0.1) -> Centers:
    """Fit k centres to a sample of k/ε rows, remove the nearest half of the weight, and repeat.

    The answer is every round's centres. Rows go whole, the one on the boundary too. Once no more
    than a sample's worth are left, a last round fits them all.
    """
    size = rounded_up(problem.k / eps, problem.n)
    rest, rounds = replace(problem, gamma=1.0), []
    while rest.n:
        last = rest.n <= size
        sample = rest if last else rest.subset(draw_rows(rest, size, rng), np.ones(size))
        seeds = sample.points[seeding(sample, problem.k, rng)]
        centers = refine(sample if last else replace(sample, gamma=SAMPLE_GAMMA), seeds, rounds=3)
        distances = rest.nearest(centers)[0]
        radius = (rest if last else replace(rest, gamma=0.5)).outlier_edge(distances)
        rest = rest.subset(np.flatnonzero(distances > radius))
        rounds.append(Round(sample.points, centers, radius, rest.n))
    return Centers(np.unique(np.vstack([each.centers for each in rounds]), axis=0), rounds)


def claims(problem: Problem, *, eps: float) -> Claims:
    """At most 2 + log₂(n·ε/k) rounds of k centres, with n the weight over the lightest row's."""
    copies = problem.total_weight / float(problem.weights.min())
    rounds = 2 + max(0.0, math.log2(copies * eps / problem.k))
    return Claims(beta=rounds, rounds=rounds)


_NEEDS = Needs(("sum", "sum_squares", "power"))
BICRITERIA_SUM = Algorithm("bicriteria_sum", bicriteria_sum, _NEEDS, claims)
