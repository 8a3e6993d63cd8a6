"""How far a net or a sample is from its definition, on the worst range that a search finds.

A range is what lies outside k equal balls. The search moves the centres; for each choice of
them, the worst radius is read off the distances.
"""

from functools import partial

import numpy as np

from coreset_bench.model import Algorithm, Floats, Problem, chunks
from coreset_bench.primitives.sampling import draw_rows
from coreset_bench.score.worst_query import worst_query

# Rows measured in one search, over all its moves. A net's measure is only a cover test.
NET_SEARCH_ROWS, SAMPLE_SEARCH_ROWS = 10_000_000, 1_500_000
MIN_MOVES, MAX_MOVES = 24, 450
MIN_STAND_IN = 4000
RADII = 128


def range_error(
    problem: Problem,
    small: Problem,
    centers: Floats,
    algorithm: Algorithm,
    rng: np.random.Generator,
) -> float:
    """A lower estimate, from a search that starts at `centers`.

    A net's error is the largest share of the data in a range that misses it. A sample's is the
    largest difference between its share of a range and the data's.
    """
    if all(
        np.array_equal(getattr(small, name), getattr(problem, name))
        for name in ("points", "weights", "scales")
    ):
        return 0.0
    if algorithm.innermost.error_kind == "net":
        measure, work = _missed_share, NET_SEARCH_ROWS
    else:
        measure, work = _share_difference, SAMPLE_SEARCH_ROWS
    # Large data is searched through a sample of it. Only the final measure has to see every row.
    size, stand_in = max(MIN_STAND_IN, 4 * small.n), problem
    if size < problem.n:
        stand_in = problem.subset(np.sort(draw_rows(problem, size, rng)), np.ones(size))
    moves = min(max(work // stand_in.n, MIN_MOVES), MAX_MOVES)
    # A third of the moves go to finding a second start, and a third to each climb.
    rows = draw_rows(stand_in, moves * problem.k, rng).reshape(moves, -1)
    queries = problem.sites_near(stand_in.points[rows.ravel()]).reshape(*rows.shape, -1)
    scouts, *paths = np.array_split(queries, 3)
    error = partial(measure, stand_in, small)
    climb = partial(worst_query, stand_in.detached(), error, rng=rng)
    ends = climb([centers], paths[0])[1], climb(scouts, paths[1])[1]
    return max(measure(problem, small, query) for query in ends)


def _missed_share(data: Problem, small: Problem, centers: Floats) -> float:
    radius = float(small.farthest(centers)[0].max())
    return float(data.weights[data.uncovered(centers, radius)].sum()) / data.total_weight


def _share_difference(data: Problem, small: Problem, centers: Floats) -> float:
    # The difference peaks just below or at a sample point's distance.
    distances = np.sort(small.nearest(centers)[0])
    radii = distances[np.linspace(0, small.n - 1, min(small.n, RADII)).astype(np.int64)]
    edges = np.unique(np.concatenate([[0, np.inf], radii, np.nextafter(radii, np.inf)]))
    difference = _shares(data, centers, edges) - _shares(small, centers, edges)
    return float(np.abs(np.cumsum(difference)).max())


def _shares(problem: Problem, centers: Floats, edges: Floats) -> Floats:
    """The share of the weight whose distance lies between each two edges."""
    totals = np.zeros(len(edges) - 1)
    for part in chunks(problem.n):
        weights = None if problem.given_weights is None else problem.weights[part]
        totals += np.histogram(problem.nearest(centers, part)[0], edges, weights=weights)[0]
    return totals / problem.total_weight
