"""What a space of given distances must do. A case's values become its matrix, or its edges."""

from itertools import combinations
from typing import Any

import numpy as np

from coreset_bench.errors import Unfit
from coreset_bench.kernels import Kernel
from coreset_bench.model import Floats, Problem
from coreset_bench.model.lookups import shortest_edges
from coreset_bench.optimum import Budget, find_optimum
from coreset_bench.testing.algorithm_rules import OPTIMUM_STEPS
from coreset_bench.testing.case import Case
from coreset_bench.testing.outcomes import Fault
from coreset_bench.testing.space_rules import MAX_BRUTE_FORCE, TOLERANCE


def kernel_agrees(case: Case) -> None:
    problem, sites, table = _posed(case)
    kernel, reaches = problem.space.passes, np.full(problem.n, np.median(table))
    distances, labels = kernel.nearest(problem.points, sites)
    listed = np.full(table.shape, np.inf)
    for near, rows, found in kernel.within(problem.points, sites, reaches):
        listed[rows, near] = found
    clear = ~np.isclose(table, reaches[:, None], rtol=TOLERANCE, atol=0)
    pairs: dict[str, tuple[Any, Any]] = {
        "nearest": ([distances, table[np.arange(problem.n), labels]], table.min(axis=1)),
        "pairwise": (kernel.pairwise(problem.points, sites), table),
        "within": (listed[clear], np.where(table <= reaches[:, None], table, np.inf)[clear]),
    }
    for name, pair in pairs.items():
        if not np.allclose(*pair, rtol=TOLERANCE, atol=0):
            raise Fault(f"the kernel's {name} disagrees with the distance")


def bracket_is_true(case: Case) -> None:
    problem, sites, table = _posed(case)
    choices = np.array(list(combinations(range(len(sites)), min(case.k, len(sites)))))
    cost = float((table[:, choices].min(axis=2) * problem.scales[:, None]).max(axis=0).min())
    best = find_optimum(problem, Budget(steps=OPTIMUM_STEPS))
    if not best.lower * (1 - TOLERANCE) <= cost <= best.upper * (1 + TOLERANCE):
        raise Fault(f"OPT is {cost:.9g}, outside {best.lower:.9g} to {best.upper:.9g}")


def _posed(case: Case) -> tuple[Problem, Floats, Floats]:
    """In a graph, each column of values is the lengths of a ring that skips one more node."""
    values, space = np.abs(np.asarray(case.points, np.float64)), case.space
    n, d = values.shape
    if max(n, d) > MAX_BRUTE_FORCE:
        raise Unfit("there is no brute force")
    if space.is_on_edges:
        starts, skips = np.divmod(np.arange(n * d), d)
        space = space.on(shortest_edges(starts, (starts + skips + 1) % n, values.ravel(), n))
        values = np.arange(n, dtype=np.float64)
    problem = Problem.build(values, case.k, space, case.objective, weights=case.weights)
    sites = np.asarray(problem.sites, np.float64)
    return problem, sites, Kernel(space.distance).pairwise(problem.points, sites)
