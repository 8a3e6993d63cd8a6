"""The first answer for k-center: one farthest-first traversal of every row (Gonzalez, 1985).

In a metric, its first k + 1 picks are at least its cost r apart. Two share a centre, so OPT ≥ r/2.
"""

import numpy as np

from coreset_bench.model import Floats, Indices
from coreset_bench.optimum.incumbent import Incumbent
from coreset_bench.optimum.kcenter.arguments import traversed
from coreset_bench.primitives.sampling import (
    beyond,
    first_pick,
    proves_by_traversal,
    sharing_radii,
    traverse,
)
from coreset_bench.primitives.work import scan_steps


def lay_floor(
    incumbent: Incumbent, rng: np.random.Generator, radius: float | None = None
) -> tuple[Indices, Floats]:
    """Offer the first k picks. Return k + 1 of them, and how far each was.

    With a `radius`, it stops sooner if every row is that near.
    """
    problem, first = incumbent.problem, first_pick(incumbent.problem, rng)
    floor = 0.0 if radius is None else beyond(radius)
    batches, count, interrupted = [(np.empty(0, np.int64), np.empty(0))], 0, True
    try:
        for rows, radii in traverse(problem, min(problem.k + 1, problem.n), first, floor):
            batches.append((rows, radii))
            if len(rows) and (count := count + len(rows)) > 1:
                incumbent.announce(float(radii[-1]), count - 1)
        interrupted = False
    finally:  # After Ctrl-C, the picks so far are the answer.
        rows, radii = map(np.concatenate, zip(*batches, strict=True))
        offer_picks(incumbent, rows, radii, len(rows) - 1 if interrupted else problem.k)
    incumbent.budget.spend(scan_steps(problem.space, problem.n, problem.d, 1) * min(count, 64) / 3)
    return rows, radii


def offer_picks(incumbent: Incumbent, rows: Indices, radii: Floats, count: int) -> None:
    """Offer the first `count` picks. In a metric, the next one gives their cost and a bound."""
    problem, k = incumbent.problem, incumbent.problem.k
    # Fixed centres may leave nothing to pick, and an answer needs a centre.
    chosen = rows[:count] if count > 0 and len(rows) else [0]
    centers = np.asarray(problem.points[chosen], np.float64)
    known = proves_by_traversal(problem) and not problem.outliers.weight and 0 < count < len(rows)
    incumbent.offer(centers, float(radii[count]) if known else problem.cost(centers))
    if known and count == k:
        witness = rows[: k + 1]
        bound = float(sharing_radii(problem, witness, radii[: k + 1])[k])
        incumbent.prove(bound, "witness", traversed(problem, witness, bound), witness)
