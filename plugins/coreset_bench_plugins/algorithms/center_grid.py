"""A coreset for k-center: one row from each cell of a grid."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from coreset_bench.model import (
    Algorithm,
    Claims,
    Eps,
    Floats,
    Indices,
    Points,
    Problem,
    Summary,
    chunks,
)
from coreset_bench.primitives.rough import least_optimum, rough_claims, rough_solution
from coreset_bench.primitives.sampling import farthest_first
from coreset_bench.primitives.summaries import summary_of
from coreset_bench_plugins.algorithms.exact_box import RADIUS_IN_A_NORM
from coreset_bench_plugins.spaces.euclidean import EUCLIDEAN

MAX_STEPS = 1 << 24  # A finer grid than this keeps every point.


class Grid(NamedTuple):
    centers: Points
    radius: float
    """Every row is within this of a centre."""
    steps: int
    """Cells to the radius."""
    kept: Indices
    """Rows that stand for their cells."""


def center_grid(
    problem: Problem, rng: np.random.Generator, *, eps: Eps = 0.1, rough: Algorithm | None = None
) -> Summary:
    """One row from each cell of a grid around a rough solution, with the cell's weight."""
    flat = problem
    if embedding := problem.space.embedding:  # The globe is gridded in the space around it.
        vectors = embedding.to_vectors(problem.points)
        flat = replace(problem, points=vectors, space=EUCLIDEAN, sites=None)
    grid = _around(problem, flat, eps, rough, rng) if rough else _own(problem, flat, eps)
    if grid.steps > MAX_STEPS:
        return summary_of(problem, np.arange(problem.n))
    return summary_of(problem, *_one_per_cell(flat, grid))


def _own(problem: Problem, flat: Problem, eps: float) -> Grid:
    """Farthest-first finds k + 1 rows at least r apart, so any k centres cost them r/2 or more.

    They are kept, and cells are ε·r/2 across.
    """
    spread, radii = farthest_first(flat, flat.k + 1)
    radius = radii[flat.k] if len(spread) > flat.k else 1.0
    return Grid(flat.points[spread[: flat.k]], radius, _steps(problem, 2, eps), spread)


def _around(
    problem: Problem, flat: Problem, eps: float, rough: Algorithm, rng: np.random.Generator
) -> Grid:
    """Any k centres cost the data some c ≥ OPT, and the summary at least c less a cell's width.

    So cells are ε/(1 + ε) times a lower bound on OPT across.
    """
    answer = rough_solution(problem, rng, rough)
    centers, width = answer.points, least_optimum(problem, rough, answer) * _share(problem, eps)
    if embedding := problem.space.embedding:
        centers, width = embedding.to_vectors(centers), 2 * math.sin(embedding.angle(width) / 2)
    none = np.empty(0, np.int64)
    if not (radius := flat.cost(centers)):
        return Grid(centers, 1.0, 1, none)
    return Grid(centers, radius, _steps(flat, radius, width), none)


def _share(problem: Problem, eps: float) -> float:
    """A stream's other parts bring other sites, on which this one can cost half its own OPT."""
    return eps / (1 + eps) / (1 if problem.sites is None else 2)


def _one_per_cell(problem: Problem, grid: Grid) -> tuple[Indices, Floats]:
    centers = np.asarray(grid.centers, np.float64)

    def thinned(rows: Indices | slice, weights: Floats) -> tuple[Indices, Floats]:
        """The last of these rows in each cell, and the cell's weight."""
        cells = _cells(problem.subset(rows), centers, grid.radius, grid.steps)
        loads = np.asarray(np.bincount(cells, weights), np.float64)
        last = np.full(len(loads), -1)
        last[cells] = np.arange(len(cells))
        return last[last >= 0], loads[last >= 0]

    parts = list(chunks(problem.n, 2))
    found = [thinned(part, problem.weights[part]) for part in parts]
    rows = np.concatenate([*(p.start + f[0] for p, f in zip(parts, found, strict=True)), grid.kept])
    loads = np.concatenate([*(f[1] for f in found), np.zeros(len(grid.kept))])
    kept, weights = thinned(rows, loads)
    order = np.argsort(rows[kept])
    return rows[kept][order], weights[order]


def _steps(problem: Problem, radius: float, width: float) -> int:
    """Cells to the radius, if each is that wide from corner to corner."""
    # An arc is at most π/3 times a chord that is shorter than the globe's radius.
    diagonals = {"linf": 1, "euclidean": math.sqrt(problem.d), "sphere": math.pi / math.sqrt(3)}
    reach = radius * diagonals[str(problem.space.shape)]
    return math.ceil(reach / width) if reach <= MAX_STEPS * width else MAX_STEPS + 1


def _cells(problem: Problem, centers: Floats, radius: float, steps: int) -> Indices:
    """A small number for each row, equal where two rows share their centre and their cell."""
    labels = problem.nearest(centers)[1]
    cells, count = labels, len(centers)
    for axis in range(problem.d):
        if count * 2 * steps >= 2**63:
            cells, count = _renumbered(cells)
            if count == problem.n:
                break
        place = problem.points[:, axis] - centers[:, axis].take(labels)
        place /= radius
        place += 1
        place *= steps
        cells = cells * (2 * steps) + place.astype(np.int64).clip(0, 2 * steps - 1)
        count *= 2 * steps
    return cells if count <= 4 * problem.n else _renumbered(cells)[0]


def _renumbered(cells: Indices) -> tuple[Indices, int]:
    distinct, numbers = np.unique(cells, return_inverse=True)
    return numbers, len(distinct)


def claims(problem: Problem, *, eps: float, rough: Algorithm | None) -> Claims:
    """An error within ε, with at most k·(4/ε)^d rows in `linf`; from `rough`, O(βk·(α/ε)^d)."""
    beta, steps, certain = 1.0, _steps(problem, 2, eps), True
    if rough:
        its = rough_claims(problem, rough)
        if not (its.alpha and its.beta and its.is_certain("alpha")) or problem.slack:
            return Claims(error=eps)
        beta, steps = its.beta, 1 + _steps(problem, its.alpha, _share(problem, eps))
        certain = its.is_certain("beta")
    axes = 3 if problem.space.embedding else min(problem.d, 64)
    size = min(math.ceil(beta * problem.k) * (2 * steps) ** axes, problem.n)
    return Claims(size=size, error=eps, certain=certain or ("error",))


_NEEDS = replace(RADIUS_IN_A_NORM, shapes=("linf", "euclidean", "sphere"))
CENTER_GRID = Algorithm("center_grid", center_grid, _NEEDS, claims)
