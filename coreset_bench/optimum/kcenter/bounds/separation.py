"""Lower bounds in a metric, from rows of which no ball serves two.

Rows p and q with scales s and t share a centre only at a radius ≥ distance(p, q) / (1/s + 1/t). So
among any k + 1 rows, OPT is at least the least such radius. The rows come from farthest-first.
"""

import math

import numpy as np

from coreset_bench.optimum.kcenter.arguments import packed
from coreset_bench.optimum.kcenter.demand import Demand
from coreset_bench.optimum.kcenter.pool import PoolSearch
from coreset_bench.optimum.scheduler import Method, Task
from coreset_bench.primitives.sampling import farthest_first, farthest_first_factor, shuffled_rows

MAX_PAIRED_ROWS = 2_000
MAX_GROUPS = 500


def seek(search: PoolSearch, rng: np.random.Generator) -> Task:
    if search.pool.outlier_budget:
        _prove_by_groups(search)
    elif search.problem.k < len(search.spread_out) <= MAX_PAIRED_ROWS:
        far = search.pool.take(search.spread_out)
        search.prove(_closest_pair(far), packed(far.rows), far.rows)
    yield from ()


def _prove_by_groups(search: PoolSearch) -> None:
    """Of k + t rows that no ball serves two of, t are left out; and disjoint groups add up."""
    problem, budget, k = search.problem, search.budget, search.problem.k
    wanted = min(1.3 * search.outliers + 1, (search.outliers + problem.n) / 2)
    extra = math.ceil(max(k / 2, wanted / MAX_GROUPS, 2 * k * wanted / (problem.n - wanted + 1)))
    groups = math.ceil(wanted / extra)
    found = []
    for rows in np.array_split(shuffled_rows(problem, search.rng), min(groups, problem.n)):
        if not budget.seconds_left:
            break
        group = problem.subset(rows := np.sort(rows))
        picks = farthest_first(group, k + extra, int(group.scales.argmax()))[0]
        far = Demand.of(problem, rows[picks], 0.0) if len(picks) > k else None
        budget.spend(1e5 + len(rows) * problem.d * min(k + extra, 64) / 8)
        if far:
            found.append((_closest_pair(far), np.sort(far.weights)[:-k].sum(), far.rows))
    found.sort(key=lambda group: -group[0])
    lost = np.cumsum([weight for _, weight, _ in found])
    last = int(np.searchsorted(lost, search.pool.outlier_budget * (1 + 1e-9), side="right"))
    if last < len(found):
        parts = [rows for _, _, rows in found[: last + 1]]
        search.prove(found[last][0], packed(*parts), np.concatenate(parts))


def _closest_pair(far: Demand) -> float:
    """No centre serves two of these rows, which are in farthest-first order, at less."""
    if len(far) > MAX_PAIRED_ROWS:
        # Each was picked at least as far out as the last.
        last = far.take(np.array([-1])).measure(far.points[:-1])[0][0]
        return float(last) / farthest_first_factor(far.scales)
    radii = far.pair_radii(far)
    np.fill_diagonal(radii, np.inf)
    return float(radii.min())


BOUND = Method[PoolSearch](lambda search: search.problem.space.metric, seek)
