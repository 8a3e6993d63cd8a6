"""Distances that the user gives: the columns of a matrix, or shortest paths along edges."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from coreset_bench.verify.reader import Floats, Indices, require

SEARCH_CELLS = 1 << 21


def numbers(centers: Floats, count: int) -> Indices:
    found = centers[:, 0]
    fits = (found == found.round()) & (found >= 0) & (found < count)
    require(centers.shape[1] == 1 and fits.all(), "a centre is not a site's number")
    return found.astype(np.int64)


def columns(points: Floats, centers: Floats) -> Floats:
    return np.asarray(points[:, numbers(centers, points.shape[1])], float)


@dataclass(frozen=True, eq=False)
class Paths:
    """From a row to a centre, with each length added up from the centre's end."""

    edges: sparse.csr_array
    """With no two in one cell."""
    directed: bool

    def __call__(self, points: Floats, centers: Floats) -> Floats:
        return np.hstack([table for _, table in self._searches(self._back, centers, points)])

    def nearest(self, points: Floats, centers: Floats) -> Floats:
        found = dijkstra(self._back, self.directed, self._nodes(centers), min_only=True)
        return np.asarray(found[self._nodes(points)])

    def near(
        self, points: Floats, centers: Floats, reach: float
    ) -> Iterator[tuple[Indices, Indices, Floats]]:
        """As `Problem.near`, by searches from the side with fewer nodes."""
        if len(centers) <= len(points):
            for some, table in self._searches(self._back, centers, points, reach):
                rows = np.flatnonzero((table < np.inf).any(axis=1))
                yield some, rows, table[rows]
            return
        lengths = self.edges.data  # From the other end, they round differently.
        is_exact = (lengths == lengths.round()).all() and lengths.sum() < 2**53
        drift = 0 if is_exact else self.edges.shape[0] * np.spacing(1.0)
        found = []
        for rows, table in self._searches(self.edges, points, centers, reach * (1 + 2 * drift)):
            sites, places = np.nonzero(table < np.inf)
            found.append((sites, rows[places], table[sites, places] * (1 - drift)))
        sites, rows, distances = map(np.concatenate, zip(*found, strict=True))
        step, order = 1 + SEARCH_CELLS // len(points), np.argsort(sites)
        firsts = range(0, len(centers), step)
        pieces = np.split(order, sites[order].searchsorted(firsts[1:]))
        for first, pairs in zip(firsts, pieces, strict=True):
            some = np.arange(first, min(first + step, len(centers)))
            near, places = np.unique(rows[pairs], return_inverse=True)
            table = np.full((len(near), len(some)), np.inf)
            table[places, sites[pairs] - first] = distances[pairs]
            yield some, near, table

    def _searches(
        self, edges: sparse.csr_array, starts: Floats, ends: Floats, limit: float = np.inf
    ) -> Iterator[tuple[Indices, Floats]]:
        """Some of the starts, and the table of the ends against them."""
        sources, targets = self._nodes(starts), self._nodes(ends)
        step = 1 + SEARCH_CELLS // edges.shape[0]
        for some in np.split(np.arange(len(sources)), range(step, len(sources), step)):
            yield some, dijkstra(edges, self.directed, sources[some], limit=limit)[:, targets].T

    def _nodes(self, places: Floats) -> Indices:
        return numbers(places, self.edges.shape[0])

    @cached_property
    def _back(self) -> sparse.csr_array:
        return self.edges.T.tocsr()
