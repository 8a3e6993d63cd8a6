"""The best proof so far for each place, and the bound that they make together.

A row that a new centre serves pays its multiplier. One that a fixed centre serves pays its cost
there, and an outlier pays nothing. So, for any toll ≥ 0 on a unit of weight,

    OPT ≥ Σ min(multiplier, cost at the fixed centres, toll · weight) − toll · outliers − refunds.

A place that no part has reached has the multiplier 0.
"""

import numpy as np

from coreset_bench.model import Floats, Indices, Problem
from coreset_bench.optimum.sums.bounds.multipliers import droppable_weight
from coreset_bench.optimum.sums.bounds.peng_wei.proof import Proof
from coreset_bench.optimum.sums.costs import fixed_costs
from coreset_bench.primitives.rounding import rounding


class Ledger:
    def __init__(self, problem: Problem, rows: Indices, weights: Floats, edge: float) -> None:
        """`edge` is the incumbent's toll, by which two proofs for one part are compared."""
        self.problem, self.rows, self.weights = problem, rows, weights
        self._ceilings = (fixed_costs(problem) / problem.weights)[rows]
        self._edge = edge if problem.outliers.weight else np.inf
        self._per_weight, self._refunds = np.zeros((2, len(rows)))

    def part(self, places: slice) -> Problem:
        """A row with several places in it is one row."""
        rows, merged = np.unique(self.rows[places], return_inverse=True)
        return self.problem.subset(rows, np.bincount(merged, self.weights[places]).astype(float))

    def enter(self, places: slice, part: Problem, proof: Proof) -> bool:
        """Keep it if it beats what those places have. They must hold whole earlier parts."""
        merged = np.unique(self.rows[places], return_inverse=True)[1]
        offered = np.minimum((proof.multipliers / part.weights)[merged], self._ceilings[places])
        new, old = np.minimum([offered, self._per_weight[places]], self._edge)
        if gains := (new - old) @ self.weights[places] > proof.refund - self._refunds[places].sum():
            self._per_weight[places], self._refunds[places] = offered, proof.refund / len(merged)
        return bool(gains)

    def bound(self) -> float:
        per_weight, refund = self._per_weight, float(self._refunds.sum())
        if (outliers := self.problem.outliers).weight:
            sizes = np.maximum(per_weight, 0)
            toll = float(sizes.max(where=outliers.counted(sizes, self.weights) > 0, initial=0))
            per_weight = np.minimum(per_weight, toll)
            refund += toll * droppable_weight(self.problem)
        paid = per_weight * self.weights
        error = 2 * rounding(len(paid)) * (float(np.abs(paid).sum()) + refund)
        return float(paid.sum()) - refund - error
