"""The exact search: decide a radius on a few rows, add the rows missed, and repeat.

Serving some of the rows is no harder than serving them all. So if no k centres serve the working
set within r, then OPT > r, and the rows that the refutation used are its witness. Ales,
Duran-Mateluna and Elloumi (2024) solve the p-center problem on such a growing subset.
"""

from collections.abc import Iterator

import numpy as np

from coreset_bench.model import Floats, Indices
from coreset_bench.optimum.budget import Budget
from coreset_bench.optimum.kcenter.arguments import with_candidates
from coreset_bench.optimum.kcenter.decision.set_cover import WARM_START, Question
from coreset_bench.optimum.kcenter.demand import SAFETY, Demand, Verdict, worst_per_label
from coreset_bench.optimum.kcenter.pool import PoolSearch
from coreset_bench.optimum.kcenter.toolkit import has_boxes
from coreset_bench.optimum.scheduler import Method, in_slices

FIRST_EFFORT = 3e6
MAX_IDLE = 8  # questions, after which a row that plays no part is dropped
OUT_OF_REACH = 1_000  # centres or outliers
SMALL_POOL = 120  # is taken whole
MAX_TABLE_CELLS = 5_000_000


class WorkingSet:
    def __init__(self, search: PoolSearch) -> None:
        self.search = search
        self.solvers = list(search.toolkit.solvers)
        self.positions = np.empty(0, np.int64)
        """In the pool."""
        self.warm_start = np.empty(0, WARM_START)
        whole = len(search.pool) <= SMALL_POOL or search.toolkit.on_line
        self.add(np.arange(len(search.pool)) if whole else search.spread_out)
        self.effort = FIRST_EFFORT
        self.radii = self.choose_radii()
        self.outcome: bool | None = None

    def advance(self, budget: Budget) -> None:
        """Ask about one radius."""
        radius = next(self.radii)
        wanted = self.warm_start["idle"] < MAX_IDLE
        self.positions, self.warm_start = self.positions[wanted], self.warm_start[wanted]
        # float_power has one routine on every CPU, and so the same bits.
        self.warm_start["penalty"] = np.float_power(self.warm_start["penalty"], 0.8)
        self.outcome = self.settle(radius, budget.part(self.effort))

    def choose_radii(self) -> Iterator[float]:
        """Bisect; and where radii are too hard at this effort, close in on them from both ends."""
        search = self.search
        while search.target is not None:
            yield min(search.top, max(search.target * SAFETY, search.cost * 1e-9))
            self.effort *= 3 if self.outcome is None else 1
        while True:
            hard: list[float] = []
            tried_top, strikes = None, 0
            while strikes < 8:
                hard = [radius for radius in hard if search.lower <= radius < search.cost]
                gap = search.cost - search.lower
                if not hard:
                    closing = self.outcome is False and gap < 0.05 * search.cost
                    radius = search.top if closing else min(search.top, search.lower + gap / 2)
                else:
                    above, below = search.top - max(hard), min(hard) - search.lower
                    if max(above, below) > gap / 5:
                        high, low = search.top - above / 2, search.lower + below / 2
                        radius = high if above > below else low
                    elif tried_top != search.cost and above > 0:
                        radius, tried_top = search.top, search.cost
                    else:
                        break
                yield radius
                if self.outcome is None:
                    hard.append(radius)
                strikes += bool(hard) and not self.outcome
            self.effort *= 3

    def settle(self, radius: float, budget: Budget) -> bool | None:
        """Find centres that serve the pool within the radius, or prove that there are none."""
        search, thorough, cost = self.search, False, self.search.cost
        hint, polished_at = search.centers, budget.spent
        while not budget.exhausted:
            demand, verdict = self.decide(radius, hint, thorough, budget)
            if verdict.feasible is False and verdict.witness is not None:
                witness = demand.take(verdict.witness)
                lower, argument = self.next_critical(witness, radius), verdict.argument
                if lower > radius and search.problem.sites is not None and argument:
                    argument = with_candidates(argument, "sites")  # Free centres may do by then.
                search.prove(lower, argument, witness.rows)
                return False
            if verdict.centers is None:
                return None
            if verdict.shares is not None:
                thorough = not self.add(self.neglected(verdict, radius, budget))
                continue
            hint = self.recentered(demand, verdict.centers, radius, budget)
            distances, labels, found = search.offer(hint, budget)
            if budget.spent - polished_at > 10 * search.pool.pass_steps(search.problem.k):
                search.polish(hint, budget, 2)
                polished_at = budget.spent
            if search.cost <= radius:
                return True
            if not self.add(self.missed(distances, labels, radius, found)):
                if search.cost > (radius + cost) / 2:  # Centres cannot be placed this finely.
                    search.margin = 4 * max(search.margin, 1 - radius / cost)
                return True
        return None

    def decide(
        self, radius: float, hint: Floats, thorough: bool, budget: Budget
    ) -> tuple[Demand, Verdict]:
        search = self.search
        unserved = search.pool.served_at[self.positions] > radius
        demand = search.pool.take(self.positions[unserved])
        if demand.weights.sum() <= demand.outlier_budget:
            return demand, Verdict(True, hint)
        warm_start = self.warm_start[unserved]
        k = search.problem.k
        question = Question(demand, k, radius, hint, warm_start, search.rng, thorough)
        for turn, solver in enumerate(self.solvers):
            share = 1 if turn == len(self.solvers) - 1 else 0.7
            verdict = solver(question, budget.part(budget.steps * share))
            if verdict.feasible is not None or verdict.centers is not None:
                self.solvers.insert(0, self.solvers.pop(turn))  # What worked goes first.
                break
        budget.spend(1e5 + 20 * demand.points.size)
        self.warm_start[unserved] = warm_start
        return demand, verdict

    def recentered(self, demand: Demand, centers: Floats, radius: float, budget: Budget) -> Floats:
        """The centres moved away from the edge of what is feasible, so that they miss less."""
        if not len(demand):
            return centers
        distances, labels = demand.measure(centers)
        cost = demand.radius(distances)
        labels[distances > max(cost, radius)] = -1
        moved = self.search.toolkit.recenter(demand, labels, centers, budget)
        return moved if demand.radius(demand.measure(moved)[0]) <= max(cost, radius) else centers

    def missed(self, distances: Floats, labels: Indices, radius: float, cost: float) -> Indices:
        """Each centre's worst new pool row; with outliers, enough to outweigh their budget."""
        pool = self.search.pool
        outside = distances > radius
        outside[self.positions] = False
        worst = worst_per_label(distances, labels, np.flatnonzero(outside & (distances <= cost)))
        if pool.outlier_budget:
            return np.concatenate([worst, np.flatnonzero(outside & (distances > cost))])
        return worst

    def neglected(self, verdict: Verdict, radius: float, budget: Budget) -> Indices:
        """New pool rows that a fractional cover serves least, spread over its centres."""
        pool, centers, shares = self.search.pool, verdict.centers, verdict.shares
        if centers is None or shares is None or pool.outlier_budget or not len(centers):
            return np.empty(0, np.int64)
        open_rows = pool.served_at > radius
        open_rows[self.positions] = False
        positions = np.flatnonzero(open_rows)
        if len(positions) > (size := MAX_TABLE_CELLS // len(centers)):
            positions = self.search.rng.choice(positions, size, replace=False)
        sample = pool.take(positions)
        gaps = pool.space.passes.pairwise(sample.points, centers)
        lack = 1 - np.where(gaps <= sample.reach(radius)[:, None], shares, 0).sum(axis=1)
        budget.spend(sample.pass_steps(len(centers)) + 4 * gaps.size)
        labels = pool.space.passes.nearest(sample.points, self.search.centers)[1]
        return positions[worst_per_label(lack, labels, np.flatnonzero(lack > 0.3))]

    def add(self, positions: Indices) -> bool:
        fresh = np.zeros(len(positions), WARM_START)
        fresh["penalty"] = np.median(self.warm_start["penalty"]) if len(self.warm_start) else 1
        self.positions = np.concatenate([self.positions, positions])
        self.warm_start = np.concatenate([self.warm_start, fresh])
        return len(positions) > 0

    def next_critical(self, witness: Demand, radius: float) -> float:
        """Where the optimum is one of finitely many radii, the first above a refuted one."""
        problem = self.search.problem
        if problem.sites is not None and len(problem.sites) * len(witness) <= MAX_TABLE_CELLS:
            table = problem.space.passes.pairwise(witness.points, problem.sites)
            table *= witness.scales[:, None]
        elif problem.sites is None and has_boxes(problem) and len(witness) ** 2 <= MAX_TABLE_CELLS:
            table = witness.pair_radii(witness)
        else:
            return radius
        self.search.budget.spend(table.size * (problem.d + 4))
        return float(table.min(where=table > radius, initial=witness.served_at.min()))


def _share(search: PoolSearch) -> float:
    hopeless = max(search.outliers, search.problem.k) > OUT_OF_REACH and not search.toolkit.on_line
    return search.heuristic_share() / 10 if hopeless else 1.0


BOUND = Method[PoolSearch](
    lambda search: not search.estimating,
    lambda search, rng: in_slices(WorkingSet(search).advance, search.budget, paced=True),
    _share,
)
