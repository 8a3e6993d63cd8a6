"""What hyperplanes, subspaces and regression share: the cost is ‖ZU‖², for the rows Z.

So a triangular factor R, with RᵀR = ZᵀZ, stands for all the rows. It comes from Householder's QR,
since forming ZᵀZ would lose twice the digits. U has orthonormal columns, or is one vector.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from multiprocessing.pool import ThreadPool
from typing import NamedTuple, TypeVar

import numpy as np

from coreset_bench.errors import Unfit
from coreset_bench.kernels import thread_count
from coreset_bench.model import Floats, Problem
from coreset_bench.primitives.rounding import rounding

MAX_COLUMNS = 4096
LEAF_ROWS, PART_CELLS = 128, 1 << 17
NOISE = 64 * math.ulp(1.0)  # A direction this much shorter than its columns is only rounding.

Result = TypeVar("Result")


def need_squares(problem: Problem, name: str) -> None:
    for unfit, wanted in [
        (problem.objective.power != 2, "the objective sum_squares"),
        (problem.k != 1 or problem.fixed is not None, "k = 1 and no fixed centres"),
        (problem.gamma != 1, "gamma = 1"),
        (problem.centers != "free", "centers: free"),
        (problem.d > MAX_COLUMNS, f"at most {MAX_COLUMNS:,} dimensions"),
    ]:
        if unfit:
            raise Unfit(f"the space {name} needs {wanted}")


class Factor(NamedTuple):
    table: Floats
    moved: float
    """It is exactly the factor of rows whose columns each moved by at most this share."""


@dataclass(frozen=True, eq=False)
class Rows:
    """Z: each row is a point, or (1, point − origin), times the root of its mass."""

    problem: Problem
    origin: Floats | None = None
    """Any point gives the same costs, and one near the mean loses the fewest digits."""

    @property
    def width(self) -> int:
        return self.problem.d + (self.origin is not None)

    def like(self, other: Problem) -> "Rows":
        return Rows(other, self.origin)

    @property
    def _leaf(self) -> int:
        return max(LEAF_ROWS, 4 * self.width)

    def by_parts(self, work: Callable[[Floats], Result]) -> Iterator[Result]:
        """In order, and the same at any thread count."""
        step = self._leaf * max(1, PART_CELLS // (self._leaf * self.width))
        parts = [slice(start, start + step) for start in range(0, self.problem.n, step)]
        if (threads := min(thread_count(), len(parts))) == 1:
            yield from (work(self._rows(part)) for part in parts)
            return
        with ThreadPool(threads) as pool:
            for at in range(0, len(parts), 4 * threads):  # Few results wait at a time.
                some = parts[at : at + 4 * threads]
                yield from pool.map(lambda part: work(self._rows(part)), some)

    def _rows(self, part: slice) -> Floats:
        points = self.problem.points[part]
        rows = np.empty((len(points), self.width))
        if self.origin is None:
            rows[:] = points
        else:
            rows[:, 0] = 1
            np.subtract(points, self.origin, out=rows[:, 1:])
        some = self.problem.subset(part)
        if some.given_weights is not None or some.given_scales is not None:
            rows *= np.sqrt(some.masses)[:, None]
        return rows

    def factor(self) -> Factor:
        """Small blocks are factored, and their factors merged in a tree: few roundings add up."""
        levels: dict[int, Factor] = {}
        for found in self.by_parts(lambda rows: _merged([Factor(rows, 0.0)], self._leaf)):
            level = 0
            while level in levels:
                level, found = level + 1, _merged([levels.pop(level), found], self._leaf)
            levels[level] = found
        square = Factor(np.zeros((self.width, self.width)), 0.0)
        return _merged([*levels.values(), square], self._leaf)

    def cancellation(self, factor: Floats, vector: Floats) -> float:
        """How far the root of a computed cost can be below the true one, for rows far from 0."""
        if self.origin is None:
            return 0.0
        terms = float(np.abs(self.origin * vector).sum())
        return (self.width + 1) * math.ulp(1.0) * terms * abs(float(factor[0, 0]))

    def leverage(self, rank: int | None = None) -> Floats:
        """Each row's largest share of a cost; or, for subspaces of a `rank`, its ridge score.

        The ridge is the least cost over the rank, so the scores add up to at most twice the rank
        (Cohen, Musco and Musco).
        """
        factor = self.factor().table
        if rank is None:
            whiten = whitening(factor)
        else:
            _, lengths, axes = np.linalg.svd(factor)
            ridge = np.square(lengths[rank:]).sum() / rank + (NOISE * lengths[0]) ** 2
            whiten = axes.T / np.sqrt(lengths**2 + (ridge or 1))
        scores = self.by_parts(lambda rows: np.einsum("ij,ij->i", *[rows @ whiten] * 2))
        return np.concatenate(list(scores))


def _merged(factors: list[Factor], leaf: int) -> Factor:
    """QR of an m × n block moves each column by at most about m·n roundings."""
    table = factors[0].table if len(factors) == 1 else np.vstack([each.table for each in factors])
    moved, width = max(each.moved for each in factors), table.shape[1]
    while True:
        moved += width * rounding(min(leaf, len(table)))
        if len(table) <= leaf:
            return Factor(np.asarray(np.linalg.qr(table, mode="r")), moved)
        whole = len(table) // leaf * leaf
        blocks = np.asarray(np.linalg.qr(table[:whole].reshape(-1, leaf, width), mode="r"))
        table = np.vstack([blocks.reshape(-1, width), table[whole:]])


def column_lengths(table: Floats) -> Floats:
    """Without squaring what might overflow, and 1 for a column of zeros."""
    lengths = np.hypot.reduce(table, axis=0, initial=0.0)
    return np.where(lengths > 0, lengths, 1.0)


def whitening(table: Floats, units: Floats | None = None) -> Floats:
    """A matrix that gives the table orthonormal columns, less those that are only rounding."""
    units = column_lengths(table) if units is None else units
    _, lengths, axes = np.linalg.svd(table / units, full_matrices=False)
    real = lengths > NOISE * math.sqrt(len(units))
    return np.asarray(axes[real].T / lengths[real] / units[:, None])
