"""Settles centres that must be rows, by swaps among many sites at once.

FasterPAM (Schubert and Rousseeuw, 2021) weighs each swap against every row. But a swap changes
only what the rows near its two sites pay. So a round lists, for each row, the sites that are about
as near as its second centre, and then swaps on those lists until none gains.
"""

import math
from collections.abc import Generator
from dataclasses import replace
from typing import Any

import numpy as np

from coreset_bench.kernels.guides import BeyondFloat32, list_near
from coreset_bench.kernels.matching import rows_at
from coreset_bench.model import Floats, Indices, Problem
from coreset_bench.optimum.incumbent import Incumbent
from coreset_bench.optimum.scheduler import Task
from coreset_bench.optimum.sums import means
from coreset_bench.optimum.sums._sparse_swaps import SparseSwaps
from coreset_bench.optimum.sums.bounds.site_costs import SiteCosts
from coreset_bench.optimum.sums.costs import edge_loss, fixed_costs
from coreset_bench.primitives.hartigan import kernel_of, proposal_steps
from coreset_bench.primitives.lloyd import moved_centers, round_steps
from coreset_bench.primitives.sampling import largest
from coreset_bench.primitives.work import pass_steps

ENTRIES, MAX_ENTRIES = 2e6, 3e7  # In a round's lists, at an effort of 1 and at most.
FEWEST_ENTRIES, PAIRS_SHARE = 2e5, 1 / 150  # Few rows get fewer.
RANK = 3  # About which of a row's centres its limit is at.
FEWEST_SITES = 3  # For each centre.
ROUNDS, SETTLED, MAX_SWEEPS = 6, 1.5e-3, 50
SHAKING = 15  # Visits, for each entry.
KEPT = 0.2  # The share of a round's sites that the next one tries again.
UNLISTED = 0.1  # Beyond its limit a row pays more, by this share of the way there.


def improve(incumbent: Incumbent, rng: np.random.Generator, effort: float = 1.0) -> Task:
    problem = incumbent.problem
    entries = effort * min(ENTRIES, FEWEST_ENTRIES + PAIRS_SHARE * problem.n**2)
    per_center = int(max(min(entries, MAX_ENTRIES) / (RANK * problem.n), FEWEST_SITES))
    favoured, caution = np.empty(0, np.int64), 0.0
    for _ in range(math.ceil(ROUNDS * effort**0.5)):
        if not (before := incumbent.upper):
            return
        yield 2 * pass_steps(problem) + round_steps(problem)
        distances, labels = incumbent.bracket.nearest or problem.nearest(incumbent.centers)
        if per_center * problem.k < problem.n:
            fresh = _promising(problem, incumbent.centers, distances, labels, per_center, rng)
            favoured = np.union1d(favoured, fresh)
        elif not len(favoured):
            favoured = np.arange(problem.n)
        if not (outcome := (yield from _round(incumbent, favoured, distances, caution, rng))):
            return
        favoured, listed_cost = outcome
        # Where clusters lie far apart, a row that loses all its listed sites pays far more.
        if incumbent.upper > listed_cost * (1 + SETTLED) and not problem.outliers.weight:
            caution = 4 * caution or 0.5
        elif incumbent.upper > before * (1 - SETTLED / effort):
            return


