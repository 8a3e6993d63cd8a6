"""Upper bounds: swap centres for rows, settle them, and keep what costs less."""

from collections.abc import Generator
from dataclasses import replace

import numpy as np

from coreset_bench.model import Floats, Problem, chunks
from coreset_bench.optimum.incumbent import Incumbent
from coreset_bench.optimum.scheduler import Task
from coreset_bench.optimum.sums._swaps import Service
from coreset_bench.optimum.sums.costs import MAX_COSTS, cost_table, open_service, service_steps
from coreset_bench.primitives.lloyd import lloyd, refine, round_steps
from coreset_bench.primitives.sampling import draw_by
from coreset_bench.primitives.sensitivity import sensitivity_sample
from coreset_bench.primitives.work import CALL_STEPS, pass_steps, table_steps

SAMPLE_ROWS_PER_CENTER = 200
FEWEST_ROWS_PER_CENTER = 50
MIN_SAMPLE_ROWS = 5_000
PATIENCE_PER_CENTER = 400
FIRST_TOLERANCE = 3e-3
TRIAL_TOLERANCE = 1e-6
FINE_TOLERANCE = 1e-12


def improve(incumbent: Incumbent, rng: np.random.Generator) -> Task:
    """Improve the centres until trials have long stopped paying."""
    problem = incumbent.problem
    if problem.n <= 2 * sample_size(problem):
        yield from local_search(incumbent, rng)
        return
    if not is_well_sampled(problem):
        yield from settle(incumbent, incumbent.centers, 1e-5)
    small = yield from on_sample(incumbent, rng)
    spent, due, tried = 0.0, 5 * round_steps(problem), small.upper
    for steps in local_search(small, rng):
        if spent > due and small.upper < tried:  # At doubling intervals, as all the rows cost more.
            due, tried = 2 * spent, small.upper
            yield from settle(incumbent, small.centers, 1e-4)
        spent += steps
        yield steps
    yield from settle(incumbent, small.centers, 1e-4)
    yield from settle(incumbent, incumbent.centers, 1e-7)


def on_sample(incumbent: Incumbent, rng: np.random.Generator) -> Generator[float, None, Incumbent]:
    problem, centers = incumbent.problem, incumbent.centers
    yield 3 * pass_steps(problem)
    sample = sensitivity_sample(problem, sample_size(problem), rng, centers)
    return incumbent.inner(problem.subset(*sample), centers)


def sample_size(problem: Problem) -> int:
    wanted = max(MIN_SAMPLE_ROWS, SAMPLE_ROWS_PER_CENTER * problem.k)
    return max(min(wanted, MAX_COSTS // (2 * problem.k)), 4 * problem.k)


def is_well_sampled(problem: Problem) -> bool:
    """A sample is much smaller than the rows, and still has enough of them for each centre."""
    return FEWEST_ROWS_PER_CENTER * problem.k <= sample_size(problem) < problem.n / 2


def settle(incumbent: Incumbent, start: Floats, tolerance: float, hopeless: float = np.inf) -> Task:
    """Lloyd's rounds, given up once their pace cannot bring the cost under `hopeless`."""
    steps, last = round_steps(incumbent.problem), np.inf
    yield steps
    for centers, cost in lloyd(incumbent.problem, start, tolerance):
        incumbent.offer(centers, cost)
        if cost - 10 * (last - cost) > hopeless:
            return
        last = cost
        yield steps


def local_search(incumbent: Incumbent, rng: np.random.Generator) -> Task:
    problem, k = incumbent.problem, len(incumbent.centers)
    yield from settle(incumbent, incumbent.centers, FIRST_TOLERANCE)
    if k * problem.n <= MAX_COSTS:
        while (yield from _sweep(incumbent, rng)) > 1 + k / 20:
            pass
        yield from _trials(incumbent, rng)
    yield from settle(incumbent, incumbent.centers, FINE_TOLERANCE)


def _sweep(incumbent: Incumbent, rng: np.random.Generator) -> Generator[float, None, int]:
    """Make every swap that gains outright among many candidates, and count them."""
    problem, centers, cost = incumbent.problem, incumbent.centers.copy(), incumbent.upper
    yield service_steps(problem)
    service, swaps = open_service(problem, centers), 0
    for part in chunks(len(centers) + 16, 4 * problem.n):
        yield 2 * table_steps(problem, part.stop - part.start)
        candidates = _costly_rows(problem, service, part.stop - part.start, rng)
        slots, taken = service.improve(cost_table(problem, candidates))
        centers[slots], swaps = candidates[taken], swaps + len(slots)
    yield from settle(incumbent, centers, FIRST_TOLERANCE)
    return swaps if incumbent.upper < cost else 0


def _trials(incumbent: Incumbent, rng: np.random.Generator) -> Task:
    """Moves that may lose at first, and gain once the centres have settled."""
    problem, idle, opened_at = incumbent.problem, 0, np.inf
    convex = problem.k == 1 and problem.gamma == 1 and problem.fixed is None
    while idle < 30 + (0 if convex else problem.k * min(problem.n, PATIENCE_PER_CENTER)):
        cost = incumbent.upper
        if rng.random() < 0.5:
            if cost < opened_at * (1 - 1e-4):
                yield service_steps(problem)
                service, opened_at = open_service(problem, incumbent.centers), incumbent.upper
            count = int(rng.geometric(0.25))
            yield 6 * CALL_STEPS + 4 * problem.n + 2 * table_steps(problem, count)
            candidates, start = _costly_rows(problem, service, count, rng), incumbent.centers.copy()
            slot, taken = service.cheapest(cost_table(problem, candidates))
            start[slot % len(start)] = candidates[taken]
        else:
            yield 6 * CALL_STEPS + pass_steps(problem) + (problem.gamma < 1) * round_steps(problem)
            start = _shaken(problem, incumbent.centers, rng)
        yield from settle(incumbent, start, TRIAL_TOLERANCE, cost)
        idle = 0 if incumbent.upper < cost * (1 - 1e-6) else idle + 1


def _shaken(problem: Problem, centers: Floats, rng: np.random.Generator) -> Floats:
    """A few neighbouring centres, dealt out again among their own rows.

    With outliers they may go anywhere: the best centres can lie among rows that now do not count.
    """
    labels = problem.nearest(centers)[1]
    spot = problem.points[rng.integers(problem.n, size=1)]
    nearby = problem.space.passes.pairwise(centers, spot)[:, 0].argsort(kind="stable")
    slots = nearby[: 1 + rng.geometric(0.35)]
    shaken = np.zeros(len(problem.with_fixed(centers)), np.bool_)
    shaken[slots] = True
    anywhere = problem.outliers.weight > 0 and rng.random() < 0.5
    members = np.flatnonzero(shaken[labels] | anywhere)
    start = centers.copy()
    if len(members):
        start[slots] = problem.points[members[rng.integers(len(members), size=len(slots))]]
    if anywhere:  # A round with fewer outliers lets a centre leave its row for a place between two.
        return refine(replace(problem, gamma=rng.uniform(problem.gamma, 1)), start, rounds=1)
    return start


def _costly_rows(
    problem: Problem, service: Service, count: int, rng: np.random.Generator
) -> Floats:
    return np.asarray(problem.points[draw_by(service.paid, count, rng)], np.float64)
