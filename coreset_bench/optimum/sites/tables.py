"""Stand-ins for a problem on a graph, whose distances are too dear to work out twice.

In both, a centre is a site's place in their order, and the place after the last holds the fixed
centres. Rows keep their numbers, so a proof carries over as it is.
"""

from collections.abc import Generator
from dataclasses import replace

import numpy as np

from coreset_bench.kernels import Kernel, chunks
from coreset_bench.kernels.arrays import place_numbers
from coreset_bench.kernels.columns import COLUMNS
from coreset_bench.kernels.plain import Pairs
from coreset_bench.model import Floats, Indices, Lookup, Points, Problem, Space
from coreset_bench.optimum.sites.lists import Lists, listed


def as_table(problem: Problem, sites: Floats) -> Problem:
    """With every distance."""
    passes = problem.space.passes
    columns: list[Points] = [passes.pairwise(problem.points, sites)]
    if problem.fixed is not None:
        columns.append(passes.nearest(problem.points, problem.fixed)[0][:, None])
    return _numbered(problem, np.ascontiguousarray(np.hstack(columns)), len(sites), COLUMNS)


def as_lists(
    problem: Problem, sites: Floats, reach: float, rng: np.random.Generator
) -> Generator[float, None, Problem | None]:
    """With the scaled distances up to `reach`, and infinity for the rest. None is too many."""
    unscaled = replace(problem, scales=np.broadcast_to(1.0, problem.n))
    if not (lists := (yield from listed(unscaled, sites, reach / problem.scales, rng))):
        return None
    yield 15.0 * len(lists.rows)
    to_fixed = None if problem.fixed is None else unscaled.nearest(sites[:0])[0]
    rows = np.arange(problem.n, dtype=np.float64)[:, None]
    return _numbered(problem, rows, len(sites), _FromLists(lists, problem.n, to_fixed))


def _numbered(problem: Problem, points: Floats, count: int, kernel: Kernel) -> Problem:
    numbers, name = np.arange(count + 1.0)[:, None], problem.space.name
    space = Space(
        name, kernel.distance, kernel=kernel, scaled=problem.space.scaled, lookup=Lookup()
    )
    fixed = None if problem.fixed is None else numbers[-1:]
    return replace(problem, points=points, space=space, sites=numbers[:-1], fixed=fixed)


class _FromLists(Kernel):
    def __init__(self, lists: Lists, n: int, to_fixed: Floats | None) -> None:
        from scipy.sparse import csr_array

        super().__init__(
            lambda rows, center: np.asarray(self.nearest(rows, center[None])[0], float)
        )
        self._lists, self._n, self._to_fixed = lists, n, to_fixed
        starts, shape = lists.starts.astype(np.int32), (len(lists.starts) - 1, n)
        self._by_row = csr_array((lists.values, lists.rows, starts), shape).T.tocsr()

    def nearest(self, points: Points, centers: Points) -> tuple[Points, Indices]:
        distances, labels = np.full(self._n, np.inf), np.zeros(self._n, np.int64)
        for label, center in enumerate(place_numbers(centers)):
            rows, values = self._of(center)
            nearer = values < distances[rows]
            rows = rows[nearer]
            distances[rows], labels[rows] = values[nearer], label
        return distances[place_numbers(points)], labels[place_numbers(points)]

    def within(self, points: Points, centers: Points, reaches: Floats) -> Pairs:
        rows, sites = place_numbers(points), place_numbers(centers)
        if len(rows) == self._n and (np.diff(rows) == 1).all():
            for place, site in enumerate(sites):
                theirs, values = self._of(site)
                near = np.flatnonzero(values <= reaches[theirs])
                yield np.full(len(near), place), theirs[near], values[near]
            return
        places = np.full(self._by_row.shape[1], -1)
        places[sites] = np.arange(len(sites))
        for part in chunks(len(rows), 1 + self._by_row.nnz // self._n):
            pairs = self._by_row[rows[part]].tocoo()
            theirs, near = pairs.coords[0] + part.start, places[pairs.coords[1]]
            kept = (near >= 0) & (pairs.data <= reaches[theirs])
            yield near[kept], theirs[kept], pairs.data[kept]

    def _of(self, site: int) -> tuple[Indices, Floats]:
        starts, rows, values = self._lists
        if self._to_fixed is not None and site == len(starts) - 1:
            return np.arange(self._n), self._to_fixed
        span = slice(starts[site], starts[site + 1])
        return rows[span].astype(np.int64), values[span]
