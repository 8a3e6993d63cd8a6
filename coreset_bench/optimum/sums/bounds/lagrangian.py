"""The Lagrangian bound on a finite set of candidates, and branch and bound on it (Beasley, 1993).

The inequality is in multipliers.py; here the k largest profits are found by trying each candidate.
With sites, those are the candidates. With free centres the rows are, and the bound is divided by
`relaxation_factor`.
"""

import heapq
import math
from collections.abc import Generator
from dataclasses import replace

import numpy as np

from coreset_bench.model import Problem
from coreset_bench.model.bracket import PROVED_GAP
from coreset_bench.optimum.incumbent import Incumbent
from coreset_bench.optimum.scheduler import Method, Task
from coreset_bench.optimum.sums.bounds.ascent import Subproblem, ascend, round_off
from coreset_bench.optimum.sums.bounds.multipliers import FIRST_STEP_SIZE, LAST_STEP_SIZE
from coreset_bench.optimum.sums.bounds.reductions import EASY_DIMENSIONS, has_boxes
from coreset_bench.optimum.sums.bounds.rounding_off import swap_by_lists
from coreset_bench.optimum.sums.bounds.site_costs import SiteCosts
from coreset_bench.optimum.sums.bounds.trail import relaxed, tree_of
from coreset_bench.optimum.sums.costs import MAX_COSTS, cost_table, fixed_costs
from coreset_bench.optimum.sums.neighbours import has_neighbours
from coreset_bench.primitives.sampling import largest
from coreset_bench.primitives.work import pass_steps, table_steps

MAX_ROWS = 100_000
ROUNDING_STEP_SIZE = 0.01
BRANCH_STEP_SIZE = 0.004
IDLE_SPLITS = 100
CENTERS_PER_TRY, MAX_TRIES = 8, 6
MAX_WAITING = 1e7  # Nodes times rows and sites, of which each takes some 60 bytes.
DENSE_SWAPS = 1 << 18  # Past so many rows times centres, swaps are quicker on neighbour lists.
HOPELESS = 1.2  # A relaxed bound that another beats by this factor will not catch up.


def relaxation_factor(problem: Problem) -> float:
    """How much more the best centres among the rows can cost than the best free ones.

    Move a centre to its nearest row, and no distance more than doubles. In k-means, a row drawn by
    mass from a cluster doubles that cluster's cost on average, so some row does no worse.
    """
    if not problem.space.metric:
        return math.inf
    return 2.0 if problem.is_kmeans else problem.objective.doubling


def is_small(problem: Problem) -> bool:
    return problem.n**2 <= MAX_COSTS


def applies(incumbent: Incumbent) -> bool:
    problem = incumbent.problem
    if problem.sites is not None:
        return len(problem.sites) <= MAX_ROWS
    boxes_do_better = has_boxes(problem) and problem.d <= EASY_DIMENSIONS
    return is_small(problem) and relaxation_factor(problem) < math.inf and not boxes_do_better


def epoch(
    node: Subproblem,
    candidates: SiteCosts,
    rng: np.random.Generator,
    rival: Incumbent | None = None,
) -> Task:
    """Raise the node's bound, and drop the candidates that are in no solution below the rival."""
    cutoff = rival.upper if rival else math.inf
    enough = cutoff - 0.999 if candidates.are_whole else cutoff
    multipliers = yield from ascend(node, candidates, rng, enough=enough)
    profits = yield from candidates.profits(multipliers.values, node.allowed)
    top = profits[largest(profits, node.k)]
    bound = multipliers.bound(float(top.sum()))
    # Opening another candidate displaces the least profitable of the best.
    bounds = bound + np.maximum(top.min() - profits, 0)
    if candidates.are_whole:
        bound, bounds = float(np.ceil(bound)), np.ceil(bounds)
    useful = bounds < cutoff * (1 if candidates.are_whole else 1 + PROVED_GAP / 10)
    if rival:  # Its own centres stay, so no least bound of the nodes passes its cost unless wrong.
        useful |= candidates.holding(rival.centers)[node.allowed]
    node.trail = node.trail.weighed(multipliers.values, not useful.all(), bound > node.bound)
    node.bound = max(node.bound, bound)
    node.allowed, node.openings = node.allowed[useful], node.openings[useful]
    node.profits = profits[useful]


