"""Approximate searches in the Euclidean and cosine kernels, which only guide a method.

They speak of reaches: squared distances, between unit vectors under the cosine. Their results are
the same at any thread count and on any instruction set.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from coreset_bench.kernels import native
from coreset_bench.kernels.arrays import Floats, Indices, Points
from coreset_bench.kernels.norms import NormKernel


class BeyondFloat32(Exception):
    """The centres are too far apart for the approximate arithmetic."""


class Proposals(NamedTuple):
    targets: Indices
    reaches: Floats
    """To a row's own centre if that was judged, and otherwise to its target."""
    measured: float
    """The centres that the bytes did not rule out, for the average row."""


class Lists(NamedTuple):
    centers: NDArray[np.int32]
    """A line for each row, in no order. -1 fills it up."""
    reaches: NDArray[np.float32]
    limits: Floats
    """Lower than those given, where a line is full."""


def propose(
    kernel: NormKernel,
    points: Points,
    rows: Indices,
    centers: Points,
    labels: Indices | None = None,
    joining: Floats | None = None,
    leaving: Floats | None = None,
) -> Proposals:
    """For each of the rows, the centre of least reach times its `joining`.

    A row's own centre, in `labels`, is judged by its `leaving`, or never chosen if that is None.
    """
    targets, reaches = np.empty(len(rows), np.int64), np.empty(len(rows))
    rest = np.full(len(rows), -1) if labels is None else labels, joining, leaving, targets, reaches
    measured = _checked(native.double.propose(points, kernel.code, rows, centers, *rest))
    return Proposals(targets, reaches, measured / len(rows))


def list_near(
    kernel: NormKernel, points: Points, centers: Points, limits: Floats, most: int
) -> Lists:
    """For every row, the centres whose reach is under its limit, or the `most` nearest of them."""
    shape, rows = (len(points), most), np.arange(len(points))
    lists = Lists(np.full(shape, -1, np.int32), np.empty(shape, np.float32), limits.copy())
    _checked(native.double.list_near(points, kernel.code, rows, centers, lists.limits, *lists[:2]))
    return lists


def _checked(measured: float) -> float:
    if measured < 0:
        raise BeyondFloat32
    return measured
