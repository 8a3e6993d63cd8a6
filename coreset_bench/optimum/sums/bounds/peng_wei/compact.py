"""A part's proof in the form that a certificate holds.

G less (yuᵀ + uyᵀ)/2 has small entries, which are rounded to whole steps. Where G is at H they are
rounded up, and the check brings them down to H again. The steps are as fine as the size allows.
"""

import math
import zlib
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from coreset_bench.model import Floats, Indices, Points
from coreset_bench.model.argument import Arrays
from coreset_bench.optimum.sums.bounds.peng_wei._steps import in_steps
from coreset_bench.optimum.sums.bounds.peng_wei.admm import Relaxation
from coreset_bench.optimum.sums.bounds.peng_wei.pairs import SHARPNESS, SLOPES

SPREAD = 4.13  # Entries of deviation σ take at most log₂(4.13·σ / step) bits, and often far fewer.
BYTE_BITS, EXACT_BITS, MOST_BITS = 6.9, 24, 30
CARRY_BITS = 24
SAMPLE, TRIALS = 30_000, 6
LOSS = 0.55  # About this share of the bound is lost, for each step · √rank.
ENOUGH = 0.004  # A step · √rank at which large certificates stop, though they have room.


class Room(NamedTuple):
    bytes_per_row: float
    """For the matrix and the cuts."""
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
    u, (size, rank) = relaxation.roots, relaxation.vectors.shape
    every = slice(None, None, 1 + size // 16)
    cuts, times = np.empty((0, 3), np.uint16), np.empty(0, np.float32)
    if found := relaxation.cuts:
        used = found.multipliers > 0
        cuts, times = found.rows[used].astype(np.uint16), found.multipliers[used]
    bits_per_byte = 16 / (size * (size + 1))
    # Past a byte, compression falls well short of the entropy.
    precision = min(
        0.6 * bits_per_byte * ((room.bytes_per_row - 4) * size - 10 * len(cuts)), MOST_BITS
    )
    narrow: Points = y
    if not (is_exact := precision >= EXACT_BITS):
        narrow, times = y.astype(np.float32), _with_few_digits(times)
    spread = SPREAD * float((table[every] - (y[every, None] * u + u[every, None] * y) / 2).std())
    least = ENOUGH / math.sqrt(rank) if room.rows * size > 4e7 else 1e-20
    step = max(spread / 2 ** max(precision, BYTE_BITS), least)
    bits = bits_per_byte * (room.bytes_per_row * size - _packed(cuts.T) - _packed(times))
    rounded = partial(
        in_steps, table, relaxation.state, narrow.astype(np.float64), u, relaxation.served
    )
    for trial in range(TRIALS):
        levels, carries = rounded(step)
        carried = np.flatnonzero(carries)
        if precision >= BYTE_BITS:
            break
        sample = levels[:: 1 + len(levels) // SAMPLE]
        spare = bits - 8 * _packed(sample) / len(sample) - CARRY_BITS * len(carried) / len(levels)
        if spare >= 0 and (trial or step == least):
            break
        step = max(step / 2 ** (max(spare, -10) * (1 if spare > 0 else 1.2) - 0.03), least)
    else:
        return None
    loss = 0.0 if is_exact else LOSS * step * math.sqrt(rank)
    return Compact(
        narrow, relaxation.scale, step, levels, carried, carries[carried], cuts, times, loss
    )


def _packed(array: NDArray[Any]) -> int:
    return len(zlib.compress(array.tobytes()))


def _with_few_digits(values: Points) -> Points:
    fractions, exponents = np.frexp(np.minimum(values, 3e4))
    return np.asarray(np.ldexp(np.rint(16 * fractions) / 16, exponents), np.float16)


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
