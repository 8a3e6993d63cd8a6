"""Can k sites serve the rows within a radius? Either way of deciding offers the centres it finds.

Without outliers it is set cover, on a working set that takes in the rows which a cover misses. With
them it is coverage: the radius is too small if the weight left out must be above their budget.
"""

from collections.abc import Callable, Generator
from dataclasses import replace
from typing import NamedTuple, Protocol, TypeVar

import numpy as np

from coreset_bench.model import Floats, Indices, Objective, Problem
from coreset_bench.model.argument import Argument
from coreset_bench.optimum.budget import Budget
from coreset_bench.optimum.incumbent import Incumbent
from coreset_bench.optimum.kcenter.decision._sets import Sets
from coreset_bench.optimum.kcenter.decision.candidates import CandidateSets, Lister
from coreset_bench.optimum.kcenter.decision.set_cover import (
    MAX_COVER_ROWS,
    WARM_START,
    Question,
    by_cover,
)
from coreset_bench.optimum.kcenter.demand import SAFETY, Demand, droppable, worst_per_label
from coreset_bench.optimum.sites.candidates import Candidates, has_whole_costs
from coreset_bench.optimum.sites.lists import MAX_ENTRIES, listed
from coreset_bench.optimum.sites.sums import prove_by_nearest, settle, tighten_sum
from coreset_bench.primitives.work import pass_steps

LISTED = {"candidates": "listed"}
ALL_ROWS = 1000  # Up to so many are the working set from the start.
ADDED_ROWS = 3  # For each centre, from one cover.

Result = TypeVar("Result")
Offer = Callable[[Floats, float], None]


class Decision(NamedTuple):
    feasible: bool | None
    bound: float = 0.0
    """With a refusal: every smaller radius is too small as well."""
    argument: Argument | None = None
    witness: Indices | None = None


class Decider(Protocol):
    def decide(
        self, k: int, radius: float, start: Floats, offer: Offer, budget: Budget
    ) -> Decision: ...


def decider(
    problem: Problem, candidates: Candidates, reach: float, rng: np.random.Generator
) -> Decider:
    """For radii up to `reach`."""
    if droppable(problem):
        return _ByCoverage(problem, candidates, rng)
    return _ByCover(problem, candidates, reach, rng)


def finished(task: Generator[float, None, Result], budget: Budget) -> Result:
    try:
        while True:
            budget.spend(next(task))
    except StopIteration as end:
        return end.value  # type: ignore[no-any-return]


