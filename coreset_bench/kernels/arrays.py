"""Array types, and the values that a kernel can compute with."""

from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from coreset_bench.errors import InputError
from coreset_bench.kernels import native
from coreset_bench.kernels.deadline import seconds_left

Points: TypeAlias = NDArray[np.floating[Any]]  # n × d, of any strides
Floats: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.int64]
Mask: TypeAlias = NDArray[np.bool_]

MAX_MAGNITUDE, MIN_LENGTH = native.double.max_magnitude, native.double.min_length
FLOAT64, FLOAT32, FLOAT16 = REALS = tuple(map(np.dtype, (np.float64, np.float32, np.float16)))
CHUNK_CELLS = 1 << 20


def place_numbers(places: Points) -> Indices:
    """A matrix's site or a graph's node is held as one float, which is its number."""
    return places[:, 0].astype(np.int64)


def chunks(rows: int, width: int = 1) -> Iterator[slice]:
    """Row ranges that keep a temporary of `width` columns small. A deadline ends them."""
    step = max(1, CHUNK_CELLS // max(width, 1))
    for start in range(0, rows, step):
        if start:
            seconds_left()
        yield slice(start, min(start + step, rows))


def as_real(array: Points) -> Points:
    """The array itself if the compiled passes can read it, and otherwise a float64 copy."""
    readable = array.dtype in REALS and array.flags.aligned
    return array if readable else array.astype(np.float64)


def check_values(points: Points, what: str = "points") -> None:
    """Refuse the first NaN, infinity or value beyond MAX_MAGNITUDE, by row and column."""
    cells = points.ravel("K")[:, None] if points.flags.forc else points
    if native.double.check(as_real(cells)):
        return
    for part in chunks(*points.shape):
        usable = np.abs(points[part]) <= np.float64(MAX_MAGNITUDE)
        if not usable.all():
            row, column = np.argwhere(~usable)[0]
            raise InputError(
                f"{what}: row {part.start + row}, column {column} (counted from 0) is "
                f"{points[part][row, column]}; values must be finite and within ±{MAX_MAGNITUDE:g}"
            )


def check_directions(points: Points, what: str = "") -> None:
    """Refuse the first row that is too short to point anywhere. The values must be usable."""
    if native.double.check(as_real(points), native.double.norms["cosine"]):
        return
    for part in chunks(*points.shape):
        lengths = np.linalg.norm(np.asarray(points[part], np.float64), axis=1)
        for row in np.flatnonzero(lengths <= MIN_LENGTH * (1 + 1e-9)):
            size = f"shorter than {MIN_LENGTH:g}" if points[part][row].any() else "all zeros"
            raise InputError(
                f"{what}row {part.start + row} (counted from 0) is {size}, so it has no "
                "direction and no cosine distance; drop it"
            )


def directions(points: Points) -> Floats:
    """The rows at length 1. A row of zeros gets the first axis."""
    vectors = np.array(points, np.float64, order="C")
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    vectors[lengths == 0, 0] = 1
    return np.divide(vectors, np.where(lengths, lengths, 1)[:, None], out=vectors)
