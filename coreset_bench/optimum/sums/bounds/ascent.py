"""Subgradient ascent on the multipliers, against a finite set of candidate centres.

Nothing here needs to be exact: the callers take the multipliers that it finds, and recompute every
candidate's profit with `SiteCosts.profits`.
"""

import math
from collections.abc import Generator
from dataclasses import dataclass, field, replace

import numpy as np

from coreset_bench.model import Floats, Indices, Problem
from coreset_bench.optimum.incumbent import Incumbent
from coreset_bench.optimum.scheduler import Task
from coreset_bench.optimum.sums.bounds._offers import Ascent
from coreset_bench.optimum.sums.bounds.multipliers import FIRST_STEP_SIZE, Multipliers
from coreset_bench.optimum.sums.bounds.site_costs import SiteCosts
from coreset_bench.optimum.sums.bounds.trail import Trail
from coreset_bench.optimum.sums.costs import MAX_COSTS, open_service, service_steps
from coreset_bench.optimum.sums.local_search import settle
from coreset_bench.primitives.sampling import largest
from coreset_bench.primitives.work import CALL_STEPS, pass_steps

EPOCH_STEPS = 50
DECAY = 0.99
DECAYS = np.cumprod([1.0] + [DECAY] * (EPOCH_STEPS - 1)).reshape(-1, 10)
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
    node: Subproblem,
    candidates: SiteCosts,
    rng: np.random.Generator,
    copies: int = 1,
    enough: float = math.inf,
) -> Generator[float, None, Multipliers]:
    """The best multipliers of an epoch of steps, or the first whose bound is above `enough`."""
    n, multipliers = candidates.problem.n, node.multipliers
    limits = multipliers.limits(node.step_size)
    order, capacity = _by_promise(node, candidates, rng), max(2**21, CORE_ENTRIES * n)
    if candidates.neighbours:  # Their blocks come in any order, so the choice is made beforehand.
        order, capacity = order[: int(capacity / (node.entries or 2 * n / node.k))], 3 * capacity
    offers, places = yield from candidates.offers(node.allowed[order], limits, capacity)
    node.entries = 1 + offers.size / max(offers.count, 1)
    ascent = Ascent(offers, multipliers, node.k, copies)
    enough = enough if offers.count == len(node.allowed) else math.inf
    for decays in DECAYS:
        yield len(decays) * (CALL_STEPS / 4 + 5 * n + 0.6 * offers.size + 10 * offers.count)
        ascent.advance(node.step_size * decays, enough)
        if ascent.best_bound > enough:
            break
    held_back = (ascent.values >= limits) & (limits < multipliers.ceilings)
    node.step_size *= DECAY ** (EPOCH_STEPS if held_back.mean() < 0.02 else EPOCH_STEPS / 5)
    node.multipliers = replace(
        multipliers, values=ascent.values, edge=ascent.edge, drift=ascent.drift
    )
    node.openings = np.zeros(len(node.allowed))
    node.openings[order[places]] = ascent.openings / ascent.steps
    return replace(node.multipliers, values=ascent.best_values, edge=ascent.best_edge)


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
    if len(node.allowed) < node.k:
        return
    favoured = node.allowed[node.openings > 0]
    centers = candidates.points[[*node.forced, *node.allowed[largest(node.openings, node.k)]]]
    if problem.is_location:  # Its swaps are on lists, and run beside this.
        yield pass_steps(problem)
        incumbent.offer(centers, problem.cost(centers))
    if problem.is_location or problem.k * problem.n > MAX_COSTS:
        return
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