class _ByCover:
    def __init__(
        self, problem: Problem, candidates: Candidates, reach: float, rng: np.random.Generator
    ) -> None:
        self.problem, self.sites, self.reach, self.rng = problem, candidates.sites, reach, rng
        self.served_at = np.full(problem.n, np.inf)
        if problem.fixed is not None:
            self.served_at = problem.nearest(self.sites[:0])[0]
        self.rows, self.warm_start = np.empty(0, np.int64), np.zeros(0, WARM_START)
        self.owners, self.places, self.distances = *np.empty((2, 0), np.int32), np.empty(0)
        """For each site within reach of a row of the working set: both numbers, and how far."""

    def decide(
        self, k: int, radius: float, start: Floats, offer: Offer, budget: Budget
    ) -> Decision:
        centers, thorough = start[:k], False
        if (cost := self._judge(centers, radius, offer, budget)[1]) <= radius:
            return Decision(True)
        self._narrow(cost)
        while not budget.exhausted:
            if not len(needy := np.flatnonzero(self.served_at[self.rows] > radius * SAFETY)):
                return Decision(None)
            warm_start, demand = self.warm_start[needy], self._demand(self.rows[needy])
            lister = Lister(lambda _, at, budget: self._sets(needy, at, budget), LISTED)
            question = Question(demand, k, radius, centers, warm_start, self.rng, thorough)
            verdict = by_cover(lister, question, budget)
            self.warm_start[needy] = warm_start
            if verdict.feasible is False and verdict.witness is not None:
                witness = self.rows[needy[verdict.witness]]
                return Decision(False, self._next_distance(radius), verdict.argument, witness)
            if verdict.feasible and verdict.centers is not None:
                centers = np.unique(verdict.centers, axis=0)
                grew, cost = self._judge(centers, radius, offer, budget)
                if not grew:
                    return Decision(cost <= radius * (1 + 1e-9) or None)
                thorough = False
            elif verdict.shares is not None and verdict.centers is not None:
                thorough = not self._add_neglected(verdict.centers, verdict.shares, radius, budget)
            else:
                break
        return Decision(None)

    def _judge(
        self, centers: Floats, radius: float, offer: Offer, budget: Budget
    ) -> tuple[bool, float]:
        """Whether rows that they miss have joined the working set; and their cost."""
        problem = self.problem
        budget.spend(pass_steps(problem) + 10 * problem.n)
        distances, labels = problem.nearest(centers)
        offer(centers, cost := float(distances.max()))
        missed = distances > radius * SAFETY
        if problem.n <= ALL_ROWS and not len(self.rows):
            return self._add(np.arange(problem.n), budget), cost
        missed[self.rows] = False
        among = np.flatnonzero(missed)
        drawn = self.rng.permutation(among)[: (ADDED_ROWS - 1) * len(centers) // 4]
        return self._add(np.union1d(worst_per_label(distances, labels, among), drawn), budget), cost

    def _add_neglected(
        self, centers: Floats, shares: Floats, radius: float, budget: Budget
    ) -> bool:
        """Rows that a fractional cover of the working set serves too little."""
        problem = self.problem
        if len(self.rows) == problem.n:
            return False
        lists = finished(listed(problem, centers, np.full(problem.n, radius), self.rng), budget)
        if not lists:
            return False
        served = np.bincount(lists.rows, shares.repeat(np.diff(lists.starts)), problem.n)
        served[self.rows], served[self.served_at <= radius] = 1, 1
        budget.spend(pass_steps(problem, len(centers)))
        labels = problem.nearest(centers)[1]
        rows = worst_per_label(np.asarray(-served, float), labels, np.flatnonzero(served < 0.95))
        return self._add(rows, budget) and len(rows) > 2 + len(centers) // 20

    def _add(self, rows: Indices, budget: Budget) -> bool:
        if not len(rows) or len(self.rows) + len(rows) > MAX_COVER_ROWS:
            return False
        task = listed(
            self.problem.subset(rows), self.sites, np.full(len(rows), self.reach), self.rng
        )
        if (
            not (lists := finished(task, budget))
            or len(self.owners) + len(lists.rows) > MAX_ENTRIES
        ):
            return False
        owners = np.arange(len(self.sites), dtype=np.int32).repeat(np.diff(lists.starts))
        owners, places = (
            np.append(self.owners, owners),
            np.append(self.places, lists.rows + len(self.rows)),
        )
        order = np.argsort(owners, kind="stable")
        budget.spend(15 * len(order))
        fresh = np.zeros(len(rows), WARM_START)
        fresh["penalty"] = max(np.median(self.warm_start["penalty"]), 1) if len(self.rows) else 1
        self.owners, self.places = owners[order], places[order]
        self.distances = np.append(self.distances, lists.values)[order]
        self.rows, self.warm_start = np.append(self.rows, rows), np.append(self.warm_start, fresh)
        return True

    def _narrow(self, reach: float) -> None:
        """No radius is asked about at which there are centres already."""
        if reach < self.reach:
            kept, self.reach = self.distances <= reach, reach
            self.owners, self.places = self.owners[kept], self.places[kept]
            self.distances = self.distances[kept]

    def _demand(self, rows: Indices) -> Demand:
        return Demand.of(replace(self.problem, fixed=None), rows, 0.0)

    def _sets(self, needy: Indices, radius: float, budget: Budget) -> CandidateSets:
        renamed = np.full(len(self.rows), -1, np.int32)
        renamed[needy] = np.arange(len(needy))
        budget.spend(2e4 + 12 * len(self.places) + 4 * len(self.sites))
        places = renamed[self.places]
        kept = (self.distances <= radius * SAFETY) & (places >= 0)
        sizes = np.bincount(self.owners[kept], minlength=len(self.sites))
        starts = np.append(0, sizes[sizes > 0].cumsum())
        return Sets(starts, places[kept], len(needy)), self.sites[sizes > 0]

    def _next_distance(self, radius: float) -> float:
        """Up to it, the sets and the rows that need one stay the same."""
        above = (
            each[each > radius * SAFETY] for each in (self.distances, self.served_at[self.rows])
        )
        return min(float(each.min(initial=self.reach)) for each in above)


class _ByCoverage:
    def __init__(self, problem: Problem, candidates: Candidates, rng: np.random.Generator) -> None:
        self.problem, self.candidates, self.rng = problem, candidates, rng

    def decide(
        self, k: int, radius: float, start: Floats, offer: Offer, budget: Budget
    ) -> Decision:
        whole, allowed = self.problem, droppable(self.problem)
        problem = replace(
            whole, k=k, gamma=1.0, slack=0.0, objective=Objective("left out", within=radius)
        )
        candidates = replace(self.candidates, are_whole=has_whole_costs(problem))
        inner = _Threshold(problem, budget, allowed)
        held = candidates.added_to(problem, np.unique(candidates.numbers(start[:k])), self.rng)
        budget.spend(3 * pass_steps(whole))
        inner.offer(candidates.sites[held], problem.cost(candidates.sites[held]))
        try:
            prove_by_nearest(inner, candidates)
            if not inner.closed:
                settle(inner, candidates, self.rng)
                tighten_sum(inner, candidates, self.rng)
        finally:
            offer(inner.centers, cost := whole.cost(inner.centers))
        if cost <= radius or inner.lower <= allowed * (1 + 1e-9):
            return Decision(cost <= radius or None)
        argument = inner.argument if inner.argument and inner.argument.bound > allowed else None
        step = argument and Argument("covering", {"inner_claim": argument.bound}, then=argument)
        return Decision(False, radius, step)


class _Threshold(Incumbent):
    """It is closed once the optimum is known to be on one side of a value."""

    def __init__(self, problem: Problem, budget: Budget, value: float) -> None:
        super().__init__(problem, budget, silent=True)
        self.value = value

    @property
    def closed(self) -> bool:
        return super().closed or not self.lower <= self.value * (1 + 1e-9) < self.upper
