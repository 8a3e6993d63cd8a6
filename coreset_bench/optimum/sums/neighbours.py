"""Which rows a site could serve below their limits, found without measuring every pair.

Rows and sites are each put in cells around random pivots. By the triangle inequality, no row is
nearer to a site than to its pivot, less the radius of its cell.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from coreset_bench.model import Floats, Indices, Points, Problem

CELL_POINTS = 96
MARGIN = 1 + 1e-6  # For the rounding of the distances.


class Cells(NamedTuple):
    pivots: Floats
    labels: Indices
    radii: Floats

    @classmethod
    def of(cls, problem: Problem, points: Points, rng: np.random.Generator) -> "Cells":
        """Sites that are few beside the rows get smaller cells, or each would be near most rows."""
        count = max(len(points) // CELL_POINTS, min(len(points), problem.n // CELL_POINTS) // 3)
        chosen = rng.choice(len(points), 1 + count, replace=False)
        pivots = np.asarray(points[chosen], np.float64)
        distances, labels = problem.space.passes.nearest(points, pivots)
        return cls(pivots, labels, _largest_by(labels, np.asarray(distances, float), len(pivots)))


def has_neighbours(problem: Problem) -> bool:
    return problem.space.metric and problem.objective.power is not None


class Neighbours:
    def __init__(self, problem: Problem, sites: Floats, rng: np.random.Generator) -> None:
        self.problem = problem
        self._sites, self._rows = (
            Cells.of(problem, sites, rng),
            Cells.of(problem, problem.points, rng),
        )
        self._by_cell = np.argsort(self._rows.labels, kind="stable")
        self._counts = np.bincount(self._rows.labels, minlength=len(self._rows.pivots))

    def groups(self, chosen: Indices, reaches: Floats) -> Iterator[tuple[Indices, Indices]]:
        """Places in `chosen`, with every row that may have one of them within its reach."""
        problem, rows, sites = self.problem, self._rows, self._sites
        pairwise, ends = problem.space.passes.pairwise, np.cumsum(self._counts)
        widest = _largest_by(rows.labels, reaches, len(rows.pivots)) + rows.radii
        order = np.argsort(sites.labels[chosen], kind="stable")
        cells, firsts = np.unique(sites.labels[chosen[order]], return_index=True)
        for cell, places in zip(cells, np.split(order, firsts[1:]), strict=False):
            pivot, radius = sites.pivots[cell, None], sites.radii[cell]
            near = pairwise(rows.pivots, pivot)[:, 0] <= (widest + radius) * MARGIN
            counts = self._counts[near]
            some = self._by_cell[
                np.repeat(ends[near] - counts.cumsum(), counts) + np.arange(counts.sum())
            ]
            if len(some):
                apart = pairwise(problem.points.take(some, axis=0), pivot)[:, 0]
                some = some[apart <= (reaches[some] + radius) * MARGIN]
            yield places, some


def _largest_by(labels: Indices, values: Floats, count: int) -> Floats:
    largest = np.zeros(count)
    np.maximum.at(largest, labels, values)
    return largest
