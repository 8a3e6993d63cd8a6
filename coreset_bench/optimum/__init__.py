"""The bracket on OPT: the cost of real centres above it, and a proof below.

`find_optimum` hands a problem to `kcenter` if its cost is the largest distance, and to `sums` if it
is a sum. A space whose centres are not points brings its own fit instead. Both solvers work alike:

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

import numpy as np

from coreset_bench.model import Problem
from coreset_bench.model.bracket import Bracket, is_proved
from coreset_bench.optimum.budget import Budget, Progress, watch
from coreset_bench.optimum.family import solve_family
from coreset_bench.optimum.kcenter import fewest_centers, first_cover, solve_kcenter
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
    return solve(problem, budget, rng or np.random.default_rng(0))
