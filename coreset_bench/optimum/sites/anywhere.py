"""Coverage by free centres, which lies between two problems on sites.

The rows as sites give centres. For the bound, sites with a wider radius stand in for every centre:

rims   On a line, in the plane and on the sphere, the sets of rows that a ball can hold are listed,
       each with a centre (Church, 1984). The radius is wider only by its rounding.
grid   Under a norm, every centre is near a node, and the radius is wider by that much.
rows   In a metric, the rows of a ball are all within twice their reach of the one that has least.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeAlias

import numpy as np

from coreset_bench.kernels import NormKernel
from coreset_bench.model import Floats, Objective, Problem
from coreset_bench.model.argument import Argument
from coreset_bench.model.bracket import Bracket
from coreset_bench.model.inputs import spot_rows
from coreset_bench.optimum.budget import Budget
from coreset_bench.optimum.incumbent import Incumbent
from coreset_bench.optimum.kcenter.decision import candidates
from coreset_bench.optimum.kcenter.demand import SAFETY, Demand
from coreset_bench.optimum.kcenter.toolkit import Toolkit, lists_centers
from coreset_bench.primitives.lloyd import moved_centers, norm_step
from coreset_bench.primitives.sampling import draw_rows

OnSites: TypeAlias = Callable[[Problem, Budget], Bracket]

MAX_RIM_ROWS, MAX_RIM_ENTRIES = 12_000, 6e7
MAX_GRID_AXES, GRID_NODES, GRID_ENTRIES = 4, 100_000, 8e6
FIRST_SITES = 40  # For each centre, among the rows.
WIDTHS = 1.0, 1.1, 1.3, 2.0, np.inf  # Times the radius: the rows whose mean a centre may move to.
SHIFTS = 8


def cover_anywhere(
    problem: Problem, budget: Budget, rng: np.random.Generator, on_sites: OnSites
) -> Bracket:
    incumbent, radius = Incumbent(problem, budget), problem.objective.within or 0.0

    def solved(sites: Floats, width: float, share: float) -> Bracket:
        objective = replace(problem.objective, within=width)
        inner = replace(problem, sites=sites, sites_given=True, objective=objective)
        return on_sites(inner, budget.part(share * budget.affordable_steps if share else 0))

    def offer(centers: Floats) -> None:
        incumbent.offer(centers, problem.cost(centers))

    def prove(found: Bracket, step: Argument | None, proof: str) -> None:
        inner = found.arguments[-1] if found.arguments else None
        incumbent.prove(found.lower, proof, step and inner and replace(step, then=inner))

    def shift(rounds: int = SHIFTS) -> None:
        for _ in range(rounds):
            before = incumbent.upper
            offer(solved(_shifted(problem, incumbent.centers), radius, 0).centers)
            if incumbent.upper >= before:
                return

    def floor() -> None:
        rows = np.unique(draw_rows(problem, FIRST_SITES * problem.k + 200, rng))
        offer(solved(np.asarray(problem.points[rows], np.float64), radius, 0).centers)
        shift(1)

    def improve() -> None:
        shift()
        if incumbent.closed:
            return
        if rims := _rims(problem, radius, budget.part(budget.affordable_steps / 3)):
            found = solved(*rims, 1)
            offer(_recentered(found, budget))
            arrays = {"anchors": "rims", "places": rims[0], "width": rims[1]}
            step = Argument("widened", arrays, needs_geometry=True)
            prove(found, step if candidates.has_rims(problem) else None, "lagrangian")
            return
        if grid := _grid(problem, radius):
            axes, nodes, width = grid
            offer(solved(nodes, radius, 0.4).centers)
            step = Argument(
                "widened", {"anchors": "grid", "grid": axes, "width": width}, needs_geometry=True
            )
            prove(solved(nodes, width, 1), step, "lagrangian, relaxed")
            return
        rows = np.asarray(problem.points, np.float64)
        offer(solved(rows, radius, 0.5).centers)
        shift()
        if problem.space.metric:
            arrays = {"anchors": "rows", "width": (width := 2 * radius * SAFETY)}
            prove(solved(rows, width, 1), Argument("widened", arrays), "lagrangian, relaxed")

    return incumbent.run(floor, improve)


def _rims(problem: Problem, radius: float, budget: Budget) -> tuple[Floats, float] | None:
    """The sets' centres, and the radius within which each does hold its set."""
    if not (lists_centers(problem) and radius) or problem.n > MAX_RIM_ROWS:
        return None
    demand = Demand.of(problem, np.arange(problem.n), 0.0)
    # A row's rim has about as many sets as a ball has rows.
    some = spot_rows(demand.points)
    held = (
        problem.space.passes.pairwise(demand.points, some) <= demand.reach(radius)[:, None]
    ).sum(axis=0)
    if problem.n * np.square(held).mean() > MAX_RIM_ENTRIES:
        return None
    if not (found := candidates.free(problem).sets(demand, radius, budget)):
        return None
    sets, centers = found
    pairwise, width = problem.space.passes.pairwise, radius
    for at in range(sets.count):
        rows = sets.members(at)
        gaps = pairwise(demand.points[rows], centers[at : at + 1])[:, 0] * demand.scales[rows]
        width = float(gaps.max(initial=width))
    return centers, width * SAFETY


def _grid(problem: Problem, radius: float) -> tuple[Floats, Floats, float] | None:
    """Its axes, its nodes and the wider radius, if it is fine enough to beat doubling."""
    norm, points, d = problem.space.norm, problem.points, problem.d
    if not (norm and radius) or d > MAX_GRID_AXES:
        return None
    low, high = (np.asarray(end, np.float64) for end in (points.min(axis=0), points.max(axis=0)))
    share = np.minimum(2 * radius / problem.scales.min() / np.maximum(high - low, 1e-300), 1).prod()
    nodes = min(GRID_NODES, GRID_ENTRIES / problem.n / max(share, 1e-300))
    axes = np.linspace(low, high, max(int(nodes ** (1 / d)), 2)).T
    spread = float(norm.distance(np.diff(axes).max(axis=1)[None] / 2, np.zeros(d))[0])
    width = (radius + spread * float(problem.scales.max())) * SAFETY
    grid = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, d)
    return (axes, grid, width) if width < 1.5 * radius else None


def _recentered(found: Bracket, budget: Budget) -> Floats:
    """A centre on a rim has rows at the very edge. That of their smallest ball has room."""
    wide = found.problem
    free = replace(wide, sites=None, sites_given=False)
    demand = Demand.of(free, np.arange(free.n), 0.0)
    distances, labels = demand.space.passes.nearest(demand.points, found.centers)
    labels[distances * demand.scales > (wide.objective.within or 0)] = -1
    return Toolkit(free).recenter(demand, labels, found.centers, budget)


def _shifted(problem: Problem, centers: Floats) -> Floats:
    """The centres, and where each would go to suit the rows in and around its ball."""
    squares = replace(problem, objective=Objective("squares", power=2))
    distances, labels = problem.nearest(centers)
    radius, space = problem.objective.within or 1, problem.space
    masses = [problem.weights * (distances <= width * radius) for width in WIDTHS]
    moved = [moved_centers(squares, centers, distances, labels, each) for each in masses]
    if isinstance(space.kernel, NormKernel) and not (space.norm or space.is_angular):
        # Its own step is to a median, which may leave a ball's far rows out.
        moved += [norm_step(problem.points, each, labels, centers, 2, False) for each in masses]
    return np.vstack([centers, *moved])
