"""Points against hyperplanes: a space whose centres are not points."""

import math
from collections.abc import Sequence

import numpy as np

from coreset_bench.errors import InputError
from coreset_bench.model import Centers, Family, Floats, Points, Problem, Space
from coreset_bench.primitives.blas import one_blas_thread
from coreset_bench.primitives.lloyd import mean
from coreset_bench_plugins.objectives import SUM_SQUARES
from coreset_bench_plugins.spaces.square_errors import exact_error
from coreset_bench_plugins.spaces.squares import Rows, need_squares


def hyperplane_distance(points: Floats, plane: Floats) -> Floats:
    """Euclidean distance to the hyperplane normal · x = offset, given as (normal…, offset)."""
    length = math.hypot(*plane[:-1])
    # einsum, unlike BLAS, gives the same bits at any thread count.
    return np.asarray(np.abs(np.einsum("ij,j->i", points, plane[:-1]) - plane[-1]) / length)


def rows_of(problem: Problem) -> Rows:
    need_squares(problem, "hyperplane")
    return Rows(problem, mean(problem)[0])


def best_hyperplane(problem: Problem) -> Centers:
    """It passes through the mean, across the direction of least scatter.

    Past its first row and column, the factor is that of the rows less their true mean. For a unit
    normal, the cost is at least the square of its least singular value.
    """
    rows = rows_of(problem)
    with one_blas_thread():
        factor, moved = rows.factor()
        _, lengths, axes = np.linalg.svd(factor[1:, 1:])
    normal = axes[-1] * np.sign(axes[-1, np.abs(axes[-1]).argmax()])
    plane = np.append(normal, (normal * rows.origin).sum())
    reach = lengths[-1] - 2 * moved * np.hypot.reduce(factor[:, 1:].ravel())
    reach -= rows.cancellation(factor, normal)
    return Centers(plane[None], lower_bound=max(float(reach), 0.0) ** 2, proof="spectral")


def _error(data: Problem, summary: Problem) -> float:
    """The vectors (−offset, normal) come as near as one likes to every direction."""
    return exact_error(rows_of(data), summary)


def _sensitivities(problem: Problem) -> Floats:
    return rows_of(problem).leverage()


def check_planes(planes: Points) -> None:
    if not planes[:, :-1].any(axis=1).all():
        raise InputError("a hyperplane's normal is all zeros")


def _width(d: int) -> int:
    return d + 1


def _names(columns: Sequence[str]) -> list[str]:
    return [*(f"normal {name}" for name in columns), "offset"]


_PLANES = Family(
    width=_width,
    fit=best_hyperplane,
    check=check_planes,
    names=_names,
    objective=SUM_SQUARES.name,
    error=_error,
    sensitivities=_sensitivities,
)
HYPERPLANE = Space(
    "hyperplane", hyperplane_distance, shape="hyperplane", family=_PLANES, drawing="line"
)
