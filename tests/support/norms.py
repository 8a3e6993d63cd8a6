"""The numpy definition of each compiled distance, and point sets that stress a search."""

import numpy as np
from numpy.testing import assert_array_equal

from coreset_bench.kernels import Kernel, native
from coreset_bench.kernels.plain import joined

NORMS = ("linf", "euclidean", "l1", "cosine")
KINDS = ("normal", "clustered", "lattice", "duplicates", "sorted", "shifted", "heavy")
LAYOUTS = (
    lambda points: points,
    lambda points: points,
    np.asfortranarray,
    lambda points: np.repeat(points, 2, axis=0)[::2],
    lambda points: np.repeat(points, 2, axis=1)[:, ::2],
    lambda points: points[::-1, ::-1].copy()[::-1, ::-1],
)


def in_each_build(request, monkeypatch):
    """A fixture's body."""
    monkeypatch.setattr(native, "single", native.load(request.param, "float32"))
    monkeypatch.setattr(native, "double", native.load(request.param, "float64"))


def assert_same(found, expected):
    for ours, theirs in zip(found, expected, strict=True):
        assert_array_equal(ours, theirs, strict=True)


def reaches(norm, points, centers):
    """Distances, or for the last two their squares, axis by axis, in the arrays' own precision."""
    precision = np.result_type(points, centers, np.float32)
    points, centers = points.astype(precision), centers.astype(precision)
    if norm == "cosine":
        points, centers = (
            each * (1 / np.sqrt((each * each).cumsum(axis=1)[:, -1:])) for each in (points, centers)
        )
    table = np.zeros((len(points), len(centers)), precision)
    for axis in range(points.shape[1]):
        offsets = abs(points[:, axis, None] - centers[:, axis])
        if norm == "linf":
            np.maximum(table, offsets, out=table)
        else:
            table += offsets if norm == "l1" else offsets * offsets
    return table


def distances(norm, reach):
    return np.sqrt(reach) if norm == "euclidean" else reach / 2 if norm == "cosine" else reach


class Definition(Kernel):
    def __init__(self, norm):
        self.norm = norm

    def nearest(self, points, centers):
        table = reaches(self.norm, points, centers)
        return distances(self.norm, table.min(axis=1)), table.argmin(axis=1)


def make_points(kind, n, d, rng):
    normal = rng.normal(size=(n, d))
    match kind:
        case "clustered":
            return normal + 50 * rng.normal(size=(7, d))[rng.integers(7, size=n)]
        case "lattice":
            return rng.integers(-3, 4, size=(n, d)) * 0.1 + 0.05
        case "duplicates":
            return normal[rng.integers(min(n, 30), size=n)]
        case "sorted":
            return normal[np.argsort(normal[:, 0])]
        case "shifted":
            return normal + 1e5
        case "heavy":
            return normal * np.exp(4 * rng.normal(size=(n, 1)))
    return normal


def farthest_first(kernel, points, count, start, scales=None):
    return joined(kernel.traverse(points, count, start, scales))
