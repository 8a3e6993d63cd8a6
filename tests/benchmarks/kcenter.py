"""The gap that each kind of search under max leaves after fixed work, and every solver's floor."""

import numpy as np

from coreset_bench import Problem, solve
from coreset_bench.optimum import Budget, find_optimum
from coreset_bench.registry import load_registry

CASES = {  # n, d, k, space, settings
    "partition": (100_000, 3, 5, "euclidean", {}),
    "cover": (2_000, 2, 40, "linf", {}),
    "rims": (20_000, 2, 60, "euclidean", {}),
    "sites": (1_000, 2, 30, "euclidean", {"centers": "points"}),
    "packing": (2_000, 16, 10, "euclidean", {}),
    "cells": (20_000, 2, 4, "linf", {"gamma": 0.9}),
}


class Bracket:
    params = (list(CASES),)
    param_names = ("search",)

    def setup(self, search):
        n, d, k, space, settings = CASES[search]
        points = np.random.default_rng(0).normal(size=(n, d))
        registry = load_registry()
        objective = registry.objectives.get("max")
        self.problem = Problem.build(points, k, registry.space(space), objective, **settings)

    def time_fixed_work(self, search):
        find_optimum(self.problem, Budget(steps=6e8))

    def track_upper_over_lower(self, search):
        found = find_optimum(self.problem, Budget(steps=6e8))
        return float(found.upper / found.lower)


FLOORS = {  # n, d, the question
    "max": (100_000, 32, {"k": 300}),
    "radius": (20_000, 12, {"radius": 2.5}),
    "scaled arcs": (100_000, 2, {"k": 1000, "space": "weighted", "base": "haversine"}),
    "weighted outliers": (1_000_000, 2, {"k": 5, "gamma": 0.9}),
    "sum_squares": (50_000, 32, {"k": 100, "objective": "sum_squares"}),
}


class Floor:
    """The first answer, which no limit cuts short."""

    params = (list(FLOORS),)
    param_names = ("question",)

    def setup(self, question):
        n, d, _ = FLOORS[question]
        rng = np.random.default_rng(0)
        self.points, self.weights = rng.normal(size=(n, d)), rng.uniform(1, 10, n)

    def time_floor(self, question):
        self.track_cost(question)

    def track_cost(self, question):
        return solve(self.points, weights=self.weights, time_limit=1e-9, **FLOORS[question][2]).cost
