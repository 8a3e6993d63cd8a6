"""A part's proof in the form that a certificate holds.

G less (yuᵀ + uyᵀ)/2 has small entries, which are rounded to whole steps. Where G is at H they are
rounded up, and the check brings them down to H again. The steps are as fine as the size allows.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from coreset_bench.model import Floats, Indices, Points
from coreset_bench.model.argument import Arrays
from coreset_bench.optimum.sums.bounds.peng_wei._steps import in_steps
from coreset_bench.optimum.sums.bounds.peng_wei.admm import Relaxation
from coreset_bench.optimum.sums.bounds.peng_wei.pairs import SHARPNESS, SLOPES

BYTES_PER_ROW, BYTES_PER_CUT = 24, 6  # Beside the matrix, once compressed.
SPREAD = 4.13  # Entries of deviation σ take at most log₂(4.13·σ / step) bits.
EXACT_BITS, MOST_BITS = 24, 30
LOSS = 0.2  # About this share of the bound is lost, for each step · √rows.
ENOUGH = 0.015  # A step · √rows at which large certificates stop, though they have room.


class Room(NamedTuple):
    bytes_per_row: float
    rows: int


class Compact(NamedTuple):
    y: Points
    scale: float
    step: float
    levels: NDArray[np.int8]
    carried: Indices
    carries: NDArray[np.int32]
    """Of the lower triangle's entries that need more than a byte."""
    cuts: NDArray[np.uint16]
    cut_multipliers: Points
    loss: float
    """About the share of the bound that the steps cost; 0 where the proof's margin covers them."""


def compact(relaxation: Relaxation, table: Floats, y: Floats, room: Room) -> Compact | None:
    u, size, every = relaxation.roots, len(y), slice(None, None, 1 + len(y) // 16)
    cuts, times = np.empty((0, 3), np.int32), np.empty(0, np.float32)
    if found := relaxation.cuts:
        cuts, times = found.rows[found.multipliers > 0], found.multipliers[found.multipliers > 0]
    bits = 16 * (room.bytes_per_row - BYTES_PER_ROW - BYTES_PER_CUT * len(cuts) / size) / (size + 1)
    # Compression falls short of the entropy, the more so past a byte.
    if (bits := min(bits - 0.6, max(6.9, 0.6 * bits), MOST_BITS)) < 2:
        return None
    step = SPREAD * float((table[every] - (y[every, None] * u + u[every, None] * y) / 2).std())
    step = max(step, 1e-12) / 2**bits
    if room.rows * size > 4e7:
        step = max(step, ENOUGH / math.sqrt(size))
    narrow: Points = y
    if bits < EXACT_BITS:
        narrow, times = y.astype(np.float32), np.minimum(times, 6e4).astype(np.float16)
    levels, carries = in_steps(table, relaxation.state, narrow.astype(np.float64), u, step)
    carried, loss = np.flatnonzero(carries), LOSS * step * math.sqrt(size) * (bits < EXACT_BITS)
    matrix = step, levels, carried, carries[carried]
    return Compact(narrow, relaxation.scale, *matrix, cuts.astype(np.uint16), times, loss)


class Entry(NamedTuple):
    rows: Indices
    weights: Floats
    kernels: Floats
    matrix: Compact


def arrays_of(entries: Sequence[Entry], claim: float) -> Arrays:
    matrices = [each.matrix for each in entries]
    widest = max(int(np.abs(each.carries).max(initial=0)) for each in matrices)
    carries = [np.zeros(len(each.levels), np.min_scalar_type(-1 - widest)) for each in matrices]
    for dense, each in zip(carries, matrices, strict=True):
        dense[each.carried] = each.carries
    return {
        "part_sizes": [len(each.rows) for each in entries],
        "part_rows": np.concatenate([each.rows for each in entries]),
        "part_weights": np.concatenate([each.weights for each in entries]),
        "kernels": [SHARPNESS, SLOPES],
        "part_kernels": [each.kernels for each in entries],
        "scales": [each.scale for each in matrices],
        "steps": [each.step for each in matrices],
        "y": np.concatenate([each.y for each in matrices]),
        "levels": np.concatenate([each.levels for each in matrices]),
        "carries": np.concatenate(carries),
        "cut_counts": [len(each.cuts) for each in matrices],
        "cuts": np.vstack([each.cuts for each in matrices]).T.copy(),
        "cut_multipliers": np.concatenate([each.cut_multipliers for each in matrices]),
    }
