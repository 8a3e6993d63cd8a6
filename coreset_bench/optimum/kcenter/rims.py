"""Better free centres in the plane and on the sphere, where they are too many to prove.

Swaps cover a working set of rows at a radius just below the best. Their centres are then tried on
the net, whose worst missed rows join the set for good, and the swaps go on with their penalties.
"""

import numpy as np

from coreset_bench.model import Floats, Indices
from coreset_bench.optimum.budget import Budget
from coreset_bench.optimum.kcenter.decision._rim_swaps import RimSwaps
from coreset_bench.optimum.kcenter.decision.candidates import has_rims
from coreset_bench.optimum.kcenter.demand import Demand, worst_per_label
from coreset_bench.optimum.kcenter.net import net_of
from coreset_bench.optimum.kcenter.pool import HEAD_START, PoolSearch
from coreset_bench.optimum.scheduler import Method, Task, in_slices

FIRST_ROWS_PER_CENTER = 10
BOLDEST_AIM, LEAST_AIM = 0.02, 0.001
HOPEFUL = 1.05  # Centres that cost more than this times the best are not worth polishing.
LEAST_K, MAX_K = 5, 4_000


class Rims:
    def __init__(self, search: PoolSearch, net: Demand) -> None:
        self.search, self.net = search, net
        self.working = np.arange(min(FIRST_ROWS_PER_CENTER * search.problem.k, len(self.net)))
        self.penalties = np.ones(len(self.working))
        self.centers = np.resize(search.centers, (search.problem.k, search.problem.d))
        self.sphere = None if self.net.space.norm else self.net.space.embedding
        self.aim, self.spent = BOLDEST_AIM, 0.0
        points = self.lifted(self.net.points)
        self.axes = np.argsort(points.min(axis=0) - points.max(axis=0), kind="stable")
        """The widest first, since the swaps find near rows by it."""

    def advance(self, budget: Budget) -> None:
        search = self.search
        while not budget.exhausted and not search.closed:
            radius = search.cost * (1 - self.aim)
            # The longer it has run, the less there is to gain and the more a gain may cost.
            if self.cover(radius, budget.part(3e6 + self.spent / 30)):
                self.try_out(radius, budget)
            else:
                self.aim = max(self.aim / 1.5, LEAST_AIM)
        self.spent += budget.spent

    def cover(self, radius: float, budget: Budget) -> bool:
        rows = self.net.take(self.working)
        unserved, points = np.flatnonzero(rows.served_at > radius), self.lifted(rows.points)
        budget.spend(2e5 + 250 * len(rows))
        if not len(unserved):
            return True
        order = unserved[np.argsort(points[unserved, self.axes[0]], kind="stable")]
        reaches, penalties = rows.reach(radius)[order], self.penalties[order]
        if self.sphere:
            reaches = 2 * np.sin(np.minimum(self.sphere.angle(reaches), np.pi) / 2)
        centers = np.ascontiguousarray(self.lifted(self.centers)[:, self.axes])
        seed, square = int(self.search.rng.integers(2**63)), rows.space.is_cubic
        points = points[order][:, self.axes]
        swaps = RimSwaps(points, reaches, penalties, centers, seed, square, bool(self.sphere))
        covered = swaps.search(0.0, budget)
        self.penalties[order], centers = penalties, centers[:, np.argsort(self.axes)]
        self.centers = self.sphere.from_vectors(centers) if self.sphere else centers[:, :2].copy()
        return covered

    def try_out(self, radius: float, budget: Budget) -> None:
        """Add the rows that the centres miss, and offer them if polishing makes them the best."""
        search, rows = self.search, self.net.take(self.working)
        labels = rows.measure(self.centers)[1]
        self.centers = search.toolkit.recenter(rows, labels, self.centers, budget)
        distances, labels = self.net.measure(self.centers)
        budget.spend(rows.pass_steps(len(self.centers)) + self.net.pass_steps(len(self.centers)))
        missed = worst_per_label(distances, labels, np.flatnonzero(distances > radius))
        centers = self.centers
        for _ in range(2 if distances.max() < HOPEFUL * search.cost else 0):
            centers = search.toolkit.recenter(self.net, labels, centers, budget)
            distances, labels = self.net.measure(centers)
            budget.spend(self.net.pass_steps(len(centers)))
        if (hoped := float(distances.max())) < search.cost:
            distances, labels, _ = search.offer(centers, budget)
            beyond = np.flatnonzero(distances > max(hoped, radius))
            self.net = self.net.joined(search.pool.take(worst_per_label(distances, labels, beyond)))
        self.add(missed)

    def add(self, positions: Indices) -> None:
        positions = positions[~np.isin(positions, self.working, kind="table")]
        self.working = np.append(self.working, positions)
        self.penalties = np.append(
            self.penalties, [np.median(self.penalties) // 1] * len(positions)
        )

    def lifted(self, points: Floats) -> Floats:
        return self.sphere.to_vectors(points) if self.sphere else np.pad(points, ((0, 0), (0, 1)))


def applies(search: PoolSearch) -> bool:
    problem = search.problem
    is_free = problem.sites is None and has_rims(problem) and problem.d > 1
    return is_free and LEAST_K <= problem.k <= MAX_K and not search.pool.outlier_budget


def _improve(search: PoolSearch, rng: np.random.Generator) -> Task:
    net = yield from net_of(search)
    yield from in_slices(Rims(search, net).advance, search.budget)


RIMS = Method[PoolSearch](
    applies, _improve, PoolSearch.wide_share, lambda search: HEAD_START / 3, backs_off=True
)
