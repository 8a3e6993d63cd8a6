"""Sensitivity sampling (Feldman and Langberg, 2011): a rough solution gives a coreset for sums."""

from collections.abc import Callable
from typing import Protocol, TypeVar

import numpy as np

from coreset_bench.kernels import Floats, Indices, Points
from coreset_bench.model import Problem
from coreset_bench.primitives._draws import pivotal, thin
from coreset_bench.primitives.clusters import Clusters, quotient
from coreset_bench.primitives.sampling import draw_rows, seeding

PILOT_ROWS = 20  # For each centre, in the samples that the rough solution is seeded on.
TOLERATED = 3.0  # A rough solution gives way if a fresh seeding beats it by this factor.
SHORTLIST = 8  # Times the size. Only this many rows are ever sorted.
SECTOR_AXES = 4
SECTOR_SHARE = 0.08  # An axis with less of the spread says too little about a row.


class Sampler(Protocol):
    def sample(self, size: int, rng: np.random.Generator) -> tuple[Indices, Floats]: ...


AnySampler = TypeVar("AnySampler", bound=Sampler)


def sensitivity_sample(
    problem: Problem, size: int, rng: np.random.Generator, centers: Points | None = None
) -> tuple[Indices, Floats]:
    """At most `size` distinct rows in order, and weights that make them stand for all the rows.

    A row's chance is ∝ its importance in the clusters of the rough `centers`. Without `centers`,
    some are found.
    """
    if size >= problem.n:
        return np.arange(problem.n), np.array(problem.weights)
    if centers is not None:
        return Shortlist(Clusters(problem, centers), size, rng).sample(size, rng)
    return _seeded(problem, size, rng).sample(size, rng)


def rough_clusters(problem: Problem, rng: np.random.Generator, centers: Points | None) -> Clusters:
    """Those that `sensitivity_sample` would draw from."""
    return _seeded(problem, 0, rng).clusters if centers is None else Clusters(problem, centers)


def _seeded(problem: Problem, size: int, rng: np.random.Generator) -> "Shortlist":
    return from_pilots(
        problem,
        rng,
        lambda pilot: pilot.points[seeding(pilot, problem.k, rng)],
        lambda centers, least: Shortlist(Clusters(problem, centers), max(size, least), rng),
    )


def from_pilots(
    problem: Problem,
    rng: np.random.Generator,
    solve: Callable[[Problem], Points],
    sampler_of: Callable[[Points, int], AnySampler],
) -> AnySampler:
    """`sampler_of(centres, a pilot's size)`, for rough centres that `solve` finds on pilots."""
    pilot_size = PILOT_ROWS * problem.k + 200
    centers = solve(problem.subset(draw_rows(problem, pilot_size, rng), np.ones(pilot_size)))
    for _ in range(problem.k + 8):
        # A uniform pilot misses far rows. The farthest then carry most of the cost, so the next
        # pilot has them; and only k of them can have a centre.
        sampler = sampler_of(centers, pilot_size)
        pilot = problem.subset(*sampler.sample(pilot_size, rng))
        rival = solve(pilot)
        if pilot.cost(centers) <= TOLERATED * pilot.cost(rival):
            break
        centers = rival
    return sampler


class Shortlist:
    """A sensitivity sample of several times `size`, in an order that keeps like rows together.

    A sample spread evenly along that order has the right share of every part of every cluster.
    """

    def __init__(self, clusters: Clusters, size: int, rng: np.random.Generator) -> None:
        self.clusters, self.problem, self.centers = clusters, clusters.problem, clusters.centers
        rate = SHORTLIST * size / 2  # The importances add up to 2.
        while True:
            drawn = [self._draw(*part, rate, rng) for part in clusters.parts()]
            # Rows that are sure to be picked leave some of the rate unused.
            if sum(len(part[0]) for part in drawn) >= min(2 * size, clusters.rows) or rate > 1e30:
                break
            rate *= 8
        rows, losses, labels, chances = map(np.concatenate, zip(*drawn, strict=True))
        order = np.argsort(self._places(rows, losses, labels))
        self.rows, self.labels = rows[order], labels[order]
        self.copies = 1 / np.minimum(chances[order], 1)
        self.importances = chances[order] * self.copies

    def sample(self, size: int, rng: np.random.Generator) -> tuple[Indices, Floats]:
        picked, copies = capped_sample(self.importances, size, rng)
        rows, labels = self.rows[picked], self.labels[picked]
        copies *= self.copies[picked]
        loads, masses = self.clusters.loads, self.clusters.masses
        # Each cluster gets its true load, which is all that a far query sees of it.
        found = np.bincount(labels, copies * masses[rows], len(loads)).astype(float)
        copies *= quotient(loads, found)[labels] * loads.sum()
        copies /= loads[found > 0].sum()
        order = np.argsort(rows)
        return rows[order], (copies * self.problem.weights[rows])[order]

    def _places(self, rows: Indices, losses: Floats, labels: Indices) -> Floats:
        """Keys that sort rows by cluster, by the sides of its centre, and by distance."""
        sectors = labels
        for axis in self._main_axes(rows, labels):
            above = self.problem.points[:, axis][rows] > self.centers[:, axis][labels]
            sectors = 2 * sectors + above
        # Every other sector runs inwards, so that neighbours in the order are alike across an edge.
        reach = losses / (4 * float(losses.max()) or 1.0)
        return np.asarray(sectors + reach * (1 - 2 * (sectors & 1)))

    def _main_axes(self, rows: Indices, labels: Indices) -> Indices:
        """The few axes along which rows mostly lie from their centres."""
        some = slice(0, None, 1 + len(rows) // 256)
        squares = np.square(self.problem.points[rows[some]] - self.centers[labels[some]])
        shares = (squares * quotient(1, squares.sum(axis=1))[:, None]).sum(axis=0)
        axes = np.argsort(-shares, kind="stable")[:SECTOR_AXES]
        return np.asarray(axes[shares[axes] > SECTOR_SHARE * shares.sum()])

    def _draw(
        self, part: slice, losses: Floats, labels: Indices, rate: float, rng: np.random.Generator
    ) -> tuple[Indices, Floats, Indices, Floats]:
        factors = rate * self.clusters.per_cost, rate * self.clusters.per_weight
        seed = int(rng.integers(2**63))
        picked, chances = thin(losses, labels, self.clusters.masses[part], *factors, seed)
        return part.start + picked, losses[picked], labels[picked], chances


def capped_sample(
    importances: Floats, size: int, rng: np.random.Generator
) -> tuple[Indices, Floats]:
    """`size` distinct places with chances ∝ importance, capped at 1, and 1 / chance for each."""
    if size >= len(importances):
        return np.arange(len(importances)), np.ones(len(importances))
    chances = np.minimum(importances * capped_rate(importances, size), 1)
    picked = pivotal(chances, int(rng.integers(2**63)))[:size]
    return picked, 1 / chances[picked]


def capped_rate(importances: Floats, size: int) -> float:
    """The rate at which chances that are capped at 1 add up to `size`. More must be above 0."""
    ascending = np.sort(importances)
    # With j places certain, the others share size − j picks. Take the least j that caps none.
    rates = np.arange(size, 0, -1) / np.cumsum(ascending)[: -size - 1 : -1]
    return float(rates[np.argmax(rates * ascending[: -size - 1 : -1] <= 1)])
