"""The Lagrangian dual (Cornuéjols, Fisher and Nemhauser, 1977): any multipliers prove a bound.

Give row i a multiplier λᵢ, at most its ceiling: what it would cost with no new centre. Let cᵢ(y) be
its cost at the centre y, and profit(y) = Σᵢ max(0, λᵢ − cᵢ(y)). Whichever centre serves it, a row
costs at least λᵢ − Σ max(0, λᵢ − cᵢ(y)) over the open centres y. Summed over the rows:

    OPT ≥ Σ λᵢ − the largest total profit of any k allowed centres.

With outliers, λᵢ is also kept at or below `edge` times the row's weight. The weight that is left
out escapes its multipliers, so `edge` times that weight comes off the bound.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from coreset_bench.model import Floats, Problem
from coreset_bench.optimum.sums.costs import edge_loss
from coreset_bench.primitives.rounding import rounding

COVERAGE_OFFSET = 5.0
FIRST_STEP_SIZE, LAST_STEP_SIZE = 0.05, 5e-4


@dataclass(frozen=True, eq=False)
class Multipliers:
    problem: Problem
    values: Floats
    ceilings: Floats
    """What each row would cost with no new centre."""
    edge: float
    droppable: float
    """The outlier budget, rounded up."""
    drift: Floats
    """The running mean of the subgradients."""

    @classmethod
    def guess(cls, problem: Problem, centers: Floats, ceilings: Floats) -> "Multipliers":
        """What the rows pay at good centres, plus shares of what one more centre would save."""
        distances, labels = problem.nearest(centers)
        weights = problem.weights
        paid = np.minimum(problem.objective.losses(distances), ceilings / weights)
        costs = paid * problem.counted_weights(distances)
        count, power = len(problem.with_fixed(centers)), problem.objective.power or 1
        typical = float(costs.sum()) / count * power / 2
        saving = max(typical, float(costs.max()))
        shares = saving / np.bincount(labels, weights)[labels]
        values, edge, droppable = np.minimum((paid + shares) * weights, ceilings), 0.0, 0.0
        if problem.outliers.weight:
            edge = edge_loss(problem, distances) + float(np.median(shares))
            values = np.minimum(values, edge * weights)
            droppable = droppable_weight(problem)
        return cls(problem, values, ceilings, edge, droppable, np.zeros(problem.n))

    def bound(self, profit: float) -> float:
        """The inequality, given a limit on the total profit of k centres; rounded down.

        It is exact for the costs as computed. Each is within d roundings of the true one, and so
        is their optimum. Both sums here have terms ≥ 0, and each errs by at most n roundings.
        """
        paid, refunded = float(self.values.sum()), profit + self.edge * self.droppable
        return paid - refunded - 2 * rounding(self.problem.n + self.problem.d) * (paid + refunded)

    @property
    def offset(self) -> float:
        """Steps multiply a multiplier plus this times its weight. In coverage many must reach 0."""
        return 0.0 if self.problem.objective.within is None else COVERAGE_OFFSET

    def limits(self, step_size: float) -> Floats:
        """How high the multipliers may go in a run of steps of this step size."""
        if self.offset:
            return self.ceilings
        return np.minimum(self.values * math.exp(min(12 * step_size + 0.01, 0.5)), self.ceilings)

    def capped(self, ceilings: Floats) -> "Multipliers":
        lower = np.minimum(self.ceilings, ceilings)
        return replace(self, values=np.minimum(self.values, lower), ceilings=lower)


def droppable_weight(problem: Problem) -> float:
    """The weight that a cost leaves out, rounded up."""
    return problem.outliers.weight + 4 * problem.outliers.rounding
