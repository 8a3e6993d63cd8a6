"""The bracket on OPT: the cost of real centres above it, and a proof below.

`find_optimum` hands a problem to `kcenter` if its cost is the largest distance, and to `sums` if it
is a sum. Given sites and coverage go to `sites`, which is built from parts of both. A space whose
centres are not points brings its own fit instead. The solvers work alike:

    floor.py          a sound first answer, which no limit cuts short
    local_search.py   better centres, which go to `Incumbent.offer`
    bounds/           a list of lower bounds. Each module states its inequality, and hands what it
                      proves to `Incumbent.prove`, with the name that becomes `Solution.proof`.
    solve.py          gives these to the scheduler

    incumbent.py      holds the best of each side as a `Bracket`, which raises if they cross
    scheduler.py      shares the budget between the methods that apply
    lanes.py          runs a method's independent pieces on a thread each
    certificate.py    writes the `Argument` that came with a bound, for `verify` to check
    chords.py         takes both solvers to the cosine distance
    checking.py       hands a plugin's distance and loss to that check
    budget.py         counts their work, and watches the clock

A bound may be sought sloppily. Only the expression that is handed to `prove` has to be right, and
it is lowered by a limit on its own rounding. docs/optimum.md and docs/sums.md list every proof.
"""

from dataclasses import replace

import numpy as np

from coreset_bench.errors import Unfit
from coreset_bench.model import Problem
from coreset_bench.model.bracket import Bracket, is_proved
from coreset_bench.optimum.budget import Budget, Progress, watch
from coreset_bench.optimum.family import solve_family
from coreset_bench.optimum.kcenter import Bisection, solve_kcenter
from coreset_bench.optimum.sites import FewestSites, solve_location
from coreset_bench.optimum.sums import settled_centers, solve_sums
from coreset_bench.primitives.work import STEPS_PER_SECOND

__all__ = [
    "STEPS_PER_SECOND",
    "Bracket",
    "Budget",
    "Progress",
    "fewest_centers",
    "find_optimum",
    "first_cover",
    "is_proved",
    "settled_centers",
    "watch",
]


def find_optimum(
    problem: Problem, budget: Budget, rng: np.random.Generator | None = None
) -> Bracket:
    """A sound first answer, and then the best centres and proven bound that the budget allows."""
    if problem.family:
        return solve_family(problem)
    solve = solve_sums if problem.objective.sums else solve_kcenter
    solve = solve_location if problem.is_location else solve
    return solve(problem, budget, rng or np.random.default_rng(0))


def fewest_centers(
    problem: Problem, radius: float, budget: Budget, rng: np.random.Generator | None = None
) -> Bracket:
    """`problem.k` is ignored, and the bracket has `at_least` in place of a bound on the cost.

    Its cost is above the radius only if Ctrl-C came before the first cover was complete.
    """
    if problem.objective.sums or problem.family:
        other = problem.objective if problem.objective.sums else f"one in {problem.space.name}"
        raise Unfit(f"a radius needs the largest distance between points as the cost, not {other}")
    search = FewestSites if problem.sites_given else Bisection
    return search(problem, radius, budget, rng or np.random.default_rng(0)).run()


def first_cover(problem: Problem, radius: float, rng: np.random.Generator) -> Bracket:
    """The first answer of `fewest_centers` alone: rows, or their sites, in farthest-first order."""
    return replace(fewest_centers(problem, radius, Budget(seconds=0), rng), ending=None)
