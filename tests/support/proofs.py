"""A small problem for each kind of proof, with its bracket and its optimum by exhaustion."""

from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np
import pytest

from coreset_bench import Problem
from coreset_bench.optimum import Budget, find_optimum
from coreset_bench.optimum.incumbent import Incumbent
from coreset_bench.optimum.kcenter import toolkit
from coreset_bench.optimum.kcenter.bounds import cells, fractional, packing, separation
from coreset_bench.optimum.kcenter.floor import lay_floor
from coreset_bench.optimum.kcenter.pool import PoolSearch
from coreset_bench.optimum.scheduler import Method, schedule
from coreset_bench.optimum.sums import find_centers
from coreset_bench.optimum.sums.bounds import BOUNDS, lagrangian, parts, reductions, spectral
from coreset_bench.optimum.sums.bounds.peng_wei import dealing, plan
from support import kcenter, sums
from support.problems import build

SEMIDEFINITE = Method(lambda incumbent: True, plan.seek)


def rows(n, d, seed=0, copies=1, blur=0.0):
    rng = np.random.default_rng(seed)
    points = np.repeat(rng.normal(size=(n, d)), copies, axis=0)
    return points + blur * rng.normal(size=points.shape)


def by_method(problem, method, steps=1e8):
    if problem.objective.sums:
        return sums.run_alone(problem, replace(method, applies=lambda _: True), steps).bracket
    incumbent, rng = Incumbent(problem, Budget(steps=steps)), np.random.default_rng(0)
    search = PoolSearch(incumbent, lay_floor(incumbent, rng)[0], rng, None)
    incumbent.bracket, search.lower = (
        replace(incumbent.bracket, lower=0.0, arguments=()),
        search.lower / 2,
    )
    schedule(search, [replace(method, applies=lambda _: True)], rng)
    return incumbent.bracket


class Case(NamedTuple):
    steps: str
    problem: Problem
    method: Method | None = None
    """The only one to run."""
    constants: tuple = ()


def largest(steps, points, k, space, method=None, constants=(), **settings):
    return Case(steps, build(points, k, space, **settings), method, constants)


def total(steps, points, k, space="euclidean", method=None, constants=(), z=1, **settings):
    problem = sums.build(points, k, space, "power", z=z, **settings)
    return Case(steps, problem, method, constants)


COVER = None, [(toolkit, "MAX_PARTITION_K", 0)]
CELLS = cells.BOUND, [(cells, "FIRST_CELLS", -2)]
BOXES = (reductions.BOUND,)
FEW_PLACES = {"FIRST_ROWS": 8, "FIRST_ROWS_PER_CENTER": 0, "MAX_ROWS": 9}
SNAPPED = reductions.BOUND, [(reductions, *pair) for pair in FEW_PLACES.items()]
PARTS = parts.BOUND, [(parts, "MIN_PART_ROWS", 4), (parts, "PART_ROWS_PER_CENTER", 1)]
DEALT = [(dealing, "MIN_ROWS", 4), (dealing, "MIN_ROWS_PER_CENTER", 1), (plan, "MAX_ROWS", 4)]
WEIGHTS, WIDE = [1, 3, 2, 1, 1, 2, 1, 3], [9, 1, 9, 1, 9, 1]
ON_ROWS = {"centers": "points"}

