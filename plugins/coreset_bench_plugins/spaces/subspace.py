"""Points against the linear subspaces of j dimensions: principal components, not centred."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from coreset_bench.errors import InputError
from coreset_bench.model import Centers, Count, Family, Floats, Points, Problem, Space
from coreset_bench.primitives.blas import one_blas_thread
from coreset_bench_plugins.objectives import SUM_SQUARES
from coreset_bench_plugins.spaces.square_errors import exact_error
from coreset_bench_plugins.spaces.squares import Rows, column_lengths, need_squares


def subspace(j: Count = 1) -> Space:
    """Euclidean distance to a subspace through the origin, given as j vectors end to end."""
    family = Family(
        width=partial(_width, j),
        fit=partial(_fit, j),
        check=partial(_check_bases, j),
        names=partial(_names, j),
        objective=SUM_SQUARES.name,
        error=partial(_error, j),
        sensitivities=partial(_sensitivities, j),
    )
    return Space(
        "subspace",
        _distance,
        shape="subspace",
        check=partial(_check_points, j),
        configure=subspace,
        family=family,
    )


def _distance(points: Floats, center: Floats) -> Floats:
    basis = np.linalg.qr(center.reshape(-1, points.shape[1]).T).Q
    # einsum, unlike BLAS, gives the same bits at any thread count.
    offsets = points - np.einsum("ik,jk->ij", np.einsum("ij,jk->ik", points, basis), basis)
    return np.asarray(np.sqrt(np.einsum("ij,ij->i", offsets, offsets)))


def _fit(j: int, problem: Problem) -> Centers:
    """The j leading singular vectors. No subspace costs less than the squares of the other values.

    That is Eckart and Young's theorem. The root of that sum moves by no more than the rows do.
    """
    need_squares(problem, "subspace")
    with one_blas_thread():
        factor, moved = Rows(problem).factor()
        _, lengths, axes = np.linalg.svd(factor)
    reach = np.hypot.reduce(lengths[j:], initial=0.0) - moved * np.hypot.reduce(lengths)
    basis = axes[:j] * np.sign(axes[np.arange(j), np.abs(axes[:j]).argmax(axis=1), None])
    return Centers(basis.reshape(1, -1), lower_bound=max(float(reach), 0.0) ** 2, proof="spectral")


def _error(j: int, data: Problem, summary: Problem) -> float:
    need_squares(data, "subspace")
    return exact_error(Rows(data), summary, data.d - j)


def _sensitivities(j: int, problem: Problem) -> Floats:
    need_squares(problem, "subspace")
    return Rows(problem).leverage(j)


def _check_points(j: int, points: Points) -> None:
    if (d := points.shape[1]) <= j:
        raise InputError(f"subspace: j must be below the points' {d:,} dimensions, not {j:,}")


def _check_bases(j: int, centers: Points) -> None:
    for center in np.asarray(centers, np.float64):
        vectors = center.reshape(j, -1).T
        if np.linalg.matrix_rank(vectors / column_lengths(vectors)) < j:
            raise InputError(f"a subspace's vectors do not span {j:,} dimensions")


def _width(j: int, d: int) -> int:
    return j * d


def _names(j: int, columns: Sequence[str]) -> list[str]:
    return [f"vector {at + 1} {name}" for at in range(j) for name in columns]


SUBSPACE = subspace()
