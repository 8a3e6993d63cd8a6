"""How far a summary's cost is from the data's, on the worst query that a search finds."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import cycle, islice

import numpy as np

from coreset_bench.model import Floats, Problem
from coreset_bench.optimum.sites.candidates import Candidates
from coreset_bench.optimum.sums import refine
from coreset_bench.primitives.sampling import draw_rows, farthest_first, seeding
from coreset_bench.primitives.sensitivity import sensitivity_sample
from coreset_bench.primitives.work import pass_steps
from coreset_bench.score.worst_query import on_sites, worst_query

SEARCH_STEPS = 1.3e8
MIN_MOVES, MAX_MOVES = 10, 200
SEEDINGS = 5
STAND_IN_ROWS = 50  # For each centre, in the sample that the data's own solutions come from.


def cost_error(
    problem: Problem,
    small: Problem,
    centers: Floats,
    rng: np.random.Generator,
    moves: int | None = None,
) -> float:
    """A lower estimate of the worst max(a/b, b/a) − 1 of the two costs of any k centres.

    The search starts from `centers` and from the family's own queries, or, where centres are
    points, from solutions on the summary and on the data and from random and far centres.
    """
    if moves is None:
        moves = int(min(max(SEARCH_STEPS // pass_steps(problem), MIN_MOVES), MAX_MOVES))
    if problem.family and problem.family.queries:
        starts = [np.asarray(query, float) for query in problem.family.queries(problem, small, rng)]
        targets: Iterable[Floats] = islice(cycle(starts), moves)
    else:
        starts = list(_solutions(problem, small, rng))
        starts += _solutions(problem, _stand_in(problem, rng), rng)
        starts += _blind_queries(problem, rng)
        targets = _rows(problem, moves * problem.k, rng).reshape(moves, problem.k, -1)
    error = partial(_error, problem, small)
    return worst_query(problem, error, [centers, *starts], targets, rng)[0]


def kmeans_pp_error(problem: Problem, small: Problem, rng: np.random.Generator) -> float:
    """The same error over five solutions on the summary alone, as published comparisons have it."""
    queries = (query for _ in range(SEEDINGS) for query in _solutions(problem, small, rng))
    return worst_query(problem, partial(_error, problem, small), queries, (), rng)[0]


def _error(problem: Problem, small: Problem, centers: Floats) -> float:
    with np.errstate(over="ignore"):  # A far query can overflow in a high power, and says nothing.
        low, high = sorted([problem.cost(centers), small.cost(centers)])
    if problem.space.lookup and low < high == math.inf:  # The summary lacks a row out of reach.
        return math.inf
    return 0.0 if not low < high < math.inf else high / low - 1 if low else math.inf


def _solutions(problem: Problem, some: Problem, rng: np.random.Generator) -> Iterator[Floats]:
    """A quick solution on `some`, and for a sum what Lloyd's method makes of it."""
    if problem.sites_given:
        candidates = Candidates.of(some)
        held = candidates.added_to(some, np.empty(0, np.int64), rng)
        return iter([candidates.sites[held if len(held) else [0]]])
    if problem.objective.sums:
        seeds = np.asarray(some.points[seeding(some, some.k, rng)], np.float64)
        found = [seeds] if problem.is_location else [seeds, refine(some, seeds)]
    else:
        rows = farthest_first(some, some.k, int(rng.integers(some.n)))[0]
        found = [np.asarray(some.points[rows], np.float64)]
    return (each if some.sites is problem.sites else on_sites(problem, each) for each in found)


def _stand_in(problem: Problem, rng: np.random.Generator) -> Problem:
    if not problem.objective.sums or problem.is_location:
        return problem
    size = STAND_IN_ROWS * problem.k + 1000
    return problem.subset(*sensitivity_sample(replace(problem, gamma=1.0), size, rng))


def _blind_queries(problem: Problem, rng: np.random.Generator) -> Iterator[Floats]:
    """Random rows; one row alone; and both thrown outwards."""
    for count in (problem.k, 1):
        yield (query := _rows(problem, count, rng))
        if problem.sites is None:
            away = query - _rows(problem, count, rng)
            yield from (query + away * reach for reach in (2, 1000))


def _rows(problem: Problem, count: int, rng: np.random.Generator) -> Floats:
    return problem.sites_near(problem.points[draw_rows(problem, count, rng)])
