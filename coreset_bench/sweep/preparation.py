"""What a config asks to have done to a data set before any trial."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from coreset_bench.errors import InputError
from coreset_bench.kernels.spill import spilled
from coreset_bench.model import Count, Floats, Indices, Points, PointSet, Space, chunks
from coreset_bench.model.inputs import as_points, as_weights
from coreset_bench.model.parameters import fill, parameters_of
from coreset_bench.model.problem import as_centers, checked_rows
from coreset_bench.primitives.blas import one_blas_thread

MAX_PCA_COLUMNS = 10_000


@dataclass(frozen=True)
class Preparation:
    """The steps apply in this order."""

    subsample: Count | None = None
    standardize: bool = False
    pca: Count | None = None

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> "Preparation":
        return cls(**fill("a data set", STEPS, given))

    @property
    def asked(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value}

    def applied(self, data: PointSet, space: Space) -> tuple[PointSet, Indices | None]:
        """With the rows that are kept, unless all are."""
        if not self.asked:
            return data, None
        points, rows = as_points(data.points), None
        weights = None if data.weights is None else as_weights(data.weights, len(points))
        if self.subsample and self.subsample < len(points):
            rows = np.sort(np.random.default_rng(0).choice(len(points), self.subsample, False))
            points, weights = points[rows], None if weights is None else weights[rows]
        data = replace(data, points=points, weights=weights)
        if (self.standardize or self.pca) and (space.lookup or space.axes):
            raise InputError(f"standardize and pca would spoil the distances of {space.name}")
        if self.pca and space.family:
            raise InputError(f"pca mixes the columns, which have their own roles in {space.name}")
        if self.standardize:
            data = _standardized(data, space)
        return _projected(data, space, self.pca) if self.pca else data, rows


STEPS = parameters_of(Preparation)


def _standardized(data: PointSet, space: Space) -> PointSet:
    """Each column gets the mean 0 and the variance 1. One that is constant becomes 0."""
    shares, mean = _moments(data, space)
    parts = chunks(*data.points.shape)
    variance = sum(np.einsum("i,ij->j", shares[at], (data.points[at] - mean) ** 2) for at in parts)
    deviations = np.where(variance, np.sqrt(variance), 1.0)
    return _mapped(data, space, lambda rows: (rows - mean) / deviations)


def _projected(data: PointSet, space: Space, count: int) -> PointSet:
    """On the leading principal axes, each pointing the way of its largest entry."""
    if not count <= (d := data.points.shape[1]) <= MAX_PCA_COLUMNS:
        raise InputError(
            f"pca: {count} needs from {count} to {MAX_PCA_COLUMNS:,} columns, not {d:,}"
        )
    shares, mean = _moments(data, space)
    with one_blas_thread():  # The bits go into the data's hash, so they must repeat.
        scaled = (
            (data.points[at] - mean) * shares[at, None] ** 0.5 for at in chunks(len(shares), d)
        )
        axes = np.linalg.eigh(sum(rows.T @ rows for rows in scaled))[1][:, ::-1][:, :count]
        axes = axes * np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(count)])
        found = _mapped(data, space, lambda rows: (rows - mean) @ axes)
    return replace(found, columns=tuple(f"PC{at + 1}" for at in range(count)))


def _moments(data: PointSet, space: Space) -> tuple[Floats, Floats]:
    """Each row's share of the weight, and their mean. A constant column's is exact."""
    points = checked_rows(data.points, replace(space, check=None))
    weights = np.ones(len(points)) if data.weights is None else data.weights
    weights = (weights > 0).astype(np.float64) if space.scaled else weights
    if not weights.any():
        raise InputError("every weight is 0; at least one must be above 0")
    shares, first = weights / weights.sum(), np.asarray(points[weights.argmax()], np.float64)
    offsets = (np.einsum("i,ij->j", shares[at], points[at] - first) for at in chunks(*points.shape))
    return np.asarray(shares, np.float64), first + sum(offsets)


def _mapped(data: PointSet, space: Space, change: Callable[[Points], Any]) -> PointSet:
    [points] = spilled([change(data.points[at])] for at in chunks(*data.points.shape))
    sites = None if data.sites is None else as_centers(data.sites, "sites", space, data.points)
    return replace(data, points=points, sites=None if sites is None else change(sites))
