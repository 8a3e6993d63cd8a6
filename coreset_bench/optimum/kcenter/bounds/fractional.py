"""The linear relaxation of set cover, on rows that are exchanged as it rises.

Give each row a multiplier ≥ 0. If no centre serves more than L of them within r, the rows take at
least their sum over L centres, rounded up. Groups of rows that no centre joins are counted
separately. If that comes to more than k, then OPT > r, and those rows are the witness.
"""

import math

import numpy as np

from coreset_bench.model import Floats, Indices, Mask
from coreset_bench.optimum.budget import Budget
from coreset_bench.optimum.kcenter.decision import candidates
from coreset_bench.optimum.kcenter.decision._relax import balance, relax
from coreset_bench.optimum.kcenter.decision._sets import Sets
from coreset_bench.optimum.kcenter.decision.candidates import Lister
from coreset_bench.optimum.kcenter.decision.cover_tree import LEAF, CoverTree, whole
from coreset_bench.optimum.kcenter.decision.set_cover import MAX_COVER_ROWS
from coreset_bench.optimum.kcenter.demand import Demand, worst_per_label
from coreset_bench.optimum.kcenter.net import net_of
from coreset_bench.optimum.kcenter.pool import HEAD_START, PoolSearch
from coreset_bench.optimum.scheduler import Method, Task
from coreset_bench.primitives.work import CALL_STEPS

FIRST_ROWS_PER_CENTER, NEW_ROWS_PER_CENTER = 4, 2
ROUNDS = 50, 100, 200
FIRST_CUTOFF = 0.015  # A row whose multiplier is less, twice running, leaves.
LEAST_CUTOFF = 1e-3
USED, NEGLECTED = 0.002, 0.05  # Of a centre's share, and of what a row lacks.
MAX_SITES = 10_000
LEAST_K, MAX_K = 5, 1_000
LEAST_RISE, PATIENCE = 1e-3, 4


def centers_needed(sets: Sets, multipliers: Floats) -> tuple[int, float]:
    """At least so many sets cover the rows; and that figure before any rounding up."""
    counted = multipliers > 0
    sets = sets.restricted(np.ones(sets.count, np.bool_), counted)
    multipliers = multipliers[counted]
    of_rows, of_sets = sets.components()
    largest = np.full(len(multipliers), 1e-9)
    np.maximum.at(largest, of_sets, sets.totals(multipliers))
    needs = np.bincount(of_rows, multipliers, len(largest)) / largest
    return int(np.ceil(needs * (1 - 1e-9)).sum()), float(needs.sum())


