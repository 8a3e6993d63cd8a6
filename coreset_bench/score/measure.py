"""The figures of one answer."""

from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

import numpy as np

from coreset_bench.model import Algorithm, Centers, Floats, Problem, Summary
from coreset_bench.model.bracket import PROVED_GAP
from coreset_bench.optimum import STEPS_PER_SECOND, Budget, find_optimum
from coreset_bench.optimum.sums import find_centers
from coreset_bench.primitives.summaries import summary_problem
from coreset_bench.score.costs import cost_error, kmeans_pp_error
from coreset_bench.score.ranges import range_error
from coreset_bench.score.worst_query import on_sites

SUMMARY_SOLVE_STEPS = STEPS_PER_SECOND / 4
EXACT = "exact"  # The kind of an error that is no estimate.

Queries: TypeAlias = Literal["search", "kmeans_pp"]
"""What a summary's error is the worst over."""


@dataclass(frozen=True, eq=False)
class Score:
    centers: Floats
    """The answer's centres, or those found on its summary."""
    cost: float
    n_centers: int
    beta: float
    rounds: int | None = None
    size: int | None = None
    error: float | None = None
    error_kind: str | None = None
    rough_cost: float | None = None
    rough_beta: float | None = None
    note: str = ""
    """Why a figure is missing."""


def score(
    problem: Problem,
    algorithm: Algorithm,
    answer: Centers | Summary,
    rng: np.random.Generator,
    queries: Queries = "search",
) -> Score:
    """Score a checked answer on all the points. Searches are counted, so the figures repeat."""
    centers = centers_of(problem, answer, rng)
    cost = problem.scored_cost(centers)
    figures = Score(centers, cost, len(centers), len(centers) / problem.k)
    if isinstance(answer, Centers):
        return replace(figures, rounds=len(answer.rounds) or None)
    small, family = summary_problem(problem, answer), problem.family
    figures = replace(figures, size=len(answer.points))
    ranged = algorithm.innermost.error_kind != "cost"
    if family and (ranged or not (family.error or family.queries)):
        return replace(figures, note=f"no error: the space {problem.space.name} brings no queries")
    if ranged:
        kind, error = "range", range_error(problem, small, centers, algorithm, rng)
    elif family and family.error:
        kind, error = EXACT, family.error(problem, small)
    elif queries != "search" and problem.objective.sums and not family:
        kind, error = str(queries), kmeans_pp_error(problem, small, rng)
    else:
        kind, error = "cost", cost_error(problem, small, centers, rng)
    return replace(figures, error=error, error_kind=kind)


def centers_of(problem: Problem, answer: Centers | Summary, rng: np.random.Generator) -> Floats:
    """A checked answer's centres, or k that a counted search finds on its summary."""
    if isinstance(answer, Centers):
        return np.asarray(answer.points, np.float64)
    small = summary_problem(problem, answer)
    if problem.objective.sums:
        centers = find_centers(small, rng)
    else:
        centers = find_optimum(small, Budget(steps=SUMMARY_SOLVE_STEPS), rng).centers
    return centers if small.sites is problem.sites else on_sites(problem, centers)


def verdict(
    claim: float, alpha: float | None, alpha_min: float
) -> Literal["held", "broken", "undecided"]:
    """What a measured interval says of a claimed α."""
    limit = claim * (1 + PROVED_GAP)
    if alpha is not None and alpha <= limit:
        return "held"
    return "broken" if alpha_min > limit else "undecided"
