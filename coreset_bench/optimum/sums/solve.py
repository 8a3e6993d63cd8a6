"""Runs the local search for centres beside the lower bounds."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from coreset_bench.errors import InputError
from coreset_bench.model import Floats, Problem
from coreset_bench.model.bracket import Bracket
from coreset_bench.optimum.budget import Budget
from coreset_bench.optimum.chords import OnChords, has_chords
from coreset_bench.optimum.family import solve_family
from coreset_bench.optimum.incumbent import Incumbent
from coreset_bench.optimum.scheduler import Method, Task, schedule
from coreset_bench.optimum.sums import means, medoids
from coreset_bench.optimum.sums.bounds import BOUNDS
from coreset_bench.optimum.sums.bounds.parts import has_formula
from coreset_bench.optimum.sums.floor import lay_floor
from coreset_bench.optimum.sums.local_search import improve
from coreset_bench.primitives.lloyd import round_steps

QUICK_ROUNDS = 150
LEAST_COST = 1e-290


def solve_sums(
    problem: Problem,
    budget: Budget,
    rng: np.random.Generator,
    bounds: Sequence[Method[Incumbent]] = BOUNDS,
) -> Bracket:
    incumbent = Incumbent(problem, budget)
    floor, pieces = partial(lay_floor, incumbent, rng), partial(_search, incumbent, bounds, rng)
    found = incumbent.run(floor, pieces)
    refuse_underflow(found)
    return replace(found, centers=found.centers[np.lexsort(found.centers.T[2::-1])], nearest=None)


def _search(
    incumbent: Incumbent, bounds: Sequence[Method[Incumbent]], rng: np.random.Generator
) -> None:
    quick = Method(_has_guided_search, _guided_search, _guided_share, _head_start)
    searching = Method(lambda incumbent: True, improve, start=_late_start)
    if bounds and has_chords(incumbent.problem) and not incumbent.closed:
        flat, is_free = OnChords(incumbent), incumbent.problem.sites is None
        here = Method[Incumbent](lambda _: is_free, lambda _, rng: improve(incumbent, rng))
        schedule(flat, (quick, searching, here, *bounds), rng, flat.hand_back)
        flat.hand_back()
        bounds = ()
    schedule(incumbent, (quick, searching, *bounds), rng)


def settled_centers(problem: Problem, rng: np.random.Generator, effort: float = 1.0) -> Bracket:
    """The solver's first answer, and its first swaps if centres are rows, with no bound."""
    if problem.is_location:
        from coreset_bench.optimum.sites import settled_sites  # It is built on this package.

        return settled_sites(problem, rng, effort)
    incumbent = Incumbent(problem, Budget(steps=0))

    def swap() -> None:
        for _ in medoids.improve(incumbent, rng, effort) if problem.sites is not None else ():
            pass

    found = incumbent.run(partial(lay_floor, incumbent, rng, effort), swap)
    refuse_underflow(found)
    return replace(found, ending=None)


def find_centers(problem: Problem, rng: np.random.Generator) -> Floats:
    """Good centres from a short counted search, with no work spent on lower bounds."""
    if problem.family:
        return solve_family(problem).centers
    if problem.is_location:
        return settled_centers(problem, rng).centers
    return solve_sums(problem, Budget(steps=QUICK_ROUNDS * round_steps(problem)), rng, ()).centers


def refuse_underflow(found: Bracket) -> None:
    """A cost that has vanished in a high power would pass for a perfect answer."""
    problem = found.problem
    if (power := problem.objective.power or 1) <= 2 or found.upper >= LEAST_COST:
        return
    if edge := problem.outlier_edge(problem.nearest(found.centers)[0]):
        raise InputError(
            f"distances of {edge:.3g} vanish in the power {power:g}; use a lower one, or scale "
            "the points up"
        )


def _has_guided_search(incumbent: Incumbent) -> bool:
    """In few dimensions, the dual's lists come as quickly and suggest better sites."""
    problem = incumbent.problem
    return means.applies(problem) if problem.sites is None else means.has_guides(problem)


def _guided_search(incumbent: Incumbent, rng: np.random.Generator) -> Task:
    is_free = incumbent.problem.sites is None
    return means.improve(incumbent, rng) if is_free else medoids.improve(incumbent, rng)


def _guided_share(incumbent: Incumbent) -> float:
    """Against 1 for the other search. More centres leave it more to gain, and the bounds less."""
    return min(incumbent.problem.k / 20, 5.0)


def _late_start(incumbent: Incumbent) -> float:
    return 0.0 if _has_guided_search(incumbent) else _head_start(incumbent)


def _head_start(incumbent: Incumbent) -> float:
    """The duals start from the centres, so those come first, unless a formula gives them."""
    budget = incumbent.budget
    lead = min(40 * round_steps(incumbent.problem), budget.affordable_steps / 4) - budget.spent
    return 0.0 if has_formula(incumbent) else -max(lead, 0.0)
