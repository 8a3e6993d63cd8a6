"""A user's arrays, made into the arrays that problems hold."""

import numpy as np
from numpy.typing import ArrayLike

from coreset_bench.errors import InputError
from coreset_bench.kernels import Floats, Mask, Points
from coreset_bench.kernels.arrays import REALS

MAX_DIMENSIONS = 100_000
MAX_K = 1_000_000
MIN_MAGNITUDE = np.float64(1e-140)
MIN_WEIGHT, MAX_WEIGHT = 1e-50, 1e50  # Squares of their ratios, times a cost, stay in float64.
WEIGHT_RANGE = f"0, or from {MIN_WEIGHT:g} to {MAX_WEIGHT:g}"


def as_points(values: ArrayLike, what: str = "points", float16: bool = False) -> Points:
    """A read-only n × d view. float32 and float64 are not copied, nor `float16` if that is asked
    for. A flat list is a line."""
    if np.ma.is_masked(values):
        raise InputError(f"{what} has masked values; fill them or drop their rows")
    try:
        array = np.asarray(values)
        if array.dtype.kind not in "fiubO":
            raise TypeError(f"they are of type {array.dtype}")
        if array.dtype not in (REALS if float16 else REALS[:2]) or not array.flags.aligned:
            array = array.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"{what} must be a table of real numbers: {error}") from None
    if array.ndim not in (1, 2):
        raise InputError(f"{what} must be rows by columns, not of shape {array.shape}")
    points = array[:, None] if array.ndim == 1 else array.view()
    if len(points) == 0:
        raise InputError(f"{what} has no rows; at least 1 is needed")
    if not 1 <= points.shape[1] <= MAX_DIMENSIONS:
        raise InputError(f"{what} has {points.shape[1]} columns; 1 to {MAX_DIMENSIONS:,} can work")
    points.flags.writeable = False
    return points


def refuse_tiny(points: Points) -> None:
    """Every squared distance would be 0, and any centres would pass for optimal."""
    if (
        abs(points[0, 0]) < MIN_MAGNITUDE
        and np.abs(spot_rows(points)).max() < MIN_MAGNITUDE
        and 0 < max(points.max(), -points.min()) < MIN_MAGNITUDE
    ):
        raise InputError(f"every value is within ±{MIN_MAGNITUDE:g}, too small to square; rescale")


def spot_rows(table: Points) -> Points:
    """A few rows from all over."""
    return table[:: 1 + len(table) // 64]


def as_column(values: ArrayLike, n: int) -> Floats:
    """One float64 weight a row, whatever its value."""
    column = as_points(values, "weights")
    if column.shape != (n, 1):
        raise InputError(f"weights must be one number for each of {n} rows, not {np.shape(values)}")
    return np.ascontiguousarray(column[:, 0], np.float64)


def usable_weights(weights: Points) -> Mask:
    inside = (weights >= np.float64(MIN_WEIGHT)) & (weights <= np.float64(MAX_WEIGHT))
    return np.asarray(inside | (weights == 0))


def as_weights(values: ArrayLike, n: int) -> Floats:
    """A user's weights, one float64 a row."""
    weights = as_column(values, n)
    all_inside = weights.min() >= MIN_WEIGHT and weights.max() <= MAX_WEIGHT
    if not all_inside and not (usable := usable_weights(weights)).all():
        row = int(usable.argmin())
        raise InputError(
            f"weights: row {row} (counted from 0) is {weights[row]}; "
            f"a weight must be {WEIGHT_RANGE}"
        )
    return weights


def scaled_by(distances: Points, scales: Floats) -> Floats:
    """A scale of 0 brings even an infinite distance to 0."""
    return np.multiply(distances, scales, out=np.zeros(len(scales)), where=scales > 0)
