"""The bracket in a space whose centres are not points, from that space's own fit."""

import numpy as np

from coreset_bench.errors import Unfit
from coreset_bench.model import Problem
from coreset_bench.model.answers import checked_answer
from coreset_bench.model.argument import Argument
from coreset_bench.model.bracket import Bracket


def solve_family(problem: Problem) -> Bracket:
    if not (problem.family and problem.family.fit):
        raise Unfit(
            f"the centres of the space {problem.space.name} are not points, and it brings no way "
            "to find them: give it a Family with a fit"
        )
    found = problem.family.fit(problem)
    centers, lower = np.asarray(checked_answer(problem, found).points, float), found.lower_bound
    proof = "the space's own" if lower and found.proof == "none" else found.proof
    # The check knows the least squares of some families, and proves what it can of this one.
    flat = Argument("flat", needs_geometry=True, is_exact=False, bound=lower)
    return Bracket(problem, centers, lower, problem.cost(centers), None, proof, arguments=(flat,))
