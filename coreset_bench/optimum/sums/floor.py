"""The first answer under a sum: greedy seeding on every row, then rounds until they settle.

The seeding is k-means++ (Arthur and Vassilvitskii, 2007) with several candidates for each centre,
of which the one that saves most is kept; Grunau and others (2023) analyse that.

Centres are added in batches, so that all the rows are read once a batch and not once a centre.
Within a batch, savings are judged on rows drawn in proportion to their cost.

k-means in many dimensions has a quicker way, in means.py.
"""

import heapq
import math
from collections.abc import Generator
from dataclasses import replace

import numpy as np

from coreset_bench.model import Floats, Indices, Objective, Problem
from coreset_bench.optimum.incumbent import Incumbent
from coreset_bench.optimum.scheduler import Task
from coreset_bench.optimum.sums import means
from coreset_bench.optimum.sums.costs import cost_table
from coreset_bench.optimum.sums.local_search import is_well_sampled, local_search, on_sample, settle
from coreset_bench.primitives.clusters import innermost
from coreset_bench.primitives.lloyd import round_steps
from coreset_bench.primitives.sampling import draw_by, first_seed
from coreset_bench.primitives.work import CALL_STEPS, pass_steps, table_steps

SETTLED = 1e-3  # The share of the cost that a round gains.
SWAP_ROUNDS = 4  # As much work as so many rounds on all the rows.
MAX_SWAP_STEPS = 2e8
JUDGES, JUDGES_PER_CENTER = 1000, 4
MAX_JUDGED_PAIRS = 3e7  # Of a candidate and a row, in all. Past this, fewer of each are drawn.
MAX_JUDGED_CELLS = 2e9
MIN_JUDGES = 1024
MAX_BATCH_PAIRS = 1 << 21
STALE = 0.5  # A batch ends once the cost has fallen to this share, and its draws with it.


def lay_floor(incumbent: Incumbent, rng: np.random.Generator, effort: float = 1.0) -> None:
    for steps in _floor(incumbent, rng, effort):
        incumbent.budget.spend(steps)


def _floor(incumbent: Incumbent, rng: np.random.Generator, effort: float) -> Task:
    problem, tolerance = incumbent.problem, min(SETTLED / effort**2, 0.5)
    if means.applies(problem):
        yield from means.lay_floor(incumbent, rng, effort)
        if _is_full(incumbent):
            return
    if problem.sites is not None and means.applies(squares := _free_squares(problem)):
        free = Incumbent(squares, incumbent.budget, silent=True)
        yield from means.lay_floor(free, rng, effort / 2)
        if found := free.bracket.nearest:
            rows = innermost(found.labels, found.distances, problem.weights)[0]
            yield pass_steps(problem)
            incumbent.score(np.asarray(problem.points[rows], np.float64))
        if _is_full(incumbent):
            return
    centers = yield from _seeds(incumbent, rng)
    if is_well_sampled(problem):
        small = yield from on_sample(incumbent, rng)
        yield from settle(small, centers, tolerance)
        # A few far rows make local optima differ widely, and on a sample swaps cost little.
        allowance = effort * min(SWAP_ROUNDS * round_steps(problem), MAX_SWAP_STEPS)
        for steps in local_search(small, rng):
            if (allowance := allowance - steps) < 0:
                break
            yield steps
        seeded = incumbent.upper
        yield from settle(incumbent, small.centers, tolerance)
        if incumbent.upper < seeded:
            return
    yield from settle(incumbent, centers, tolerance)


def _is_full(incumbent: Incumbent) -> bool:
    """It may have stepped aside, or its sample have had too few distinct rows."""
    return len(incumbent.centers) == incumbent.problem.k or incumbent.upper == 0


def _free_squares(problem: Problem) -> Problem:
    """k-means, whose clusters' innermost rows are a start for centres that must be rows."""
    power = 1 if problem.space.is_angular else 2
    return replace(problem, sites=None, objective=Objective("squares", power=power))


def _seeds(incumbent: Incumbent, rng: np.random.Generator) -> Generator[float, None, Floats]:
    problem, k = incumbent.problem, incumbent.problem.k
    pairs = max(min(MAX_JUDGED_PAIRS, MAX_JUDGED_CELLS / problem.d) / k, 2 * MIN_JUDGES)
    tries = int(min(2 + math.log(k), pairs / MIN_JUDGES))
    judges = int(min(JUDGES + JUDGES_PER_CENTER * k, pairs / tries))
    rows = added = first_seed(problem, rng)
    distances = np.full(problem.n, np.inf)
    while True:
        yield pass_steps(problem, max(len(added), 1)) + 12 * problem.n
        np.minimum(distances, problem.nearest(problem.points[added])[0], out=distances)
        counted = problem.counted_weights(distances)
        cost = problem.objective.cost(distances, counted)
        # The fixed centres may leave no cost, and an answer still needs a centre.
        centers = np.asarray(problem.points[rows if len(rows) else [0]], np.float64)
        if len(rows) or cost == 0:
            incumbent.offer(centers, cost)
        if len(rows) == k or cost == 0:
            return centers
        fitting = min(MAX_BATCH_PAIRS // judges, judges) // tries
        most = min(2 * len(added) + 1, k - len(rows), fitting)
        # Outliers pay as much as the farthest row that counts: a far cluster can then still win
        # a centre, and a lone far row cannot.
        edge = distances.max(where=counted > 0, initial=0) if problem.outliers.weight else np.inf
        costs = problem.objective.losses(np.minimum(distances, edge)) * problem.weights
        added = yield from _batch(problem, costs, most, most * tries, judges, rng)
        rows = np.concatenate([rows, added])


def _batch(
    problem: Problem, costs: Floats, most: int, tried: int, judges: int, rng: np.random.Generator
) -> Generator[float, None, Indices]:
    """From 1 to `most` of `tried` candidates, each the one that then saves the most."""
    drawn = draw_by(costs, judges, rng)
    candidates = np.unique(drawn[:tried])
    if problem.n > judges:
        rows, draws = np.unique(drawn, return_counts=True)
        judged = problem.subset(rows, problem.weights[rows] * (costs.max() * draws / costs[rows]))
        paid = costs.max() * draws
    else:
        judged, paid = problem, costs.copy()
    yield 1.5 * table_steps(judged, len(candidates)) + 10 * (most + 2) * CALL_STEPS
    table = cost_table(judged, problem.points[candidates])

    def saving(candidate: int) -> float:
        return float(np.maximum(paid - table[candidate], 0).sum())

    # Savings only fall, so one that still leads when it is measured again is the largest.
    queue = sorted((-saving(candidate), candidate) for candidate in range(len(table)))
    chosen: list[int] = []
    enough = STALE * paid.sum()
    while queue and len(chosen) < most and paid.sum() > enough:
        candidate = heapq.heappop(queue)[1]
        if queue and (saved := saving(candidate)) < -queue[0][0]:
            heapq.heappush(queue, (-saved, candidate))
        elif chosen and not saving(candidate):
            break
        else:
            chosen.append(candidate)
            np.minimum(paid, table[candidate], out=paid)
    return candidates[chosen]
