"""`sensitivity` with 2% far outliers on real sets: at once, in a tree, and as a stream.

python benchmarks/outlier_coresets.py
"""

import numpy as np
from common import Table, real_points

import coreset_bench as cb
from coreset_bench.primitives.summaries import summary_problem
from coreset_bench.registry import load_registry
from coreset_bench.score import centers_of
from coreset_bench.score.costs import cost_error

K, GAMMA, SEEDS, MOVES = 10, 0.98, 3, 300
SETS = "letter", "skin", "cities", "bunny", "kdd"


def with_outliers(points, rng):
    """2% more rows, scattered 10 to 100 times the data's extent away. They come first."""
    directions = rng.normal(size=(len(points) // 49, points.shape[1]))
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    reach = np.linalg.norm(np.ptp(points, axis=0)) * rng.uniform(10, 100, (len(directions), 1))
    return np.vstack([points.mean(axis=0) + reach * directions, points])


def streamed(problem, rng):
    settings = {"gamma": GAMMA, "total_weight": problem.n, "seed": int(rng.integers(2**32))}
    stream = cb.Stream(K, objective=problem.objective, leaf=problem.n // 16, **settings)
    for chunk in np.array_split(problem.points, 50):
        stream.add(chunk)
    return stream.summary()


def main():
    registry = load_registry()
    ways = {"At once": registry.algorithm("sensitivity"), "In a tree of 16": streamed}
    ways["uniform"] = lambda problem, rng: registry.algorithm("uniform")(
        problem, rng, size=200 * K + int(problem.outliers.weight)
    )
    title = f"Worst error of {SEEDS} seeds (≤ 0.05), k = {K}, 200·k rows and the outliers"
    table = Table(title, "Data", "Objective", "Rows kept", *ways)
    for name in SETS:
        points = with_outliers(real_points(name), np.random.default_rng(0))
        for objective in map(registry.objective, ("sum_squares", "sum")):
            problem = cb.Problem.build(
                points, K, registry.space("euclidean"), objective, gamma=GAMMA
            )
            errors, size = dict.fromkeys(ways, 0.0), 0
            for way, method in ways.items():
                for rng in map(np.random.default_rng, range(1 if way == "uniform" else SEEDS)):
                    summary = method(problem, rng)
                    small, size = summary_problem(problem, summary), max(size, len(summary.points))
                    error = cost_error(
                        problem, small, centers_of(problem, summary, rng), rng, MOVES
                    )
                    errors[way] = max(errors[way], error)
            table.row(name, objective, size, *errors.values(), met=errors["At once"] <= 0.05)


if __name__ == "__main__":
    main()
