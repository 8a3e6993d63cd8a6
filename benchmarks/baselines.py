"""The three baselines against their published errors, and their times against `sensitivity`'s.

python benchmarks/baselines.py [errors] [times]
"""

import sys
from functools import partial

import numpy as np
import polars as pl
from common import Table, best_of, reference_file

import coreset_bench as cb
from coreset_bench.primitives.lloyd import norm_step
from coreset_bench.primitives.sampling import seeding
from coreset_bench.primitives.summaries import summary_problem
from coreset_bench.registry import load_registry
from coreset_bench.score.costs import kmeans_pp_error

REGISTRY = load_registry()
K, BLOCKS, SEEDS = 10, 6, 10
PUBLISHED = {
    "textbook_sensitivity": "Sensitivity Sampling",
    "group_sampling": "Group Sampling",
    "streamkm": "StreamKM++",
}
TIED_ROWS = 30_000
SHORTFALLS = 0.01, 0.05, 0.1, 0.3, 0.5


def k_means(points, k=K, weights=None):
    space, objective = REGISTRY.space("euclidean"), REGISTRY.objective("sum_squares")
    return cb.Problem.build(points, k, space, objective, weights=weights)


def planted_error(summary):
    """The measure that Schwiegelshohn and Sheikh-Omar's code uses on this set.

    For each block and shortfall, the query is the means of that block's clusters, less those to
    which the summary gives too little weight. The data's cost is known in closed form: every
    other block adds (K − 1)/K to a row's, and its own adds 2 if its cluster has no centre.
    """
    worst, small = 0.0, k_means(summary.points, weights=summary.weights)
    for columns in np.split(np.arange(K * BLOCKS), BLOCKS):
        loads = np.bincount(summary.points[:, columns].argmax(axis=1), summary.weights, K)
        means = np.zeros((K, K * BLOCKS))
        means[:, columns] = np.eye(K) - 1 / K
        for shortfall in SHORTFALLS:
            if (kept := loads >= (1 - shortfall) * K ** (BLOCKS - 1)).any():
                cost = K ** (BLOCKS - 1) * ((BLOCKS - 1) * (K - 1) + 2 * (~kept).sum())
                low, high = sorted([cost, small.cost(means[kept])])
                worst = max(worst, high / low - 1)
    return worst


def as_published(name, problem, summary, rng):
    """The summary that their code would make, where that differs from ours."""
    points = problem.points
    if name == "textbook_sensitivity":
        # Chances go by cost alone, and each cluster's mean tops its weight up.
        rows = seeding(problem, 2 * K, rng)
        distances, labels = problem.nearest(points[rows])
        chances = distances**2 / np.square(distances).sum()
        drawn = rng.choice(problem.n, len(summary.points), p=chances)
        weights = 1 / (len(drawn) * chances[drawn])
        short = np.bincount(labels) - np.bincount(labels[drawn], weights, len(rows))
        means = norm_step(points, problem.weights, labels, points[rows], 2)
        return cb.Summary(np.vstack([points[drawn], means]), np.append(weights, short.clip(0)))
    # Most rows are equally near to several picks. Distances as ‖x‖² + ‖y‖² − 2x·y, summed in order,
    # break those ties by rounding, which favours some columns.
    labels, picks = [], summary.points
    for some in np.array_split(points[rng.choice(problem.n, TIED_ROWS)], 300):
        products = sum(np.multiply.outer(*pair) for pair in zip(some.T, picks.T, strict=True))
        squares = (np.cumsum(each**2, axis=1)[:, -1] for each in (some, picks))
        labels.append((np.add.outer(*squares) - 2 * products).argmin(axis=1))
    weights = np.bincount(np.concatenate(labels), minlength=len(picks)) * problem.n / TIED_ROWS
    return cb.Summary(picks, weights)


def errors():
    published = pl.read_csv(reference_file("distortions.csv")).filter(k=K)
    problem = k_means(REGISTRY.dataset("hard_instance", blocks=BLOCKS).load().points)
    columns = "Published", "Ours", "Ratio (within 1.5)", "Their code's way", "Ours, by k-means++"
    table = Table(f"Mean error on the hard instance, {SEEDS} seeds", "Name", "Size / k", *columns)
    for name, theirs in PUBLISHED.items():
        for per_center, distortion in published.filter(algorithm=theirs)[:, 2:4].rows():
            # The published runs sample around 2k centres from k-means++.
            rough = {} if name == "streamkm" else {"rough": {"name": "kmeans_pp", "beta": 2}}
            method, found = REGISTRY.algorithm(name, size=per_center * K, **rough), []
            for seed in range(SEEDS):
                summary = method(problem, rng := np.random.default_rng([seed, per_center]))
                solved = kmeans_pp_error(problem, summary_problem(problem, summary), rng)
                same = name == "group_sampling"
                other = summary if same else as_published(name, problem, summary, rng)
                found.append((planted_error(summary), planted_error(other), solved))
            ours, *others = np.mean(found, axis=0)
            share = ours / (distortion - 1)
            figures = distortion - 1, ours, share, *others
            table.row(name, per_center, *figures, met=1 / 1.5 <= share <= 1.5)


def times():
    title = "A million rows, size 200·k: time over that of sensitivity (≤ 3, but for streamkm)"
    table = Table(title, "d", "k", "Through", "sensitivity, ms", *PUBLISHED)
    for d, k in [(2, 10), (8, 10), (60, 10), (3, 100), (32, 100)]:
        points = REGISTRY.dataset("gaussian_mixture", n=1e6, d=d, clusters=k).load().points
        problem = k_means(points, k)
        calls = {
            "a trial": lambda name, problem=problem: REGISTRY.algorithm(name)(
                problem, np.random.default_rng(0)
            ),
            "cb.reduce": partial(cb.reduce, points, k, "euclidean", None),
        }
        for through, call in calls.items():
            ours = best_of(partial(call, "sensitivity"))
            shares = [
                best_of(partial(call, name), 1 if "km" in name else 5) / ours for name in PUBLISHED
            ]
            table.row(d, k, through, 1000 * ours, *shares, met=max(shares[:2]) <= 3)


if __name__ == "__main__":
    for part in sys.argv[1:] or ["errors", "times"]:
        {"errors": errors, "times": times}[part]()
