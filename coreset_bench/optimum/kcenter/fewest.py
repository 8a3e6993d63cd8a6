"""The fewest centres that serve the points within a radius."""

import math
from dataclasses import replace

import numpy as np

from coreset_bench.errors import InputError
from coreset_bench.kernels.plain import joined
from coreset_bench.model import Floats, Indices, Problem
from coreset_bench.model.argument import Argument
from coreset_bench.model.bracket import Bracket, checked_bound
from coreset_bench.model.inputs import MAX_K
from coreset_bench.optimum.budget import Budget
from coreset_bench.optimum.incumbent import Incumbent
from coreset_bench.optimum.kcenter.arguments import traversed
from coreset_bench.optimum.kcenter.demand import SAFETY
from coreset_bench.optimum.kcenter.floor import lay_floor, offer_picks
from coreset_bench.optimum.kcenter.solve import tighten
from coreset_bench.primitives.sampling import (
    beyond,
    distinct_rows,
    draw_rows,
    proves_by_traversal,
    sharing_radii,
    traverse,
)

FIRST_EFFORT = 2e7


class Bisection:
    """Bisects on k between a proven count and the best cover, with more effort each time round."""

    def __init__(
        self, problem: Problem, radius: float, budget: Budget, rng: np.random.Generator
    ) -> None:
        self.asked, self.problem = problem, replace(problem, k=MAX_K)
        self.radius, self.budget, self.rng = radius, budget, rng
        self.cover = Incumbent(self.problem, budget)
        self.cover.bracket = replace(self.cover.bracket, at_least=1)
        self.at_least = 1
        self.arguments: list[Argument] = []
        """That one centre fewer does not cover."""
        self.picks: tuple[Indices, Floats] | None = None
        """The farthest-first traversal, whose first k rows are the floor at any k."""

    def run(self) -> Bracket:
        problem, radius = self.asked, self.radius
        none = np.empty((0, problem.center_width))
        if problem.fixed is not None and (cost := problem.cost(none)) <= radius:
            return Bracket(problem, none, 0.0, cost, ending="proved", at_least=0)
        best = self.cover.run(self._floor, self.improve)
        ending, count = best.ending, len(best.centers)
        if best.upper <= radius:
            checked_bound(self.at_least, count, "fewest centres")
        if ending != "interrupted" and self.at_least == count:
            ending = "proved"
        elif ending == "proved":  # A cost of 0 closes the bracket on the cost, not on the count.
            ending = "finished"
        found = Bracket(problem, best.centers, 0.0, best.upper, ending=ending)
        arguments = tuple(replace(each, bound=radius) for each in self.arguments)
        return replace(found, at_least=self.at_least, arguments=arguments)

    def _floor(self) -> None:
        self.first_cover()
        if self.cover.upper > self.radius:
            raise InputError(f"a radius of {self.radius:g} takes more than {MAX_K:,} centres")

    def first_cover(self) -> None:
        problem = self.problem
        if problem.outliers.weight:
            self._cover_all_but_outliers()
        else:
            rows, radii = self.picks = lay_floor(self.cover, self.rng, self.radius)
            if proves_by_traversal(problem) and len(rows):
                apart = sharing_radii(problem, rows, radii) > self.radius * SAFETY
                self.at_least = max(int(apart.sum()), 1)
                self.arguments = [traversed(problem, rows[: self.at_least], self.radius)]

    def improve(self) -> None:
        budget, effort = self.budget, FIRST_EFFORT
        while self.at_least < len(self.cover.centers) and not budget.exhausted:
            hard: list[int] = []
            spent = budget.spent
            while not budget.exhausted and (k := self._next_k(hard)):
                if not self.settles(k, budget.part(effort)):
                    hard.append(k)
            if budget.spent - spent < effort:  # More effort would go unused.
                break
            effort *= 4

    def _cover_all_but_outliers(self) -> None:
        """The farthest rows are the outliers, so traverse ever larger samples of the uncovered."""
        problem, floor = self.problem, beyond(self.radius)
        centers, size = np.empty((0, problem.d)), 1
        rest = problem
        if problem.fixed is not None:
            rest = replace(problem.subset(problem.uncovered(centers, self.radius)), fixed=None)
        try:
            while size == 1 or (
                rest.total_weight > problem.outliers.most and len(centers) <= MAX_K
            ):
                sample = rest.subset(np.unique(draw_rows(rest, min(size, rest.n), self.rng)))
                added = sample.points[joined(traverse(sample, sample.n, 0, floor))[0]]
                centers, size = np.vstack([centers, added]), 2 * size
                rest = rest.subset(rest.uncovered(added, self.radius))
                self.cover.announce(math.inf, len(centers))
        finally:  # After Ctrl-C, the centres so far are the answer.
            if len(centers):
                self.cover.offer(centers[:MAX_K], problem.cost(centers[:MAX_K]))

    def settles(self, k: int, budget: Budget) -> bool:
        """Whether k centres are found to cover, or proved not to."""
        found = Incumbent(replace(self.problem, k=k), budget)
        try:
            if self.picks is None:
                order = lay_floor(found, self.rng)[0]
            else:
                offer_picks(found, *self.picks, k)
                order = self.picks[0][: k + 1]
            tighten(found, order, self.rng, self.radius)
        finally:
            if found.upper <= self.radius:
                self.cover.adopt(distinct_rows(found.centers), found.upper)
            elif found.lower > self.radius:
                self.at_least = k + 1
                self.arguments = [
                    each for each in found.bracket.arguments if each.bound > self.radius
                ]
        return found.upper <= self.radius or found.lower > self.radius

    def _next_k(self, hard: list[int]) -> int:
        """The middle of the longer untried stretch at either end of the open range, or 0."""
        at_least, enough = self.at_least, len(self.cover.centers)
        hard = [k for k in hard if at_least <= k < enough]
        above = range(max(hard, default=at_least - 1) + 1, enough)
        untried = max(above, range(at_least, min(hard, default=enough)), key=len)
        return untried[len(untried) // 2] if untried else 0
