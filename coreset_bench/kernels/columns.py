"""The passes where a row holds its distance to each site, and a centre is a column's number."""

import numpy as np

from coreset_bench.kernels.arrays import Floats, Points, place_numbers
from coreset_bench.kernels.plain import Kernel


def column_distance(rows: Floats, center: Floats) -> Floats:
    return rows[:, int(center[0])]


class ColumnKernel(Kernel):
    def pairwise(self, points: Points, centers: Points) -> Floats:
        columns = place_numbers(centers)
        # `take` is quicker, but would first copy any other layout whole.
        table = points.take(columns, axis=1) if points.flags.c_contiguous else points[:, columns]
        return np.asarray(table, np.float64)


COLUMNS = ColumnKernel(column_distance)
