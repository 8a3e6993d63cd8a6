"""Runs the local searches for centres beside the lower bounds."""

import time
from dataclasses import replace

import numpy as np

from coreset_bench.kernels.deadline import stop_at
from coreset_bench.model import Indices, Problem
from coreset_bench.model.bracket import Bracket
from coreset_bench.optimum.budget import Budget
from coreset_bench.optimum.chords import OnChords, chord_for, has_chords
from coreset_bench.optimum.incumbent import Incumbent
from coreset_bench.optimum.kcenter.bounds import BOUNDS
from coreset_bench.optimum.kcenter.floor import lay_floor
from coreset_bench.optimum.kcenter.local_search import LOCAL_SEARCH
from coreset_bench.optimum.kcenter.pool import PoolSearch
from coreset_bench.optimum.kcenter.rims import RIMS
from coreset_bench.optimum.scheduler import schedule
from coreset_bench.primitives.sampling import distinct_rows, draw_rows, farthest_first
from coreset_bench.primitives.work import STEPS_PER_SECOND, pass_steps

LAST_PASS_SECONDS = 0.3  # After Ctrl-C, for scoring centres that only the pool has judged.


def solve_kcenter(problem: Problem, budget: Budget, rng: np.random.Generator) -> Bracket:
    incumbent, order = Incumbent(problem, budget), np.empty(0, np.int64)

    def floor() -> None:
        nonlocal order
        order = lay_floor(incumbent, rng)[0]

    def improve() -> None:
        tighten(incumbent, order, rng)
        _replace_repeats(incumbent)

    return incumbent.run(floor, improve)


def tighten(
    incumbent: Incumbent, order: Indices, rng: np.random.Generator, target: float | None = None
) -> None:
    """Improve on the floor, whose picks are `order`.

    With a `target`, it stops as soon as it knows which side of that OPT is on.
    """
    if incumbent.bracket.proved:
        return
    if has_chords(incumbent.problem):
        _tighten_on_chords(OnChords(incumbent), order, rng, target)
        return
    search = PoolSearch(incumbent, order, rng, target)
    try:
        _take_turns(search)
    except KeyboardInterrupt:
        with stop_at(time.monotonic() + LAST_PASS_SECONDS):
            search.score()
        raise
    search.score()


def _tighten_on_chords(
    flat: OnChords, order: Indices, rng: np.random.Generator, target: float | None
) -> None:
    # The centres found there are scored here, so that much time is kept back.
    seconds = 3 * pass_steps(flat.problem) / STEPS_PER_SECOND
    try:
        with stop_at(flat.budget.deadline - min(seconds, flat.budget.seconds_left / 2)):
            tighten(
                flat, order, rng, None if target is None else chord_for(flat.outer.problem, target)
            )
    finally:
        flat.hand_back()


def _take_turns(search: PoolSearch) -> None:
    budget = search.budget

    def check_if_due() -> None:
        if not search.passes or budget.spent - search.last_check > search.pass_steps:
            search.check()
        while search.closed and not search.checked and not budget.exhausted:
            search.check()

    search.polish(search.centers, budget, 3)
    if search.pool.outlier_budget:  # Farthest-first spends its centres on the outliers.
        drawn = draw_rows(search.problem, search.problem.k, search.rng)
        search.polish(np.asarray(search.problem.points[drawn], np.float64), budget, 3)
    if search.closed or search.pool.outlier_budget:
        check_if_due()
    schedule(search, (*BOUNDS, LOCAL_SEARCH, RIMS), search.rng, check_if_due)


def _replace_repeats(incumbent: Incumbent) -> None:
    """A centre that stands twice is wasted, and goes to the farthest row instead."""
    problem, centers = incumbent.problem, distinct_rows(incumbent.centers)
    if wasted := len(incumbent.centers) - len(centers):
        rows = farthest_first(replace(problem, fixed=problem.with_fixed(centers)), wasted)[0]
        centers = np.vstack([centers, problem.points[rows]])
        incumbent.adopt(centers, problem.cost(centers))
