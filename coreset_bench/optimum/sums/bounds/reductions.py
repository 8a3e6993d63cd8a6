"""Takes the box bound to many rows, many columns and the sphere, through stand-in problems.

projected   Dropping columns lengthens no distance, so it cannot raise OPT.
snapped     If moving each row to a representative costs M, then for the power z, Minkowski's
            inequality gives OPT^(1/z) ≥ OPT(representatives)^(1/z) − M^(1/z).
embedded    No distance is less than the embedding's radius times its chord.
"""

from collections.abc import Generator
from dataclasses import replace

import numpy as np

from coreset_bench.model import Problem
from coreset_bench.model.argument import Argument
from coreset_bench.optimum.chords import CHORDS
from coreset_bench.optimum.incumbent import Incumbent
from coreset_bench.optimum.scheduler import Method, Task
from coreset_bench.optimum.sums.bounds._peaks import MAX_DIMENSIONS
from coreset_bench.optimum.sums.bounds.boxes import box_bound
from coreset_bench.optimum.sums.bounds.norm_power import in_norm, power
from coreset_bench.optimum.sums.local_search import settle
from coreset_bench.optimum.sums.repeats import STEPS_PER_ROW, without_repeats
from coreset_bench.primitives.lloyd import refine, round_steps
from coreset_bench.primitives.rounding import rounding
from coreset_bench.primitives.sampling import draw_rows
from coreset_bench.primitives.sensitivity import sensitivity_sample
from coreset_bench.primitives.work import pass_steps

EASY_DIMENSIONS = 3
FIRST_ROWS = 1_500
FIRST_ROWS_PER_CENTER = 40
MAX_ROWS = 200_000


def has_boxes(problem: Problem) -> bool:
    embedding = problem.space.embedding
    embeds = bool(embedding and embedding.radius) and problem.d < EASY_DIMENSIONS
    return in_norm(problem) or (embeds and problem.objective.power in (1, 2))


def applies(incumbent: Incumbent) -> bool:
    """It bounds the free optimum, which is no match for a good bound on the sites."""
    problem = incumbent.problem
    return has_boxes(problem) and (problem.sites is None or incumbent.gap >= 0.02)


def seek(incumbent: Incumbent, rng: np.random.Generator) -> Task:
    problem = incumbent.problem
    if problem.d <= EASY_DIMENSIONS or (problem.d <= MAX_DIMENSIONS and problem.n <= FIRST_ROWS):
        yield from _few_columns_bound(incumbent, rng)
    else:
        yield from _projected_bound(incumbent, rng)


def _projected_bound(incumbent: Incumbent, rng: np.random.Generator) -> Task:
    """It loses little where a few columns dwarf the rest."""
    problem = incumbent.problem
    yield 4 * pass_steps(problem)
    rows, weights = sensitivity_sample(problem, FIRST_ROWS, rng, incumbent.centers)
    points = np.asarray(problem.points[rows], np.float64)
    offsets = np.abs(points - np.average(points, axis=0, weights=weights))
    spreads = np.average(offsets ** power(problem), axis=0, weights=weights)
    axes = np.argsort(-spreads, kind="stable")[:EASY_DIMENSIONS]
    fixed = None if problem.fixed is None else problem.fixed[:, axes]
    shadow = replace(problem, points=problem.points[:, axes], fixed=fixed, sites=None)
    inner = incumbent.inner(shadow, incumbent.centers[:, axes])
    yield from settle(inner, inner.centers, 1e-3)
    if inner.upper > max(incumbent.upper / 2, incumbent.lower):
        for steps in _few_columns_bound(inner, rng):
            bound = inner.lower * (1 - rounding(problem.d))
            argument = Argument("projected", {"axes": axes}, then=inner.argument)
            incumbent.prove(bound, f"{inner.bracket.proof}, projected", argument)
            if inner.upper < incumbent.lower:
                return
            yield steps


