"""From a relaxation's G to multipliers and a refund that are true, rounding included.

With J the projection at right angles to u, the best τ is the k-th eigenvalue of −JGJ, and U holds
what the larger ones exceed it by. These need only be estimated: τ gets a margin, and Cholesky's
method then tests the matrix. If that runs through in floating point, the least eigenvalue is at
least −(m + 1) roundings of the trace (Demmel; see Rump, 2006).
"""

from typing import NamedTuple

import numpy as np

from coreset_bench.model import Floats, Points
from coreset_bench.optimum.sums.bounds.peng_wei.admm import Relaxation
from coreset_bench.optimum.sums.bounds.peng_wei.compact import Compact, Room, compact
from coreset_bench.primitives.rounding import rounding
from coreset_bench.primitives.work import CALL_STEPS

KRYLOV_BLOCKS = 3
MARGIN_SHARE, LEAST_MARGIN = 1 / 50, 1e-6  # Of the gap that is left, and of a centre's cost.
TRIES = 6


class Proof(NamedTuple):
    """Any k clusters of these rows cost the pairs at least their multipliers, less the refund."""

    multipliers: Floats
    refund: float
    matrix: Compact | None

    @property
    def bound(self) -> float:
        return float(self.multipliers.sum()) - self.refund


def proof_steps(size: float, rank: float) -> float:
    wide = min(KRYLOV_BLOCKS * rank, size)
    return 100 * CALL_STEPS + size**2 * (28 + size / 80 + wide / 40) + wide**2 * (90 + size / 6)


def prove(relaxation: Relaxation, room: Room) -> Proof | None:
    roots, k = relaxation.roots, relaxation.k
    table, error = relaxation.lowered_costs()
    values, vectors = _leading(relaxation, table.astype(np.float32))
    gain = max(float(values[k - 1]), 0.0)
    factor = vectors[:, : k - 1] * np.sqrt(np.maximum(values[: k - 1].astype(float) - gain, 0))
    pull = table @ roots
    y = 2 * pull + (gain - pull @ roots) * roots
    matrix = compact(relaxation, table, y, room)
    excess = float(np.square(factor).sum())
    left, right = np.column_stack([factor, y, roots]), np.column_stack([factor, -roots / 2, -y / 2])
    error += rounding(k) * float(np.linalg.norm(table) + np.linalg.norm(y) + excess)
    table += left @ right.T
    diagonal = table.diagonal().copy()
    margin = max(MARGIN_SHARE * (1 - (float(y @ roots) - k * gain - excess) / k), LEAST_MARGIN)
    for _ in range(TRIES):
        np.fill_diagonal(table, diagonal + (gain + margin))
        if _is_definite(table):
            gain += margin + error + 2 * rounding(len(roots)) * float(table.trace())
            unit = relaxation.mass / relaxation.scale
            return Proof(y * roots * unit, (k * gain + excess) * unit, matrix)
        margin *= 4
    return None


def _is_definite(table: Floats) -> bool:
    """Of the symmetric matrix that has its lower triangle."""
    try:
        return bool(np.isfinite(np.linalg.cholesky(table).diagonal()).all())
    except np.linalg.LinAlgError:
        return False


def _leading(relaxation: Relaxation, table: Points) -> tuple[Points, Points]:
    """Estimates of the eigenvalues of −JGJ, downwards, and the first k of their vectors."""
    size, rank = relaxation.vectors.shape
    basis: Points
    products: Points
    if KRYLOV_BLOCKS * rank >= size:
        basis = relaxation.centred(np.eye(size, dtype=np.float32))
        products = table @ basis
    else:
        basis = relaxation.vectors
        products = table @ basis
        for _ in range(KRYLOV_BLOCKS - 1):
            block: Points = products[:, -rank:]
            for _ in range(2):
                block = relaxation.orthonormal(block - basis @ (basis.T @ block))
            basis, products = np.hstack([basis, block]), np.hstack([products, table @ block])
    values, turn = np.linalg.eigh(basis.T @ products)
    return -values, basis @ turn[:, : relaxation.k]
