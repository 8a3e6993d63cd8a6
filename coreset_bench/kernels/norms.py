"""The kernel for the L∞, Euclidean and L1 norms, and for the cosine distance."""

import numpy as np

from coreset_bench.errors import InputError
from coreset_bench.kernels.arrays import Floats, Indices, Points, as_real, chunks
from coreset_bench.kernels.compiled import CompiledKernel, at, gather, narrowest
from coreset_bench.kernels.matching import places_in
from coreset_bench.kernels.plain import Picks
from coreset_bench.kernels.traversal import UNBOXED_AXES, Traversal

SAMPLED_ROWS = 1 << 14  # With fewer, `covering_radius` takes no sample.
MANY_CENTERS = 8192
FEW_PICKS = 6  # So few that a whole pass for each is quickest, and needs no memory.


class NormKernel(CompiledKernel):
    """Every pass refuses a NaN or an infinity as it goes, as `check_values` would.

    `nearest`, `covered` and `uncovered` work in float32 if points and centres are both float32,
    unless a value is so large or small that a square could be lost. All else is as in float64.
    Euclidean ties are judged before the square root.
    """

    @property
    def cubic(self) -> bool:
        """Its balls are cubes along the axes. The other of NORMS comes from an inner product."""
        return self.norm == "linf"

    def ranges(self, d: int, scaled: bool) -> tuple[int, int]:
        """A cube holds a point by 2d linear tests on d + 1 numbers. A Euclidean ball does by one,
        on its centre and ‖centre‖² − r², or on both those terms if there are scales."""
        return (d + 1, 2 * d) if self.cubic else (d + 1 + scaled, 1)

    def nearest(self, points: Points, centers: Points) -> tuple[Points, Indices]:
        if not _may_be_centers(points, centers):
            return super().nearest(points, centers)
        labels = places_in(centers, points)
        others = np.flatnonzero(labels < 0)
        try:
            found, labels[others] = super().nearest(gather(as_real(points), others), centers)
        except InputError:
            raise self.refusal(points, centers) from None
        distances = np.zeros(len(points), found.dtype)
        distances[others] = found
        return distances, labels

    def covering_radius(
        self, points: Points, centers: Points, scales: Floats | None = None
    ) -> tuple[float, int]:
        if _may_be_centers(points, centers):
            gaps = self._scaled(points, np.asarray(centers, np.float64), scales, slice(None))[0]
            return float(gaps.max()), int(gaps.argmax())
        if len(points) < SAMPLED_ROWS:
            return super().covering_radius(points, centers, scales)
        try:
            return self._radius_by_cover(as_real(points), centers, scales)
        except InputError:  # It counts rows within a part of the points.
            raise self.refusal(points, centers) from None

    def traverse(
        self, points: Points, count: int, start: Floats, scales: Floats | None, floor: float = 0.0
    ) -> Picks:
        points, count = as_real(points), min(count, len(points))
        traversal = Traversal(self, points, scales)
        if count > FEW_PICKS or traversal.is_small(count):
            try:
                yield from traversal.run(count, start, floor)
            except InputError:
                raise self.refusal(points, start) from None
            return
        for _ in range(count):
            radius, row = self.covering_radius(points, start, scales)
            if radius == 0 or radius < floor:
                return
            yield np.array([row]), np.array([radius])
            start = np.concatenate([start, points[row : row + 1]])

    def _radius_by_cover(
        self, points: Points, centers: Points, scales: Floats | None
    ) -> tuple[float, int]:
        """Only rows beyond a sample's radius matter, and a cover test finds them, in float32."""
        n, d = points.shape
        sample = slice(None, None, max(n // 1024, 64) | 1)
        known = float(self.gaps(points[sample], centers, at(scales, sample)).max())
        narrow, rounding = narrowest(points, centers), (d + 4) * 2.0**-23
        radius, row = 0.0, 0
        for part in chunks(n, d // 8):  # However many tie, few rows are copied at once.
            inside = max(known, radius) * (1 - rounding)
            if self.angular:  # Directions are rounded too, which moves a distance's root.
                inside = max(inside**0.5 - 2 * rounding, 0) ** 2 or -1.0
            rows = self.uncovered(points[part], narrow, inside, at(scales, part)) + part.start
            gaps = self.gaps(gather(points, rows), centers, at(scales, rows))
            if gaps.max(initial=0) > radius:
                radius, row = float(gaps.max()), int(rows[gaps.argmax()])
        return radius, row


def _may_be_centers(points: Points, centers: Points) -> bool:
    """Many of the rows may be, as after near-duplicates are dropped. Those need no search."""
    return centers.shape[1] > UNBOXED_AXES and len(centers) >= max(MANY_CENTERS, len(points) / 3)


CUBIC, EUCLIDEAN = NormKernel("linf"), NormKernel("euclidean")
L1, COSINE = NormKernel("l1"), NormKernel("cosine")
NORMS: dict[str | None, NormKernel] = {kernel.norm: kernel for kernel in (CUBIC, EUCLIDEAN)}