def _few_columns_bound(incumbent: Incumbent, rng: np.random.Generator) -> Task:
    """`box_bound` on the rows themselves. Many rows are first snapped to fewer, then to more."""
    problem, size = incumbent.problem, FIRST_ROWS + FIRST_ROWS_PER_CENTER * incumbent.problem.k
    free = replace(problem, sites=None)
    leading: list[Argument] = []
    merging = pass_steps(problem) + STEPS_PER_ROW * problem.n
    if size < problem.n < 20 * MAX_ROWS and 50 * merging < incumbent.budget.affordable_steps:
        yield merging
        rows, weights, labels = without_repeats(free, free.nearest(incumbent.centers)[0])
        distinct = free.subset(rows, weights)
        if distinct.n < 0.8 * problem.n and _keeps_no_more(distinct, problem):
            free, leading = distinct, [Argument("merged", {"merged": labels})]
    # Rows of different scales can be merged only as masses, which outliers are not counted in.
    snappable = problem.gamma == 1 or problem.given_scales is None
    while snappable and size < min(free.n / 3, MAX_ROWS):
        merged, moved, snapping = yield from _snapped(free, incumbent, size, rng)
        if _keeps_no_more(merged, problem):
            yield from _bound_through(incumbent, merged, moved, [*leading, snapping], rng)
        size *= 5
    if free.n > MAX_ROWS:
        return
    if problem.sites is None and problem.space.norm and free.n == problem.n:
        yield from box_bound(incumbent, rng)
    else:
        yield from _bound_through(incumbent, free, 0.0, leading, rng)


def _keeps_no_more(stand_in: Problem, problem: Problem) -> bool:
    return stand_in.gamma == 1 or stand_in.outliers.kept <= _surely_kept(problem)


def _snapped(
    problem: Problem, incumbent: Incumbent, size: int, rng: np.random.Generator
) -> Generator[float, None, tuple[Problem, float, Argument]]:
    """Representatives with their rows' masses, and the cost of moving the rows to them."""
    yield 3 * pass_steps(problem)
    rows = np.union1d(
        draw_rows(problem, size // 2, rng),
        sensitivity_sample(problem, size // 2, rng, incumbent.centers)[0],
    )
    plain = replace(problem, k=len(rows), gamma=1.0, fixed=None)
    sample = plain
    if problem.n > 30 * size:
        sample = plain.subset(*sensitivity_sample(problem, 30 * size, rng, incumbent.centers))
    yield 4 * round_steps(sample)
    places = refine(sample, problem.points[rows], rounds=3)
    yield pass_steps(plain)
    distances, labels = plain.nearest(places)
    moved = problem.objective.cost(distances, problem.weights)
    loads = np.bincount(labels, problem.masses, len(places)).astype(np.float64)
    share = _surely_kept(problem) / problem.total_weight
    # A share a little short, so that the loads' rounding cannot make them keep more.
    gamma = 1.0 if problem.gamma == 1 else share * (1 - 2 * rounding(problem.n))
    used = loads > 0
    ones = np.broadcast_to(1.0, used.sum())
    snapped = replace(problem, points=places[used], weights=loads[used], scales=ones, gamma=gamma)
    arrays = {"places": snapped.points, "snapped": (np.cumsum(used) - 1)[labels]}
    return snapped, moved, Argument("snapped", arrays)


def _surely_kept(problem: Problem) -> float:
    return problem.outliers.kept - problem.outliers.rounding


def _bound_through(
    incumbent: Incumbent,
    stand_in: Problem,
    moved: float,
    leading: list[Argument],
    rng: np.random.Generator,
) -> Task:
    """`leading` are the steps from the problem to its stand-in."""
    problem, centers, root = incumbent.problem, incumbent.centers, 1 / power(stand_in)
    error = rounding(problem.n)
    loss = (moved * (1 + error)) ** root
    if embedding := None if problem.space.norm else problem.space.embedding:
        scale, to_vectors = embedding.radius, embedding.to_vectors
        fixed = None if stand_in.fixed is None else scale * to_vectors(stand_in.fixed)
        points, centers = scale * to_vectors(stand_in.points), scale * to_vectors(centers)
        stand_in = replace(stand_in, points=points, space=CHORDS, fixed=fixed)
        loss += scale * rounding(0) * float(stand_in.masses.sum()) ** root
        leading = [*leading, Argument("chords", needs_geometry=True)]
    inner = incumbent.inner(stand_in, centers)
    first = inner.upper
    proof = "lagrangian, boxes, snapped" if moved else "lagrangian, boxes"
    enough = max(loss / incumbent.upper**root / 8, 1e-6) if loss or problem.sites is not None else 0
    for steps in box_bound(inner, rng, enough):
        reach = (inner.lower * (1 - error)) ** root - loss
        argument = inner.argument
        for step in reversed(leading):
            argument = replace(step, then=argument)
        incumbent.prove(max(reach, 0.0) ** power(problem), proof, argument)
        yield steps
    if problem.sites is None and inner.upper < first:
        found = embedding.from_vectors(inner.centers) if embedding else inner.centers
        yield from settle(incumbent, found, 1e-6)


BOUND = Method(applies, seek)
