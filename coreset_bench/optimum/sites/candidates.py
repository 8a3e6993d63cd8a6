"""A problem's sites, and what each row would pay if all of them were open."""

from dataclasses import dataclass, replace

import numpy as np

from coreset_bench.errors import Unreached
from coreset_bench.kernels.matching import rows_at
from coreset_bench.model import Floats, Indices, Mask, Problem, chunks
from coreset_bench.optimum.kcenter.demand import worst_per_label
from coreset_bench.primitives.sampling import draw_by

GROWTH = 4  # A pass over the rows adds one centre for so many that are open.


@dataclass(frozen=True, eq=False)
class Candidates:
    sites: Floats
    """Distinct and in order, as a certificate numbers them."""
    nearest: Indices
    """Each row's nearest site."""
    least: Floats
    """Each row's scaled distance to that site, or to a fixed centre if one is nearer."""
    are_whole: bool
    """Every cost is a whole number."""

    @classmethod
    def of(cls, problem: Problem) -> "Candidates":
        sites = distinct_sites(problem)
        least, nearest = replace(problem, fixed=None).nearest(sites)
        if problem.fixed is not None:
            least = np.minimum(least, problem.nearest(sites[:0])[0])
        return cls(sites, nearest, least, has_whole_costs(problem))

    def numbers(self, centers: Floats) -> Indices:
        return rows_at(self.sites, centers)

    def too_far(self, problem: Problem, radius: float) -> Indices | None:
        """The rows with no site within the radius, if they are more than the outliers."""
        if problem.outlier_edge(self.least) <= radius:
            return None
        return problem.user_rows(np.flatnonzero(self.least > radius))

    def refuse_unreached(self, problem: Problem) -> None:
        rows = self.too_far(problem, np.finfo(np.float64).max)
        if rows is not None and problem.objective.within is None:
            raise Unreached(int(rows[0]), len(rows))

    def added_to(
        self, problem: Problem, held: Indices, rng: np.random.Generator, radius: float = 0.0
    ) -> Indices:
        """Up to k sites, each the nearest to a row that those before it serve badly.

        That is the farthest row under the largest distance, as in Hochbaum and Shmoys's (1986)
        k-supplier rule, and under a sum a row drawn by what it could save. It stops at `radius`.
        """
        if not len(held) and problem.fixed is None:
            held = self.nearest[draw_by(problem.weights * (self.least < np.inf), 1, rng)]
        while len(held) < problem.k:
            distances, labels = problem.nearest(self.sites[held])
            edge = problem.outlier_edge(distances)
            savings = self._savings(problem, distances, edge, distances > radius)
            if edge <= radius or not savings.any():
                break
            count = min(1 + len(held) // GROWTH, problem.k - len(held))
            if problem.objective.sums or problem.outliers.weight:
                rows = draw_by(savings * problem.weights, count, rng)
            else:
                rows = worst_per_label(distances, labels, np.flatnonzero(savings))[:count]
            if len(more := np.union1d(held, self.nearest[rows])) == len(held):
                break
            held = more
        return held

    def _savings(self, problem: Problem, distances: Floats, edge: float, wanted: Mask) -> Floats:
        """For each unit of weight. An outlier counts as if it were at the edge."""
        wanted, losses = wanted & (distances > self.least), problem.objective.losses
        if edge == np.inf and problem.objective.within is None:
            return np.asarray(wanted & (distances == np.inf), np.float64)
        savings = np.zeros(problem.n)
        savings[wanted] = losses(np.minimum(distances[wanted], edge)) - losses(self.least[wanted])
        return (
            savings.clip(0)
            if savings.max() > 0 or problem.objective.sums
            else wanted.astype(np.float64)
        )


def distinct_sites(problem: Problem) -> Floats:
    return np.unique(np.asarray(problem.sites, np.float64), axis=0)


def has_whole_costs(problem: Problem) -> bool:
    """As a certificate's check decides it: from the weights, and the distances that were given."""
    objective, edges = problem.objective, problem.space.edges
    factors = [problem.weights]
    if objective.within is None:
        if not (problem.space.lookup and objective.power):
            return False
        cells = (problem.points[part] for part in chunks(problem.n, problem.d))
        factors += [problem.scales, np.array(objective.power)]
        factors += cells if edges is None else [edges.data]  # type: ignore[arg-type]
    return all((each == each.round()).all() for each in factors)
