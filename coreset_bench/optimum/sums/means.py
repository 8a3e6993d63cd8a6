"""Seeds and settles k-means in many dimensions by Hartigan's method, on ever more of the rows.

Clusters take shape on a small sample, which is then grown fourfold at a time. Between sweeps,
clusters are merged and split, which mends what the seeding missed.
"""

import math
from collections.abc import Generator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain

import numpy as np

from coreset_bench.kernels.guides import BeyondFloat32, propose
from coreset_bench.kernels.matching import distinct
from coreset_bench.model import Floats, Indices, Problem
from coreset_bench.model.inputs import spot_rows
from coreset_bench.optimum.incumbent import Incumbent
from coreset_bench.optimum.scheduler import Task
from coreset_bench.primitives.hartigan import Partition, kernel_of, proposal_steps
from coreset_bench.primitives.sampling import largest, shuffled_rows
from coreset_bench.primitives.work import pass_steps

MIN_AXES = 12  # In fewer, boxes make Lloyd's rounds the quicker.
SWEEPS = 2  # The work at an effort of 1.
CHEAP_SWEEPS, CHEAP_STEPS = 16, 3e7  # Or so many, as far as they fit in so much.
GROWTH, FIRST_ROWS_PER_CENTER = 4, 6
SEEDING_SHARE, SEEDING_ROWS_PER_CENTER, SEEDING_ROWS = 1 / 6, 20, 2000
UNSETTLED, SLOW, SETTLED = 0.02, 1e-3, 1e-5  # Shares of the cost that are gained.
SAME_DIRECTION = 1e-13  # A reach that is only float32's rounding.
FAR, FAR_SHARE = 200, 0.1  # Times the mean reach from one row; and of the cost.
COSTLIEST = 0.1  # The share of the clusters that a round tries to split.
DARING = 1.5  # Sweeps make a split gain more than it first does, and a merger lose less.
TRIAL_SWEEPS, PATIENCE = 6, 12


def applies(problem: Problem) -> bool:
    plain = problem.sites is None and problem.fixed is None and problem.gamma == 1
    suits = problem.is_kmeans or problem.is_spherical
    return plain and suits and 1 < problem.k < problem.n and has_guides(problem)


def has_guides(problem: Problem) -> bool:
    space = problem.space
    if problem.d < MIN_AXES:
        return False
    if not space.norm or space.is_cubic:
        return space.is_angular
    spread = np.ptp(np.asarray(spot_rows(problem.points), np.float64), axis=0).max()
    return bool(1e-9 < spread < 1e12)  # Its square must suit float32.


def lay_floor(incumbent: Incumbent, rng: np.random.Generator, effort: float) -> Task:
    """It offers nothing where a few far rows matter, as greedy seeding weighs those better."""
    problem, search = incumbent.problem, None
    sweep_steps = proposal_steps(problem, problem.n, problem.k)
    allowance = effort * max(SWEEPS * sweep_steps, min(CHEAP_SWEEPS * sweep_steps, CHEAP_STEPS))
    size = int(min(max(problem.n * allowance / sweep_steps, 2 * problem.k), problem.n))
    order = _shuffled(problem, size, rng)
    try:
        yield proposal_steps(problem, size, 1)
        if _has_far_rows(problem, order):
            return
        seeds = yield from _seeds(problem, order, rng)
        search = _Search(Partition.around(problem, seeds), order, rng)
        incumbent.announce(math.inf, len(seeds))
        for steps in search.growing():
            allowance -= steps
            yield steps
        for steps in search.refining() if size == problem.n else ():
            if (allowance := allowance - steps) < 0 and not search.is_unsettled:
                break
            yield steps
    except BeyondFloat32:
        return
    except KeyboardInterrupt:
        if search and incumbent.budget.interruptible:
            incumbent.score(search.best.centers)
        raise
    yield pass_steps(problem)
    incumbent.score(search.best.centers)


def improve(incumbent: Incumbent, rng: np.random.Generator) -> Task:
    problem = incumbent.problem
    yield pass_steps(problem) + 2 * proposal_steps(problem, problem.n, 0)
    search = _Search(Partition.of(problem, incumbent.centers), shuffled_rows(problem, rng), rng)
    offered, spent = search.best.cost, 0.0
    with suppress(BeyondFloat32):
        for steps in chain(search.best.sweep(search.order), search.refining(), [math.inf]):
            # Scoring is a pass, which gets a share of the work.
            if (spent := spent + steps) > 4 * pass_steps(problem) and search.best.cost < offered:
                yield pass_steps(problem)
                incumbent.score(search.best.centers.copy())
                offered, spent = search.best.cost, 0.0
            if steps < math.inf:
                yield steps


