"""Rows spread evenly over the data's extent, in farthest-first order.

A sample crowds where the rows are dense, and the radius is decided where they are sparse.
"""

from collections.abc import Generator

import numpy as np

from coreset_bench.optimum.kcenter.demand import Demand
from coreset_bench.optimum.kcenter.pool import PoolSearch
from coreset_bench.primitives.sampling import farthest_first
from coreset_bench.primitives.work import scan_steps

ROWS, ROWS_PER_CENTER = 8_000, 60
MAX_SAMPLE = 500_000


def net_of(search: PoolSearch) -> Generator[float, None, Demand]:
    """It is made once, for whichever method asks first."""
    problem, rows = search.problem, search.pool.rows
    size = min(problem.n, MAX_SAMPLE + len(rows))
    count = min(ROWS + ROWS_PER_CENTER * problem.k, size)
    if search.net is None:
        yield 4 * scan_steps(problem.space, size, problem.d, count) + 5e3 * count
    if search.net is None:
        if size == problem.n:
            rows = np.arange(size)
        else:
            rows = np.union1d(rows, search.rng.integers(problem.n, size=MAX_SAMPLE))
        picks = farthest_first(problem.subset(rows), count)[0]
        search.net = Demand.of(problem, rows[picks if len(picks) else [0]], 0.0)
    return search.net
