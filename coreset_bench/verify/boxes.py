"""The inequality of lagrangian.py for free centres: none makes more profit than the ceiling.

Moving a centre into the rows' bounding box lengthens no distance. That box is halved until each
piece's profit is within the ceiling.
"""

import numpy as np

from coreset_bench.verify.problem import Problem
from coreset_bench.verify.reader import Certificate, Floats, require
from coreset_bench.verify.spaces import LINF, NORMS, rounding

MAX_COLUMNS, MAX_DEPTH = 5, 100
BATCH_CELLS = 1 << 14
VISITS, VISITS_PER_ROW = 2e8, 2e4  # Then the pieces' own limits are taken, however high.


def bound(problem: Problem, file: Certificate, claim: float) -> float:
    fits = problem.space in NORMS and problem.objective.power in (1, 2) and problem.d <= MAX_COLUMNS
    require(fits, "boxes need a norm in few columns, and the power 1 or 2")
    multipliers = file.floats("multipliers", problem.n, low=0)
    ceiling, visits = float(file.floats("ceiling", low=0)), VISITS + VISITS_PER_ROW * problem.n
    columns = np.vstack([problem.points.T, problem.masses, multipliers])
    waiting = [(columns[:-2].min(axis=1)[None], columns[:-2].max(axis=1)[None], columns, 0)]
    while waiting:
        low, high, columns, depth = waiting.pop()
        limits, profits, reached = _survey(problem, low, high, columns)
        require(profits.max() <= ceiling * (1 + 1e-9), "a centre's profit is above its ceiling")
        visits -= reached.size + BATCH_CELLS / 4
        if depth == MAX_DEPTH or visits < 0:
            ceiling = max(ceiling, limits.max())
        if (over := limits > ceiling).any():
            low, high, reached = (each[over].repeat(2, axis=0) for each in (low, high, reached))
            axis = (high[0] - low[0]).argmax()
            high[::2, axis] = low[1::2, axis] = (low[::2, axis] + high[::2, axis]) / 2
            size = len(low) * reached.any(axis=0).sum()
            for some in np.array_split(np.arange(len(low)), min(1 + size // BATCH_CELLS, len(low))):
                rows = reached[some].any(axis=0)
                waiting.append((low[some], high[some], columns.compress(rows, axis=1), depth + 1))
    most = ceiling + rounding(problem.n + 256) * (multipliers.sum() + ceiling)
    return problem.bound(multipliers, problem.k * most)


def _survey(
    problem: Problem, low: Floats, high: Floats, columns: Floats
) -> tuple[Floats, Floats, Floats]:
    """For each box: a limit on the profit in it, the profit at its middle, and the rows in reach.

    No row costs less than at its nearest place in the box. Nor, as its cost is convex, than on its
    tangent plane at the middle; and the profit against those planes peaks at a corner.
    """
    points, masses, multipliers = columns[:-2, None], columns[-2], columns[-1]
    low, high, power = low.T[:, :, None], high.T[:, :, None], problem.objective.power
    offsets = (middle := (low + high) / 2) - points
    gaps = np.maximum(np.maximum(low - points, points - high), 0)
    if problem.space is LINF:
        lengths, gaps = np.abs(offsets).max(axis=0) ** power, gaps.max(axis=0) ** power
        offsets *= np.arange(problem.d)[:, None, None] == np.abs(offsets).argmax(axis=0)
    else:
        lengths, gaps = (np.einsum("abr,abr->br", v, v) ** (power / 2) for v in (offsets, gaps))
    surplus, margins = np.maximum(multipliers - masses * gaps, 0), multipliers - masses * lengths
    # Close to the box, the plane is a poor guide.
    planar = (surplus > 0) & ((lengths < 2 * gaps) | ((margins >= 0) & (power == 2)))
    slopes = offsets * (
        planar * masses * 2 if power == 2 else masses / np.where(planar, lengths, np.inf)
    )
    corners = [np.where(planar, margins, surplus)]
    for slope, *ends in zip(slopes, low - middle, high - middle, strict=True):
        corners = [each - rise for rise in (slope * end for end in ends) for each in corners]
    peaks = np.max([np.maximum(each, 0).sum(axis=1) for each in corners], axis=0)
    return np.minimum(peaks, surplus.sum(axis=1)), np.maximum(margins, 0).sum(axis=1), surplus > 0
