"""Shortest paths in a graph, by scipy's Dijkstra. No table of all pairs is ever held."""

import math
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from coreset_bench.errors import InputError
from coreset_bench.kernels import Floats, Indices, Kernel, Points, chunks
from coreset_bench.kernels.arrays import place_numbers
from coreset_bench.kernels.deadline import seconds_left
from coreset_bench.kernels.plain import Pairs
from coreset_bench.model import Edges, Lookup, Space, as_numbers, shortest_edges

LEVEL = 1.15  # A search goes at most this many times farther than some row needs.
LEVELS = 24


def graph(directed: bool = False) -> Space:
    """The shortest path from a row to a site, along a graph's edges."""
    shape, lookup = "digraph" if directed else "graph", Lookup(partial(_on_edges, directed))
    return Space("graph", _no_edges, shape=shape, lookup=lookup, configure=graph)


def _no_edges(rows: Floats, center: Floats) -> Floats:
    raise InputError("the space graph needs a graph's edges, not points")


def _on_edges(directed: bool, edges: Edges) -> Space:
    from scipy.sparse.csgraph import connected_components

    paths, space = ShortestPaths(edges, directed), graph(directed)
    return replace(
        space,
        distance=paths.one_distance,
        kernel=paths,
        metric=not directed and connected_components(edges, False, return_labels=False) == 1,
        check=paths.check,
        lookup=Lookup(partial(_on_edges, directed), edges),
    )


class ShortestPaths(Kernel):
    """A path's length is added up from the centre's end, so that every pass gives the same bits.

    Of centres that tie, `nearest` gives the one that the search came from.
    """

    def __init__(self, edges: Edges, directed: bool) -> None:
        super().__init__(self.one_distance)
        self._nodes: int = edges.shape[0]
        if not directed:
            starts, ends = edges.tocoo().coords
            both = np.append(starts, ends), np.append(ends, starts), np.tile(edges.data, 2)
            edges = shortest_edges(*both, self._nodes)
        self._from_rows, self._from_centers = edges, edges.T.tocsr() if directed else edges

    def check(self, nodes: Points) -> None:
        as_numbers(nodes, self._nodes, "nodes")

    def one_distance(self, rows: Floats, center: Floats) -> Floats:
        return self.pairwise(rows, center[None])[:, 0]

    def nearest(self, points: Points, centers: Points) -> tuple[Points, Indices]:
        rows, sources = place_numbers(points), place_numbers(centers)
        found, _, origins = _dijkstra(
            self._from_centers, sources, min_only=True, return_predecessors=True
        )
        labels = np.zeros(self._nodes, np.int64)
        labels[sources[::-1]] = np.arange(len(sources))[::-1]
        return found[rows], labels[origins[rows].clip(0)]

    def pairwise(self, points: Points, centers: Points) -> Floats:
        rows, sources = place_numbers(points), place_numbers(centers)
        table = np.empty((len(sources), len(rows)))
        for part in chunks(len(sources), self._nodes):
            table[part] = _dijkstra(self._from_centers, sources[part])[:, rows]
        return table.T

    def within(self, points: Points, centers: Points, reaches: Floats) -> Pairs:
        """Searches start from whichever side has fewer nodes, and stop where nothing is near."""
        rows, sources = place_numbers(points), place_numbers(centers)
        if len(rows) < len(sources):
            for row, (node, reach) in enumerate(zip(rows, reaches, strict=True)):
                found = _dijkstra(self._from_rows, node, limit=reach * (1 + 2 * self._drift))
                found = found[sources] * (1 - self._drift)
                near = np.flatnonzero(found <= reach)
                yield near, np.full(len(near), row), found[near]
            return
        is_every_node = np.array_equal(rows, np.arange(self._nodes))
        for center, limit in enumerate(self._limits(rows, sources, reaches)):
            found = _dijkstra(self._from_centers, sources[center], limit=limit)
            found = found if is_every_node else found[rows]
            near = np.flatnonzero(found <= reaches)
            yield np.full(len(near), center), near, found[near]

    def _limits(self, rows: Indices, sources: Indices, reaches: Floats) -> Floats:
        """For each centre, at least the largest reach of a row that has it within reach."""
        limits, left = np.zeros(len(sources)), np.arange(len(rows))
        for last in range(LEVELS, -1, -1):
            top = float(reaches[left].max())
            is_high = reaches[left] >= (top / LEVEL if last else 0)
            level = {"min_only": True, "limit": top * (1 + 2 * self._drift)}
            found = _dijkstra(self._from_rows, rows[left[is_high]], **level)[sources]
            limits[(found < np.inf) & (limits == 0)] = top
            if not len(left := left[~is_high]) or limits.all():
                break
        return limits

    @cached_property
    def _drift(self) -> float:
        """The share by which a path's length can differ when added up from its other end."""
        lengths = self._from_rows.data
        is_exact = (lengths == lengths.round()).all() and lengths.sum() < 2**53
        return 0.0 if is_exact else self._nodes * math.ulp(1.0)


def _dijkstra(edges: Edges, sources: Any, **options: Any) -> Any:
    from scipy.sparse.csgraph import dijkstra

    seconds_left()
    return dijkstra(edges, indices=sources, **options)


GRAPH = graph()
