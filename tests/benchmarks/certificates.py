"""Writing and checking the certificate of each main kind of proof."""

import io
from typing import ClassVar

import numpy as np

import coreset_bench as cb
from coreset_bench.optimum import Budget, find_optimum
from coreset_bench.optimum.certificate import write_certificate
from coreset_bench.registry import load_registry

PROBLEMS = {  # n, d, k, objective, centres
    "partition": (20_000, 3, 8, "max", "free"),
    "cover": (2000, 2, 30, "max", "free"),
    "lagrangian": (3000, 2, 30, "sum", "points"),
    "boxes": (1000, 2, 10, "sum", "free"),
    "semidefinite": (3000, 16, 10, "sum_squares", "free"),
}


class Certificates:
    params: ClassVar = list(PROBLEMS)
    param_names: ClassVar = ["argument"]

    def setup(self, argument):
        n, d, k, objective, centers = PROBLEMS[argument]
        self.points, registry = np.random.default_rng(0).random((n, d)), load_registry()
        posed = registry.space("euclidean"), registry.objective(objective)
        problem = cb.Problem.build(self.points, k, *posed, centers=centers)
        self.bracket = find_optimum(problem, Budget(steps=4e8))
        self.content = write_certificate(self.bracket).content

    def time_write(self, argument):
        write_certificate(self.bracket)

    def time_check(self, argument):
        cb.verify(io.BytesIO(self.content), self.points)