CASES = {
    "separation": largest("packing", rows(8, 3), 2, "euclidean", separation.BOUND),
    "groups": largest("packing", rows(8, 2), 1, "linf", separation.BOUND, gamma=0.7),
    "crowds": largest("packing", np.eye(7), 2, "euclidean", packing.BOUND),
    "balls": largest("partition", rows(8, 3, 1), 2, "euclidean"),
    "cubes with outliers": largest("partition", rows(8, 3), 2, "linf", gamma=0.8, weights=WEIGHTS),
    "caps": largest("partition", 30 * rows(7, 2, 2), 2, "haversine"),
    "balls on rows": largest("partition", rows(8, 2), 2, "euclidean", **ON_ROWS),
    "discs": largest("cover", rows(8, 2, 3), 3, "euclidean", *COVER, gamma=0.8),
    "squares": largest("cover", rows(8, 2, 3), 2, "weighted", *COVER, weights=WEIGHTS),
    "cover by caps": largest("cover", 30 * rows(7, 2, 2), 2, "haversine", *COVER, fixed=[[0, 0]]),
    "cover by rows": largest("cover", rows(8, 4), 3, "linf", *COVER, **ON_ROWS),
    "fractional": largest("cover", rows(8, 2), 3, "euclidean", fractional.BOUND),
    "cells": largest("cover", rows(8, 2), 2, "euclidean", *CELLS, gamma=0.7),
    "grid": largest("cover", rows(8, 3), 2, "linf", *CELLS, gamma=0.7),
    "cells in a metric": largest("cover", rows(8, 6), 2, "linf", *CELLS, gamma=0.7),
    "angles": largest("angles partition", rows(7, 3, 1) + 1, 2, "cosine", **ON_ROWS),
    "mean angles": total("angles semidefinite", rows(8, 6) + 1, 2, "cosine"),
    "sites": total("lagrangian", rows(12, 2), 3, gamma=0.8, **ON_ROWS),
    "branched": total("lagrangian", rows(14, 12, 6), 4, "linf", **ON_ROWS),
    "relaxed": total("relaxed", rows(6, 2), 2, "manhattan", lagrangian.BOUND, fixed=[[1, 1]]),
    "parts": total("relaxed", rows(8, 2), 2, "euclidean", *PARTS, z=2),
    "boxes": total("boxes", rows(6, 2), 2, "euclidean", *BOXES, weights=WEIGHTS[:6]),
    "cubes": total("boxes", rows(6, 2), 2, "linf", *BOXES, z=2, gamma=0.8),
    "chords": total("chords boxes", 20 * rows(6, 2), 2, "haversine", *BOXES),
    "snapped": total("snapped boxes", rows(5, 2, 0, 6, 0.01), 2, "euclidean", *SNAPPED),
    "merged": total("merged boxes", rows(5, 2, 0, 6), 2, "euclidean", *SNAPPED),
    "projected": total("projected boxes", rows(7, 6) * WIDE, 2, "euclidean", *BOXES, z=2),
    "powers": total("holder boxes", rows(6, 2), 2, "euclidean", BOUNDS[-1], z=3),
    "means": total("semidefinite", rows(8, 6), 3, "euclidean", SEMIDEFINITE, z=2, weights=WEIGHTS),
    "medians": total("semidefinite", rows(6, 2, 1), 2, "euclidean", SEMIDEFINITE),
    "dealt": total("semidefinite", rows(8, 2), 2, "linf", SEMIDEFINITE, DEALT, gamma=0.8),
    "spectral": total("flat", rows(8, 6), 2, "euclidean", spectral.BOUND, z=2),
    "line": total("line", rows(6, 1), 2, weights=WEIGHTS[:6]),
    "line of means": total("line", rows(6, 1), 2, z=2, **ON_ROWS),
    "mean": total("one_center", rows(6, 2), 1, z=2, **ON_ROWS),
    "median": total("one_center", rows(6, 2), 1),
    "hyperplane": total("flat", rows(8, 3), 1, "hyperplane", z=2),
    "subspace": total("flat", rows(8, 3), 1, "subspace", z=2),
    "regression": total("flat", rows(8, 3), 1, "regression", z=2, weights=WEIGHTS),
}


@cache
def bracket_of(name):
    _, problem, method, constants = CASES[name]
    with pytest.MonkeyPatch.context() as patch:
        for constant in constants:
            patch.setattr(*constant)
        return by_method(problem, method) if method else find_optimum(problem, Budget(steps=1e9))


def optimum(problem):
    """Or, where exhaustion is too slow, the cost of the best centres that a search finds."""
    if not problem.objective.sums:
        return kcenter.brute_force(problem) * (1 + 1e-6)
    if not problem.family and (problem.centers == "points" or problem.n <= 6):
        return sums.brute_force(problem) * sums.HAIR
    return problem.cost(find_centers(problem, np.random.default_rng(0))) * sums.HAIR


def with_poor_centers(bracket):
    """So that no false bound is caught merely for being above their cost."""
    problem = bracket.problem
    if problem.family:
        centers = bracket.centers[:, ::-1] + 1
    elif problem.centers == "points":
        centers = max(problem.points[:, None], key=problem.cost)
    else:
        centers = np.full((1, problem.d), -80.0)
    return replace(bracket, centers=centers, upper=problem.cost(centers))
