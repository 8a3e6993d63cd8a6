"""Deals the rows into parts that each resemble the whole.

The rows are put in an order that keeps near ones together, and dealt out in turn. A part that drew
a costly row would spend a centre on it, so such a row's weight is split over several places.
"""

from collections.abc import Generator

import numpy as np

from coreset_bench.model import Floats, Indices, Points, Problem, chunks
from coreset_bench.optimum.sums.repeats import STEPS_PER_ROW, without_repeats
from coreset_bench.primitives.blas import one_blas_thread
from coreset_bench.primitives.work import CALL_STEPS, pass_steps

MIN_ROWS, MIN_ROWS_PER_CENTER = 200, 5  # Of a part, which has up to twice as many at first.
AXES = 8
AXIS_ROWS = 512
CELLS = 1024
LIGHT = 1e-14  # Of the largest mass. Lighter rows would overflow float32, and get no place.
HEAVY = 3.0  # No place holds more than so many times a mean row's cost or mass.


def part_count(problem: Problem, places: int) -> int:
    """The most parts: a power of 2, so that those of one level join up in the next."""
    return 1 << max((places // max(MIN_ROWS, MIN_ROWS_PER_CENTER * problem.k)).bit_length() - 1, 0)


def places_of(
    problem: Problem, centers: Floats, rng: np.random.Generator
) -> Generator[float, None, tuple[Indices, Floats, Indices | None]]:
    """Each place's row and weight, and any repeats' labels. Part i of p is places i, i + p, …"""
    yield 2 * pass_steps(problem) + STEPS_PER_ROW * problem.n
    distances, labels = problem.nearest(centers)
    rows, weights, repeats = without_repeats(problem, distances)
    merged = repeats if len(rows) < problem.n else None
    masses = (problem.masses / problem.weights)[rows] * weights
    placed = masses > LIGHT * masses.max()
    rows, weights, masses = rows[placed], weights[placed], masses[placed]
    order, most_parts = np.arange(len(rows)), part_count(problem, len(rows))
    if most_parts > 1:
        features = yield from _main_axes(problem.points, rng)
        order = yield from _by_cells(features[rows], labels[rows])
    losses = problem.objective.losses(np.minimum(distances[rows], problem.outlier_edge(distances)))
    costs = losses * weights
    loads = np.maximum(costs / (costs.mean() or 1), masses / masses.mean())
    copies = np.ceil(loads / HEAVY).clip(1, most_parts).astype(np.int64)
    order = np.repeat(order, copies[order])
    return rows[order], (weights / copies)[order], merged


def _main_axes(points: Points, rng: np.random.Generator) -> Generator[float, None, Floats]:
    """The rows along roughly their few principal axes."""
    (n, d), origin = points.shape, np.asarray(points[0], np.float64)
    yield 10 * CALL_STEPS + 3 * (n + 4 * AXIS_ROWS) * d
    axes = np.eye(d) if d <= AXES else rng.standard_normal((d, AXES))
    some = points[rng.integers(n, size=AXIS_ROWS)] - origin
    some = (some - some.mean(axis=0)) / (np.abs(some).max() or 1)
    with one_blas_thread():
        for _ in range(3):
            axes = np.linalg.qr(some.T @ (some @ axes)).Q
        return np.vstack([(points[part] - origin) @ axes for part in chunks(n, 8 * d)])


def _by_cells(features: Floats, labels: Indices) -> Generator[float, None, Indices]:
    """By cluster, and within each by the cells of a k-d tree."""
    order, edges = np.argsort(labels, kind="stable"), np.cumsum(np.bincount(labels))
    cells, smallest = np.split(order, edges[:-1]), max(2, len(order) // CELLS)
    while cells := [cell for cell in cells if len(cell) > smallest]:
        yield sum(6 * CALL_STEPS + 40 * len(cell) for cell in cells)
        for cell in cells:
            axis = features[cell[:: 1 + len(cell) // 64]].var(axis=0).argmax()
            cell[:] = cell[np.argsort(features[cell, axis], kind="stable")]
        cells = [half for cell in cells for half in np.array_split(cell, 2)]
    return order