class Fractional:
    def __init__(self, search: PoolSearch, net: Demand) -> None:
        self.search, self.net, k = search, net, search.problem.k
        self.working = np.arange(min(FIRST_ROWS_PER_CENTER * k, len(net)))
        self.multipliers, self.idle = np.zeros((2, len(self.working)))
        self.cutoff, self.failures = FIRST_CUTOFF, 0
        self.rise = 0.05
        """The share by which the next radius exceeds the bound."""
        nearest = net.space.passes.nearest
        self.cells = nearest(net.points, net.points[: NEW_ROWS_PER_CENTER * k])[1]
        self.pivots = net.points[: 6 * math.isqrt(k)]
        self.gaps, labels = nearest(net.points, self.pivots)
        self.blocks = [np.flatnonzero(labels == each) for each in range(len(self.pivots))]

    @property
    def is_rising(self) -> bool:
        return self.cutoff > LEAST_CUTOFF and self.rise > LEAST_RISE / 8

    def advance(self, budget: Budget) -> None:
        """Ask about one radius, and exchange rows."""
        search, k = self.search, self.search.problem.k
        radius = min(search.lower * (1 + self.rise), (search.lower + search.cost) / 2)
        self.keep(self.net.served_at[self.working] > radius)
        demand = self.net.take(self.working)
        fits, lister = 0 < len(demand) <= MAX_COVER_ROWS, _lister(search)
        if not (found := fits and lister.sets(demand, radius, budget)):
            self.rise = 0
            return
        sets, centers = found
        shares, caps = np.zeros(sets.count), np.full(len(demand), k + 1.0)
        for rounds in ROUNDS:
            budget.spend(relax(sets, shares, self.multipliers, caps, rounds))
        # Without the faintest multipliers, the rows may fall into groups.
        faint = self.multipliers < min(self.cutoff / 4, self.multipliers.max())
        balanced = np.where(faint, 0, self.multipliers)
        budget.spend(balance(sets, balanced, 6))
        count, needed = centers_needed(sets, balanced := whole(balanced))
        if count > k:
            tree = CoverTree(witness := np.flatnonzero(balanced))
            tree.add(LEAF, witness, balanced[witness])
            search.prove(radius, tree.argument(lister, demand), demand.rows[witness])
            self.rise, self.failures = max(LEAST_RISE, 0.3 * (max(needed, count - 0.7) / k - 1)), 0
        elif (failures := self.failures + 1) < PATIENCE:
            self.failures = failures
        else:
            self.cutoff, self.rise, self.failures = self.cutoff / 1.5, self.rise / 2, 0
        fresh = self.neglected(centers[shares > USED], shares[shares > USED], radius, budget)
        self.idle = np.where(self.multipliers > self.cutoff, 0, self.idle + 1)
        self.keep(self.idle < 2)
        self.working = np.append(self.working, fresh)
        self.multipliers = np.append(self.multipliers, np.zeros(len(fresh)))
        self.idle = np.append(self.idle, np.zeros(len(fresh)))

    def keep(self, which: Mask) -> None:
        self.working, self.multipliers = self.working[which], self.multipliers[which]
        self.idle = self.idle[which]

    def neglected(self, centers: Floats, shares: Floats, radius: float, budget: Budget) -> Indices:
        """From each cell of the net, the new row that these shares of centres serve least."""
        net, pairwise = self.net, self.net.space.passes.pairwise
        reaches, lack = net.reach(radius), np.zeros(len(net))
        for pivot, block in zip(pairwise(self.pivots, centers), self.blocks, strict=True):
            near = pivot <= (self.gaps[block] + reaches[block]).max(initial=0)
            lack[block] = 1
            if near.any() and len(block):
                served = pairwise(net.points[block], centers[near]) <= reaches[block, None]
                lack[block] -= np.where(served, shares[near], 0).sum(axis=1)
                budget.spend(10 * CALL_STEPS + 12 * (served.size + len(centers)))
        lack[self.working] = lack[net.served_at <= radius] = 0
        return worst_per_label(lack, self.cells, np.flatnonzero(lack > NEGLECTED))


def _lister(search: PoolSearch) -> Lister:
    """Free centres are a relaxation of sites that are too many to list."""
    sites = search.problem.sites
    if sites is not None and len(sites) <= MAX_SITES:
        return candidates.at(sites)
    return candidates.free(search.problem)


def applies(search: PoolSearch) -> bool:
    fits = LEAST_K <= search.problem.k <= MAX_K and not search.toolkit.on_line
    return fits and search.within_reach and not search.pool.outlier_budget


def _share(search: PoolSearch) -> float:
    """Among sites, the exact search is also the one that finds centres."""
    return search.wide_share() * (0.7 if search.problem.sites is None else 0.15)


def _raise(search: PoolSearch, rng: np.random.Generator) -> Task:
    relaxation = Fractional(search, (yield from net_of(search)))
    while relaxation.is_rising:
        yield 1e5
        for _ in range(PATIENCE):
            if relaxation.is_rising and not (search.budget.exhausted or search.closed):
                relaxation.advance(search.budget)


BOUND = Method[PoolSearch](applies, _raise, _share, lambda search: HEAD_START / 3, backs_off=True)
