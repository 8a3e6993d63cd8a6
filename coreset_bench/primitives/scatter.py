"""The rows' scatter matrix about their mean, and its eigenvalues with a limit on their error."""

import numpy as np

from coreset_bench.model import Floats, Problem
from coreset_bench.primitives.blas import one_blas_thread
from coreset_bench.primitives.lloyd import mean
from coreset_bench.primitives.rounding import rounding

BLOCK_ROWS = 2048
MAX_DIMENSIONS = 4096


class Scatter:
    """Σ mass·(p − mean)(p − mean)ᵀ, once `add` has had each of `starts`."""

    def __init__(self, problem: Problem) -> None:
        self.points, self.masses, self.center = problem.points, problem.masses, mean(problem)[0]
        self.starts = range(0, problem.n, BLOCK_ROWS)
        self.products, self.drift = np.zeros((problem.d, problem.d)), np.zeros(problem.d)

    def add(self, start: int) -> None:
        rows = slice(start, start + BLOCK_ROWS)
        roots = np.sqrt(self.masses[rows])
        offsets = np.subtract(self.points[rows], self.center, order="C") * roots[:, None]
        with one_blas_thread():
            self.products += offsets.T @ offsets
            self.drift += roots @ offsets

    @property
    def matrix(self) -> Floats:
        """About the true mean, of which `center` is a rounded copy."""
        drift = self.drift / np.sqrt(self.masses.sum())
        return np.asarray(self.products - np.outer(drift, drift))

    def spectrum(self) -> tuple[Floats, float]:
        """Ascending eigenvalues, and each one's error."""
        with one_blas_thread():
            values = np.asarray(np.linalg.eigvalsh(self.matrix), np.float64)
        terms = min(BLOCK_ROWS, len(self.points)) + len(self.starts) + 8 * len(values)
        return values, 2 * rounding(terms) * float(self.products.trace())
