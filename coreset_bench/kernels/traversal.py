"""Farthest-first traversal without a pass over every row for every pick.

Gaps only shrink. So while the widest gap is at least some level, only the rows now at that level
can be picked: a small bucket, which is traversed in the same way. The other rows keep a stale
upper bound, and are not read again until the level falls to it.

In many dimensions no boxes prune such a reading. So once a good share of the rows has been picked,
every gap is kept exact instead, which measures each pair once.
"""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from coreset_bench.kernels import native
from coreset_bench.kernels.arrays import Floats, Indices, Points, chunks
from coreset_bench.kernels.compiled import CompiledKernel, at, gather
from coreset_bench.kernels.plain import Picks

if TYPE_CHECKING:
    from coreset_bench.kernels.arcs import ArcKernel

BUCKET_SHARE = 1 / 48
MAX_BUCKET_CELLS = 1 << 25
SAMPLE_ROWS = 1024
EAGER_SHARE, EAGER_BUCKET, UNBOXED_AXES = 1 / 48, 1 / 10, 16
# Up to any of these sizes, it is quickest to copy all the rows and pick among them.
SMALL_ROWS = 256
SMALL_CELLS = 1 << 14
SMALL_STEPS = 1 << 21
BOXED_ROWS_PER_PICK, MAX_BOXED_ROWS = 500, 1 << 17

LEAST_BOUND = np.finfo(np.float32).tiny
GREATEST_BOUND = float(np.finfo(np.float32).max)


@dataclass
class Traversal:
    kernel: "CompiledKernel | ArcKernel"
    points: Points
    scales: Floats | None
    known: Floats | None = None
    """In a bucket or a sample: the gaps to the centres that were there when it was made."""

    def is_small(self, count: int) -> bool:
        n, d = len(self.points), int(self.points.shape[1])
        boxed = min(count * BOXED_ROWS_PER_PICK, MAX_BOXED_ROWS) * (d <= self.kernel.boxed_axes)
        cells = max(SMALL_CELLS, SMALL_STEPS // (count + 16))
        return n <= max(SMALL_ROWS, boxed) or n * d <= cells

    def run(self, count: int, centers: Points, floor: float = 0.0) -> Picks:
        """Up to `count` picks, for as long as the widest gap is at least `floor`."""
        if self.is_small(count):
            yield from self._among_all(count, centers, floor)
            return
        n, d = self.points.shape
        bounds, left = self._first_bounds(), EAGER_SHARE * n
        sample = self._part(np.arange(0, n, max(n // SAMPLE_ROWS, 4) | 1), centers)
        members = np.empty(min(n // 2, 4 * MAX_BUCKET_CELLS // d), np.int64)
        while True:
            level = max(sample._level(min(BUCKET_SHARE, MAX_BUCKET_CELLS / (n * d))), floor)
            mark = float(max(np.float32(min(level, GREATEST_BOUND)), LEAST_BOUND))
            if len(centers):
                self.kernel.tighten(self.points, centers, self.scales, mark, bounds)
            size = native.double.reaching(bounds, mark, members)
            if size < 0:  # So many tie that a bucket would be hardly smaller.
                batches = self._among_all(count, centers, level)
            else:
                inner = self._part(members[:size], centers).run(
                    min(count, size), centers[:0], level
                )
                batches = ((members[rows], radii) for rows, radii in inner)
            picked = [members[:0]]
            for rows, radii in batches:
                yield rows, radii
                picked.append(rows)
            added = self.points[np.concatenate(picked)]
            count -= len(added)
            if count == 0 or level == floor:
                return
            centers, left = np.concatenate([centers, added]), left - len(added)
            if left < 0 and count > EAGER_SHARE * n and d > UNBOXED_AXES:
                yield from self._eagerly(count, self._gaps(centers), floor)
                return
            sample.known = sample._gaps(added)

    def _eagerly(self, count: int, gaps: Floats, floor: float) -> Picks:
        while count and len(rows := np.flatnonzero((gaps >= floor) & (gaps > 0))):
            size = min(max(int(len(rows) * EAGER_BUCKET), SMALL_ROWS), len(rows))
            level = float(np.partition(gaps[rows], -size)[-size]) if size < len(rows) else floor
            members = rows[gaps[rows] >= level]
            inner = self._subset(members)
            if SMALL_ROWS < len(members) <= len(rows) / 2:
                batches = inner._eagerly(count, gaps[members], level)
            else:
                batches = self.kernel.pick_farthest(
                    inner.points, gaps[members], count, inner.scales, level
                )
            picked = [members[:0]]
            for places, radii in batches:
                picked.append(members[places])
                yield picked[-1], radii
            added = np.concatenate(picked)
            gaps[added], count, centers = 0, count - len(added), self.points[added]
            rows = rows[gaps[rows] > 0]
            for part in chunks(len(rows) if count else 0, 1 + self.points.shape[1] // 4):
                some = rows[part]
                gaps[some] = np.minimum(gaps[some], self._subset(some)._gaps(centers))

    def _among_all(self, count: int, centers: Points, floor: float) -> Picks:
        gaps = self._gaps(centers)
        return self.kernel.pick_farthest(self.points, gaps, count, self.scales, floor)

    def _first_bounds(self) -> Points:
        if self.known is None:
            return np.full(len(self.points), np.inf, np.float32)
        return np.clip(self.known, LEAST_BOUND, GREATEST_BOUND).astype(np.float32)

    def _part(self, rows: Indices, centers: Points) -> "Traversal":
        part = replace(self._subset(rows), known=at(self.known, rows))
        part.known = part._gaps(centers)
        return part

    def _subset(self, rows: Indices) -> "Traversal":
        return Traversal(self.kernel, gather(self.points, rows), at(self.scales, rows))

    def _gaps(self, centers: Points) -> Floats:
        if self.known is not None and not len(centers):
            return self.known.copy()
        gaps = self.kernel.gaps(self.points, centers, self.scales)
        return gaps if self.known is None else np.minimum(gaps, self.known, out=gaps)

    def _level(self, share: float) -> float:
        """The gap that `share` of the rows reach."""
        gaps = self._gaps(self.points[:0])
        rank = len(gaps) - 1 - int(share * len(gaps))
        gaps.partition(rank)
        return float(gaps[rank])
