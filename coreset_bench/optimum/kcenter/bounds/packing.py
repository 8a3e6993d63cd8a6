"""Lower bounds in a metric, from rows that lie far apart.

If no ball serves more than c of some c·k + 1 rows, k balls cannot serve them. With c = 1 that
is half the rows' spacing. In many Euclidean dimensions a larger c nears 1/√2 of it.
"""

import numpy as np

from coreset_bench.model import Floats, Indices, chunks
from coreset_bench.optimum.budget import Budget
from coreset_bench.optimum.kcenter import arguments
from coreset_bench.optimum.kcenter._ball import Ball
from coreset_bench.optimum.kcenter.bounds._packer import Packer
from coreset_bench.optimum.kcenter.demand import SAFETY
from coreset_bench.optimum.kcenter.pool import HEAD_START, PoolSearch
from coreset_bench.optimum.scheduler import Method, in_slices

MAX_CROWD = 12
MAX_ROWS = 3_000
MAX_CELLS = 12_000_000  # of the table from the rows tried to those packed


def rows_needed(search: PoolSearch, crowd: int) -> int:
    pool = search.pool
    return crowd * search.problem.k + 1 + int(pool.outlier_budget / pool.weights.min())


def fits(search: PoolSearch, crowd: int) -> bool:
    return 1 <= crowd <= MAX_CROWD and rows_needed(search, crowd) <= min(MAX_ROWS, len(search.pool))


class Packing:
    """Packs the loneliest rows first, at a radius a little above the bound; ruins and repacks."""

    def __init__(self, search: PoolSearch) -> None:
        self.search = search
        self.crowd = 1
        self.loneliness = np.empty(0)
        self.kept: dict[int, Indices] = {}
        self.filled: dict[int, float] = {}
        """How near each crowd size has come to enough rows, at the present radius."""
        self.step_size = 0.25
        """The share of the open bracket by which the radius exceeds the bound."""
        self.failures = 0

    def advance(self, budget: Budget) -> None:
        search = self.search
        radius = search.lower + self.step_size * (search.cost - search.lower)
        if len(self.loneliness) < 0.8 * len(search.pool):
            self.loneliness = self.measure_loneliness(search.budget)
        untried = [crowd for crowd in (self.crowd, self.crowd + 1) if crowd not in self.filled]
        crowd = untried[0] if untried else self.crowd + int(search.rng.choice([-1, 0, 0, 0, 0, 1]))
        if not fits(search, crowd):
            self.filled[crowd], crowd = 0.0, self.crowd
        needed = rows_needed(search, crowd)
        packed = self.pack(crowd, radius, needed, budget)
        if len(packed) / needed >= self.filled.get(crowd, 0):
            self.kept[crowd], self.filled[crowd] = packed, len(packed) / needed
        self.crowd = max(self.filled, key=self.filled.__getitem__)
        self.failures += 1
        if len(packed) == needed:
            witness = search.pool.rows[packed]
            search.prove(radius, arguments.packed(witness, crowd=crowd), witness)
            self.filled, self.failures = {}, 0
        elif self.failures > 2 / self.step_size**0.7 and self.step_size > 0.01:
            self.step_size, self.failures = self.step_size / 2, 0

    def measure_loneliness(self, budget: Budget) -> Floats:
        search, pool = self.search, self.search.pool
        size = min(len(pool), 10 * search.problem.k + 300, 3 * MAX_CELLS // len(pool) + 1)
        sample = pool.take(search.rng.choice(len(pool), size, replace=False))
        company = np.empty(len(pool))
        for part in chunks(len(pool), size):
            radii = pool.take(np.arange(part.start, part.stop)).pair_radii(sample)
            closeness = np.square(np.maximum(0, 1 - radii / search.cost))
            company[part] = closeness.sum(axis=1, where=radii > 0)
        budget.spend(pool.pass_steps(size) + 10 * size * len(pool))
        return -np.log(company + 1e-9)

    def pack(self, crowd: int, radius: float, needed: int, budget: Budget) -> Indices:
        pool, rng = self.search.pool, self.search.rng
        priority = self.loneliness + 0.3 * rng.standard_normal(len(self.loneliness))
        if crowd in self.kept:
            kept = self.kept[crowd]
            ruined = rng.random(len(kept)) < 0.1 * rng.random()
            priority[kept] += np.where(ruined, -2, 100)
        order = np.argsort(-priority, kind="stable")
        tried = min(12 * needed + 1000, MAX_CELLS // needed)
        order = order[pool.served_at[order] > radius][:tried]
        rows = pool.take(order)
        ball = Ball() if pool.space.norm and not pool.space.norm.cubic and crowd > 1 else None
        if ball:
            ball.bind(rows.points, rows.scales)
        packer = Packer(rows.reach(radius * SAFETY), needed, crowd, radius * SAFETY, ball, budget)
        row = -1
        while packer.count < needed and (row := packer.next_row(row + 1)) >= 0:
            gaps = pool.space.passes.pairwise(rows.points[row:], rows.points[row : row + 1])
            packer.add(row, gaps[1:, 0])
            budget.spend(rows.pass_steps(1) / 3)
        budget.spend(100 * len(pool))
        return order[packer.rows]


BOUND = Method[PoolSearch](
    lambda search: search.problem.space.metric and fits(search, 1) and not search.estimating,
    lambda search, rng: in_slices(Packing(search).advance, search.budget),
    PoolSearch.heuristic_share,
    lambda search: HEAD_START,
    backs_off=True,
)
