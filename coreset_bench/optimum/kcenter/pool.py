"""The bracket so far, and the pool of rows on which centres are judged between full passes."""

import time
from dataclasses import replace

import numpy as np

from coreset_bench.model import Floats, Indices, chunks
from coreset_bench.model.argument import Argument
from coreset_bench.optimum.budget import Budget
from coreset_bench.optimum.incumbent import Incumbent
from coreset_bench.optimum.kcenter.arguments import with_candidates
from coreset_bench.optimum.kcenter.demand import Demand, droppable, worst_per_label
from coreset_bench.optimum.kcenter.toolkit import Toolkit, can_place_freely, lists_centers
from coreset_bench.primitives.sampling import farthest_first
from coreset_bench.primitives.work import scan_steps

WHOLE_POOL_ROWS = 25_000
SAMPLED_POOL_ROWS = 8_192
POOL_ROWS_PER_PAIR = 60  # of centres: the more the solvers cost, the larger a pool pays
MAX_POOL_CELLS = 4_000_000
MAX_ROWS_ADDED = 4_096
MAX_POOLED_OUTLIERS = 1_000
MANY_OUTLIERS = 40
NARROW_GAP, MANY_CENTERS = 0.03, 20
HEAD_START = 3e8


class PoolSearch:
    def __init__(
        self, incumbent: Incumbent, order: Indices, rng: np.random.Generator, target: float | None
    ) -> None:
        """`order` holds the farthest-first picks that the incumbent's centres came from."""
        problem, self.bound_factor = incumbent.problem, 1.0
        if problem.sites is None and not can_place_freely(problem):
            # Rows must then do as centres. In a metric they at most double OPT.
            problem, target = replace(problem, sites=problem.points), None
            self.bound_factor = 0.5 if problem.space.metric else 0.0
        self.incumbent = incumbent
        self.budget: Budget = incumbent.budget
        self.problem, self.rng, self.target = problem, rng, target
        self.margin = 1e-11
        """How far below the best cost the closing question is asked."""
        self.toolkit = Toolkit(problem)
        outlier_budget = droppable(problem)
        self.outliers = outlier_budget / problem.total_weight * problem.n
        """About how many rows may go unserved."""
        rows = self._first_pool()
        self.estimating = self.outliers > MAX_POOLED_OUTLIERS and len(rows) < problem.n
        """The pool is a sample that stands for all the rows, and so proves nothing."""
        if not self.estimating and len(rows) < problem.n:
            rows = np.sort(np.concatenate([rows, _new_rows(order, rows)]))
        self.pool = Demand.of(problem, rows, outlier_budget)
        if self.estimating:
            inflation = problem.total_weight / self.pool.weights.sum()
            self.pool = replace(self.pool, weights=self.pool.weights * inflation)
        self.lower = incumbent.lower
        self.pass_steps = scan_steps(problem.space, problem.n, problem.d, problem.k) / 2
        self.shell = 0.0
        """A full pass also pools the rows within this share of the radius from its edge."""
        self.spread_out = rows.searchsorted(order[:0] if self.estimating else order)
        """Pool positions, in farthest-first order."""
        self.centers, self.cost = incumbent.centers, incumbent.upper
        """The best on the pool, and their cost on it; or the incumbent's."""
        self.checked, self.last_check, self.passes = True, 0.0, 0
        self.net: Demand | None = None
        """See net.py."""

    @property
    def top(self) -> float:
        return self.cost * (1 - self.margin)

    @property
    def width(self) -> float:
        return self.cost - self.lower

    @property
    def many_outliers(self) -> bool:
        return self.outliers > MANY_OUTLIERS and self.problem.n > 500

    @property
    def within_reach(self) -> bool:
        """Set cover is likely to close the bracket by itself."""
        problem, sites = self.problem, self.problem.sites
        few_sites = sites is not None and len(sites) <= 10_000
        return (lists_centers(problem) or few_sites) and not self.many_outliers

    def heuristic_share(self) -> float:
        """Of the budget, beside 1 for the exact search."""
        return 0.05 if self.within_reach else 0.3 if self.problem.d <= 4 else 4.0

    def wide_share(self) -> float:
        """For methods that narrow a wide bracket on many centres quickly, but cannot close one."""
        gap, many = self.width / (self.cost or 1), min(self.problem.k / MANY_CENTERS, 1.0)
        return 0.05 + many**2 * min(gap / NARROW_GAP, 2.25) ** 2

    def heuristic_start(self) -> float:
        """The exact search has the start to itself, which is all that most problems need."""
        return 0.0 if self.many_outliers else HEAD_START

    @property
    def closed(self) -> bool:
        """Nothing is left to find, if the pool's cost is the true one."""
        if self.target is not None and not self.lower <= self.target < self.cost:
            return True
        return self.lower >= self.top

    def _first_pool(self) -> Indices:
        n, d, k = self.problem.n, self.problem.d, self.problem.k
        size = max(SAMPLED_POOL_ROWS, min(POOL_ROWS_PER_PAIR * k * k, MAX_POOL_CELLS // d), 2 * k)
        if self.outliers > MAX_POOLED_OUTLIERS:
            size = max(size, min(2 * WHOLE_POOL_ROWS, MAX_POOL_CELLS // d))
        if n <= max(2 * size, min(WHOLE_POOL_ROWS, MAX_POOL_CELLS // d)):
            return np.arange(n)
        return _new_rows(self.rng.integers(n, size=size), np.empty(0, np.int64))

    def traverse(self, count: int) -> Indices:
        """Positions of up to `count` pool rows, at least one, in farthest-first order."""
        self.budget.spend(self.pool.pass_steps(1) * min(count, 64))
        pool = self.problem.subset(self.pool.rows)
        rows = farthest_first(pool, count, int(self.pool.scales.argmax()))[0]
        return rows if len(rows) else np.zeros(1, np.int64)

    def offer(self, centers: Floats, budget: Budget) -> tuple[Floats, Indices, float]:
        """Keep legal centres if they are the best on the pool: (distances, labels, cost)."""
        distances, labels = self.pool.measure(centers)
        budget.spend(self.pool.pass_steps(len(centers)))
        if (cost := self.pool.radius(distances)) < self.cost:
            self.centers, self.cost, self.checked = centers, cost, False
            if len(self.pool) == self.problem.n and not self.pool.outlier_budget:
                self.incumbent.offer(centers, cost)
        return distances, labels, cost

    def polish(self, centers: Floats, budget: Budget, turns: int) -> Floats:
        """Move each centre to the middle of its rows, while that helps; return the last."""
        before = np.inf
        for turn in range(turns + 1):
            distances, labels, cost = self.offer(centers, budget)
            if turn == turns or cost >= before or not budget.seconds_left:
                break
            served = np.where(distances <= cost, labels, -1)
            centers, before = self.toolkit.recenter(self.pool, served, centers, budget), cost
            if idle := self.problem.k - len(centers):
                far = worst_per_label(distances, labels, np.flatnonzero(distances <= cost))
                centers = np.vstack([centers, self.pool.points[far[:idle]]])
        return centers

    def prove(
        self,
        lower: float,
        argument: Argument | None,
        witness: Indices | None,
        proof: str = "witness",
    ) -> None:
        if lower > self.lower:
            self.lower = lower
            if self.bound_factor < 1 and argument and argument.arrays.get("candidates") == "sites":
                argument = with_candidates(argument, "rows")
            self.incumbent.prove(lower * self.bound_factor, proof, argument, witness)

    def check(self) -> None:
        """Make sure of the best centres, and mend them where the pool had flattered them."""
        hoped = self.cost
        tried = self.score()
        if self.cost > hoped:
            self.polish(tried, self.budget, 2)

    def score(self) -> Floats:
        """Score the pool's best centres on every row, and pool the rows that they miss."""
        if self.checked:
            return self.centers
        started = time.monotonic()
        cost, missed = self.cost, np.empty(0, np.int64)
        if self.pool.outlier_budget:
            cost, missed = self._check_with_outliers()
        elif len(self.pool) < self.problem.n:
            cost, missed = self._check_without_outliers()
        self.incumbent.offer(self.centers, cost)
        tried, self.centers, self.cost = self.centers, self.incumbent.centers, self.incumbent.upper
        if len(missed) and len(missed := _new_rows(missed, self.pool.rows)):
            self.pool = self.pool.joined(Demand.of(self.problem, missed, self.pool.outlier_budget))
        if len(self.pool) < self.problem.n:
            self.budget.spend(self.pass_steps)
        self.checked, self.last_check, self.passes = True, self.budget.spent, self.passes + 1
        if self.passes == 1:  # Leave time for a last one.
            self.budget.deadline -= 2 * (time.monotonic() - started)
        return tried

    def _check_without_outliers(self) -> tuple[float, Indices]:
        rows = self.problem.uncovered(self.centers, self.cost * (1 - self.shell))
        # Rows that these centres barely serve are those that the next ones will miss.
        crowding = (len(rows) + 1) / MAX_ROWS_ADDED
        self.shell = min(0.3, max(self.shell, 0.002) * min(5, crowding**-0.5))
        cost, missed = self.cost, [rows[:0]]
        for part in chunks(len(rows), self.problem.d):
            distances, labels = self.problem.subset(rows[part]).nearest(self.centers)
            cost = max(cost, float(distances.max()))
            far = np.flatnonzero(distances > self.cost)
            stride = 1 + len(rows) // MAX_ROWS_ADDED
            few = far[:: 1 + len(far) * len(rows) // (len(distances) * MAX_ROWS_ADDED)]
            worst = worst_per_label(distances, labels, far)
            missed += [rows[part][::stride], rows[part][few], rows[part][worst]]
        return cost, np.concatenate(missed)

    def _check_with_outliers(self) -> tuple[float, Indices]:
        distances = self.problem.nearest(self.centers)[0]
        counted = self.problem.counted_weights(distances) > 0
        cost = float(distances.max(where=counted, initial=0.0))
        if self.estimating:
            return cost, np.empty(0, np.int64)
        # With every outlier in the pool, the pool's cost is the true one.
        near_misses = np.flatnonzero((distances > self.cost) & (distances < cost))
        near_misses = near_misses[:: 1 + len(near_misses) // MAX_ROWS_ADDED]
        on_edge = np.flatnonzero(counted & (distances == cost))[-1:]
        return cost, np.concatenate([np.flatnonzero(~counted), on_edge, near_misses])


def _new_rows(rows: Indices, known: Indices) -> Indices:
    """np.setdiff1d by sorting, which is ten times quicker than by its hash table."""
    rows, known = np.sort(rows), np.sort(np.append(known, np.iinfo(np.int64).max))
    return rows.compress(
        (np.diff(rows, prepend=-1) > 0) & (known[known.searchsorted(rows)] != rows)
    )
