"""The search for the k centres on which a summary does worst, among those that the problem allows.

It climbs from the worst of some starts. A move takes one centre, or all, towards a target or away
from it, and is kept if it leaves no less error.
"""

from collections.abc import Callable, Iterable

import numpy as np

from coreset_bench.model import Floats, Problem, chunks

TOGETHER, JUMP, ASTRAY = 0.2, 0.2, 0.4  # The shares of moves: of all centres, whole, and sideways.


def worst_query(
    problem: Problem,
    error: Callable[[Floats], float],
    starts: Iterable[Floats],
    targets: Iterable[Floats],
    rng: np.random.Generator,
) -> tuple[float, Floats]:
    """The most error found, and its query. There is a move for each target of k centres."""

    def allowed_error(query: Floats) -> float:
        return error(query) if problem.space.allows(query) else -np.inf

    worst, query = max(((allowed_error(each), each) for each in starts), key=lambda found: found[0])
    query = np.resize(query, (problem.k, query.shape[1]))
    for target in targets:
        chosen = slice(None) if rng.random() < TOGETHER else [rng.integers(problem.k)]
        moved = query.copy()
        if rng.random() < JUMP or problem.space.lookup:  # Nothing lies between two numbers.
            moved[chosen] = target[chosen]
        else:
            moved[chosen] = on_sites(problem, query[chosen] + _step((target - query)[chosen], rng))
        if (found := allowed_error(moved)) >= worst:
            worst, query = found, moved
    return worst, query


def _step(way: Floats, rng: np.random.Generator) -> Floats:
    """Along `way` or against it, or in any direction, from far shorter to far longer."""
    if rng.random() < ASTRAY:
        way = rng.standard_normal(way.shape) * np.abs(way).max()
    return np.asarray(way * rng.choice([-1, 1]) * 2 ** rng.uniform(-7, 2))


def on_sites(problem: Problem, centers: Floats) -> Floats:
    """The centres themselves if they are free, or else the site nearest to each."""
    if (sites := problem.sites) is None:
        return centers
    if problem.sites_given:
        return centers if problem.space.lookup else problem.sites_near(centers)
    snapped, least = centers.copy(), np.full(len(centers), np.inf)
    for part in chunks(len(sites), problem.d + len(centers)):
        table = problem.space.passes.pairwise(sites[part], centers)
        distances = table.min(axis=0)
        nearer = distances <= least
        snapped[nearer] = sites[part][table.argmin(axis=0)[nearer]]
        least[nearer] = distances[nearer]
    return snapped
