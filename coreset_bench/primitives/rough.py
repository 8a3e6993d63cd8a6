"""The first half of the framework: a rough (α, β)-approximation, from any algorithm."""

import numpy as np

from coreset_bench.errors import Unfit
from coreset_bench.model import Algorithm, Centers, Claims, Points, Problem
from coreset_bench.model.answers import checked_answer


def rough_solution(problem: Problem, rng: np.random.Generator, rough: Algorithm) -> Centers:
    answer = checked_answer(problem, rough(problem, rng))
    if not isinstance(answer, Centers):
        raise Unfit(f"a rough stage must find centres, but {rough.name} gives a summary")
    return answer


def rough_centers(
    problem: Problem, rng: np.random.Generator, rough: Algorithm | None
) -> Points | None:
    return rough_solution(problem, rng, rough).points if rough else None


def rough_claims(problem: Problem, rough: Algorithm) -> Claims:
    return Claims() if rough.needs.refusal(problem) else rough.claims_for(problem)


def least_optimum(problem: Problem, rough: Algorithm, answer: Centers) -> float:
    """A sure lower bound on OPT: the stage's cost over its certain α, or its proven bound."""
    claims, cost = rough_claims(problem, rough), problem.cost(answer.points, problem.slack)
    if claims.alpha and claims.is_certain("alpha"):
        return max(cost / claims.alpha, answer.lower_bound)
    if cost and not answer.lower_bound and answer.proof == "none":
        raise Unfit(
            f"the rough stage {rough.name} has neither a certain claim for α nor a proven lower "
            "bound, so nothing says how fine the summary must be"
        )
    return answer.lower_bound
