"""The exact optimum on a line, where every cluster is an interval.

OPT(j, c), for the first j places and c centres, is the least OPT(i, c − 1) + cost(i…j). The best i
never falls as j grows, so each c takes n log n steps (Grønlund and others, 2017).
"""

import math
from functools import partial

import numpy as np
from numpy.typing import NDArray

from coreset_bench.kernels.deadline import interruptibly
from coreset_bench.model import Floats
from coreset_bench.model.argument import Argument, Arrays
from coreset_bench.optimum.incumbent import Incumbent
from coreset_bench.optimum.scheduler import Method, Task
from coreset_bench.optimum.sums.bounds._line import Line
from coreset_bench.optimum.sums.bounds.norm_power import is_plain, power
from coreset_bench.primitives.lloyd import mean
from coreset_bench.primitives.rounding import rounding
from coreset_bench.primitives.work import CALL_STEPS, pass_steps

TO_MEAN, UP_TO_ROW, ON_FROM_ROW = range(3)
MAX_CHOICES = 1 << 28


def applies(incumbent: Incumbent) -> bool:
    problem = incumbent.problem
    # A median is a row. A mean needs every site to be one.
    on_rows = problem.sites is None or problem.sites is problem.points or power(problem) == 1
    return problem.d == 1 and is_plain(problem) and on_rows


def seek(incumbent: Incumbent, rng: np.random.Generator) -> Task:
    problem = incumbent.problem
    sorting = 150 * problem.n
    if not incumbent.budget.affords(4 * sorting):  # Or the other bounds would get no turn.
        return
    yield sorting
    places, rows = interruptibly(
        sorting, lambda: np.unique(problem.points[:, 0], return_inverse=True)
    )
    places = places.astype(np.float64)
    mass, n = np.bincount(rows, problem.masses).astype(np.float64), len(places)
    # A median is a row, so only free means lie between the rows.
    means = power(problem) == 2 and problem.sites is None
    layers = ([TO_MEAN] if means else [UP_TO_ROW, ON_FROM_ROW]) * min(problem.k, n)
    depth = math.log2(n) + 1
    steps = CALL_STEPS + 6 * n * depth
    if len(layers) * n > MAX_CHOICES or not incumbent.budget.affords(len(layers) * steps):
        return
    at = places.astype(np.longdouble) - mean(problem)[0, 0]
    line, costs, choices = Line(at, mass, power(problem)), np.zeros(1, np.longdouble), []
    optima = []  # Of all the places, with one centre and with each more.
    for stretch in layers:
        yield steps
        costs, starts = interruptibly(steps, partial(line.extend, costs, stretch))
        choices.append(starts)
        optima += [costs[n]] if stretch != UP_TO_ROW else []
    ends = [n]
    for starts in reversed(choices):
        ends.insert(0, int(starts[ends[0]]))
    if means:
        cuts = np.unique(ends)[:-1]
        offsets = (places - np.repeat(places[cuts], np.diff(cuts, append=n))) * mass
        centers = places[cuts] + np.add.reduceat(offsets, cuts) / np.add.reduceat(mass, cuts)
    else:
        centers = places[np.unique(ends[1::2])]
    yield pass_steps(problem)
    table = centers[:, None]
    incumbent.offer(table, problem.cost(table))
    # Each stretch's cost errs by a few roundings of the prefix sums at the farthest row, and every
    # halving in every layer can lose that again.
    reach = float(np.abs(at).max()) ** power(problem) * float(mass.sum())
    error = 16 * float(np.finfo(np.longdouble).eps) * reach * depth * len(layers)
    bound = float(costs[n] - error) * (1 - rounding(int(np.bincount(rows).max())))
    price = min([optima[-1], *-np.diff(optima[-2:])])
    later = partial(_potentials, at, mass, power(problem), layers, price)
    incumbent.prove(bound, "line", Argument("line", later=later, is_exact=bound > 1e7 * error))


def _potentials(
    at: NDArray[np.longdouble],
    mass: Floats,
    power: int,
    layers: list[int],
    price: float,
    claim: float,
) -> Arrays:
    """The least cost of the first j places, at a price for each centre that makes k the best."""
    line, costs = Line(at, mass, power), np.zeros(1, np.longdouble)
    least, count = np.append(costs, np.full(len(at), np.inf)), 0
    for stretch in layers:
        costs = line.extend(costs, stretch)[0]
        if stretch != UP_TO_ROW:
            least = np.minimum(least, costs + (count := count + 1) * price)
    return {"potentials": least.astype(np.float64)}


BOUND = Method(applies, seek)
