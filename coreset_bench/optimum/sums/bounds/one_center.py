"""One centre in a norm: the cost is convex, so its slopes at a good centre bound it.

For directions uᵢ of dual norm at most 1 with Σ wᵢuᵢ = 0, every centre y has
Σ wᵢ‖pᵢ − y‖ ≥ Σ wᵢ uᵢ·(pᵢ − y) = Σ wᵢ uᵢ·pᵢ: the dual of the Fermat–Weber problem.
"""

import math
from dataclasses import replace

import numpy as np

from coreset_bench.model import Floats, Problem, chunks
from coreset_bench.model.argument import Argument
from coreset_bench.optimum.incumbent import Incumbent
from coreset_bench.optimum.scheduler import Method, Task
from coreset_bench.optimum.sums.bounds.norm_power import is_plain, power
from coreset_bench.primitives.lloyd import mean, moved_centers, round_steps
from coreset_bench.primitives.rounding import rounding
from coreset_bench.primitives.work import CALL_STEPS, pass_steps

ATTEMPTS = 12
ROUNDS_PER_ATTEMPT = 3


def applies(incumbent: Incumbent) -> bool:
    return incumbent.problem.k == 1 and is_plain(incumbent.problem)


def seek(incumbent: Incumbent, rng: np.random.Generator) -> Task:
    problem = incumbent.problem
    if problem.is_kmeans:
        yield from _one_mean(incumbent)
        return
    free = replace(problem, sites=None)
    center = incumbent.centers
    for attempt in range(ATTEMPTS):
        for _ in range(ROUNDS_PER_ATTEMPT):
            # Not until the cost stops falling: the bound needs twice the digits that it shows.
            yield round_steps(free)
            center = moved_centers(free, center, *free.nearest(center), free.weights)
        if problem.sites is None:
            incumbent.offer(center, problem.cost(center))
        yield 20 * CALL_STEPS + problem.n * (30 + 12 * problem.d)
        blend = 0.5 ** (attempt + 2)
        argument = Argument("one_center", {"center": center, "blend": blend})
        incumbent.prove(_dual(problem, center[0], blend), "one-centre dual", argument)


def _one_mean(incumbent: Incumbent) -> Task:
    """The cost at y is the cost at the mean, plus the total mass times their squared distance."""
    problem, mass = incumbent.problem, incumbent.problem.masses
    yield 6 * pass_steps(problem)
    center, total = mean(problem), float(mass.sum())
    distances = np.asarray(problem.space.passes.nearest(problem.points, center)[0], np.float64)
    cost, error = float((mass * distances**2).sum()), rounding(problem.d + 128)
    pull = sum(
        _column_sums((problem.points[part] - center) * mass[part, None])
        for part in chunks(problem.n, problem.d)
    )
    # How far the true mean can be from its rounded copy.
    miss = float(np.linalg.norm(pull, axis=0)) / total + 64 * error * math.sqrt(cost / total)
    bound, argument = (
        cost * (1 - error) - total * miss**2,
        Argument("one_center", {"center": center}),
    )
    if problem.sites is not None:
        away = problem.space.distance(np.asarray(problem.sites), center[0])
        center = np.array(problem.sites[[away.argmin()]], np.float64)
        bound += total * max(float(away.min()) * (1 - error) - miss, 0.0) ** 2
    incumbent.offer(center, problem.cost(center))
    incumbent.prove(bound * (1 - error), "one mean", argument)


def _dual(problem: Problem, center: Floats, blend: float) -> float:
    """Give each row a direction u of dual norm at most 1, so that its distance ≥ u · (p − y).

    Summed with forces f, the terms in y cancel but for a pull Σ f·u, which is taken back from the
    rows at the centre as far as they can bear it, and from all rows alike beyond that. Under
    squares, distance² ≥ 2r·distance − r² for the present distance r turns the cost into such a sum.
    """
    linf, mass = problem.space.is_cubic, problem.masses
    pull, moment = np.zeros(problem.d), np.zeros(problem.d)
    along = forces = resting = cost = 0.0
    for part in chunks(problem.n, problem.d):
        offsets = np.subtract(problem.points[part], center, order="C")  # Sums follow the layout.
        lengths = problem.space.distance(offsets, np.zeros(problem.d))
        if linf:  # Axes nearly as long as the longest share the direction, to balance corners.
            offsets_past = np.maximum(np.abs(offsets) - (1 - blend) * lengths[:, None], 0)
            directions, norms = np.copysign(offsets_past, offsets), offsets_past.sum(axis=1)
        else:
            directions, norms = offsets, lengths
        force = mass[part] * (2 * lengths if power(problem) == 2 else 1)
        pulls = directions * (force / np.where(norms > 0, norms, np.inf))[:, None]
        pull += _column_sums(pulls)
        moment += _column_sums(offsets * force[:, None])
        along += float((pulls * offsets).sum())
        forces += float(force.sum())
        resting += float(force[lengths == 0].sum())
        cost += float((mass[part] * lengths ** power(problem)).sum())
    if forces == 0:
        return 0.0
    strength = float(np.abs(pull).sum() if linf else np.sqrt(np.square(pull).sum()))
    left = max(strength - resting, 0.0)
    along -= left / (strength or 1) * float((pull * moment).sum()) / forces
    bound = along / (1 + left / forces) - (power(problem) - 1) * cost
    return bound - 16 * rounding(problem.d + 128 + problem.n * problem.d // 2**20) * cost


def _column_sums(table: Floats) -> Floats:
    """numpy sums pairwise only along a contiguous axis."""
    return np.asarray(np.ascontiguousarray(table.T).sum(axis=1))


BOUND = Method(applies, seek)
