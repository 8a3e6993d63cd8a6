"""The bound of Peng and Wei (2007), for each part of the rows.

Let u be the roots of the rows' shares of the mass. A cluster has the unit vector v along its rows'
entries of u, and costs at least vᵀHv for a matrix H of the pairs' costs. As v ≥ 0, that holds for
any G below H. For any y, vᵀGv is Σ yᵢuᵢ over the cluster, plus vᵀMv for M = G − (yuᵀ + uyᵀ)/2.
The v of k clusters are orthonormal, so those last terms add up to at least M's k least eigenvalues.
"""

import numpy as np

from coreset_bench.verify.parts import added_up, part_sizes, pieces
from coreset_bench.verify.problem import Problem
from coreset_bench.verify.reader import Certificate, Floats, Indices, require
from coreset_bench.verify.spaces import EUCLIDEAN, rounding

MAX_PART_ROWS = 4096
UNDERFLOW = 1e-140


def bound(problem: Problem, file: Certificate, claim: float) -> float:
    require(problem.objective.power in (1, 2), "the semidefinite bound needs the power 1 or 2")
    sizes = part_sizes(problem, file, MAX_PART_ROWS)
    ys, triangles = pieces(file.floats("y", None), sizes), sizes * (sizes + 1) // 2
    levels, carries = (
        pieces(file.get(name, "i", None), triangles) for name in ("levels", "carries")
    )
    scales, steps = (file.floats(name, len(sizes), low=1e-305) for name in ("scales", "steps"))
    counts = file.integers("cut_counts", len(sizes), below=2**31)
    cuts = pieces(file.integers("cuts", 3, None, below=MAX_PART_ROWS).T, counts)
    times = pieces(file.floats("cut_multipliers", None, low=0), counts)
    kernels = file.floats("part_kernels", len(sizes), 6, low=0)
    mixture = _mixture(file) if kernels.any() else None

    def prove(at: int, part: Problem) -> tuple[Floats, float]:
        mass, y = part.masses.sum(), ys[at]
        u, (pairs, offset) = np.sqrt(part.masses / mass), _pairs(part, mixture, kernels[at])
        slack, error = _cuts(u, cuts[at], times[at])
        # Each entry is the file's, unless that is above the highest that H and the cuts allow.
        table = pairs * (scales[at] * (1 - rounding(64)) * u[:, None] * u) - slack
        table -= (y[:, None] * u + u[:, None] * y) / 2
        given = np.zeros_like(table)
        given[np.tri(part.n, dtype=bool)] = (levels[at] + 256.0 * carries[at]) * steps[at]
        table = np.tril(np.minimum(table, given))
        error += rounding(2 * part.n) * (2 * np.linalg.norm(table) + np.linalg.norm(y)) + UNDERFLOW
        least = np.linalg.eigvalsh(table, "L")[: part.k] - error
        unit, shift = mass / scales[at], offset * part.masses
        refund = unit * (rounding(part.n) * np.abs(y) @ u - np.minimum(least, 0).sum())
        return y * u * unit - shift, refund + rounding(part.n) * shift.sum()

    return added_up(problem, file, sizes, prove)


def _distances(part: Problem) -> Floats:
    """At most the true ones. In many columns, inner products are far quicker."""
    if part.space is not EUCLIDEAN or part.d <= 32:
        return part.space.at_least(part.points, part.points)
    offsets = part.points - np.median(part.points, axis=0)
    squares = np.square(offsets).sum(axis=1) * (1 - 4 * rounding(part.d))
    return np.asarray((squares[:, None] + squares - 2 * (offsets @ offsets.T)).clip(0) ** 0.5)


def _cuts(u: Floats, cuts: Indices, times: Floats) -> tuple[Floats, float]:
    """A matrix C with vᵀCv ≥ 0 for every cluster, which may be taken off H; and its error.

    xᵢⱼ = vᵢvⱼ/(uᵢuⱼ) is one number on the cluster's pairs and 0 on the others. So xᵢᵢ − xᵢⱼ ≥ 0,
    which is the cut (i, j, j), and xᵢᵢ − xᵢⱼ − xᵢₕ + xⱼₕ ≥ 0.
    """
    require((cuts < len(u)).all(), "cuts is out of range")
    (i, j, h), per_root, total = cuts.T, u.mean() / u, 0.0
    table = np.zeros((len(u), len(u)))
    for a, b, sign in [(i, i, 1), (i, j, -1), (i, h, -1 * (h != j)), (j, h, h != j)]:
        np.add.at(table, (a, b), terms := times * sign * per_root[a] * per_root[b])
        total += np.abs(terms).sum()
    return (table + table.T) / 2, rounding(4 * len(times)) * total


def _pairs(part: Problem, mixture: Floats | None, kernels: Floats) -> tuple[Floats, float]:
    """A cluster of masses m costs at least Σᵢⱼ mᵢmⱼ·pair(i, j) / Σ mᵢ − offset · Σ mᵢ.

    For k-means that is exact. In a metric, two rows are no farther apart than through their centre.
    For Euclidean k-median, let r ≥ Σ λ(1 − K) over kernels K = exp(−tr²). By Cauchy–Schwarz, the
    mean K to the centre is at most the root of that between pairs, and so (that mean / a + a)/2.
    """
    power, length, a = part.objective.power, kernels[0], kernels[1:]
    if mixture is None or not length:
        return _distances(part) ** power / (2 if part.space is EUCLIDEAN else 2**power), 0.0
    require(part.space is EUCLIDEAN and power == 1, "kernels are only for Euclidean k-median")
    t, factors = mixture[0], mixture[1] * length / (2 * a)
    return _kernel_sum(_distances(part) / length, t, factors), factors @ (1 - a) ** 2


def _mixture(file: Certificate) -> Floats:
    """Each t and λ, the λ scaled so that the sum is at most r.

    It rises with r, so a grid limits it between its steps; and beyond them, 1 − K ≤ min(tr², 1).
    """
    t, slopes = file.floats("kernels", 2, 5, low=1e-9, high=1e3)
    r = np.geomspace(1e-4, 1e4, 200_000)
    within = (_kernel_sum(r[1:], t, slopes) / r[:-1]).max()
    most = max(within, r[0] * slopes @ t, slopes.sum() / r[-1]) * (1 + rounding(0))
    return np.array([t, slopes / max(most, 1)])


def _kernel_sum(r: Floats, t: Floats, factors: Floats) -> Floats:
    squares = np.minimum(r, 1e9) ** 2
    return np.asarray(
        -sum(f * np.expm1(-each * squares) for f, each in zip(factors, t, strict=True))
    )
