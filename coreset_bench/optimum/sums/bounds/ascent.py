"""Subgradient ascent on the multipliers, against a finite set of candidate centres.

Nothing here needs to be exact: the callers take the multipliers that it finds, and recompute every
candidate's profit with `SiteCosts.profits`.
"""

import math
from collections.abc import Generator
from dataclasses import dataclass, field

import numpy as np

from coreset_bench.model import Floats, Indices, Problem
from coreset_bench.optimum.incumbent import Incumbent
from coreset_bench.optimum.scheduler import Task
from coreset_bench.optimum.sums.bounds.multipliers import FIRST_STEP_SIZE, Multipliers
from coreset_bench.optimum.sums.bounds.site_costs import SiteCosts
from coreset_bench.optimum.sums.bounds.trail import Trail
from coreset_bench.optimum.sums.costs import MAX_COSTS, open_service, service_steps
from coreset_bench.optimum.sums.local_search import settle
from coreset_bench.primitives.sampling import largest
from coreset_bench.primitives.work import CALL_STEPS

EPOCH_STEPS = 50
DECAY = 0.99
CORE_ENTRIES = 150  # For each row, in the lists of one epoch.


@dataclass(order=True)
class Subproblem:
    """The solutions that open `forced`, and otherwise only some of `allowed`."""

    bound: float
    k: int = field(compare=False)
    """The centres still to open."""
    allowed: Indices = field(compare=False)
    multipliers: Multipliers = field(compare=False)
    trail: Trail = field(compare=False)
    step_size: float = field(default=FIRST_STEP_SIZE, compare=False)
    forced: tuple[int, ...] = field(default=(), compare=False)
    profits: Floats | None = field(default=None, compare=False)
    openings: Floats = field(default_factory=lambda: np.zeros(0), compare=False)
    """How often each allowed candidate was among the best k of late."""
    entries: float = field(default=0.0, compare=False)
    """How many rows a candidate listed of late, on average."""

    @classmethod
    def root(cls, problem: Problem, centers: Floats, count: int, ceilings: Floats) -> "Subproblem":
        """All of `count` candidates allowed, at multipliers guessed from good `centers`."""
        multipliers = Multipliers.guess(problem, centers, ceilings)
        return cls(0.0, problem.k, np.arange(count), multipliers, Trail.start(problem))


def ascend(
    node: Subproblem, candidates: SiteCosts, rng: np.random.Generator, copies: int = 1
) -> Generator[float, None, Multipliers]:
    """The best multipliers of an epoch of steps. A candidate may open `copies` times."""
    n, multipliers = candidates.problem.n, node.multipliers
    limits = multipliers.limits(node.step_size)
    order, capacity = _by_promise(node, candidates, rng), max(2**21, CORE_ENTRIES * n)
    if candidates.neighbours:  # Their blocks come in any order, so the choice is made beforehand.
        order, capacity = order[: int(capacity / (node.entries or 2 * n / node.k))], 3 * capacity
    offers, places = yield from candidates.offers(node.allowed[order], limits, capacity)
    node.entries = 1 + offers.size / max(offers.count, 1)
    best, best_bound, counts = multipliers, -math.inf, np.zeros(offers.count)
    for step in range(EPOCH_STEPS):
        if step % 10 == 0:
            yield 10 * (6 * CALL_STEPS + 10 * n + 0.6 * offers.size)
        profits = offers.profits(multipliers.values)
        opened = largest(profits, -(-node.k // copies))
        openings = np.zeros(offers.count)
        openings[opened] = min(node.k / len(opened), copies)
        profit = float(profits[opened].sum() if copies == 1 else node.k * profits.max())
        if (bound := multipliers.bound(profit)) > best_bound:
            best, best_bound = multipliers, bound
        counts += openings
        shortfall = offers.shortfall(multipliers.values, openings)
        multipliers = multipliers.stepped(shortfall, node.step_size * DECAY**step, limits)
    held_back = (multipliers.values >= limits) & (limits < multipliers.ceilings)
    node.step_size *= DECAY ** (EPOCH_STEPS if held_back.mean() < 0.02 else EPOCH_STEPS / 5)
    node.multipliers, node.openings = multipliers, np.zeros(len(node.allowed))
    node.openings[order[places]] = counts / EPOCH_STEPS
    return best


def _by_promise(node: Subproblem, candidates: SiteCosts, rng: np.random.Generator) -> Indices:
    """Where not all fit, the steps see the most profitable candidates and as many random ones."""
    ranks = rng.permutation(len(node.allowed))
    if node.profits is not None:
        ranks = np.minimum(ranks, np.argsort(np.argsort(-node.profits, kind="stable")))
        if candidates.neighbours:
            ranks[node.openings > 0] = -1
    return np.argsort(ranks, kind="stable")


def round_off(incumbent: Incumbent, node: Subproblem, candidates: SiteCosts) -> Task:
    """Open what the dual favours most, and swap among all that it favours at all."""
    problem = incumbent.problem
    if len(node.allowed) < node.k or problem.k * problem.n > MAX_COSTS:
        return
    favoured = node.allowed[node.openings > 0]
    centers = candidates.points[[*node.forced, *node.allowed[largest(node.openings, node.k)]]]
    yield service_steps(problem)
    service, swapped = open_service(problem, centers), True
    while swapped:
        swapped, start = False, 0
        for _, table, lines, _, steps in candidates.blocks(favoured):
            yield 4 * steps
            slots, taken = service.improve(table[lines])
            centers[slots] = candidates.points[favoured[start:][taken]]
            swapped, start = swapped or bool(slots), start + len(lines)
    yield from settle(incumbent, centers, 1e-6, incumbent.upper)
