"""Swaps under a sum: first among a few of the sites, then among ever more."""

import math
from collections.abc import Generator

import numpy as np

from coreset_bench.model import Floats, Indices, Problem
from coreset_bench.optimum.incumbent import Incumbent
from coreset_bench.optimum.scheduler import Task
from coreset_bench.optimum.sites.candidates import Candidates
from coreset_bench.optimum.sites.lists import cost_at, listed
from coreset_bench.optimum.sums._sparse_swaps import SparseSwaps
from coreset_bench.optimum.sums.costs import edge_loss, fixed_costs
from coreset_bench.optimum.sums.medoids import second_distances
from coreset_bench.primitives.sampling import draw_rows
from coreset_bench.primitives.work import CALL_STEPS, pass_steps

FIRST_SITES, GROWTH = 6, 3  # For each centre, and from round to round.
RANK = 3  # A row's reach takes in about so many centres.
ENTRIES, FEWEST_ROWS = 4e6, 50  # In a round's lists, and for each centre in its sample of rows.
MARGIN = 0.8  # Of a cluster's mean distance, by which its rows reach beyond their centre.
UNLISTED = 1.1  # Times its reach: how far a row is taken to be from a site that does not list it.
MAX_SWEEPS, SHAKING, SETTLED = 30, 4, 1e-3


def swap_rounds(
    incumbent: Incumbent,
    candidates: Candidates,
    rng: np.random.Generator,
    per_center: int = FIRST_SITES,
    rounds: float = math.inf,
) -> Task:
    """Until they gain little, and trying more sites is of no use or does not fit."""
    k, most = incumbent.problem.k, min(len(candidates.sites) / incumbent.problem.k, 500)
    while rounds > 0 and (before := incumbent.upper):
        sites = _some_sites(incumbent.problem, candidates, per_center * k, rng)
        yield from _round(incumbent, candidates, sites, rng)
        if per_center >= most and incumbent.upper > before * (1 - SETTLED):
            return
        per_center, rounds = min(GROWTH * per_center, math.ceil(most)), rounds - 1


def reaches_from(problem: Problem, centers: Floats, rng: np.random.Generator) -> Floats:
    """Far enough for each row to have another centre, and a share of a cluster's width."""
    if (radius := problem.objective.within) is not None:
        return np.full(problem.n, radius)
    distances, labels = problem.nearest(centers)
    edge = problem.outlier_edge(distances)
    near = np.minimum(distances, edge)
    means = np.bincount(labels, near / problem.scales)[labels] / np.bincount(labels)[labels]
    reaches = near + MARGIN * means * problem.scales
    if len(centers):
        seconds = np.minimum(*(second_distances(problem, centers, distances, rng) for _ in "ab"))
        reaches = np.maximum(reaches, seconds)
    return np.minimum(reaches, 1.5 * edge) if problem.outliers.weight else reaches


def _some_sites(
    problem: Problem, candidates: Candidates, count: int, rng: np.random.Generator
) -> Indices:
    """Half of them are where the weight is."""
    if count >= len(candidates.sites):
        return np.arange(len(candidates.sites))
    near_rows = candidates.nearest[draw_rows(problem, count // 2, rng)]
    return np.union1d(near_rows, rng.choice(len(candidates.sites), count // 2, replace=False))


def _round(
    incumbent: Incumbent, candidates: Candidates, sites: Indices, rng: np.random.Generator
) -> Generator[float, None, None]:
    whole = problem = incumbent.problem
    yield 7 * pass_steps(problem) + 100 * CALL_STEPS + 60 * len(candidates.sites)
    held = candidates.numbers(centers := incumbent.centers)
    sites = np.union1d(sites, held)
    size = max(int(ENTRIES * problem.k / (RANK * len(sites))), FEWEST_ROWS * problem.k)
    if size < problem.n:
        drawn, counts = np.unique(draw_rows(problem, size, rng), return_counts=True)
        problem = problem.subset(drawn, np.asarray(counts * (problem.total_weight / size), float))
    reaches = reaches_from(problem, centers, rng)
    if not len(held) or not (
        lists := (yield from listed(problem, candidates.sites[sites], reaches, rng))
    ):
        return
    ceilings = np.minimum(cost_at(problem, UNLISTED * reaches), fixed_costs(problem))
    if problem.outliers.weight:
        edge = edge_loss(problem, problem.nearest(centers)[0])
        ceilings = np.minimum(ceilings, edge * problem.weights)
    ceilings = np.minimum(ceilings, 2 * incumbent.upper)
    starts, rows, costs = lists.as_costs(problem)
    yield 100 * len(rows) + 50 * problem.n
    capped = np.minimum(costs, ceilings[rows])
    swaps = SparseSwaps(starts, rows, capped, ceilings, np.flatnonzero(np.isin(sites, held)))
    for _ in range(MAX_SWEEPS):
        before, visits = swaps.total, swaps.visits
        changes = swaps.sweep(rng.permutation(len(sites)))
        yield 3 * (swaps.visits - visits)
        if swaps.total >= before * (1 - 1e-6):
            break
    yield 3 * SHAKING * len(rows) + pass_steps(whole)
    swaps.shake(np.argsort(changes, kind="stable"), SHAKING * len(rows))
    found = candidates.sites[sites[swaps.opened]]
    incumbent.offer(found, whole.cost(found))
