"""A bound for many rows: split them at random, and let every part have k centres of its own.

The best centres for all the rows cost each part at least that part's own optimum, so
OPT ≥ Σ OPT(part); Croella, Piccialli and Sudoso (2025) use the same sum. Each part's optimum is
bounded as in lagrangian.py, with its own rows as the candidates, and so divided by
`relaxation_factor`: 2 in k-means. A part that has not yet been reached counts as 0.
"""

from dataclasses import replace

import numpy as np

from coreset_bench.model import Indices
from coreset_bench.optimum.incumbent import Incumbent
from coreset_bench.optimum.scheduler import Method, Task
from coreset_bench.optimum.sums.bounds import line, one_center
from coreset_bench.optimum.sums.bounds.ascent import Subproblem
from coreset_bench.optimum.sums.bounds.lagrangian import epoch, is_small, relaxation_factor
from coreset_bench.optimum.sums.bounds.multipliers import droppable_weight
from coreset_bench.optimum.sums.bounds.site_costs import SiteCosts
from coreset_bench.optimum.sums.bounds.trail import Trail, relaxed
from coreset_bench.optimum.sums.costs import edge_loss, fixed_costs
from coreset_bench.primitives.rounding import rounding
from coreset_bench.primitives.sampling import shuffled_rows
from coreset_bench.primitives.work import pass_steps, table_steps

MIN_PART_ROWS = 256
PART_ROWS_PER_CENTER = 10
MAX_PART_ROWS = 8192
AMPLE_TABLES = 20  # The dual on all pairs of rows is sure to prove something in this much work.
FALLBACK_SHARE = 0.12


def has_formula(incumbent: Incumbent) -> bool:
    return one_center.applies(incumbent) or line.applies(incumbent)


def applies(incumbent: Incumbent) -> bool:
    """Few rows have better proofs, so there parts only keep the bound above 0 if time is short."""
    problem, steps = incumbent.problem, incumbent.budget.affordable_steps
    ample = is_small(problem) and steps > AMPLE_TABLES * table_steps(problem, problem.n)
    return relaxation_factor(problem) < np.inf and not (ample or has_formula(incumbent))


def seek(incumbent: Incumbent, rng: np.random.Generator) -> Task:
    allowance = np.inf
    if is_small(incumbent.problem):
        allowance = FALLBACK_SHARE * incumbent.budget.affordable_steps
    for steps in parts_bound(incumbent, rng):
        if (allowance := allowance - steps) < 0 and incumbent.lower > 0:
            return
        yield steps


def parts_bound(incumbent: Incumbent, rng: np.random.Generator) -> Task:
    """Small parts first, then larger ones, which lose less. It bounds the free optimum.

    With outliers, a row may instead pay a toll for each unit of weight. That is refunded on all
    the weight that may be dropped, so no part needs to know its share of it.
    """
    problem = incumbent.problem
    factor = relaxation_factor(problem)
    size = min(max(MIN_PART_ROWS, PART_ROWS_PER_CENTER * problem.k), MAX_PART_ROWS)
    epochs, whole = 1, replace(problem, gamma=1.0)
    while problem.k < size <= min(MAX_PART_ROWS, problem.n / 2):
        yield pass_steps(problem) + 30 * problem.n
        toll, total = np.inf, 0.0
        if problem.outliers.weight:
            toll = edge_loss(problem, problem.nearest(incumbent.centers)[0])
            total = -toll * droppable_weight(problem)
        refund, order, count = -total, shuffled_rows(problem, rng), problem.n // size
        trails: list[tuple[Indices, Trail]] = []
        for index in range(count):
            part = whole.subset(rows := np.sort(order[index::count]))
            ceilings = np.minimum(factor * fixed_costs(part), toll * part.weights)
            node = Subproblem.root(part, incumbent.centers, part.n, ceilings)
            candidates = SiteCosts(part, np.asarray(part.points, np.float64))
            yield from candidates.store()
            for _ in range(epochs):
                yield from epoch(node, candidates, rng)
            total += node.bound
            trails.append((rows, node.trail))
            proven = total - rounding(count) * (abs(total) + 2 * refund)
            incumbent.prove(proven / factor, "parts", relaxed(problem, trails))
            expected = ((total + refund) * count / (index + 1) - refund) / factor
            if index >= 10 and incumbent.lower > 1.3 * expected and incumbent.gap < 0.5:
                return  # Parts cannot catch up with the bound that there is.
        size, epochs = 4 * size, epochs + 1


BOUND = Method(applies, seek)
