"""Some rows of a problem, as the solvers see them, and what a solver says of them."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from coreset_bench.model import Floats, Indices, Mask, Problem, Space
from coreset_bench.model.argument import Argument
from coreset_bench.primitives.work import scan_steps

# Solvers refute a radius this much larger than the one asked, which outweighs their rounding.
SAFETY = 1 + 1e-12
COLUMNS = ("rows", "points", "scales", "weights", "served_at")


@dataclass(frozen=True, eq=False)
class Demand:
    space: Space
    rows: Indices
    """Row numbers in the problem."""
    points: Floats
    scales: Floats
    weights: Floats
    served_at: Floats
    """The scaled distance to the fixed centres, or infinity."""
    outlier_budget: float
    """The weight that may go unserved: the whole problem's, however few the rows."""

    @classmethod
    def of(cls, problem: Problem, rows: Indices, outlier_budget: float) -> "Demand":
        points = np.ascontiguousarray(problem.points[rows], np.float64)
        scales, served_at = problem.scales[rows], np.full(len(rows), np.inf)
        if problem.fixed is not None:
            served_at = problem.space.passes.nearest(points, problem.fixed)[0] * scales
        weights = problem.weights[rows]
        return cls(problem.space, rows, points, scales, weights, served_at, outlier_budget)

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, which: Indices | Mask) -> "Demand":
        return replace(self, **{name: getattr(self, name)[which] for name in COLUMNS})

    def joined(self, more: "Demand") -> "Demand":
        pairs = {name: (getattr(self, name), getattr(more, name)) for name in COLUMNS}
        columns: dict[str, Any] = {name: np.concatenate(pair) for name, pair in pairs.items()}
        return replace(self, **columns)

    def reach(self, radius: float) -> Floats:
        """How near to each row a centre must be."""
        return radius / self.scales

    def measure(self, centers: Floats) -> tuple[Floats, Indices]:
        """Scaled distances and labels. The label is -1 where a fixed centre is nearer."""
        found, labels = self.space.passes.nearest(self.points, centers)
        distances = found * self.scales
        if self.served_at[0] < np.inf:
            labels[self.served_at < distances] = -1
            np.minimum(distances, self.served_at, out=distances)
        return distances, labels

    def radius(self, distances: Floats) -> float:
        """The largest distance left once the outlier budget is dropped."""
        if self.outlier_budget == 0:
            return float(distances.max())
        droppable = int(min(self.outlier_budget / self.weights.min() + 1, len(self)))
        far = np.argpartition(distances, -droppable)[-droppable:]
        far = far[np.argsort(-distances[far], kind="stable")]
        dropped = np.searchsorted(np.cumsum(self.weights[far]), self.outlier_budget, side="right")
        return float(distances[far[dropped]]) if dropped < len(far) else 0.0

    def pair_radii(self, others: "Demand") -> Floats:
        """In a metric, no centre serves a row here and a row there at less than these."""
        gaps = self.space.passes.pairwise(self.points, others.points)
        radii = gaps / (1 / self.scales[:, None] + 1 / others.scales)
        if self.served_at[0] < np.inf:
            radii = np.minimum(radii, np.minimum(self.served_at[:, None], others.served_at))
        return radii

    def pass_steps(self, centers: int) -> float:
        """The counted work of one pass over the rows."""
        return scan_steps(self.space, len(self), self.points.shape[1], centers) + 2 * len(self)


@dataclass(frozen=True, eq=False)
class Verdict:
    """Can k centres serve the rows within the radius? None where the solver cannot tell."""

    feasible: bool | None
    centers: Floats | None = None
    shares: Floats | None = None
    """With an open verdict: these shares of the centres cover every row about once."""
    witness: Indices | None = None
    """With a refusal: positions of rows that are too much by themselves."""
    argument: Argument | None = None


def droppable(problem: Problem) -> float:
    outlier_budget = problem.outliers.most
    return outlier_budget if outlier_budget and outlier_budget >= problem.weights.min() else 0.0


def worst_per_label(distances: Floats, labels: Indices, among: Indices) -> Indices:
    """Of the rows `among`, the farthest with each label; the farthest of those first."""
    order = among[np.argsort(-distances[among], kind="stable")]
    return order[np.sort(np.unique(labels[order], return_index=True)[1])]
