"""Lower bounds in a metric when the outliers are too many for a working set.

The rows are grouped into cells, and a cell counts as served if any of its rows could be. If even
that leaves too much weight out, the radius is too small. Cells on a cover's edge are then split.
"""

from dataclasses import replace
from functools import partial

import numpy as np

from coreset_bench.model import Floats, Problem, chunks
from coreset_bench.model.argument import Arrays
from coreset_bench.optimum.budget import Budget
from coreset_bench.optimum.kcenter.decision import candidates
from coreset_bench.optimum.kcenter.decision.candidates import Lister
from coreset_bench.optimum.kcenter.decision.set_cover import WARM_START, Question, by_cover
from coreset_bench.optimum.kcenter.demand import Demand, Verdict, worst_per_label
from coreset_bench.optimum.kcenter.pool import PoolSearch
from coreset_bench.optimum.kcenter.toolkit import Toolkit, can_place_freely, lists_centers
from coreset_bench.optimum.scheduler import Method, in_slices

FIRST_CELLS = 100
MAX_CELLS = 4_000
MAX_GRID_DIMENSIONS = 5
SITES_PER_CELL = 16


class Cells:
    def __init__(self, search: PoolSearch) -> None:
        self.search = search
        self.cells: Demand | None = None
        self.middles, self.spreads = np.empty((0, search.problem.d)), np.empty(0)
        """How far a cell's rows lie from its middle."""
        self.hint = search.centers
        self.ceiling = np.inf
        """These cells cannot refute this radius."""

    def advance(self, budget: Budget) -> None:
        search = self.search
        if self.cells is None:
            first = search.traverse(min(FIRST_CELLS + 4 * search.problem.k, MAX_CELLS))
            self.cells = self.group(search.pool.points[first], budget)
        elif self.ceiling - search.lower < (search.cost - search.lower) / 8:
            self.cells, self.ceiling = self.group(self.split(self.cells), budget), np.inf
        radius = (search.lower + min(self.ceiling, search.cost)) / 2
        if (verdict := self.decide(self.cells, radius, budget)).feasible is False:
            labels = partial(_labels, search.problem, self.middles)
            argument = verdict.argument and replace(verdict.argument, later=labels)
            search.prove(radius, argument, None, "cells")
        else:
            self.ceiling = radius

    def decide(self, cells: Demand, radius: float, budget: Budget) -> Verdict:
        search, problem = self.search, self.search.problem
        listed, reach = self.lister(cells), cells.reach(radius)
        if listed is None:  # A free centre gives way to its nearest row, at twice the radius.
            listed, reach = candidates.at(cells.points, self.spreads, "rows"), 2 * reach
        demand = replace(cells, scales=radius / (reach + self.spreads))
        demand = demand.take(cells.served_at > radius)
        if demand.weights.sum() <= demand.outlier_budget:
            return Verdict(None)
        warm_start = np.zeros(len(demand), WARM_START)
        question = Question(demand, problem.k, radius, self.hint, warm_start, search.rng, False)
        verdict = by_cover(listed, question, budget)
        if verdict.centers is not None and len(verdict.centers):
            shares = np.zeros(len(verdict.centers)) if verdict.shares is None else verdict.shares
            order = np.argsort(-shares, kind="stable")
            self.hint = verdict.centers[order][: problem.k]
            if problem.sites is not None:
                gaps = problem.space.passes.pairwise(search.pool.points, self.hint)
                self.hint = search.pool.points[gaps.argmin(axis=0)]
            search.polish(self.hint, budget, 4)
        return verdict

    def lister(self, cells: Demand) -> Lister | None:
        """Candidates that between them stand for every legal centre, where there are such."""
        problem = self.search.problem
        if problem.sites is problem.points:
            return candidates.at(cells.points, self.spreads)
        if lists_centers(problem):
            return candidates.free(problem)
        if not problem.space.norm or problem.d > MAX_GRID_DIMENSIONS:
            return None
        # In a norm, a centre gains nothing outside the rows' bounding box.
        low = (cells.points - self.spreads[:, None]).min(axis=0)
        high = (cells.points + self.spreads[:, None]).max(axis=0)
        side = int((SITES_PER_CELL * len(cells)) ** (1 / problem.d))
        axes = np.linspace(low, high, 2 * side + 1)[1::2].T
        sites = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, problem.d)
        half_step = (high - low) / (2 * side) + 8 * np.spacing(np.abs(low) + np.abs(high))
        spread = problem.space.distance(half_step[None], np.zeros(problem.d))
        return candidates.at(sites, np.broadcast_to(spread, len(sites)), "grid", grid=axes)

    def split(self, cells: Demand) -> Floats:
        """The middles, and the farthest row of each cell that blurs the bound most."""
        pool, passes = self.search.pool, self.search.problem.space.passes
        reach, blur = cells.reach(self.ceiling), cells.weights * self.spreads
        for centers in (self.hint, self.search.centers):
            on_edge = np.abs(passes.nearest(cells.points, centers)[0] - reach) <= 2 * self.spreads
            blur = blur * np.where(on_edge, 4, 1)
        chosen = np.argsort(-blur, kind="stable")[: min(len(cells) // 3, MAX_CELLS - len(cells))]
        gaps, labels = passes.nearest(pool.points, cells.points)
        rows = np.flatnonzero(np.isin(labels, chosen) & (gaps > 0))
        far = worst_per_label(np.asarray(gaps, np.float64), labels, rows)
        return np.vstack([cells.points, pool.points[far]])

    def group(self, middles: Floats, budget: Budget) -> Demand:
        """Give every row to its nearest middle, after moving the middles to tighten the cells."""
        search, problem, passes = self.search, self.search.problem, self.search.problem.space.passes
        pool = replace(search.pool, scales=np.ones(len(search.pool)))
        toolkit = Toolkit(replace(problem, sites=None))
        for _ in range(3 if can_place_freely(problem) else 0):
            labels = passes.nearest(pool.points, middles)[1]
            middles = toolkit.recenter(pool, labels, middles, budget)
        weights, spreads = np.zeros((2, len(middles)))
        scales, served_at = np.full((2, len(middles)), np.inf)
        for part in chunks(problem.n, problem.d):
            rows = Demand.of(problem, np.arange(part.start, part.stop), 0.0)
            gaps, labels = passes.nearest(rows.points, middles)
            weights += np.bincount(labels, rows.weights, len(middles))
            np.maximum.at(spreads, labels, gaps)
            np.minimum.at(scales, labels, rows.scales)
            np.minimum.at(served_at, labels, rows.served_at)
            budget.spend(rows.pass_steps(min(len(middles), 100)) + 40 * len(rows))
        used = weights > 0
        self.middles, self.spreads = middles, spreads[used]
        # These weights are rounded sums.
        outlier_budget = search.pool.outlier_budget + 1e-9 * problem.total_weight
        columns = np.arange(len(middles)), middles, scales, weights, served_at
        return Demand(problem.space, *columns, outlier_budget).take(used)


def _labels(problem: Problem, middles: Floats, claim: float) -> Arrays:
    return {"cells": middles, "labels": problem.space.passes.nearest(problem.points, middles)[1]}


BOUND = Method[PoolSearch](
    lambda search: search.problem.space.metric and search.many_outliers,
    lambda search, rng: in_slices(Cells(search).advance, search.budget),
    lambda search: 2.0,
    backs_off=True,
)
