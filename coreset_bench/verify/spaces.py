"""The distances. Each is a table of rows against centres."""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist

from coreset_bench.verify.lookups import Paths, columns
from coreset_bench.verify.reader import Floats, require

EARTH_KM = 6371.0088
SHORTEST = 1e-159  # The square of a shorter distance loses its digits.


def rounding(terms: float) -> float:
    """A limit on the relative error of a sum of so many terms ≥ 0, each itself rounded."""
    return (terms + 16) * math.ulp(1.0)


class Space(NamedTuple):
    name: str
    table: Callable[[Floats, Floats], Floats]
    metric: bool = True
    noise: float = 0.0
    """A limit on the error that a distance has however short it is."""

    @property
    def paths(self) -> Paths | None:
        return self.table if isinstance(self.table, Paths) else None

    @property
    def is_lookup(self) -> bool:
        return self is MATRIX or self.paths is not None

    def at_least(self, points: Floats, centers: Floats) -> Floats:
        table = self.table(np.asarray(points, float), np.asarray(centers, float))
        table *= 1 - rounding(points.shape[1])
        table -= self.noise
        return table.clip(0, out=table)

    def at_most(self, points: Floats, centers: Floats) -> Floats:
        table = self.table(np.asarray(points, float), np.asarray(centers, float))
        return table * (1 + rounding(points.shape[1])) + self.noise


def unit_vectors(places: Floats) -> Floats:
    """Of (latitude, longitude) in degrees."""
    north, east = np.radians(np.fmod(places, 360.0, dtype=float)).T
    return np.column_stack(
        [np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)]
    )


def _arcs(points: Floats, centers: Floats) -> Floats:
    ours, theirs = unit_vectors(points), unit_vectors(centers)
    return np.asarray(2 * EARTH_KM * np.arctan2(cdist(ours, theirs), cdist(ours, -theirs)))


def directions(points: Floats) -> Floats:
    rows = np.asarray(points, float)
    lengths = np.sqrt(np.square(rows).sum(axis=1, keepdims=True))
    require((lengths > 1e-145).all(), "a row or a centre has no direction")
    return np.asarray(rows / lengths)


def _cosines(points: Floats, centers: Floats) -> Floats:
    """1 − cos, as half the squared chord, which keeps the digits of a small angle."""
    return np.asarray(cdist(directions(points), directions(centers), "sqeuclidean") / 2)


def _linear(points: Floats, factors: Floats, constants: Floats) -> Floats:
    """At least |points · factors + constants|. The terms may cancel, so it takes more digits."""
    rows, factors = points.astype(np.longdouble), factors.astype(np.longdouble).T
    error = (points.shape[1] + 4) * np.finfo(np.longdouble).eps
    sizes = np.abs(points) @ np.abs(factors).astype(float) + np.abs(constants)
    return np.asarray(np.abs(rows @ factors + constants) + error * sizes, float)


def _to_hyperplane(points: Floats, planes: Floats) -> Floats:
    planes = planes / np.hypot.reduce(np.abs(planes[:, :-1], dtype=np.longdouble), axis=1)[:, None]
    return _linear(points, planes[:, :-1], -planes[:, -1])


def _residuals(points: Floats, models: Floats) -> Floats:
    slopes, intercepts = np.hsplit(models, [points.shape[1] - 1])
    return _linear(points, np.column_stack([slopes, -np.ones(len(models))]), intercepts.sum(axis=1))


def _to_subspace(points: Floats, centers: Floats) -> Floats:
    vectors = centers.reshape(len(centers), -1, points.shape[1]).mT
    bases, lengths, _ = np.linalg.svd(vectors, full_matrices=False)
    require((lengths[:, -1] > 1e-6 * lengths[:, 0]).all(), "its subspace's vectors are dependent")
    found = np.linalg.norm(points - points @ bases @ bases.mT, axis=2).T
    return np.asarray(found + rounding(points.shape[1]) * np.linalg.norm(points, axis=1)[:, None])


EUCLIDEAN = Space("euclidean", cdist, noise=SHORTEST)
LINF = Space("linf", partial(cdist, metric="chebyshev"))
L1 = Space("l1", partial(cdist, metric="cityblock"))
COSINE = Space("cosine", _cosines, metric=False, noise=2 * rounding(100_000))
SPHERE = Space("sphere", _arcs, noise=EARTH_KM * rounding(4))
HYPERPLANE = Space("hyperplane", _to_hyperplane, metric=False)
SUBSPACE = Space("subspace", _to_subspace, metric=False)
REGRESSION = Space("regression", _residuals, metric=False)
NORMS, FLATS = (EUCLIDEAN, LINF), (HYPERPLANE, SUBSPACE, REGRESSION)
MATRIX = Space("matrix", columns, metric=False)
SPACES = {space.name: space for space in (*NORMS, L1, COSINE, SPHERE, MATRIX, *FLATS)}
GRAPHS = "graph", "digraph"


def on_edges(name: str, edges: csr_array) -> Space:
    return Space(name, Paths(edges, name == GRAPHS[1]), metric=False)


def is_center_width(space: Space, d: int, width: int) -> bool:
    widths = {HYPERPLANE: [d + 1], SUBSPACE: range(d, d * d, d), REGRESSION: [d - 1, d]}
    if space.is_lookup:
        return width == 1
    if not space.metric and space not in SPACES.values():  # A plugin's centres need not be points.
        return True
    return width in widths.get(space, [d]) and (space is not SPHERE or d == 2)
