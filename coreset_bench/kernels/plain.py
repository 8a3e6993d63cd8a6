"""Every pass over points, in numpy, from a distance alone."""

from collections.abc import Callable, Iterator
from typing import TypeAlias

import numpy as np

from coreset_bench.kernels.arrays import Floats, Indices, Mask, Points, chunks
from coreset_bench.kernels.deadline import seconds_left

Distance: TypeAlias = Callable[[Floats, Floats], Floats]  # (rows, one centre) -> one per row
Picks: TypeAlias = Iterator[tuple[Indices, Floats]]  # batches of (rows, how far each was)
Pairs: TypeAlias = Iterator[tuple[Indices, Indices, Floats]]  # of (centres, rows, distances)


class Kernel:
    """The definition of each pass. A faster kernel overrides `nearest`, and others as it likes.

    `scales` multiply each row's distance, and None means ones. Ties go to the lowest index.
    """

    def __init__(self, distance: Distance) -> None:
        self.distance = distance

    def checks(self, check: object) -> bool:
        """Whether the passes refuse what that check of rows does, so that it need not be run."""
        return False

    def nearest(self, points: Points, centers: Points) -> tuple[Points, Indices]:
        """Each row's distance to its nearest centre, and that centre's index."""
        distances = np.empty(len(points))
        labels = np.empty(len(points), np.int64)
        for part in chunks(len(points), points.shape[1] + len(centers)):
            table = self.pairwise(points[part], centers)
            if len(centers) == 1:  # numpy is slow along so short an axis.
                labels[part], distances[part] = 0, table[:, 0]
            else:
                labels[part], distances[part] = table.argmin(axis=1), table.min(axis=1)
        return distances, labels

    def pairwise(self, points: Points, centers: Points) -> Floats:
        """The rows × centres table in float64, with the bits that `nearest` gives."""
        rows = np.asarray(points, np.float64)
        table = np.empty((len(rows), len(centers)))
        for column, center in enumerate(np.asarray(centers, np.float64)):
            table[:, column] = self.distance(rows, center)
            seconds_left()
        return table

    def within(self, points: Points, centers: Points, reaches: Floats) -> Pairs:
        """Every centre and row that are no farther apart than the row's finite reach.

        They come in any order. A distance may be a few roundings below that of `pairwise`.
        """
        for part in chunks(len(points), len(centers)):
            table = self.pairwise(points[part], centers)
            rows, near = np.nonzero(table <= reaches[part, None])
            yield near, rows + part.start, table[rows, near]

    def covered(
        self, points: Points, centers: Points, radius: float, scales: Floats | None = None
    ) -> Mask:
        """Which rows lie within `radius` of a centre, the edge included."""
        mask = np.empty(len(points), np.bool_)
        for part in chunks(len(points)):
            mask[part] = self._scaled(points, centers, scales, part)[0] <= np.float64(radius)
        return mask

    def uncovered(
        self, points: Points, centers: Points, radius: float, scales: Floats | None = None
    ) -> Indices:
        """The rows that `covered` leaves out, in order."""
        return np.flatnonzero(~self.covered(points, centers, radius, scales))

    def farthest(
        self, points: Points, centers: Points, scales: Floats | None = None
    ) -> tuple[Floats, Indices]:
        """Each centre's radius, and the row at that radius: 0 and -1 where it serves none."""
        radii = np.full(len(centers), -1.0)
        rows = np.full(len(centers), -1, np.int64)
        for part in chunks(len(points)):
            distances, labels = self._scaled(points, centers, scales, part)
            before = radii.copy()
            np.maximum.at(radii, labels, distances)
            worst = np.flatnonzero((distances == radii[labels]) & (distances > before[labels]))
            grown, first = np.unique(labels[worst], return_index=True)
            rows[grown] = part.start + worst[first]
        return np.maximum(radii, 0.0), rows

    def covering_radius(
        self, points: Points, centers: Points, scales: Floats | None = None
    ) -> tuple[float, int]:
        """The largest of the radii, and the first row at it. Often much quicker than `farthest`."""
        radii, rows = self.farthest(points, centers, scales)
        radius = float(radii.max())
        return radius, int(rows[radii == radius].min()) if radius else 0

    def traverse(
        self, points: Points, count: int, start: Floats, scales: Floats | None, floor: float = 0.0
    ) -> Picks:
        """Up to `count` rows, each the farthest from the `start` centres and the rows before it.

        It stops once every row is at distance 0, or nearer than `floor`.
        """
        return self.pick_farthest(points, self.gaps(points, start, scales), count, scales, floor)

    def seeding(
        self, points: Points, draws: Floats, start: Floats, power: float, weights: Floats | None
    ) -> Indices:
        """A row for each uniform number in `draws`, with probability ∝ weight · distance^power.

        Distances are to the `start` centres and the rows before. Stops once all of them are 0.
        """
        gaps = self.gaps(points, start, None)
        rows: list[int] = []
        for draw in draws:
            mass = np.cumsum(gaps**power if weights is None else gaps**power * weights)
            if mass[-1] == 0:
                break
            rows.append(int(np.searchsorted(mass, draw * mass[-1], side="right")))
            self._shrink(gaps, points, rows[-1], None)
        return np.array(rows, np.int64)

    def gaps(self, points: Points, centers: Points, scales: Floats | None) -> Floats:
        """Each row's scaled distance to its nearest centre, in float64."""
        return self._scaled(points, centers, scales, slice(None))[0]

    def pick_farthest(
        self, points: Points, gaps: Floats, count: int, scales: Floats | None, floor: float = 0.0
    ) -> Picks:
        """Farthest-first from these `gaps`, which it spoils, while one is at least `floor`."""
        for left in range(count, 0, -1):
            if not gaps[row := int(gaps.argmax())] > 0 or gaps[row] < floor:
                return
            yield np.array([row]), gaps[[row]]
            if left > 1:
                self._shrink(gaps, points, row, scales)

    def _scaled(
        self, points: Points, centers: Points, scales: Floats | None, part: slice | Indices
    ) -> tuple[Floats, Indices]:
        distances, labels = self.nearest(points[part], centers)
        wide = np.asarray(distances, np.float64)
        return (wide if scales is None else wide * scales[part]), labels

    def _shrink(self, gaps: Floats, points: Points, row: int, scales: Floats | None) -> None:
        center = np.asarray(points[row : row + 1], np.float64)
        for part in chunks(len(points)):
            np.minimum(gaps[part], self._scaled(points, center, scales, part)[0], out=gaps[part])
        gaps[row] = 0.0


def joined(picks: Picks) -> tuple[Indices, Floats]:
    batches = list(picks) or [(np.empty(0, np.int64), np.empty(0))]
    rows, radii = (
        batches[0] if len(batches) == 1 else map(np.concatenate, zip(*batches, strict=True))
    )
    return rows, radii
