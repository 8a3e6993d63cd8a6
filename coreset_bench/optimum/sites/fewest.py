"""The fewest sites that serve the rows within a radius: the location set covering problem."""

from functools import cached_property

import numpy as np

from coreset_bench.errors import Unreached
from coreset_bench.model import Floats
from coreset_bench.optimum.budget import Budget
from coreset_bench.optimum.kcenter.fewest import Bisection
from coreset_bench.optimum.sites.candidates import Candidates
from coreset_bench.optimum.sites.covers import Decider, decider


class FewestSites(Bisection):
    @cached_property
    def _candidates(self) -> Candidates:
        return Candidates.of(self.problem)

    @cached_property
    def _covers(self) -> Decider:
        return decider(self.problem, self._candidates, self.radius * (1 + 1e-9), self.rng)

    def first_cover(self) -> None:
        problem, candidates = self.problem, self._candidates
        if (rows := candidates.too_far(problem, self.radius)) is not None:
            raise Unreached(int(rows[0]), len(rows), radius=self.radius)
        held = candidates.added_to(problem, np.empty(0, np.int64), self.rng, self.radius)
        self.cover.offer(candidates.sites[held], problem.cost(candidates.sites[held]))

    def settles(self, k: int, budget: Budget) -> bool:
        def offer(centers: Floats, cost: float) -> None:
            if cost <= self.radius and len(centers) < len(self.cover.centers):
                self.cover.adopt(centers, cost)

        start = self.rng.permutation(self.cover.centers)
        found = self._covers.decide(k, self.radius, start, offer, budget)
        if found.feasible is False:
            self.at_least, self.arguments = k + 1, [found.argument] if found.argument else []
        return not self.at_least <= k < len(self.cover.centers)
