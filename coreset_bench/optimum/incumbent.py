"""The best centres and the best lower bound so far."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from coreset_bench.errors import InputError
from coreset_bench.kernels.deadline import stop_at
from coreset_bench.model import Floats, Indices, Problem
from coreset_bench.model.argument import Argument
from coreset_bench.model.bracket import Bracket, Ending, Nearest
from coreset_bench.model.inputs import spot_rows
from coreset_bench.optimum.budget import Budget, Progress
from coreset_bench.primitives.sampling import distinct_rows
from coreset_bench.primitives.work import pass_steps

NOTABLE_GAIN = 1e-3
# The centres have stalled once this share of all the work, and as much as this many passes over
# the rows, has brought no notable gain.
STALLED_SHARE, STALLED_PASSES = 0.75, 200


class Incumbent:
    def __init__(self, problem: Problem, budget: Budget, silent: bool = False) -> None:
        self.problem, self.budget, self._silent = problem, budget, silent
        # Replaced whole, so that Ctrl-C never parts a figure from what it describes.
        self.bracket = Bracket(problem, np.empty((0, problem.center_width)), 0.0, math.inf)
        self._on_floor = False
        self._last_gain = math.inf, 0.0

    @property
    def centers(self) -> Floats:
        return self.bracket.centers

    @property
    def lower(self) -> float:
        return self.bracket.lower

    @property
    def upper(self) -> float:
        return self.bracket.upper

    @property
    def closed(self) -> bool:
        return self.bracket.proved

    @property
    def width(self) -> float:
        return self.upper - self.lower

    @property
    def gap(self) -> float:
        return 1 - self.lower / self.upper if self.upper else 0.0

    def inner(self, problem: Problem, centers: Floats) -> "Incumbent":
        """For a stand-in problem whose tasks run inside one of ours, and so on our budget."""
        inner = Incumbent(problem, self.budget, silent=True)
        inner.offer(centers, problem.cost(centers))
        return inner

    def offer(self, centers: Floats, cost: float) -> None:
        """Keep legal centres if they are the best. `cost` is theirs on every row."""
        if cost < self.upper:
            self.adopt(centers, cost)

    def score(self, centers: Floats) -> None:
        """`offer` them at their cost, and keep the labels that it took to find that."""
        problem, centers = self.problem, distinct_rows(centers)
        found = Nearest(*problem.nearest(centers))
        cost = problem.objective.cost(found.distances, problem.counted_weights(found.distances))
        if cost < self.upper:
            self.adopt(centers, cost, found)

    def adopt(self, centers: Floats, cost: float, nearest: Nearest | None = None) -> None:
        self.bracket = replace(self.bracket, centers=centers, upper=cost, nearest=nearest)
        if not 1 - NOTABLE_GAIN < cost / self._last_gain[0] <= 1:
            self._last_gain = cost or math.inf, self.budget.spent
        self.announce(cost, len(centers))

    @property
    def argument(self) -> Argument | None:
        return self.bracket.arguments[-1] if self.bracket.arguments else None

    def prove(
        self, bound: float, proof: str, argument: Argument | None, witness: Indices | None = None
    ) -> None:
        """Keep a lower bound on OPT if it is the best. Every proof comes through here.

        It has no argument if that is too large to keep, or takes a plugin's word for more than its
        distance.
        """
        if not bound <= self.lower:  # NaN goes on, to be refused.
            kept = self.bracket.arguments
            if argument:
                others = (each for each in kept if each.steps != argument.steps)
                kept = *others, replace(argument, bound=bound)
            found = self.problem, self.centers, bound, self.upper, witness, proof
            self.bracket = Bracket(*found, arguments=kept)
            self.announce(self.upper, len(self.centers))

    def announce(self, cost: float, centers: int) -> None:
        if not self._silent:
            k = None if self.bracket.at_least else self.problem.k
            self.budget.announce(Progress(self.lower, cost, centers, k, self._on_floor))

    def run(self, floor: Callable[[], None], improve: Callable[[], None]) -> Bracket:
        """Complete the floor whatever the limit, and improve on it in any time that is left."""
        try:
            _refuse_false_norm(self.problem)
            self._on_floor = True
            floor()
            self._on_floor = False
            ending = self._improved(improve)
        except KeyboardInterrupt:
            if not self.budget.interruptible:
                raise
            ending = "interrupted"
            if not len(self.centers):
                first = self.problem.sites_near(self.problem.points[:1])
                self.offer(first, self.problem.cost(first))
        if (witness := self.bracket.witness) is not None:
            witness = np.sort(witness)  # Every proof names a row once.
        centers = self.centers if self.bracket.nearest else distinct_rows(self.centers)
        return replace(self.bracket, centers=centers, witness=witness, ending=ending)

    def _improved(self, improve: Callable[[], None]) -> Ending:
        budget, floor_steps = self.budget, self.budget.spent
        if budget.seconds_left:
            with stop_at(budget.deadline):
                improve()
        if self.bracket.proved:
            return "proved"
        if not (budget.exhausted or budget.fell_short):
            return "finished"
        if budget.spent == floor_steps:
            return "floor"
        patience = max(STALLED_SHARE * budget.spent, STALLED_PASSES * pass_steps(self.problem))
        return "stalled" if budget.spent - self._last_gain[1] > patience else "limit"


def _refuse_false_norm(problem: Problem) -> None:
    """The bounds trust the norm that a space names, so a plugin's claim is tried on a few rows."""
    space = problem.space
    if space.norm and space.passes is not space.norm:
        rows = spot_rows(problem.points)
        named, own = (kernel.pairwise(rows, rows[:4]) for kernel in (space.norm, space.passes))
        if not np.allclose(own, named, rtol=0, atol=1e-6 * named.max()):
            raise InputError(f"the space {space.name} is not of its shape, {space.shape}")
