"""Farthest-first traversal (Gonzalez, 1985), plain or weighted."""

import numpy as np

from coreset_bench.model import Algorithm, Centers, Claims, Needs, Problem
from coreset_bench.primitives.sampling import farthest_first, farthest_first_factor, first_pick
from coreset_bench_plugins.algorithms.sizes import Factor, center_count


def gonzalez(problem: Problem, rng: np.random.Generator, *, beta: Factor = 1.0) -> Centers:
    """Farthest-first: each of β·k centres is the point farthest from those before it.

    It starts from the fixed centres, else from the row of largest scale, else from a random row.
    The first k + 1 picks are a witness: in any solution two of them share a centre, or one is
    left to a fixed centre.
    """
    count, k = center_count(problem, beta), problem.k
    first = first_pick(problem, rng)
    provable = is_provable(problem)
    rows, radii = farthest_first(problem, min(max(count, k + provable), problem.n), first)
    # Fixed centres may leave nothing to pick, and an answer needs a centre.
    centers = problem.points[rows[:count] if len(rows) else [first]]
    if not provable or len(rows) <= k:
        return Centers(centers)
    witness = rows[: k + 1]
    bound = float(radii[k]) / farthest_first_factor(problem.scales[witness])
    return Centers(centers, lower_bound=bound, witness=witness, proof="witness")


def claims(problem: Problem, *, beta: float) -> Claims:
    """α ≤ 2 for max in a metric at γ = 1; with scales, α ≤ min(3, 1 + largest / smallest)."""
    alpha = farthest_first_factor(problem.scales) if is_provable(problem) else None
    return Claims(alpha=alpha, beta=beta)


def is_provable(problem: Problem) -> bool:
    return not problem.objective.sums and problem.space.metric and problem.gamma == 1


GONZALEZ = Algorithm("gonzalez", gonzalez, Needs(fixed=True), claims, is_reference=True)
