"""A location problem's first answer, and then the search that suits its objective."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from coreset_bench.kernels.arrays import place_numbers
from coreset_bench.kernels.matching import places_in
from coreset_bench.model import Floats, Problem
from coreset_bench.model.bracket import Bracket
from coreset_bench.optimum.budget import Budget
from coreset_bench.optimum.incumbent import Incumbent
from coreset_bench.optimum.sites.anywhere import cover_anywhere
from coreset_bench.optimum.sites.candidates import Candidates, distinct_sites, has_whole_costs
from coreset_bench.optimum.sites.radius import prove_by_farthest, reach_every_row, tighten_radius
from coreset_bench.optimum.sites.sums import prove_by_nearest, settle, tighten_sum
from coreset_bench.optimum.sites.swaps import swap_rounds
from coreset_bench.optimum.sites.tables import as_table
from coreset_bench.optimum.sums.solve import refuse_underflow
from coreset_bench.primitives.work import table_steps

TABLE_STEPS = 1.5e9  # A graph's distances are worked out once, if it takes no more than this.
SETTLING_ROUNDS = 4

Tighten = Callable[[Incumbent, Candidates, np.random.Generator], None]


def solve_location(problem: Problem, budget: Budget, rng: np.random.Generator) -> Bracket:
    return _solve(problem, budget, rng, tighten_sum if problem.objective.sums else tighten_radius)


def settled_sites(problem: Problem, rng: np.random.Generator, effort: float) -> Bracket:
    """Under a sum: the first answer and some rounds of swaps, with no search for a bound."""

    def swap(incumbent: Incumbent, candidates: Candidates, rng: np.random.Generator) -> None:
        for _ in swap_rounds(incumbent, candidates, rng, rounds=SETTLING_ROUNDS * effort**0.5):
            pass

    return replace(_solve(problem, Budget(steps=0), rng, swap), ending=None)


def _solve(problem: Problem, budget: Budget, rng: np.random.Generator, tighten: Tighten) -> Bracket:
    if problem.sites is None:
        return cover_anywhere(problem, budget, rng, partial(_solve, rng=rng, tighten=tighten))
    sites, inner = distinct_sites(problem), problem
    steps = table_steps(problem, len(sites))
    is_quick = steps < TABLE_STEPS and (steps < TABLE_STEPS / 20 or budget.affords(3 * steps))
    if problem.space.is_on_edges and is_quick:
        inner = as_table(problem, sites)
        budget.spend(steps)
    candidates = Candidates.of(inner)
    if inner is not problem:  # A certificate's check goes by the edges, and not by the paths.
        candidates = replace(candidates, are_whole=has_whole_costs(problem))
    candidates.refuse_unreached(inner)
    incumbent = Incumbent(inner, budget)
    found = incumbent.run(
        lambda: _lay_floor(incumbent, candidates, rng), lambda: tighten(incumbent, candidates, rng)
    )
    centers = found.centers if inner is problem else sites[place_numbers(found.centers)]
    found = replace(found, problem=problem, centers=_new(problem, centers))
    if problem.objective.sums:
        refuse_underflow(found)
    return found


def _lay_floor(incumbent: Incumbent, candidates: Candidates, rng: np.random.Generator) -> None:
    problem = incumbent.problem
    held = candidates.added_to(problem, np.empty(0, np.int64), rng)
    centers = candidates.sites[held if len(held) else [0]]
    incumbent.offer(centers, problem.cost(centers))
    if incumbent.upper == math.inf:
        reach_every_row(incumbent, candidates, centers, rng)
        more = candidates.added_to(problem, candidates.numbers(incumbent.centers), rng)
        incumbent.adopt(candidates.sites[more], problem.cost(candidates.sites[more]))
    (prove_by_nearest if problem.objective.sums else prove_by_farthest)(incumbent, candidates)
    if problem.objective.sums and not incumbent.closed:
        settle(incumbent, candidates, rng)


def _new(problem: Problem, centers: Floats) -> Floats:
    """In order, and less any that stands on a fixed centre, if that leaves one."""
    centers = np.unique(centers, axis=0)
    if problem.fixed is None or (is_old := places_in(problem.fixed, centers) >= 0).all():
        return centers
    return centers[~is_old]
