"""Takes an algorithm that knows nothing of given sites to a problem that has them.

It solves the rows alone, and each of its centres c moves to the nearest site s(c). In a metric,
d(p, s(c)) ≤ d(p, c) + d(c, s) ≤ 2·d(p, c) + d(p, s) for every row p and site s. No centres on sites
beat the free optimum, so by Minkowski's inequality a factor α becomes (2·α^(1/z) + 1)^z.
"""

from dataclasses import replace

import numpy as np

from coreset_bench.errors import Unfit
from coreset_bench.kernels import Floats, Kernel, Points
from coreset_bench.kernels.arrays import place_numbers
from coreset_bench.kernels.matching import distinct
from coreset_bench.model.answers import Centers, Summary, checked_answer
from coreset_bench.model.lookups import as_numbers
from coreset_bench.model.problem import Problem
from coreset_bench.model.space import Lookup, Space


def measures_rows(space: Space) -> bool:
    """A row may be a centre, at a finite distance from every other."""
    return not space.lookup or space.metric


def rows_alone(problem: Problem, free: bool) -> Problem:
    """With `free` centres if the space has them, and otherwise with centres on the rows."""
    if measures_rows(problem.space):
        return replace(problem, sites=None if free else problem.points, sites_given=False)
    kernel, fixed = _ByNearestSite(problem), problem.fixed
    numbers = np.arange(len(kernel.places), dtype=np.float64)[:, None]
    space = Space(problem.space.name, kernel.distance, kernel=kernel, lookup=Lookup())
    rows = numbers[: problem.n]
    return replace(
        problem,
        points=rows,
        space=replace(space, scaled=problem.space.scaled, check=kernel.check),
        sites=rows,
        sites_given=False,
        fixed=None if fixed is None else numbers[problem.n :],
    )


def on_given_sites(problem: Problem, alone: Problem, answer: object) -> Centers | Summary:
    """An answer to `alone` as one to the problem. Only a bound on free centres holds for sites."""
    answer, is_numbered = checked_answer(alone, answer), alone.space is not problem.space
    if isinstance(answer, Summary):
        if not is_numbered:
            return answer
        if answer.indices is None:
            raise Unfit(f"a summary in the space {problem.space.name} must be made of rows")
        return replace(answer, points=problem.points[answer.indices])
    rows = problem.points[place_numbers(answer.points)] if is_numbered else answer.points
    sites = problem.sites_near(rows)
    centers = sites[np.sort(distinct(sites)[0])]
    if alone.sites is None:
        return replace(answer, points=centers, bracket=None)
    return Centers(centers, () if is_numbered else answer.rounds, stats=answer.stats)


def snapped_alpha(problem: Problem, alone: Problem, alpha: float | None) -> float | None:
    space, power = problem.space, problem.objective.power
    if alpha is None or alone.sites is not None or not space.metric:
        return None
    if space.lookup and len(np.unique(np.asarray(problem.sites))) == space.lookup.count(
        alone.points
    ):
        return alpha  # Every node is a site, so nothing moves.
    holds = power and problem.gamma == 1 and not problem.slack
    return float((2 * alpha ** (1 / power) + 1) ** power) if holds and power else None


class _ByNearestSite(Kernel):
    """Rows are known by their numbers, and as a centre a row stands for its nearest site."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(lambda rows, center: self.pairwise(rows, center[None])[:, 0])
        self._rows, self._passes = problem.points, problem.space.passes
        self.places = problem.with_fixed(problem.sites_near(problem.points))
        edges = problem.space.edges
        lengths = problem.points if edges is None else edges.data.sum(keepdims=True)
        self._far = 4 * float(lengths.max(where=lengths < np.inf, initial=0)) or 1.0

    def check(self, numbers: Points) -> None:
        as_numbers(numbers, len(self.places), "rows")

    def pairwise(self, points: Points, centers: Points) -> Floats:
        rows, others = place_numbers(points), place_numbers(centers)
        places = self.places[others]
        if len(rows) * self._rows.shape[1] > len(self._rows) * len(others):
            table = self._passes.pairwise(self._rows, places)[rows]  # No wide row is copied.
        else:
            table = self._passes.pairwise(self._rows[rows], places)
        # Algorithms count on finite distances, and on a centre's serving its own row.
        return np.where(rows[:, None] == others, 0.0, np.minimum(table, self._far))
