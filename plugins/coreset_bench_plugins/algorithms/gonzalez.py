"""Farthest-first traversal (Gonzalez, 1985), plain or weighted."""

import numpy as np

from coreset_bench.errors import Unfit
from coreset_bench.model import Algorithm, Centers, Claims, Needs, Problem
from coreset_bench.optimum import first_cover
from coreset_bench.primitives.sampling import (
    farthest_first,
    first_pick,
    proves_by_traversal,
    sharing_radii,
    traversal_factor,
)
from coreset_bench_plugins.algorithms.sizes import Factor, center_count


def gonzalez(problem: Problem, rng: np.random.Generator, *, beta: Factor = 1.0) -> Centers:
    """Farthest-first: each of β·k centres is the point farthest from those before it.

    It starts from the fixed centres, else from the row of largest scale, else from a random row.
    The first k + 1 picks are a witness: in any solution two of them share a centre, or one is
    left to a fixed centre. Given a radius instead of k, it picks until every row is that near.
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
    bound = float(sharing_radii(problem, witness, radii[: k + 1])[k])
    return Centers(centers, lower_bound=bound, witness=witness, proof="witness")


def cover(problem: Problem, rng: np.random.Generator, radius: float, beta: float) -> Centers:
    if beta != 1:
        raise Unfit("gonzalez takes a radius or beta, not both")
    return Centers.of(first_cover(problem, radius, rng))


def claims(problem: Problem, *, beta: float) -> Claims:
    """α ≤ 2 for max in a metric at γ = 1, and 4 in cosine. Scales raise it, to 3 or 9 at most."""
    return Claims(alpha=traversal_factor(problem) if is_provable(problem) else None, beta=beta)


def is_provable(problem: Problem) -> bool:
    return not problem.objective.sums and proves_by_traversal(problem) and problem.gamma == 1


NEEDS = Needs(fixed=True, float16=True)
GONZALEZ = Algorithm("gonzalez", gonzalez, NEEDS, claims, cover=cover, is_reference=True)