def seek(incumbent: Incumbent, rng: np.random.Generator) -> Task:
    problem, sites = incumbent.problem, incumbent.problem.sites
    places, factor = (problem.points, relaxation_factor(problem)) if sites is None else (sites, 1.0)
    yield 3 * pass_steps(problem) + 300 * len(places)
    candidates = SiteCosts(problem, np.unique(np.asarray(places, np.float64), axis=0))
    # A table too large to store is made anew in every epoch, and the first few prove little.
    tables = 2.0 if problem.n * len(candidates.points) <= MAX_COSTS else 12.0
    if has_neighbours(problem) and problem.space.kernel:  # Then a row is near few of k centres.
        tables = min(tables, 4.0, 16 / problem.k)
    if not incumbent.budget.affords(tables * table_steps(problem, len(places))):
        return
    yield from candidates.store()
    yield from candidates.index(rng)
    ceilings = factor * fixed_costs(problem)  # The whole cost is then at most `factor` times OPT.
    root = Subproblem.root(problem, incumbent.centers, len(candidates.points), ceilings)
    if sites is not None:
        yield from on_sites(incumbent, root, candidates, rng)
        return
    while root.step_size > LAST_STEP_SIZE:
        yield from epoch(root, candidates, rng)
        argument = relaxed(problem, [(np.arange(problem.n), root.trail)])
        incumbent.prove(root.bound / factor, "lagrangian, relaxed", argument)
        if incumbent.lower > HOPELESS * root.bound / factor > 0 and incumbent.gap < 0.3:
            return
        yield from round_off(incumbent, root, candidates)


def on_sites(
    incumbent: Incumbent, root: Subproblem, candidates: SiteCosts, rng: np.random.Generator
) -> Task:
    problem = incumbent.problem
    if candidates.neighbours or problem.is_location or problem.k * problem.n > DENSE_SWAPS:
        yield from _by_lists(incumbent, root, candidates, rng)
    yield from _branch(incumbent, root, candidates, rng)


def _by_lists(
    incumbent: Incumbent, root: Subproblem, candidates: SiteCosts, rng: np.random.Generator
) -> Task:
    """Raise the root's bound and swap in turn, each time warmer again, while the gap shrinks."""
    last_gap, budget = math.inf, incumbent.budget
    while _is_open(incumbent, root) and incumbent.gap < 0.97 * last_gap:
        last_gap, since = incumbent.gap, budget.spent
        while _is_open(incumbent, root) and len(root.allowed) > root.k:
            yield from epoch(root, candidates, rng, incumbent)
            incumbent.prove(root.bound, "lagrangian", tree_of([root.trail]))
            is_cold = (
                root.step_size < min(incumbent.gap / 4, LAST_STEP_SIZE) or root.step_size < 1e-5
            )
            if is_cold or root.step_size < ROUNDING_STEP_SIZE:
                shaking = (budget.spent - since) * (0.3 if is_cold else 0.02)
                yield from swap_by_lists(incumbent, root, candidates, shaking, rng)
            if is_cold:
                break
        root.step_size = min(max(3 * incumbent.gap, 4 * LAST_STEP_SIZE), FIRST_STEP_SIZE)


