"""A sum or coverage on sites: swaps, and the Lagrangian bound with its branching."""

from collections.abc import Generator

import numpy as np

from coreset_bench.model import Floats
from coreset_bench.model.argument import Argument
from coreset_bench.optimum.incumbent import Incumbent
from coreset_bench.optimum.scheduler import Method, Task, schedule
from coreset_bench.optimum.sites.candidates import Candidates
from coreset_bench.optimum.sites.lists import MAX_ENTRIES, ListedCosts, cost_at, listed
from coreset_bench.optimum.sites.swaps import FIRST_SITES, GROWTH, reaches_from, swap_rounds
from coreset_bench.optimum.sums.bounds.ascent import Subproblem
from coreset_bench.optimum.sums.bounds.lagrangian import on_sites
from coreset_bench.optimum.sums.bounds.site_costs import SiteCosts
from coreset_bench.optimum.sums.bounds.trail import LEAF, WEIGH
from coreset_bench.optimum.sums.costs import MAX_COSTS, fixed_costs
from coreset_bench.primitives.work import pass_steps, table_steps

QUICK_TABLE_STEPS = 2e9


def settle(incumbent: Incumbent, candidates: Candidates, rng: np.random.Generator) -> None:
    """The first swaps, whatever the limit."""
    for steps in swap_rounds(incumbent, candidates, rng, rounds=1):
        incumbent.budget.spend(steps)


def prove_by_nearest(incumbent: Incumbent, candidates: Candidates) -> None:
    """No row pays less than at its nearest site. As multipliers, those costs leave no profit."""
    problem = incumbent.problem
    near = np.minimum(candidates.least, problem.outlier_edge(candidates.least))
    bound = problem.objective.cost(near, problem.counted_weights(candidates.least))
    multipliers = problem.objective.losses(near) * problem.weights
    arrays = {"tree": np.array([WEIGH, LEAF], np.int32), "multipliers": multipliers[None]}
    incumbent.prove(bound, "nearest sites", Argument("lagrangian", arrays))


def tighten_sum(incumbent: Incumbent, candidates: Candidates, rng: np.random.Generator) -> None:
    def task(_: Incumbent, rng: np.random.Generator) -> Task:
        is_small = incumbent.problem.n * len(candidates.sites) <= MAX_COSTS / 16
        # Lists are only as good as the centres that they are made for, but a graph's are dear.
        if not (is_small or incumbent.problem.space.is_on_edges):
            yield from swap_rounds(incumbent, candidates, rng, GROWTH * FIRST_SITES, 2)
        yield from _by_multipliers(incumbent, candidates, rng)
        yield from swap_rounds(incumbent, candidates, rng)

    schedule(incumbent, [Method(lambda _: True, task)], rng)


def _by_multipliers(incumbent: Incumbent, candidates: Candidates, rng: np.random.Generator) -> Task:
    problem = incumbent.problem
    if not (found := (yield from _site_costs(incumbent, candidates, rng))):
        return
    costs, caps = found
    ceilings = np.minimum(np.minimum(caps, fixed_costs(problem)), 2 * incumbent.upper)
    root = Subproblem.root(problem, incumbent.centers, len(costs.points), ceilings)
    yield from on_sites(incumbent, root, costs, rng)


def _site_costs(
    incumbent: Incumbent, candidates: Candidates, rng: np.random.Generator
) -> Generator[float, None, tuple[SiteCosts, Floats] | None]:
    """A table if it is small, else lists if they fit, else a block at a time.

    With them come the most that the multipliers may be.
    """
    problem, sites = incumbent.problem, candidates.sites
    costs = SiteCosts(problem, sites, candidates.are_whole)
    anywhere, whole_table = np.full(problem.n, np.inf), table_steps(problem, len(sites))
    is_quick = problem.n * len(sites) <= MAX_COSTS and whole_table < QUICK_TABLE_STEPS
    if is_quick and problem.objective.within is None and not problem.space.is_on_edges:
        yield from costs.store()
        return costs, anywhere
    yield 6 * pass_steps(problem)
    reaches = reaches_from(problem, incumbent.centers, rng)
    may_fit = (
        problem.n * len(sites) <= MAX_ENTRIES * problem.k or problem.objective.within is not None
    )
    if may_fit and (lists := (yield from listed(problem, sites, reaches, rng))):
        return ListedCosts(problem, sites, lists, candidates.are_whole), cost_at(problem, reaches)
    if not problem.space.lookup:
        yield from costs.index(rng)
    tables = min(4.0, 16 / problem.k) if costs.neighbours else 12.0
    fits = incumbent.budget.affords(tables * whole_table)
    return (costs, cost_at(problem, anywhere)) if fits else None