def _has_far_rows(problem: Problem, order: Indices) -> bool:
    rows, center = np.sort(order), problem.points[order[:1]]
    reaches = propose(kernel_of(problem), problem.points, rows, center).reaches
    costs = (masses := problem.masses[rows]) * reaches
    far = reaches >= FAR * costs.sum() / masses.sum()
    return bool(costs[far].sum() >= FAR_SHARE * costs.sum())


def _seeds(
    problem: Problem, order: Indices, rng: np.random.Generator
) -> Generator[float, None, Indices]:
    """k-means++ in batches, on a sample that grows if it runs out of distinct rows.

    A sample of hardly more than k rows is not worth choosing from.
    """
    k, kernel = problem.k, kernel_of(problem)
    size = min(int(SEEDING_SHARE * len(order)), SEEDING_ROWS_PER_CENTER * k) + SEEDING_ROWS
    chosen = _unlike(problem, order[: 1 if size > 2 * k else k])
    while len(chosen) < k:
        rows, added = np.sort(order[:size]), chosen
        masses, reaches = problem.masses[rows], np.full(len(rows), np.inf)
        while len(chosen) < k and len(added):
            yield proposal_steps(problem, len(rows), len(added))
            found = propose(kernel, problem.points, rows, problem.points[added])
            np.minimum(reaches, found.reaches, out=reaches)
            reaches[np.isin(rows, added) | (reaches < SAME_DIRECTION * kernel.angular)] = 0
            count = min(len(chosen) // 2 + 1, k - len(chosen), int(np.count_nonzero(reaches)))
            drawn = _drawn(masses * np.minimum(reaches, 1e100), count, rng) if count else rows[:0]
            added = _unlike(problem, rows[drawn])
            chosen = np.append(chosen, added)
        if size >= len(order):
            break
        size *= GROWTH**2
    return chosen


def _unlike(problem: Problem, rows: Indices) -> Indices:
    return rows[distinct(problem.points[rows])[0]]


def _shuffled(problem: Problem, size: int, rng: np.random.Generator) -> Indices:
    """So many rows, in an order of which every start is a sample by mass."""
    if problem.given_weights is None and problem.given_scales is None:
        return shuffled_rows(problem, rng, size)
    return np.argsort(rng.exponential(size=problem.n) / problem.masses, kind="stable")[:size]


def _drawn(chances: Floats, count: int, rng: np.random.Generator) -> Indices:
    """Without replacement."""
    return largest(chances / rng.exponential(size=len(chances)), count)


@dataclass
class _Search:
    best: Partition
    order: Indices
    rng: np.random.Generator
    is_unsettled: bool = True
    """Splits are still untried, or they have just gained much."""

    def growing(self) -> Task:
        sizes = [len(self.order)]
        while sizes[-1] >= GROWTH * FIRST_ROWS_PER_CENTER * len(self.best.centers):
            sizes.append(sizes[-1] // GROWTH)
        for size in sizes[:0:-1]:
            yield from self.best.sweep(self.order[:size])
            yield from self.best.relocate(self.rng, 1, DARING)
        yield from self.best.sweep(self.order)

    def refining(self) -> Task:
        """Rounds that surely gain. Then relocations that lose at first, for as long as some pay."""
        before = math.inf
        while self.best.cost < before * (1 - SLOW) and self.best.cost > 0:
            before = self.best.cost
            yield from self.best.relocate(self.rng, COSTLIEST)
            self.is_unsettled = self.best.cost < before * (1 - UNSETTLED)
            yield from self.best.sweep(self.order)
        self.is_unsettled, idle = False, 0
        while idle < PATIENCE and (goal := self.best.cost * (1 - SETTLED)) > 0:
            trial = self.best.copy()
            yield from trial.relocate(self.rng, 1, DARING ** (1 + idle * self.rng.random()))
            for _ in range(TRIAL_SWEEPS):
                before = trial.cost
                yield from trial.sweep(self.order)
                self.best = min(self.best, trial, key=lambda each: each.cost)
                hoped = trial.cost - TRIAL_SWEEPS * (before - trial.cost)
                if hoped >= self.best.cost * (1 - SETTLED):
                    break
            idle = 0 if self.best.cost < goal else idle + 1
