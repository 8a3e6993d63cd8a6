"""A summary's exact error, where the cost is ‖RU‖² on the data and ‖SU‖² on the summary."""

import math

import numpy as np

from coreset_bench.model import Floats, Problem
from coreset_bench.primitives.blas import one_blas_thread
from coreset_bench_plugins.spaces.squares import NOISE, Rows, column_lengths, whitening


def exact_error(rows: Rows, summary: Problem, columns: int = 1) -> float:
    """The worst max(a/b, b/a) − 1 of the two costs, over every U with so many columns."""
    with one_blas_thread():
        ours, theirs = rows.factor().table, rows.like(summary).factor().table
        if columns > 1:
            # A direction that no row has costs nothing, so the worst U takes all of those.
            unit = column_lengths(np.vstack([ours, theirs])).max()
            ours, theirs = ours / unit, theirs / unit
            _, lengths, axes = np.linalg.svd(np.vstack([ours, theirs]), full_matrices=False)
            noise = NOISE * math.sqrt(len(lengths))
            real = axes[lengths > noise].T
            if (columns := columns - len(lengths) + real.shape[1]) > 1:
                ours, theirs = ours @ real, theirs @ real
                pairs = (ours, theirs), (theirs, ours)
                return max(_trace_ratio_error(*pair, columns, noise) for pair in pairs)
        return _eigenvalue_error(ours, theirs)


def _eigenvalue_error(ours: Floats, theirs: Floats) -> float:
    """For one vector, the ratio of the costs is extreme at generalised eigenvectors."""
    both = np.vstack([ours, theirs])
    units = column_lengths(both)
    whiten, worst = whitening(both, units), 0.0
    for factor in (ours, theirs):  # Each tells apart the directions in which it is short.
        vectors = whiten @ np.linalg.svd(factor @ whiten, full_matrices=False)[2].T
        noise = NOISE * np.linalg.norm(vectors * units[:, None], axis=0)
        lengths = (np.linalg.norm(each @ vectors, axis=0) for each in (ours, theirs))
        worst = max([worst, *map(_error, *lengths, noise)])
    return worst


def _trace_ratio_error(top: Floats, bottom: Floats, columns: int, noise: float) -> float:
    """The largest ‖top·U‖²/‖bottom·U‖² is the λ at which no U has a gain top − λ·bottom above 0.

    The best U for a λ is the leading eigenvectors of that difference, and its own ratio is the
    next λ. That is Newton's method on a convex function, so it rises to the root.
    """
    axes = np.linalg.svd(bottom, full_matrices=False)[2].T
    top, bottom = top @ axes, bottom @ axes
    grams = top.T @ top, bottom.T @ bottom
    basis, best = np.eye(len(axes))[:, -columns:], (0.0, 1.0)
    while True:
        a, b = (float(np.linalg.norm(each @ basis)) for each in (top, bottom))
        if min(a, b) <= noise:
            return _error(a, b, noise)
        if a * best[1] <= best[0] * b * (1 + 1e-15):
            return _error(*best, noise)
        best = a, b
        basis = np.linalg.eigh(grams[0] * (b / a) ** 2 - grams[1])[1][:, -columns:]


def _error(a: float, b: float, noise: float) -> float:
    """From the roots of two costs, each known to within the noise."""
    low, high = sorted([float(a), float(b)])
    if high - low <= noise:
        return 0.0
    return (high / low) ** 2 - 1 if low > noise else math.inf
