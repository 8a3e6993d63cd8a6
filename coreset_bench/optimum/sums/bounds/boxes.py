"""A nearly tight bound for free centres in few dimensions.

In the inequality of multipliers.py, no k centres profit more than k times the best one anywhere:
OPT ≥ Σλ − k · max profit(y). This is the dual of column generation (Aloise, Hansen and Liberti,
2012). The multipliers are raised against a pool of candidates. Branch and bound over boxes then
limits the profit, as in Plastria (1992), and its peaks join the pool.
"""

from functools import partial

import numpy as np

from coreset_bench.kernels.deadline import interruptibly
from coreset_bench.model.argument import Argument
from coreset_bench.optimum.incumbent import Incumbent
from coreset_bench.optimum.scheduler import Task
from coreset_bench.optimum.sums.bounds._peaks import PeakSearch
from coreset_bench.optimum.sums.bounds.ascent import Subproblem, ascend, round_off
from coreset_bench.optimum.sums.bounds.multipliers import FIRST_STEP_SIZE, LAST_STEP_SIZE
from coreset_bench.optimum.sums.bounds.norm_power import power
from coreset_bench.optimum.sums.bounds.site_costs import SiteCosts
from coreset_bench.optimum.sums.costs import fixed_costs
from coreset_bench.primitives.rounding import rounding
from coreset_bench.primitives.sampling import largest
from coreset_bench.primitives.sensitivity import sensitivity_sample
from coreset_bench.primitives.work import pass_steps

POOL_PER_CENTER = 30  # In the plane, and four times as many beyond it.
COPIES = 2  # More than any solution uses, so that the multipliers level all the peaks.
SEARCH_STEPS, SEARCH_STEPS_PER_ROW = 3e8, 4e4
QUICK_ROWS = 200
CLOSE_GAP = 1e-6


def box_bound(incumbent: Incumbent, rng: np.random.Generator, enough: float = 0.0) -> Task:
    """Cool the ascent until its step size is far below the gap, and warm it again while that pays.

    It stops at the relative gap `enough`.
    """
    problem, k = incumbent.problem, incumbent.problem.k
    yield 3 * pass_steps(problem)
    points = np.ascontiguousarray(problem.points, np.float64)
    linf, error = problem.space.is_cubic, rounding(problem.n + 64)
    peaks = PeakSearch(points, problem.masses, linf, power(problem), error)
    size = 100 + min(POOL_PER_CENTER * 4 ** (problem.d > 2) * k, problem.n + 4 * k)
    drawn = sensitivity_sample(problem, size, rng, incumbent.centers)[0]
    pool = np.unique(np.vstack([incumbent.centers, points[drawn]]), axis=0)
    visit_steps, coarsest, last_gap = 4 + 2 * problem.d + 2**problem.d, 0.0, 1.0
    search_steps = max(SEARCH_STEPS, SEARCH_STEPS_PER_ROW * problem.n)
    ceilings, guessed = fixed_costs(problem), np.inf
    while incumbent.gap > enough:
        if incumbent.upper < guessed / 2:
            node = Subproblem.root(problem, incumbent.centers, len(pool), ceilings)
            guessed = incumbent.upper
        candidates, step_size = SiteCosts(problem, pool), node.step_size
        yield from candidates.store()
        yield from candidates.index(rng)
        node.allowed = np.arange(len(pool))
        multipliers = yield from ascend(node, candidates, rng, COPIES)
        profits = yield from candidates.profits(multipliers.values, node.allowed)
        level = float(profits.max())
        # A search that runs out proves nothing, so on many rows it is no finer than the gap needs.
        needed = min(incumbent.gap / 8, 4 * node.step_size) * (search_steps > SEARCH_STEPS)
        tolerance = max(node.step_size, coarsest, needed)
        allowance = min(search_steps, incumbent.budget.affordable_steps) / visit_steps
        sought = multipliers.values, level * (1 - 2 * tolerance), tolerance, allowance
        steps = allowance * visit_steps * (problem.n > QUICK_ROWS)
        most, places, heights, visits = interruptibly(steps, partial(peaks.search, *sought))
        argument = Argument("boxes", {"multipliers": multipliers.values, "ceiling": most})
        incumbent.prove(multipliers.bound(k * most), "lagrangian, boxes", argument)
        yield visits * visit_steps
        if incumbent.gap < CLOSE_GAP and visits * visit_steps > search_steps / 10:
            return  # Along a ridge of equal profits, each further digit takes ten times the boxes.
        if visits > allowance:
            coarsest = min(2 * tolerance, 0.25)
        elif most > level * (1 + 10 * tolerance):
            node.step_size = 0.9 * step_size  # The pool lags, so the multipliers must stay free.
        yield from round_off(incumbent, node, candidates)
        kept = np.union1d(largest(profits, size), np.flatnonzero(node.openings))
        fresh = [*largest(heights, size // 8), *rng.permutation(len(places))[: size // 4]]
        pool = np.unique(np.vstack([pool[kept], places[fresh], incumbent.centers]), axis=0)
        if node.step_size < min(incumbent.gap / 100, LAST_STEP_SIZE):
            if incumbent.gap > 0.9 * last_gap:
                return
            node.step_size, last_gap = min(10 * incumbent.gap, FIRST_STEP_SIZE), incumbent.gap
