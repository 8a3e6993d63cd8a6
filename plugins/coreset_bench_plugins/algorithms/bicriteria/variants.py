"""The variants' parameters, net sizes and claims.

Each radius is a lower bound on a subset's optimum, and so on OPT: α ≤ 1 on every run. The
argument needs the objective max, γ = 1 and free centres. `work` limits each exact solve, in
billions of counted steps.
"""

import math
from dataclasses import replace
from functools import partial
from typing import Any, Literal, TypeAlias

import numpy as np

from coreset_bench.errors import Unfit
from coreset_bench.model import Algorithm, Centers, Claims, Eps, Needs, Positive, Problem
from coreset_bench.optimum import STEPS_PER_SECOND
from coreset_bench_plugins.algorithms.bicriteria.balls import BallCover
from coreset_bench_plugins.algorithms.bicriteria.grid import GridCover
from coreset_bench_plugins.algorithms.bicriteria.loop import peel
from coreset_bench_plugins.algorithms.sizes import Factor, rounded_up

Sampler: TypeAlias = Literal["net", "sample"]

WORK = 0.1
EASY_DIMENSIONS, EASY_NET = 3, 200  # That much work nearly always solves such a net.


def bicriteria_net(
    problem: Problem,
    rng: np.random.Generator,
    *,
    eps: Eps = 0.1,
    sampler: Sampler = "net",
    oversample: Factor = 1.0,
    work: Positive = WORK,
) -> Centers:
    """Variant 1: in each round, the optimal k squares of a net of k/ε points."""
    return _run(problem, rng, _net_size(problem.k, eps, sampler, oversample), BallCover, work)


def bicriteria_grid(
    problem: Problem,
    rng: np.random.Generator,
    *,
    eps: Eps = 0.1,
    sampler: Sampler = "net",
    oversample: Factor = 1.0,
    work: Positive = WORK,
) -> Centers:
    """Variant 2: in each round, the grid of the coordinates of a net of k/ε points."""
    size = _net_size(problem.k, eps, sampler, oversample)
    return _run(problem, rng, size, GridCover, work, _patience(problem))


def bicriteria_small_net(
    problem: Problem,
    rng: np.random.Generator,
    *,
    eps: Eps = 0.1,
    sampler: Sampler = "net",
    oversample: Factor = 1.0,
    work: Positive = WORK,
) -> Centers:
    """Variant 3: in each round, the optimal k squares of a net of only 1/ε points."""
    if rounded_up(1 / eps, problem.k + 1) <= problem.k:
        raise Unfit(f"bicriteria_small_net needs k·eps < 1, so eps below {1 / problem.k:.4g}")
    return _run(problem, rng, _net_size(1, eps, sampler, oversample), BallCover, work)


def _net_size(base: int, eps: float, sampler: Sampler, oversample: float, **_: Any) -> float:
    return oversample * base / eps / (eps if sampler == "sample" else 1)


def _patience(problem: Problem) -> float:
    """In many Euclidean dimensions a grid covers little but its own net, so nets must grow."""
    return 2 * math.log2(problem.n) + 2


def _run(
    problem: Problem,
    rng: np.random.Generator,
    size: float,
    cover: type[BallCover | GridCover],
    work: float,
    patience: float = math.inf,
) -> Centers:
    space, steps = problem.space, work * STEPS_PER_SECOND
    if not (space.metric or space.one_center):
        raise Unfit(f"no radius can be proved in {space.name}: it is not declared a metric")
    return peel(problem, rng, rounded_up(size, problem.n), partial(cover, steps=steps), patience)


def net_claims(problem: Problem, **params: Any) -> Claims:
    """α ≤ 1 on every run; β is the rounds, which are about log n / log(1/ε)."""
    return _ball_claims(problem, _net_size(problem.k, **params), params["work"])


def grid_claims(problem: Problem, **params: Any) -> Claims:
    """α ≤ 1 on every run, in O(log n) rounds of up to (k/ε)^d centres."""
    side = rounded_up(_net_size(problem.k, **params), problem.n)
    centers = min(math.ceil(_patience(problem)) * side ** min(problem.d, 64), problem.n)
    return _claims(problem, 2, centers / problem.k)


def small_net_claims(problem: Problem, **params: Any) -> Claims:
    """α ≤ 1 on every run; β is the rounds, which are about log n / log(1/(kε))."""
    return _ball_claims(problem, _net_size(1, **params), params["work"])


def _ball_claims(problem: Problem, size: float, work: float) -> Claims:
    """A round adds k centres, or up to its net if its solve is cut short. The rest is measured.

    About k·v of a net's rows decide its k balls, if v numbers or tests make a ball. So a round is
    taken to leave k·v rows uncovered for every size − k that it covers.
    """
    space, k = problem.space, problem.k
    described = space.ranges and space.ranges(problem.d, space.scaled)
    numbers = max(described) if described else problem.d + 1
    shrink = 1 + max(size - k, 1) / (k * numbers)
    solved = space.norm and problem.d <= EASY_DIMENSIONS and size <= EASY_NET and work >= WORK
    beta = (2 + math.log(problem.n, shrink)) * (1 if solved else 1 + size / k)
    return _claims(problem, size / k, min(beta, problem.n / k + 1))


def _claims(problem: Problem, shrink: float, beta: float) -> Claims:
    """Each round is expected to divide the remaining rows by `shrink`."""
    rounds = max(1, math.log(problem.n, shrink)) if shrink > 1 else None
    return Claims(alpha=1, beta=beta, rounds=rounds, certain=("alpha",))


_NEEDS = Needs(objectives=("max",), centers=("free",), outliers=False)

NET = Algorithm("bicriteria_net", bicriteria_net, _NEEDS, net_claims)
_IN_A_NORM = replace(_NEEDS, shapes=("linf", "euclidean"))
GRID = Algorithm("bicriteria_grid", bicriteria_grid, _IN_A_NORM, grid_claims)
SMALL_NET = Algorithm("bicriteria_small_net", bicriteria_small_net, _NEEDS, small_net_claims)
