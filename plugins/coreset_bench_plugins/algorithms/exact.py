"""The core's own solver, as an algorithm."""

import numpy as np

from coreset_bench.model import Algorithm, Centers, Claims, Needs, Positive, Problem
from coreset_bench.optimum import STEPS_PER_SECOND, Budget, fewest_centers, find_optimum


def exact(
    problem: Problem,
    rng: np.random.Generator,
    *,
    time_limit: Positive | None = None,
    work: Positive = 5.0,
) -> Centers:
    """The best centres and proven lower bound within a limit.

    Without `time_limit` it stops after `work` billion counted steps, roughly as many seconds,
    and so gives the same answer on every machine.
    """
    return Centers.of(find_optimum(problem, _budget(time_limit, work), rng))


def cover(
    problem: Problem, rng: np.random.Generator, radius: float, time_limit: float | None, work: float
) -> Centers:
    return Centers.of(fewest_centers(problem, radius, _budget(time_limit, work), rng))


def _budget(time_limit: float | None, work: float) -> Budget:
    if time_limit is None:
        return Budget(steps=work * STEPS_PER_SECOND)
    return Budget(seconds=time_limit, interruptible=True)


_NEEDS = Needs(centers=("free", "points", "sites"), fixed=True, families=True, float16=True)
EXACT = Algorithm("exact", exact, _NEEDS, Claims(beta=1), cover=cover)
