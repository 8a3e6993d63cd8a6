"""The pair and triangle inequalities (Piccialli, Sudoso and Wiegele, 2022).

Let xᵢⱼ = vᵢvⱼ/(uᵢuⱼ): one over the cluster's mass if it holds both rows, and otherwise 0. The cut
(i, j, j) is xᵢᵢ − xᵢⱼ ≥ 0, and (i, j, h) is xᵢᵢ + xⱼₕ − xᵢⱼ − xᵢₕ ≥ 0. Each is vᵀAv ≥ 0 for some A,
so any multiple of A may be taken off H.
"""

import numpy as np

from coreset_bench.model import Floats, Points
from coreset_bench.optimum.sums.bounds.peng_wei._cuts import sweep, violated
from coreset_bench.primitives.rounding import rounding

DRAWS = 6  # For each row, in one search.
SWEEPS = 3
LEAST_VIOLATION = 1e-3


class Cuts:
    def __init__(self, roots: Floats) -> None:
        self._per_root = roots.mean() / roots
        self._narrow = self._per_root.astype(np.float32)
        self.rows, self.multipliers = np.empty((0, 3), np.int32), np.empty(0, np.float32)

    def renew(self, factor: Points, rng: np.random.Generator) -> None:
        """Drop the idle cuts, and add some that Z = factor · factorᵀ violates."""
        size, factor = len(factor), factor * self._narrow[:, None]
        draws = rng.random((size, DRAWS), np.float32) * np.float32(0.9999)
        fresh, used = violated(factor @ factor.T, draws, LEAST_VIOLATION), self.multipliers > 0
        rows = np.vstack([self.rows[used], fresh])
        multipliers = np.append(self.multipliers[used], np.zeros(len(fresh), np.float32))
        first = np.unique(rows @ np.array([size * size, size, 1]), return_index=True)[1]
        self.rows, self.multipliers = rows[first], multipliers[first]

    def enforce(self, state: Points, costs: Points, penalty: float) -> None:
        """Move T towards the cuts, and take the change in their multipliers off the costs."""
        for _ in range(SWEEPS):
            sweep(state, costs, self._narrow, self.rows, self.multipliers, penalty)

    def subtract_from(self, table: Floats) -> float:
        """In float64. It returns a limit on the norm of its rounding errors."""
        i, j, h = self.rows.T
        times, per_root, total = np.maximum(self.multipliers, 0).astype(float), self._per_root, 0.0
        for a, b, sign in [(i, i, 1), (i, j, -1), (i, h, -1 * (h != j)), (j, h, h != j)]:
            halves = times * sign * per_root[a] * per_root[b] / 2
            np.subtract.at(table, (a, b), halves)
            np.subtract.at(table, (b, a), halves)
            total += 2 * float(np.abs(halves).sum())
        return rounding(8 * len(times)) * (total + float(np.linalg.norm(table)))
