"""On a line, clusters are intervals. Give each boundary between places any potential F.

If no interval from i to j has F(j) − F(i) − its cost above τ ≥ 0, then k intervals that hold every
place cost at least F(n) − F(0) − kτ. Their costs obey the quadrangle inequality, so the worst i
never falls as j grows (Grønlund and others, 2017), and halving finds τ.
"""

from typing import Any

import numpy as np

from coreset_bench.verify.problem import Problem
from coreset_bench.verify.reader import Certificate, Indices, require
from coreset_bench.verify.spaces import NORMS, rounding


def bound(problem: Problem, file: Certificate, claim: float) -> float:
    power, is_plain = problem.objective.power, not (problem.outliers or len(problem.fixed))
    require(
        problem.space in NORMS and problem.d == 1 and power in (1, 2) and is_plain,
        "its problem is not one for the line",
    )
    places, labels = np.unique(problem.points[:, 0], return_inverse=True)
    n, masses = len(places), np.bincount(labels, problem.masses)
    potentials = file.floats("potentials", n + 1).astype(np.longdouble)
    at = places.astype(np.longdouble) - np.average(places, weights=masses)
    sums = np.pad(masses * np.array([at**0, at, at * at]), ((0, 0), (1, 0)))
    for step in 2 ** np.arange(depth := n.bit_length()):  # Each sum has `depth` roundings.
        sums[:, step:] += sums[:, :-step]
    mass, first, second = sums

    def costs(i: Indices, j: Indices) -> Any:
        if power == 1:
            c = np.searchsorted(mass, (mass[i] + mass[j]) / 2).clip(i + 1, j) - 1
            return first[i] + first[j] - 2 * first[c] - at[c] * (mass[i] + mass[j] - 2 * mass[c])
        load, pull = mass[j] - mass[i], first[j] - first[i]
        center = (pull / np.maximum(load, masses[i])).clip(at[i], at[j - 1])
        if problem.on_points:
            center = at[np.searchsorted((at[1:] + at[:-1]) / 2, center)]
        return second[j] - second[i] - center * (2 * pull - center * load)

    worst, gain = np.append(np.zeros(n + 1, np.int64), n), np.longdouble(0)
    for step in 2 ** np.arange(depth)[::-1]:
        ends = np.arange(step, n + 1, 2 * step)
        low, high = worst[ends - step], np.minimum(worst[np.minimum(ends + step, n + 1)], ends - 1)
        starts = np.cumsum(counts := high - low + 1) - counts
        i, j = np.repeat(low - starts, counts) + np.arange(counts.sum()), np.repeat(ends, counts)
        gains = potentials[j] - potentials[i] - costs(i, j)
        tops = np.maximum.reduceat(gains, starts)
        worst[ends] = np.maximum.reduceat(i * (gains == tops.repeat(counts)), starts)
        gain = max(gain, tops.max())
    # Every halving can lose a cost's rounding again.
    size = np.abs(at).max() ** power * mass[-1] + np.abs(potentials).max()
    gain += 8 * (depth + 2) * depth * np.finfo(np.longdouble).eps * size
    lower = potentials[n] - potentials[0] - problem.k * gain
    return float(lower) * (1 - rounding(np.bincount(labels).max()))