def _branch(
    incumbent: Incumbent, root: Subproblem, candidates: SiteCosts, rng: np.random.Generator
) -> Task:
    """Split the node of least bound and raise its halves, until the gap has long stood still.

    A location problem has no other bound to turn to, and goes on while the nodes fit in memory.
    """
    last_gap, room = math.inf, MAX_WAITING / (incumbent.problem.n + len(candidates.points))
    while incumbent.gap < 0.8 * last_gap:  # Warm the root's ascent again while that pays.
        last_gap = incumbent.gap
        yield from _raise(incumbent, root, candidates, rng, is_root=True)
        root.step_size = min(3 * incumbent.gap, FIRST_STEP_SIZE)
    waiting, splits, patience = [root], 0, IDLE_SPLITS
    is_only_way, budget, swapping, swapped_at = (
        incumbent.problem.is_location,
        incumbent.budget,
        0.0,
        0.0,
    )
    while (
        (splits < patience or is_only_way)
        and len(waiting) < room
        and _is_open(incumbent, waiting[0])
    ):
        node, splits = heapq.heappop(waiting), splits + 1
        yield from round_off(incumbent, node, candidates)
        if is_only_way and budget.spent > swapped_at + 3 * swapping:
            before = budget.spent
            yield from swap_by_lists(incumbent, node, candidates, swapping / 2, rng)
            swapping, swapped_at = budget.spent - before, budget.spent
        # With many centres the fractions lie in scattered spots, and few of them hold the gap.
        tries = min(node.k // CENTERS_PER_TRY, MAX_TRIES) if is_only_way else 1
        for half in (yield from _halves(node, candidates, tries, rng)):
            yield from _raise(incumbent, half, candidates, rng)
            heapq.heappush(waiting, half)
        tree = tree_of(each.trail for each in waiting)
        incumbent.prove(waiting[0].bound, "lagrangian, branched", tree)
        if incumbent.gap < 0.9 * last_gap:
            patience, last_gap = 2 * splits + IDLE_SPLITS, incumbent.gap


def _raise(
    incumbent: Incumbent,
    node: Subproblem,
    candidates: SiteCosts,
    rng: np.random.Generator,
    is_root: bool = False,
) -> Task:
    """Raise a node's bound until the step size has cooled, or it holds no better solution."""
    last = LAST_STEP_SIZE * (2 if node.multipliers.offset else 1)  # An offset lengthens the steps.
    while _is_open(incumbent, node) and node.step_size > last:
        if node.k == 0 or len(node.allowed) <= node.k:
            yield pass_steps(incumbent.problem)
            only = candidates.points[[*node.forced, *node.allowed[: node.k]]]
            node.bound = incumbent.problem.cost(only) if len(only) else math.inf
            incumbent.offer(only, node.bound)
        else:
            yield from epoch(node, candidates, rng, incumbent)
        if is_root:
            incumbent.prove(node.bound, "lagrangian", tree_of([node.trail]))
            yield from round_off(incumbent, node, candidates)


def _is_open(incumbent: Incumbent, node: Subproblem) -> bool:
    return node.bound < incumbent.upper * (1 - PROVED_GAP / 10)


def _halves(
    node: Subproblem, candidates: SiteCosts, tries: int, rng: np.random.Generator
) -> Generator[float, None, list[Subproblem]]:
    """Split on a candidate that the dual is least sure of: of several, the one whose weaker half
    rises most in an epoch. That is strong branching (Applegate and others, 1995).
    """
    doubts = np.abs(node.openings - 0.5)
    places = np.argsort(doubts, kind="stable")[: max(min(tries, (doubts < 0.45).sum()), 1)]
    splits = [_split(node, candidates, int(place)) for place in places]
    if len(splits) == 1 or node.k < 2 or len(node.allowed) < node.k + 2:
        return splits[0]
    bounds = np.zeros((len(splits), 2))
    for (at, side), _ in np.ndenumerate(bounds):
        half = splits[at][side]
        multipliers = yield from ascend(half, candidates, rng)
        profits = yield from candidates.profits(multipliers.values, half.allowed)
        bounds[at, side] = multipliers.bound(float(profits[largest(profits, half.k)].sum()))
    return splits[int((5 * bounds.min(axis=1) + bounds.max(axis=1)).argmax())]


def _split(node: Subproblem, candidates: SiteCosts, place: int) -> list[Subproblem]:
    """Close one of the allowed candidates, or open it."""
    chosen = node.allowed[place : place + 1]
    closed = replace(
        node, allowed=np.delete(node.allowed, place), step_size=BRANCH_STEP_SIZE, profits=None
    )
    multipliers = node.multipliers.capped(
        cost_table(candidates.problem, candidates.points[chosen])[0]
    )
    opened = replace(closed, k=node.k - 1, multipliers=multipliers, forced=(*node.forced, *chosen))
    closed.trail, opened.trail = (node.trail.split(chosen[0], is_open) for is_open in (False, True))
    return [closed, opened]


BOUND = Method(applies, seek)
