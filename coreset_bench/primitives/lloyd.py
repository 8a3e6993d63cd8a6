"""Lloyd's method (1982): assign the rows, move each centre to suit its own, and repeat.

Neither half raises the cost. A centre moves to its rows' mean under squares, and under plain
distances by Weiszfeld's steps (1937), with Vardi and Zhang's (2000) care at a row. Any other loss
moves towards a mean reweighted by the loss's slope, as far as pays.
"""

from collections import deque
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import Any

import numpy as np

from coreset_bench.kernels.arrays import directions
from coreset_bench.model import Floats, Indices, Points, Problem
from coreset_bench.primitives._recenter import descend, move_to_means, nearest_members
from coreset_bench.primitives.work import CALL_STEPS, pass_steps

WEISZFELD_STEPS = 3
CUBIC_STEPS = 10
HALVINGS = 12


def refine(problem: Problem, centers: Points, rounds: int = 20) -> Floats:
    """Centres that cost no more, after up to `rounds` of Lloyd's or Weiszfeld's iteration."""
    return deque(islice(lloyd(problem, centers, 1e-6), rounds + 1), maxlen=1)[0][0]


def lloyd(problem: Problem, start: Points, tolerance: float) -> Iterator[tuple[Floats, float]]:
    """The start and its cost, then cheaper centres, until a round gains under `tolerance`."""
    centers, last = np.array(start, np.float64, order="C"), np.inf
    while True:
        distances, labels = problem.nearest(centers)
        counted = problem.counted_weights(distances)
        cost = problem.objective.cost(distances, counted)
        if cost >= last:
            return
        yield centers, cost
        if cost >= last * (1 - tolerance) or cost == 0:
            return
        centers, last = moved_centers(problem, centers, distances, labels, counted), cost


def mean(problem: Problem) -> Floats:
    """The rows' mean by mass, as a table of one centre."""
    center = np.array(problem.points[:1], np.float64)
    for _ in range(2):  # The second pass removes the first one's rounding.
        move_to_means(_cells(problem.points), problem.masses, np.broadcast_to(0, problem.n), center)
    return center


def norm_step(
    points: Points,
    masses: Floats,
    labels: Indices,
    centers: Floats,
    power: float,
    cubic: bool = False,
) -> Floats:
    """A `Space.center_step` for the Euclidean norm, or for L∞."""
    moved = centers.copy()
    if cubic or power == 1:
        steps = CUBIC_STEPS if cubic else WEISZFELD_STEPS
        descend(_cells(points), masses, labels, moved, cubic, int(power), steps)
    else:
        move_to_means(_cells(points), masses, labels, moved)
    return moved


def angle_step(
    points: Points, masses: Floats, labels: Indices, centers: Floats, power: float
) -> Floats:
    """A `Space.center_step` for the cosine distance: the mean direction."""
    means = directions(centers)
    move_to_means(_cells(points), masses, labels, means, unit=True)
    return directions(means)


def moved_centers(
    problem: Problem, centers: Floats, distances: Floats, labels: Indices, counted: Floats
) -> Floats:
    space, losses, power = problem.space, problem.objective.losses, problem.objective.power
    if space.is_angular and power != 1:  # The multiple of the distance that has the loss's slope.
        at = np.maximum(distances, 1e-9 * distances.mean())
        masses = counted * (losses(at * (1 + 1e-6)) - losses(at)) * problem.scales / at
    elif power in (1, 2):
        masses = counted if problem.given_scales is None else counted * losses(problem.scales)
    else:  # The square that has the loss's slope at each row's distance.
        at = np.maximum(distances, 1e-9 * distances.mean())
        masses = counted * (losses(at * (1 + 1e-6)) - losses(at)) * (problem.scales / at) ** 2
        masses[distances < at] = 0  # A row at the centre would hold it there.
    step = space.center_step or partial(norm_step, cubic=space.is_cubic)
    step = angle_step if space.is_angular else step
    moved = step(problem.points, masses, labels, centers, 1 if power == 1 else 2)
    if problem.sites is not None or not space.allows(moved):
        rows = nearest_members(_cells(problem.points), labels, moved)
        moved = np.where(rows[:, None] >= 0, problem.points[rows], centers)
    if _steps_surely(problem):
        return moved
    # These moves are guesses, so a cluster takes the share of its own by which its rows gain most.
    best, least, before = centers.copy(), np.zeros(len(centers)), losses(distances)
    for _ in range(HALVINGS if _halves_steps(problem) else 1):
        changes = (losses(problem.nearest(moved)[0]) - before) * counted
        found = np.bincount(labels, changes, len(centers))[: len(centers)]
        gains = found < least
        best[gains], least[gains], moved = moved[gains], found[gains], (moved + centers) / 2
        if (least.all() and not gains.any()) or not space.allows(moved):
            break
    return best


def _halves_steps(problem: Problem) -> bool:
    return problem.sites is None and problem.objective.power not in _sure_powers(problem)


def round_steps(problem: Problem) -> float:
    """The counted work of one round."""
    space, cells = problem.space, problem.n * (2 + problem.d)
    if space.is_cubic:
        moving = 1.5 * CUBIC_STEPS * cells
    else:
        moving = cells * (WEISZFELD_STEPS if problem.objective.power == 1 else 0.7)
    if space.center_step:
        moving += 20 * CALL_STEPS + 120 * problem.n
    if not _steps_surely(problem):
        tries = HALVINGS / 2 if _halves_steps(problem) else 1
        moving += tries * (pass_steps(problem) + 6 * CALL_STEPS + 4 * cells)
    return pass_steps(problem) + 2 * CALL_STEPS + moving


def _steps_surely(problem: Problem) -> bool:
    offered = problem.space.center_step or problem.space.norm or problem.space.is_angular
    return bool(offered) and problem.sites is None and not _halves_steps(problem)


def _sure_powers(problem: Problem) -> tuple[int, ...]:
    return (1,) if problem.space.is_angular else (1, 2)


def _cells(points: Points) -> Any:
    """Cython has no float16."""
    return points.view(np.uint16) if points.itemsize == 2 else points
