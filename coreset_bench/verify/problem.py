"""The rows, their distances to some centres, and the bound that multipliers give."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from coreset_bench.verify.reader import Floats, Indices, require
from coreset_bench.verify.spaces import LINF, NORMS, SHORTEST, Space, rounding

TABLE_CELLS = 1 << 18


class Objective(NamedTuple):
    name: str
    loss: Callable[[Floats], Floats]
    """0 at 0, and never falling."""
    doubling: float
    """loss(2r) ≤ doubling · loss(r)."""
    power: float = 0.0
    """The loss is this power of the distance, unless that is 0."""
    radius: float | None = None
    """The loss is 0 up to this distance, and 1 beyond."""

    @classmethod
    def of_power(cls, z: float) -> "Objective":
        return cls("power", np.errstate(over="ignore")(lambda distances: distances**z), 2**z, z)

    @classmethod
    def of_coverage(cls, radius: float) -> "Objective":
        return cls("coverage", lambda distances: (distances > radius) * 1.0, np.inf, radius=radius)


LARGEST = Objective("max", lambda distances: distances, 2.0)


@dataclass(frozen=True, eq=False)
class Problem:
    points: Floats
    weights: Floats
    scales: Floats
    k: int
    space: Space
    objective: Objective
    fixed: Floats
    """Centres that serve beside the k. There may be none."""
    on_points: bool
    """Centres must be rows."""
    outliers: float
    """The weight that a cost may leave out, rounded up."""
    sites: Floats | None = None
    """Centres must be among these."""

    @property
    def n(self) -> int:
        return len(self.points)

    @property
    def d(self) -> int:
        return int(self.points.shape[1])

    @property
    def masses(self) -> Floats:
        """What multiplies a power of a row's unscaled distance."""
        return self.weights * self.scales**self.objective.power

    @property
    def underflow(self) -> float:
        """A limit on what a sum of losses gains or loses where they are too small for a float."""
        least = max(SHORTEST ** (self.objective.power or 2), 1e-307)
        return float(least * (self.masses.sum() + self.weights.sum()))

    @property
    def has_whole_costs(self) -> bool:
        factors, paths = [self.weights], self.space.paths
        if self.objective.radius is None:
            if not (self.space.is_lookup and self.objective.power):
                return False
            lengths = (
                [paths.edges.data] if paths else np.array_split(self.points, 1 + self.n // 999)
            )
            factors += [self.scales, np.array(self.objective.power), *lengths]
        return all((each == each.round()).all() for each in factors)

    def take(self, rows: Indices) -> "Problem":
        points = np.asarray(self.points[rows], float)
        return replace(self, points=points, weights=self.weights[rows], scales=self.scales[rows])

    def distances(self, centers: Floats) -> Floats:
        """Each row's scaled distance to the nearest centre; infinite if there is none."""
        if self.space.paths and len(centers):
            return self.space.paths.nearest(self.points, centers) * self.scales
        if self.space in NORMS and len(centers) > 2 ** (self.d + 4):
            nearest = KDTree(centers).query(self.points, p=np.inf if self.space is LINF else 2)[0]
            return np.asarray(nearest * self.scales)
        nearest, step = np.full(self.n, np.inf), 1 + TABLE_CELLS // (len(centers) + self.d)
        for at in range(0, self.n if len(centers) else 0, step):
            some = np.asarray(self.points[at : at + step], float)
            nearest[at : at + step] = self.space.table(some, centers).min(axis=1)
        nearest *= self.scales
        return nearest

    def distances_at_least(self, centers: Floats) -> Floats:
        return np.maximum(
            self.distances(centers) * (1 - rounding(self.d)) - self.space.noise * self.scales, 0
        )

    def require_beyond_fixed(self, radius: float) -> None:
        beyond = self.distances_at_least(self.fixed) > radius
        require(beyond.all(), "a fixed centre serves a row of the witness")

    def near(self, centers: Floats, reaches: Floats) -> Iterator[tuple[Indices, Indices, Floats]]:
        """Some centres at a time, with every row that may be within its reach of one of them.

        Their table comes too. In a metric, a row far from one centre is far from those near it.
        """
        if self.space.paths:
            yield from self.space.paths.near(self.points, centers, reaches.max() * (1 + 1e-12))
            return
        sifts = self.space.metric and self.n > 2000
        order = KDTree(centers[:, :8]).indices if sifts else np.arange(len(centers))
        rows, step = np.arange(self.n), 64 + TABLE_CELLS // self.n
        for some in np.split(order, range(step, len(order), step)):
            if sifts:
                pivot = centers[some[len(some) // 2], None]
                within = (reaches + self.space.at_most(centers[some], pivot).max()) * (1 + 1e-9)
                rows = np.flatnonzero(self.space.at_least(self.points, pivot)[:, 0] <= within)
            yield some, rows, self.space.at_least(self.points[rows], centers[some])

    def bound(self, multipliers: Floats, refund: float) -> float:
        """If the rows that new centres serve always cost at least their multipliers less this.

        A row that a fixed centre serves pays its cost there. Let an outlier pay a toll on each unit
        of its weight: every row then pays at least the least of the three. The tolls are repaid.
        """
        paid = multipliers
        if len(self.fixed):
            losses = self.objective.loss(self.distances_at_least(self.fixed))
            paid = np.minimum(paid, self.weights * losses)
        if self.outliers:
            toll = max(
                quantile(paid / self.weights, self.weights, self.weights.sum() - self.outliers), 0
            )
            paid, refund = np.minimum(paid, toll * self.weights), refund + toll * self.outliers
        error = rounding(self.n + self.d + 4 * self.objective.power) * (np.abs(paid).sum() + refund)
        return float(paid.sum() - refund - error)


def quantile(values: Floats, weights: Floats, weight: float) -> float:
    """The least of the values up to which the weights reach this one."""
    order = np.argsort(values)
    return float(values[order[np.searchsorted(np.cumsum(weights[order])[:-1], weight)]])


def groups(labels: Indices) -> list[Indices]:
    """The positions of each label that occurs, by rising label."""
    order = np.argsort(labels, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(labels[order])) + 1)


def moves(problem: Problem, places: Floats, labels: Indices) -> Floats:
    """At least each row's distance to the place that it is labelled with."""
    found = np.empty(problem.n)
    for rows in groups(labels):
        found[rows] = problem.space.at_most(problem.points[rows], places[labels[rows[:1]]])[:, 0]
    return found
