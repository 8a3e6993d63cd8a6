"""The solver for sums: each proof's gap after fixed work, and the quick search."""

import numpy as np

from coreset_bench import Problem
from coreset_bench.optimum import Budget, find_optimum
from coreset_bench.optimum.sums import find_centers
from coreset_bench.registry import load_registry

CASES = {  # n, d, k, settings
    "points": (500, 2, 20, {"objective": "sum", "centers": "points"}),
    "boxes": (500, 2, 10, {"objective": "sum_squares", "gamma": 0.95}),
    "parts": (6000, 8, 5, {"objective": "sum"}),
    "semidefinite": (400, 16, 4, {"objective": "sum_squares"}),
    "holder": (200, 2, 3, {"objective": "power"}),
}


def uniform_problem(n, d, k, settings):
    params = {"z": 3} if settings["objective"] == "power" else {}
    points = np.random.default_rng(0).random((n, d))
    registry = load_registry()
    settings = settings | {"objective": registry.objective(settings["objective"], **params)}
    return Problem.build(points, k, registry.space("euclidean"), **settings)


class Bracket:
    params = (list(CASES),)
    param_names = ("proof",)

    def setup(self, proof):
        self.problem = uniform_problem(*CASES[proof])

    def time_fixed_work(self, proof):
        find_optimum(self.problem, Budget(steps=1e8))

    def track_upper_over_lower(self, proof):
        found = find_optimum(self.problem, Budget(steps=1e8))
        return float(found.upper / found.lower)


class NeighbourLists:
    """Too many rows for a table of costs."""

    def setup(self):
        self.problem = uniform_problem(7000, 2, 500, {"objective": "sum", "centers": "points"})

    def time_fixed_work(self):
        self.track_upper_over_lower()

    def track_upper_over_lower(self):
        found = find_optimum(self.problem, Budget(steps=6e8))
        return float(found.upper / found.lower)


class QuickSearch:
    def setup(self):
        self.problem = uniform_problem(10_000, 8, 50, {"objective": "sum_squares"})

    def time_find_centers(self):
        find_centers(self.problem, np.random.default_rng(0))

    def track_cost(self):
        return self.problem.cost(find_centers(self.problem, np.random.default_rng(0)))
