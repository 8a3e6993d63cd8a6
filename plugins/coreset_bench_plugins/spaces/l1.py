"""The sum of the differences along the axes; also called Manhattan or city-block."""

import numpy as np

from coreset_bench.kernels import L1 as KERNEL
from coreset_bench.model import Floats, Indices, Points, Space, chunks


def axis_step(
    points: Points, masses: Floats, labels: Indices, centers: Floats, power: float
) -> Floats:
    moved, order = centers.copy(), np.argsort(labels, kind="stable")
    order = order[masses[order] > 0]
    edges = np.searchsorted(labels[order], np.arange(len(centers) + 1))
    for label in np.flatnonzero(np.diff(edges)):
        rows = order[edges[label] : edges[label + 1]]
        if power == 1:
            for axes in chunks(points.shape[1], len(rows)):
                moved[label, axes] = _medians(points[rows, axes], masses[rows])
        else:
            moved[label] += _pull(points, masses, rows, centers[label])
    return moved


def _medians(columns: Points, masses: Floats) -> Points:
    """A sum of these distances is least at the median on each axis."""
    lines = np.array(columns.T, np.promote_types(columns.dtype, np.float32), order="C")
    if masses.min() == masses.max():
        lines.partition(middle := (len(masses) - 1) // 2)
        return lines[:, middle]
    order = lines.argsort()
    passed, axes = masses[order].cumsum(axis=1), np.arange(len(lines))
    return np.asarray(lines[axes, order[axes, (2 * passed < passed[:, -1:]).sum(axis=1)]])


def _pull(points: Points, masses: Floats, rows: Indices, center: Floats) -> Floats:
    """(Σ|xⱼ|)² ≤ Σ xⱼ²/pⱼ for shares p, equal at the offsets' own. That is least at a mean."""
    pull, stiffness = np.zeros((2, len(center)))
    for part in chunks(len(rows), len(center)):
        offsets = points[rows[part]] - center
        lengths = np.abs(offsets).sum(axis=1, keepdims=True)
        shares = np.maximum(np.abs(offsets) / np.where(lengths, lengths, 1), 1e-3 / len(center))
        pull += (masses[rows[part], None] * offsets / shares).sum(axis=0)
        stiffness += (masses[rows[part], None] / shares).sum(axis=0)
    return np.asarray(pull / stiffness)


L1 = Space("l1", KERNEL.distance, True, KERNEL, shape="l1", center_step=axis_step, about=__doc__)
