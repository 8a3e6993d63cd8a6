"""One call for each compiled pass: it makes the results' arrays and chooses the precision."""

from typing import Literal

import numpy as np

from coreset_bench.kernels import native
from coreset_bench.kernels.arrays import (
    FLOAT32,
    Floats,
    Indices,
    Mask,
    Points,
    as_real,
    check_directions,
    check_values,
    chunks,
)
from coreset_bench.kernels.plain import Kernel, Picks

MAX_SINGLE_CENTERS = 1 << 24  # The float32 passes hold labels in float32.
MAX_COPIED_CELLS = 1 << 20
BATCH_CELLS = 1 << 30  # Read for one batch of picks, which is all that Ctrl-C loses.


class CompiledKernel(Kernel):
    boxed_axes = 4
    """In so few, a pick visits only the rows near it."""

    def __init__(self, norm: Literal["linf", "euclidean", "l1", "cosine"]) -> None:
        super().__init__(self._distance)
        self.norm, self.code = norm, native.double.norms[norm]
        self.angular = norm == "cosine"

    def nearest(self, points: Points, centers: Points) -> tuple[Points, Indices]:
        job = self._job(points, centers)
        labels = np.empty(len(points), np.int64)
        if _suits_single(job):
            narrow = np.empty(len(points), np.float32)
            if native.single.nearest(*job, narrow, labels):
                return narrow, labels
        distances = np.empty(len(points))
        if not native.double.nearest(*job, distances, labels):
            raise self.refusal(points, centers)
        return distances, labels

    def pairwise(self, points: Points, centers: Points) -> Floats:
        table = np.empty((len(points), len(centers)))
        if not native.double.pairwise(*self._job(points, centers), table):
            raise self.refusal(points, centers)
        return table

    def covered(
        self, points: Points, centers: Points, radius: float, scales: Floats | None = None
    ) -> Mask:
        mask = np.empty(len(points), np.bool_)
        job, rest = self._job(points, centers), (_column(scales), radius, mask)
        done = _suits_single(job) and native.single.covered(*job, *rest)
        if not (done or native.double.covered(*job, *rest)):
            raise self.refusal(points, centers)
        return mask

    def uncovered(
        self, points: Points, centers: Points, radius: float, scales: Floats | None = None
    ) -> Indices:
        job = self._job(points, centers)
        # Every chunk is done in the precision that `covered` would choose for the whole.
        for passes in (native.single, native.double) if _suits_single(job) else (native.double,):
            found = []
            for part in chunks(max(len(points), 1)):
                some = job[0][part]
                mask = np.empty(len(some), np.bool_)
                if not passes.covered(some, *job[1:], _column(at(scales, part)), radius, mask):
                    break
                rows = np.logical_not(mask, out=mask).nonzero()[0]
                found.append(np.add(rows, part.start, out=rows) if part.start else rows)
            else:
                return found[0] if len(found) == 1 else np.concatenate(found)
        raise self.refusal(points, centers)

    def farthest(
        self, points: Points, centers: Points, scales: Floats | None = None
    ) -> tuple[Floats, Indices]:
        radii, rows = np.empty(len(centers)), np.empty(len(centers), np.int64)
        if not native.double.farthest(*self._job(points, centers), _column(scales), radii, rows):
            raise self.refusal(points, centers)
        return radii, rows

    def seeding(
        self, points: Points, draws: Floats, start: Floats, power: float, weights: Floats | None
    ) -> Indices:
        if power not in (1, 2):
            return super().seeding(points, draws, start, power, weights)
        gaps, rows = self.gaps(points, start, None), np.empty(len(draws), np.int64)
        job = as_real(points), self.code, gaps, _column(weights)
        count = native.double.pick(*job, 0, _column(draws), int(power), rows, np.empty(len(rows)))
        return rows[:count]

    def gaps(self, points: Points, centers: Points, scales: Floats | None) -> Floats:
        gaps = np.empty(len(points))
        if not native.double.nearest(*self._job(points, centers), gaps, None):
            raise self.refusal(points, centers)
        return gaps if scales is None else np.multiply(gaps, scales, out=gaps)

    def pick_farthest(
        self, points: Points, gaps: Floats, count: int, scales: Floats | None, floor: float = 0.0
    ) -> Picks:
        copied = points.size <= MAX_COPIED_CELLS
        boxed = copied and points.shape[1] <= self.boxed_axes
        batch = count if boxed else max(64, BATCH_CELLS // max(points.size, 1))
        job = as_real(points), self.code, gaps, _column(scales), floor
        while size := min(batch, count):
            rows, radii = np.empty(size, np.int64), np.empty(size)
            if copied:
                found = native.double.pick_in_buckets(*job, rows, radii)
            else:
                found = native.double.pick(*job, None, 0, rows, radii)
            yield rows[:found], radii[:found]
            if count := count - size if found == size else 0:
                np.minimum(gaps, self.gaps(points, points[rows], scales), out=gaps)

    def tighten(
        self, points: Points, centers: Points, scales: Floats | None, level: float, bounds: Points
    ) -> None:
        """Bring down those float32 upper `bounds` on the gaps that are at least `level`."""
        job, rest = self._job(points, narrowest(points, centers)), (_column(scales), level, bounds)
        done = _suits_single(job) and native.single.tighten(*job, *rest)
        if not (done or native.double.tighten(*job, *rest)):
            raise self.refusal(points, centers)

    def checks(self, check: object) -> bool:
        return check is check_values or (self.angular and check is check_directions)

    def refusal(self, points: Points, centers: Points) -> Exception:
        """Why a float64 pass gave up: nearly always the InputError that is raised here."""
        for rows, what in (points, "points"), (centers, "centers"):
            check_values(rows, what)
            if self.angular:
                check_directions(rows, f"{what}: ")
        return RuntimeError("the points or centres changed during a pass over them")

    def _distance(self, points: Floats, center: Floats) -> Floats:
        """The distance of each row to one centre."""
        return self.gaps(np.asarray(points), np.asarray(center)[None], None)

    def _job(self, points: Points, centers: Points) -> tuple[Points, Points, int]:
        return as_real(points), as_real(centers), self.code


def narrowest(points: Points, centers: Points) -> Points:
    """The centres in float32, if the points are and nothing is lost."""
    if points.itemsize > 4:
        return centers
    with np.errstate(over="ignore"):
        narrow = centers.astype(np.float32)
    return narrow if (narrow == centers).all() else centers


def gather(points: Points, rows: Indices) -> Points:
    """`points[rows]`, for rows that are in range, in float32 at the least."""
    chosen = np.empty((len(rows), points.shape[1]), np.promote_types(points.dtype, FLOAT32))
    (native.single if chosen.dtype == FLOAT32 else native.double).gather(points, rows, chosen)
    return chosen


def at(column: Floats | None, rows: slice | Indices) -> Floats | None:
    return None if column is None else column[rows]


def _suits_single(job: tuple[Points, Points, int]) -> bool:
    return max(job[0].itemsize, job[1].itemsize) <= 4 and len(job[1]) <= MAX_SINGLE_CENTERS


def _column(values: Floats | None) -> Floats | None:
    return None if values is None else np.ascontiguousarray(values, np.float64)
