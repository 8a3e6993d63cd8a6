"""Rows against linear models: least squares, with the last column as the response."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from coreset_bench.errors import InputError
from coreset_bench.model import Centers, Family, Floats, Points, Problem, Space
from coreset_bench.primitives.blas import one_blas_thread
from coreset_bench.primitives.lloyd import mean
from coreset_bench_plugins.objectives import SUM_SQUARES
from coreset_bench_plugins.spaces.square_errors import exact_error
from coreset_bench_plugins.spaces.squares import NOISE, Rows, column_lengths, need_squares


def regression(intercept: bool = False) -> Space:
    """The residual of the last column, from coefficients for the others and then any intercept."""
    family = Family(
        width=partial(_width, intercept),
        fit=_fit,
        names=partial(_names, intercept),
        objective=SUM_SQUARES.name,
        error=_error,
        sensitivities=_sensitivities,
    )
    check = None if intercept else _check_points
    return Space(
        "regression",
        _residuals,
        shape="regression",
        check=check,
        configure=regression,
        family=family,
    )


def _residuals(points: Floats, model: Floats) -> Floats:
    features = points.shape[1] - 1
    # einsum, unlike BLAS, gives the same bits at any thread count.
    fitted = np.einsum("ij,j->i", points[:, :-1], model[:features]) + model[features:].sum()
    return np.asarray(np.abs(points[:, -1] - fitted))


def rows_of(problem: Problem) -> Rows:
    need_squares(problem, "regression")
    has_intercept = problem.space.center_width(problem.d) == problem.d
    return Rows(problem, mean(problem)[0] if has_intercept else None)


def _fit(problem: Problem) -> Centers:
    """With columns of length 1, let the best model θ have the residual ρ on the factor R.

    One that is t from θ has a residual of at least √(ρ² + σ²t²) there, for the least singular value
    σ of the features. R is that of columns moved by η, which changes that by at most
    η(‖θ‖₁ + 1 + t√d). So every residual is at least ρ·√(1 − dη²/σ²) − η(‖θ‖₁ + 1).
    """
    rows = rows_of(problem)
    with one_blas_thread():
        factor, moved = rows.factor()
        units = column_lengths(factor)
        features, response = np.hsplit(factor / units, [-1])
        left, lengths, axes = np.linalg.svd(features)
        rank = np.count_nonzero(lengths > NOISE * math.sqrt(rows.width))
        along, whiten = left.T @ response[:, 0], axes[:rank].T / lengths[:rank]
        scaled, residual = whiten @ along[:rank], float(np.hypot.reduce(along[rank:]))
        dependent = rank < features.any(axis=0).sum()
        if dependent and not _is_rounding(rows, axes[rank:].T, whiten, units[:-1, None]):
            residual = 0.0
    stretch = moved**2 * rows.width / lengths[:rank].min(initial=np.inf) ** 2
    reach = residual * math.sqrt(max(1 - stretch, 0)) - moved * (np.abs(scaled).sum() + 1)
    reach *= units[-1]
    model = scaled * (units[-1] / units[:-1])
    if (origin := rows.origin) is not None:
        reach -= rows.cancellation(factor, np.append(model[1:], 1))
        model = np.append(model[1:], model[0] + origin[-1] - model[1:] @ origin[:-1])
    if reach <= 0:
        return Centers(model[None])
    proof = "least squares" + ", to the numerical rank" * bool(dependent)
    return Centers(model[None], lower_bound=float(reach) ** 2, proof=proof)


def _is_rounding(rows: Rows, null: Floats, whiten: Floats, units: Floats) -> bool:
    """Whether these mixes of the features vanish in every row, to the rounding of their terms.

    Then no model can use them. The factor alone would hide a small column, or a light row.
    """
    whiten, null = whiten / units, null / units
    null -= whiten @ sum(rows.by_parts(lambda z: (z[:, :-1] @ whiten).T @ (z[:, :-1] @ null)))
    null[np.abs(null * units) < NOISE] = 0
    limit = np.abs(null) * (rows.width + 2) * math.ulp(1.0)
    return all(rows.by_parts(lambda z: (abs(z[:, :-1] @ null) <= abs(z[:, :-1]) @ limit).all()))


def _error(data: Problem, summary: Problem) -> float:
    """The vectors (θ, −1) come as near as one likes to every direction."""
    return exact_error(rows_of(data), summary)


def _sensitivities(problem: Problem) -> Floats:
    return rows_of(problem).leverage()


def _check_points(points: Points) -> None:
    if points.shape[1] < 2:
        raise InputError("regression needs a column of features before the last, the response")


def _width(intercept: bool, d: int) -> int:
    return d - 1 + intercept


def _names(intercept: bool, columns: Sequence[str]) -> list[str]:
    return [*columns[:-1], *["intercept"] * intercept]


REGRESSION = regression()
