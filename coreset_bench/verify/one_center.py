"""One centre in a norm. The file gives a place c near the best."""

import numpy as np

from coreset_bench.verify.problem import Problem
from coreset_bench.verify.reader import Certificate, require
from coreset_bench.verify.spaces import EUCLIDEAN, NORMS, rounding


def bound(problem: Problem, file: Certificate, claim: float) -> float:
    """Let rows have forces f, and vectors g of dual norm at most f that add up to 0. Then any y has
    Σ f‖p − y‖ ≥ Σ g·(p − c). Under squares, d² ≥ 2rd − r² for the distance r to c gives the forces.
    """
    power, masses, is_plain = (
        problem.objective.power,
        problem.masses,
        not (problem.outliers or len(problem.fixed)),
    )
    require(
        problem.space in NORMS and problem.k == 1 and power in (1, 2) and is_plain,
        "its problem is not one for one centre",
    )
    center = file.places("center", problem.d)
    require(len(center) == 1, "center has the wrong shape")
    offsets = np.subtract(problem.points.T, center.T, order="C")  # numpy sums along rows pairwise.
    lengths = problem.space.table(offsets.T, 0 * center)[:, 0]
    cost, error = (masses * lengths**power).sum(), rounding(problem.d + 128)
    if problem.space is EUCLIDEAN and power == 2:
        # The cost at y is that at the mean, plus the mass times their squared distance.
        miss = np.linalg.norm((offsets * masses).sum(axis=1) / masses.sum()) + error * np.sqrt(
            cost / masses.sum()
        )
        away = max(lengths.min() * (1 - error) - miss, 0) * problem.on_points
        return float(cost * (1 - 4 * error) + masses.sum() * (away**2 - miss**2))
    forces, dual, directions = masses * (2 * lengths) ** (power - 1), 2, offsets
    if problem.space is not EUCLIDEAN:  # Axes nearly as long as the longest share the direction.
        past = np.abs(offsets) - (1 - file.floats("blend", low=0, high=1)) * lengths
        dual, directions = 1, np.copysign(np.maximum(past, 0), offsets)
    norms = np.linalg.norm(directions, dual, axis=0)
    vectors = directions / np.where(norms > 0, norms, np.inf)
    pull, resting = (vectors * forces).sum(axis=1), forces[norms == 0].sum()
    # Their sum is taken from the rows at c as far as they can bear it, and then from all alike.
    vectors[:, norms == 0] = -pull[:, None] / (max(np.linalg.norm(pull, dual), resting) or 1)
    vectors -= (vectors * forces).sum(axis=1, keepdims=True) / (forces.sum() or 1)
    along = ((vectors * offsets).sum(axis=0) * forces).sum()
    along /= max(np.linalg.norm(vectors, dual, axis=0).max(), 1)
    return float(along - (power - 1) * cost - 8 * error * cost)
