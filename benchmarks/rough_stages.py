"""Do the four bi-criteria algorithms keep their claims, and the coresets built from them?

python benchmarks/rough_stages.py
"""

from itertools import product

import numpy as np
from common import Table, real_points

import coreset_bench as cb
from coreset_bench.optimum import Budget, find_optimum
from coreset_bench.primitives.summaries import summary_problem
from coreset_bench.registry import load_registry
from coreset_bench.score import centers_of
from coreset_bench.score.costs import cost_error

REGISTRY = load_registry()
VARIANTS = "bicriteria_net", "bicriteria_grid", "bicriteria_small_net"


def data_sets(d=2, n=20_000):
    named = [REGISTRY.dataset(name, n=n, d=d) for name in ("uniform", "gaussian_mixture")]
    made = [each.load().points for each in named]
    heavy = np.random.default_rng(0).standard_t(2, (n, d))
    return [*made, heavy, *([real_points("cities")[::10]] if d == 2 else [])]


def posed(points, k, space, objective="max", **settings):
    plugins = REGISTRY.space(space), REGISTRY.objective(objective)
    return cb.Problem.build(points, k, *plugins, **settings)


def base_loop():
    columns = "Runs", "Worst α (≤ 2)", "Worst β / claim (≤ 1)"
    table = Table("bicriteria_centered, over opt_lower", "γ", "Slack", *columns)
    for gamma, slack in [(1, 0), (0.95, 0.01), (0.95, 0), (0.5, 0.1)]:
        found = []
        for points, k, space in product(data_sets(n=5000), (1, 5), ("linf", "euclidean")):
            problem = posed(points, k, space, gamma=gamma, slack=slack)
            lower = find_optimum(problem, Budget(seconds=0.5)).lower
            for eps, seed in product((0.1, 0.5), range(25)):
                method = REGISTRY.algorithm("bicriteria_centered", eps=eps)
                centers = method(problem, np.random.default_rng(seed)).points
                limit = method.claims_for(problem).beta * k
                found.append((problem.cost(centers, slack) / lower, len(centers) / limit))
        alpha, beta = np.max(found, axis=0)
        table.row(gamma, slack, len(found), alpha, beta, met=alpha <= 2 and beta <= 1)


def variants():
    table = Table(
        "The variants' β over its claim", "Algorithm", "d", "Runs", "Median", "Worst (≤ 1)"
    )
    for name, d in product(VARIANTS, (1, 2, 3, 30)):
        shares, method = [], REGISTRY.algorithm(name)
        ks = (1, 5, 9) if "small" in name else (1, 5, 20, 60)
        for points, k, space in product(data_sets(d, 5000), ks, ("linf", "euclidean")):
            limit = method.claims_for(problem := posed(points, k, space)).beta * k
            for rng in map(np.random.default_rng, range(2)):
                shares.append(len(method(problem, rng).points) / limit)
        table.row(name, d, len(shares), np.median(shares), max(shares), met=max(shares) <= 1)


def coresets():
    columns = "Runs", "Median share kept", "Worst error / ε (≤ 1)", "Worst (α − 1) / ε (≤ 1)"
    table = Table("center_grid from each, against a search of 1,000 moves", "Rough", *columns)
    for rough in ("bicriteria_centered", *VARIANTS):
        found = []
        for points, k, eps in product(data_sets(), (1, 5), (0.1, 0.5)):
            problem, rng = posed(points, k, "linf"), np.random.default_rng(len(found))
            summary = REGISTRY.algorithm("center_grid", eps=eps, rough=rough)(problem, rng)
            small, centers = summary_problem(problem, summary), centers_of(problem, summary, rng)
            error = cost_error(problem, small, centers, rng, 1000)
            alpha = problem.cost(centers) / find_optimum(problem, Budget(seconds=5)).lower
            found.append((small.n / problem.n, error / eps, (alpha - 1) / eps))
        kept, errors, alphas = np.transpose(found)
        worst = errors.max(), alphas.max()
        table.row(rough, len(found), np.median(kept), *worst, met=max(worst) <= 1)


if __name__ == "__main__":
    base_loop()
    coresets()
    variants()