def _round(
    incumbent: Incumbent,
    sites: Indices,
    distances: Floats,
    caution: float,
    rng: np.random.Generator,
) -> Generator[float, None, tuple[Indices, float] | None]:
    """Swaps among these rows: those that came nearest to being taken, and the cost by the lists.

    A row with no open site on its list pays its ceiling, which `caution` raises by that share.
    """
    problem, centers = incumbent.problem, incumbent.centers
    held = np.unique(rows_at(problem.points, centers))
    if held[0] < 0:  # A summary's centres may stand on sites that are none of its rows.
        return None
    sites = np.union1d(held, sites)
    reach = second_distances(problem, centers, distances, rng)
    limits = problem.objective.losses(reach) * problem.weights
    paid = problem.objective.losses(distances) * problem.weights
    ceilings, caps = limits + UNLISTED * np.maximum(limits - paid, 0), fixed_costs(problem)
    if problem.outliers.weight:
        caps = np.minimum(caps, edge_loss(problem, distances) * problem.weights)
    np.minimum(ceilings, caps, out=ceilings)
    most = math.ceil(2 * RANK * len(sites) / len(held))
    if means.has_guides(problem):
        yield proposal_steps(problem, problem.n, len(sites)) + 10 * most * problem.n
        try:
            lists = _guided_lists(problem, sites, reach, ceilings, most)
        except BeyondFloat32:
            return None
    else:
        costs = SiteCosts(problem, np.asarray(problem.points[sites], np.float64))
        yield from costs.index(rng)
        listing = np.arange(len(sites)), np.minimum(limits, ceilings), most * problem.n
        offers, places = yield from costs.offers(*listing)
        lists, sites = offers.lists, sites[places]
    if len(opened := np.flatnonzero(np.isin(sites, held))) < len(held):
        return None
    yield 150 * len(lists[1]) + 50 * problem.n
    swaps = SparseSwaps(*lists, np.minimum(ceilings * (1 + caution), caps), opened)
    for _ in range(MAX_SWEEPS):
        before, visits = swaps.total, swaps.visits
        changes = swaps.sweep(rng.permutation(len(sites)))
        yield 3 * (swaps.visits - visits)
        if swaps.total > before * (1 - 1e-6):
            break
    yield 3 * SHAKING * len(lists[1]) + pass_steps(problem)
    swaps.shake(np.argsort(changes, kind="stable"), SHAKING * len(lists[1]))
    incumbent.score(np.asarray(problem.points[sites[swaps.opened]], np.float64))
    return sites[largest(-changes, len(held) + int(KEPT * len(sites)))], swaps.total


def _promising(
    problem: Problem,
    centers: Floats,
    distances: Floats,
    labels: Indices,
    per_center: int,
    rng: np.random.Generator,
) -> Indices:
    """Half are those nearest to their cluster's free centre, and half are drawn by their cost."""
    count = per_center * len(centers)
    free, counted = replace(problem, sites=None), problem.counted_weights(distances)
    gaps, labels = free.nearest(moved_centers(free, centers, distances, labels, counted))
    order = np.lexsort((gaps, labels))
    ranks = np.arange(problem.n) - np.searchsorted(labels[order], labels[order])
    costs = problem.objective.losses(distances) * counted
    drawn = largest(costs / rng.exponential(size=problem.n), count // 2)
    return np.union1d(order[2 * ranks < per_center], drawn)


def second_distances(
    problem: Problem, centers: Floats, distances: Floats, rng: np.random.Generator
) -> Floats:
    """At least each row's distance to its second centre: the farther of those to two halves."""
    if len(centers) == 1:
        return np.full(problem.n, 2 * distances.max())
    halves = np.array_split(rng.permutation(centers), 2)
    alone = replace(problem, fixed=None)
    return np.maximum(*(alone.nearest(half)[0] for half in halves)) * (1 + 1e-4)


def _guided_lists(
    problem: Problem, sites: Indices, reach: Floats, ceilings: Floats, most: int
) -> tuple[Any, Any, Any]:
    """As `Offers.lists`. A row whose list is full gets a lower ceiling."""
    kernel, plain = kernel_of(problem), reach / problem.scales
    limits = 2 * plain if kernel.angular else plain**2
    found = list_near(kernel, problem.points, problem.points[sites], limits, most)

    def costs_of(reaches: Floats, rows: Indices | slice) -> Floats:
        distances = reaches / 2 if kernel.angular else np.sqrt(reaches)
        return problem.objective.losses(distances * problem.scales[rows]) * problem.weights[rows]

    full = np.flatnonzero(found.centers[:, -1] >= 0)
    ceilings[full] = np.minimum(ceilings[full], costs_of(found.limits[full], full))
    rows, places = np.nonzero(found.centers >= 0)
    costs = costs_of(found.reaches[rows, places].astype(np.float64), rows)
    kept = np.flatnonzero(costs < ceilings[rows])
    listed = found.centers[rows[kept], places[kept]]
    order = kept[np.argsort(listed, kind="stable")]
    starts = np.append(0, np.bincount(listed, minlength=len(sites)).cumsum())
    return starts, rows[order].astype(np.int32), costs[order]
