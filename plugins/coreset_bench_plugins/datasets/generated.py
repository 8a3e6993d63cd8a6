"""Seeded generators."""

import math
from typing import Annotated, Literal, TypeAlias

import numpy as np

from coreset_bench.errors import InputError
from coreset_bench.model import Count, Dataset, Floats, Points, PointSet, Range, chunks

MAX_VALUES = 2_000_000_000

Seed: TypeAlias = Annotated[int, Range(0)]
Spread: TypeAlias = Annotated[float, Range(1, 1e12)]
Precision: TypeAlias = Literal["float64", "float32"]


def uniform(
    *,
    n: Count = 10_000,
    d: Count = 2,
    weight_spread: Spread = 1.0,
    dtype: Precision = "float64",
    seed: Seed = 0,
) -> PointSet:
    """Points spread evenly over the unit cube.

    Above 1, `weight_spread` adds weights, log-uniform between 1 and it.
    """
    rng = np.random.default_rng(seed)
    points = empty_points(n, d, dtype)
    for part in chunks(n, d):
        points[part] = rng.random(points[part].shape)
    return PointSet(points, _weights(n, weight_spread, rng))


def gaussian_mixture(
    *,
    n: Count = 10_000,
    d: Count = 2,
    clusters: Annotated[int, Range(1, 1e6)] = 10,
    outliers: Annotated[float, Range(0, 1)] = 0.001,
    weight_spread: Spread = 1.0,
    dtype: Precision = "float64",
    seed: Seed = 0,
) -> PointSet:
    """Gaussian clusters of uneven sizes and widths, with scattered outliers.

    The means lie in [0, 100]^d, the i-th cluster's share is ∝ 1/i, and deviations run from 0.5
    to 4. The share `outliers` of the rows is uniform over [−50, 150]^d, and has a label of its own.
    """
    rng = np.random.default_rng(seed)
    points = empty_points(n, d, dtype)
    means = rng.uniform(0, 100, empty_points(clusters, d, dtype).shape)
    widths = 0.5 * 8 ** rng.random((clusters, 1))
    shares = 1 / np.arange(1, clusters + 1)
    classes = np.empty(n, np.min_scalar_type(clusters))
    for part in chunks(n, d):
        classes[part] = labels = rng.choice(clusters, len(points[part]), p=shares / shares.sum())
        noise = rng.standard_normal(points[part].shape)
        points[part] = means.take(labels, axis=0) + widths.take(labels, axis=0) * noise
    strays = rng.choice(n, round(outliers * n), replace=False)
    points[strays], classes[strays] = rng.uniform(-50, 150, (len(strays), d)), clusters
    return PointSet(points, _weights(n, weight_spread, rng), labels=classes)


def planted_squares(
    *,
    n: Count = 10_000,
    d: Count = 2,
    squares: Count = 5,
    dtype: Precision = "float64",
    seed: Seed = 0,
) -> PointSet:
    """Separate squares of radius 1: in linf with k = `squares`, OPT is exactly 1.

    Each square holds its centre and two opposite corners. All those corners are at least 2
    apart, so a smaller square covers at most one, whether centres are free or among the points.
    """
    if n < 3 * squares:
        raise InputError(
            f"planted_squares: n must be at least 3 × squares = {3 * squares}, not {n}"
        )
    rng = np.random.default_rng(seed)
    points = empty_points(n, d, dtype)
    # Distinct cells of a lattice with room to spare; a few axes give enough cells.
    axes = min(d, 8)
    side = math.ceil((4 * squares) ** (1 / axes))
    cells = np.unravel_index(rng.choice(side**axes, squares, replace=False), (side,) * axes)
    middles = rng.integers(2, size=(squares, d)).astype(np.float64)
    middles[:, :axes] += 5 * np.column_stack(cells)
    for part in chunks(n, d):
        labels = rng.integers(squares, size=len(points[part]))
        points[part] = middles.take(labels, axis=0) + rng.uniform(-1, 1, points[part].shape)
    planted = np.vstack([middles, middles - 1, middles + 1])
    points[rng.choice(n, len(planted), replace=False)] = planted
    return PointSet(points)


def empty_points(n: int, d: int, dtype: Precision) -> Points:
    if n * d > MAX_VALUES:
        raise InputError(
            f"{n:,} × {d:,} is too large to generate; the limit is {MAX_VALUES:,} values"
        )
    return np.empty((n, d), dtype)


def _weights(n: int, spread: float, rng: np.random.Generator) -> Floats | None:
    return None if spread == 1 else spread ** rng.random(n)


UNIFORM = Dataset("uniform", uniform)
GAUSSIAN_MIXTURE = Dataset("gaussian_mixture", gaussian_mixture)
PLANTED_SQUARES = Dataset("planted_squares", planted_squares)
