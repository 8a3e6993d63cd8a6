"""A picture's worth of a point set, of a fixed size."""

from collections.abc import Sequence

import numpy as np

from coreset_bench.model import Floats, Indices, Points, chunks
from coreset_bench.results.kept import Preview

GRID = 128
SAMPLE = 3000


def make_preview(points: Points, scales: Floats | None, columns: Sequence[str]) -> Preview:
    """The first two coordinates of all points as counts on a grid, and a sample of them."""
    n = len(points)
    axes = points[:, 0], points[:, 1]
    (left, right), (low, high) = ranges = [(float(a.min()), float(a.max())) for a in axes]
    counts = np.zeros(GRID * GRID, np.int64)
    for part in chunks(n, 16):
        x, y = (_cells(axis[part], *ends) for axis, ends in zip(axes, ranges, strict=True))
        counts += np.bincount(x * GRID + y, minlength=GRID * GRID)
    rows = sample_rows(n)
    return Preview(
        tuple(columns[:2]) or ("x", "y"),
        counts.reshape(GRID, GRID),
        (left, right, low, high),
        np.asarray(points[rows, :2], np.float64),
        None if scales is None else np.asarray(scales[rows]),
    )


def sample_rows(n: int) -> Indices:
    return np.sort(np.random.default_rng(0).choice(n, min(n, SAMPLE), replace=False))


def _cells(values: Points, least: float, greatest: float) -> Indices:
    shares = (np.asarray(values, np.float64) - least) / (greatest - least or 1.0)
    return np.minimum(shares * GRID, GRID - 1).astype(np.int64)
