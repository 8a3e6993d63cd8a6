"""The partition search as a solver that never covers the same ground twice."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from coreset_bench.model import Embedding, Indices
from coreset_bench.model.argument import Argument
from coreset_bench.optimum.budget import Budget
from coreset_bench.optimum.kcenter._ball import Ball
from coreset_bench.optimum.kcenter._geometry import CenterSolver
from coreset_bench.optimum.kcenter.decision._partition import Partition
from coreset_bench.optimum.kcenter.decision.refutation import refutation
from coreset_bench.optimum.kcenter.decision.set_cover import Question
from coreset_bench.optimum.kcenter.demand import SAFETY, Verdict

MAX_ROWS = 5_000


@dataclass(frozen=True, eq=False)
class Bookmark:
    """Where a search stopped. What it refuted stays refuted with more rows or a smaller radius."""

    radius: float
    evidence: Indices
    """The problem's rows that the refutations used."""
    rows: Indices
    taken: Indices
    refuted: NDArray[np.uint8]


class ByPartition:
    """Branches on rows, over the clusters that they may join. Quickest at small k."""

    def __init__(self, geometry: CenterSolver, another: Callable[[], CenterSolver | None]) -> None:
        """`another` makes a solver like this one, which a certificate can wait for."""
        self.geometry, self.another = geometry, another
        self.radius_of: Callable[[float], float] = float
        self.bookmarks: list[Bookmark] = []
        """By falling radius."""

    def __call__(self, question: Question, budget: Budget) -> Verdict:
        demand, k, radius = question.demand, question.k, question.radius
        if len(demand) > MAX_ROWS:
            return Verdict(None)
        position = {row: at for at, row in enumerate(demand.rows.tolist())}
        while self.bookmarks and not (
            self.bookmarks[-1].radius >= radius
            and position.keys() >= set(self.bookmarks[-1].evidence.tolist())
        ):
            self.bookmarks.pop()
        none = np.empty(0, np.int64)
        mark = Bookmark(math.inf, none, none, none, np.empty((0, k + 1), np.uint8))
        mark = self.bookmarks[-1] if self.bookmarks else mark
        path, evidence = (
            np.array([position[row] for row in rows.tolist()], np.int64)
            for rows in (mark.rows, mark.evidence)
        )
        self.geometry.bind(demand.points, demand.scales)
        allowed = k, radius * SAFETY, demand.outlier_budget
        tree = Partition(self.geometry, demand.weights, *allowed, budget)
        feasible = tree.search(path, mark.taken, mark.refuted)
        used = np.zeros(len(demand), np.bool_)
        used[evidence] = used[tree.witness] = True
        question.warm_start["idle"] += feasible is False and demand.outlier_budget == 0
        question.warm_start["idle"][used] = 0
        if feasible is False:
            later = partial(refutation, self.another, demand.take(used), k, self.radius_of)
            argument = Argument("partition", {"witness": demand.rows[used]}, later)
            return Verdict(False, witness=np.flatnonzero(used), argument=argument)
        if mark.radius == radius:
            self.bookmarks.pop()
        path, taken, refuted = tree.path
        mark = Bookmark(radius, demand.rows[used], demand.rows[path], taken, refuted)
        self.bookmarks.append(mark)
        return Verdict(True, tree.centers) if feasible else Verdict(None)


class ByPartitionOnSphere(ByPartition):
    """A cap of angle θ below 90° is just what a ball of radius sin θ can hold of the sphere."""

    def __init__(self, embedding: Embedding) -> None:
        super().__init__(Ball(), Ball)
        self.embedding, self.radius_of = embedding, partial(_ball_radius, embedding)

    def __call__(self, question: Question, budget: Budget) -> Verdict:
        angle = self.embedding.angle(question.radius)
        if angle > 1.565:
            return Verdict(None)
        demand = replace(question.demand, points=self.embedding.to_vectors(question.demand.points))
        radius = math.sin(angle) + 1e-15  # The vectors are rounded.
        verdict = super().__call__(replace(question, demand=demand, radius=radius), budget)
        if verdict.argument:
            return replace(verdict, argument=replace(verdict.argument, needs_geometry=True))
        if verdict.centers is None:
            return verdict
        return Verdict(True, self.embedding.from_vectors(verdict.centers))


def _ball_radius(embedding: Embedding, distance: float) -> float:
    """With room for the rounding that a certificate's check allows its own vectors."""
    return math.sin(embedding.angle(distance) + 1e-14)
