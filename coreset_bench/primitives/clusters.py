"""The rows in the clusters of a rough solution, and the sensitivities that those give."""

from collections.abc import Iterable, Iterator
from typing import TypeAlias

import numpy as np

from coreset_bench.kernels import Floats, Indices, Points, chunks
from coreset_bench.model import Problem
from coreset_bench.primitives._draws import tally

REMEMBERED_ROWS = 1 << 24  # Past this, distances are computed again instead of stored.

Part: TypeAlias = tuple[slice, Floats, Indices]  # some rows, their unscaled losses, their clusters


class Clusters:
    """A row's importance is mass · (loss · per_cost + per_weight[its cluster]).

    That is its share of the cost, plus its share of its cluster's mass over the number of clusters.
    """

    def __init__(
        self,
        problem: Problem,
        centers: Points,
        masses: Floats | None = None,
        parts: list[Part] | None = None,
    ) -> None:
        """Other `masses` may leave rows out, with 0. `parts` save a pass, if they are known."""
        self.problem, self.centers = problem, problem.with_fixed(centers)
        self.masses = problem.masses if masses is None else masses
        self.rows = problem.n if masses is None else np.count_nonzero(masses)
        self._stored = parts or (list(self._measured()) if problem.n <= REMEMBERED_ROWS else None)
        self.loads = np.zeros(len(self.centers))
        cost = sum(
            tally(losses, labels, self.masses[part], self.loads)
            for part, losses, labels in self.parts()
        )
        self.per_cost = 1 / cost if cost > np.finfo(float).tiny else 0.0
        self.per_weight = quotient(1 / np.count_nonzero(self.loads), self.loads)

    def parts(self) -> Iterable[Part]:
        return self._stored or self._measured()

    def whole(self) -> tuple[Floats, Indices]:
        """Every row's loss and cluster, in new arrays."""
        _, losses, labels = zip(*self.parts(), strict=True)
        return np.concatenate(losses), np.concatenate(labels)

    def _measured(self) -> Iterator[Part]:
        nearest = self.problem.space.passes.nearest
        for part in chunks(self.problem.n, 2):
            distances, labels = nearest(self.problem.points[part], self.centers)
            losses = self.problem.objective.losses(np.asarray(distances, np.float64))
            yield part, np.ascontiguousarray(losses), np.ascontiguousarray(labels, np.int64)


def quotient(top: Floats | float, bottom: Floats) -> Floats:
    """top / bottom, and 0 where bottom is 0."""
    return np.divide(top, bottom, out=np.zeros(len(bottom)), where=bottom > 0)


def innermost(labels: Indices, losses: Floats, masses: Floats) -> tuple[Indices, Floats]:
    """For each cluster of some rows: the one nearest to its centre, and the mass of them all."""
    loads = sums_by(labels, masses)
    least = np.full(len(loads), np.inf)
    np.minimum.at(least, labels, losses)
    nearest = np.flatnonzero(losses == least[labels])
    places = np.zeros(len(loads), np.int64)
    places[labels[nearest]] = nearest
    return places[loads > 0], loads[loads > 0]


def sums_by(labels: Indices, values: Floats | None, count: int = 0) -> Floats:
    return np.asarray(np.bincount(labels, values, count), np.float64)
