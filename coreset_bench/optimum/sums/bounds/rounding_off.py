"""From the dual's favourite sites to centres, by swaps on neighbour lists.

Where the relaxation is nearly whole, its fractions lie in scattered spots. So after the swaps that
gain outright, single sites are forced open, and each is kept only if its neighbourhood gains.
"""

import numpy as np

from coreset_bench.optimum.incumbent import Incumbent
from coreset_bench.optimum.scheduler import Task
from coreset_bench.optimum.sums._sparse_swaps import SparseSwaps
from coreset_bench.optimum.sums.bounds.ascent import CORE_ENTRIES, Subproblem
from coreset_bench.optimum.sums.bounds.site_costs import SiteCosts
from coreset_bench.optimum.sums.costs import edge_loss
from coreset_bench.primitives.sampling import draw_by, largest
from coreset_bench.primitives.work import pass_steps

REACH = 1.8  # Times the distance at a row's multiplier, so that it lists a second centre too.
SITES_PER_CENTER = 2
MAX_VISITS = 1e4  # Of each entry, in one descent.
VISIT_STEPS, PIECE_VISITS = 3, 1e7


def swap_by_lists(
    incumbent: Incumbent,
    node: Subproblem,
    candidates: SiteCosts,
    shaking_steps: float,
    rng: np.random.Generator,
) -> Task:
    """From the incumbent's centres and from the most favoured sites; then shake the cheaper."""
    problem, k = incumbent.problem, incumbent.problem.k
    if len(node.allowed) <= node.k or node.profits is None:
        return
    yield 2 * pass_steps(problem) + 60 * len(candidates.points)
    held = np.flatnonzero(candidates.holding(incumbent.centers))
    openings = np.zeros(len(candidates.points))
    openings[node.allowed], openings[list(node.forced)] = node.openings, 1
    core = np.union1d(node.allowed[largest(node.profits, SITES_PER_CENTER * k)], held)
    core = np.union1d(core, np.flatnonzero(openings))
    distances, multipliers = problem.nearest(incumbent.centers)[0], node.multipliers
    paid = problem.objective.losses(distances) * problem.weights
    limits = np.maximum(multipliers.values, paid) * REACH ** (problem.objective.power or 1)
    ceilings = np.minimum(multipliers.ceilings, 2 * limits)
    if problem.outliers.weight:
        ceilings = np.minimum(ceilings, edge_loss(problem, distances) * problem.weights)
    listing = core, np.minimum(limits, ceilings), 2 * CORE_ENTRIES * problem.n
    offers, places = yield from candidates.offers(*listing)
    if len(core := core[places]) <= k:
        return
    searches = []
    for favour in (openings[core] + 2 * np.isin(core, held), openings[core]):
        yield 150 * offers.size + 50 * problem.n
        swaps = SparseSwaps(*offers.lists, ceilings, largest(favour, k))
        while not swaps.descend(PIECE_VISITS):
            if swaps.visits > MAX_VISITS * offers.size:
                return  # Costs of wildly different sizes can make it go round on its rounding.
            yield VISIT_STEPS * PIECE_VISITS
        yield VISIT_STEPS * (swaps.visits % PIECE_VISITS)
        searches.append(swaps)
    swaps, offered = min(searches, key=lambda each: each.total), np.inf
    chances, end = openings[core] + 0.05, swaps.visits + shaking_steps / VISIT_STEPS
    while True:
        if swaps.total < offered:
            yield pass_steps(problem)
            centers, offered = candidates.points[core[swaps.opened]], swaps.total * (1 - 1e-6)
            incumbent.offer(centers, problem.cost(centers))
        if (visits := swaps.visits) >= end or not swaps.total:
            return
        swaps.shake(draw_by(chances, len(core), rng), min(3 * PIECE_VISITS, end - visits))
        end -= 10 * len(core)
        yield VISIT_STEPS * (swaps.visits - visits + 10 * len(core))
