"""Least squares through the exact coreset against numpy, and the samples' exact errors.

python benchmarks/least_squares.py
"""

from functools import partial

import numpy as np
from common import Table, best_of, real_points

import coreset_bench as cb
from coreset_bench.primitives.summaries import summary_problem
from coreset_bench.registry import load_registry


def rows_of(n, d):
    """Features of unlike scales, some far from 0, and a noisy response."""
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(n, d))
    rows[:, :-1] = rows[:, :-1] * np.logspace(-1, 2, d - 1) + np.arange(d - 1) % 3 * 10
    rows[:, -1] += rows[:, :-1] @ rng.normal(size=d - 1)
    return rows


def by_numpy(rows, weights=None):
    rows = rows if weights is None else rows * np.sqrt(weights)[:, None]
    return np.linalg.lstsq(rows[:, :-1], rows[:, -1])[0]


def through_coreset(rows):
    summary = cb.reduce(rows, 1, "regression", algorithm="exact_regression")
    return by_numpy(summary.points, summary.weights)


def against_numpy():
    columns = "Coefficients differ by (≤ 1e-9)", "ns a row", "numpy / coreset", "numpy / solve"
    table = Table("Least squares, against np.linalg.lstsq", "n", "d", *columns)
    for n, d in [(10**5, 8), (10**6, 8), (10**7, 8), (1000, 3), (10**6, 3), (200_000, 30)]:
        rows = rows_of(n, d)
        gap = np.abs(through_coreset(rows) / by_numpy(rows) - 1).max()
        calls = by_numpy, through_coreset, partial(cb.solve, k=1, space="regression")
        theirs, coreset, solve = (best_of(partial(call, rows), 3) for call in calls)
        table.row(n, d, gap, coreset / n * 1e9, theirs / coreset, theirs / solve, met=gap <= 1e-9)


def samples():
    registry = load_registry()
    columns = "Rows for ε = 0.3", "Worst error / ε (≤ 1)", "uniform, as many rows"
    table = Table("Sensitivity samples, 10 seeds", "Data", "Space", *columns)
    for name in ("letter", "skin", "kdd"):
        points = real_points(name)
        for space in (
            *map(registry.space, ("regression", "hyperplane")),
            registry.space("subspace", j=2),
        ):
            problem = cb.Problem.build(points, 1, space, registry.objective("sum_squares"))

            def error(algorithm, seed, problem=problem, **params):
                summary = registry.algorithm(algorithm, **params)(
                    problem, np.random.default_rng(seed)
                )
                small = summary_problem(problem, summary)
                return problem.family.error(problem, small), small.n

            worst, size = max(error("sensitivity", seed, eps=0.3) for seed in range(10))
            blind = error("uniform", 0, size=size)[0]
            table.row(name, space.name, size, worst / 0.3, blind / 0.3, met=worst <= 0.3)


if __name__ == "__main__":
    against_numpy()
    samples()
