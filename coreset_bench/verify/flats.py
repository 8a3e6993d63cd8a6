"""Squared distances to a flat: no flat costs less than the rows' least singular values, squared.

That is the theorem of Eckart and Young. k-means' c centres lie in a flat of c − 1 dimensions.
"""

import numpy as np

from coreset_bench.verify.problem import Problem
from coreset_bench.verify.reader import Certificate, Floats, require
from coreset_bench.verify.spaces import EUCLIDEAN, FLATS, HYPERPLANE, REGRESSION, SUBSPACE, rounding

MAX_COLUMNS = 4096


def bound(problem: Problem, file: Certificate, claim: float) -> float:
    space, d, centers = problem.space, problem.d, problem.k + len(problem.fixed)
    fits = space is EUCLIDEAN or (space in FLATS and centers == 1)
    require(
        fits and problem.objective.power == 2 and not problem.outliers and d <= MAX_COLUMNS,
        "its problem is not one of least squares",
    )
    width = problem.fixed.shape[1]
    is_affine = space is not SUBSPACE and (space is not REGRESSION or width == d)
    factor, moved = _factor(problem, is_affine)
    if space is REGRESSION:
        return _least_squares(factor, moved)
    dimensions = {HYPERPLANE: d - 1, SUBSPACE: width // d}.get(space, centers - 1)
    # Past its first row and column, an affine factor is that of the rows less their mean.
    values = np.linalg.svd(factor[is_affine:, is_affine:], compute_uv=False)
    root = np.hypot.reduce(values[dimensions:], initial=0)
    return float(
        max(root - 2 * moved * np.hypot.reduce(np.abs(factor[:, is_affine:]).ravel()), 0) ** 2
    )


def _factor(problem: Problem, is_affine: bool) -> tuple[Floats, float]:
    """R of the rows' QR. It is exact for columns that each moved by at most the share given.

    An affine flat's rows are (1, p − about the mean). Small blocks keep the rounding small.
    """
    table = np.asarray(problem.points, float)
    if is_affine:
        table = np.column_stack(
            [np.ones(problem.n), table - problem.masses / problem.masses.sum() @ table]
        )
    table, width, moved = table * np.sqrt(problem.masses)[:, None], table.shape[1], 0.0
    block = max(128, 4 * width)
    while not moved or len(table) > width:
        blocks = np.pad(table, ((0, -len(table) % block), (0, 0))).reshape(-1, block, width)
        table, moved = (
            np.vstack(list(np.linalg.qr(blocks, mode="r"))),
            moved + width * rounding(block),
        )
    return table, moved


def _least_squares(factor: Floats, moved: float) -> float:
    """With columns of length 1, let the best model θ on R have the residual ρ, and let σ be the
    features' least singular value. A model that is t from θ has a residual of at least √(ρ² + σ²t²)
    there. Moving the columns by η changes that by at most η(‖θ‖₁ + 1 + t√d).
    """
    lengths = np.hypot.reduce(np.abs(factor), axis=0)
    if not lengths[-1]:
        return 0.0
    features, response = np.hsplit(factor[:, lengths > 0] / lengths[lengths > 0], [-1])
    left, values, axes = np.linalg.svd(features)
    if (spread := moved * np.sqrt(len(lengths))) >= (least := values.min(initial=np.inf)):
        return 0.0
    along, across = np.split(left.T @ response[:, 0], [len(values)])
    root = np.linalg.norm(across) * np.sqrt(1 - (spread / least) ** 2)
    return (
        float(max(root - moved * (np.abs(along / values @ axes).sum() + 1), 0) * lengths[-1]) ** 2
    )
