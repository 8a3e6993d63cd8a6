"""The entrywise passes of the ADMM, each fused so that a block of rows is read once."""

import numpy as np

from libc.math cimport fabsf
from libc.stdint cimport int8_t, int32_t, int64_t


def advance(float[:, ::1] state, const float[:, ::1] costs, float[:, ::1] block,
            float relaxation, float per_cost):
    """T += relaxation · (Z − T₊), and `block` goes from Z to |T| − H · per_cost."""
    cdef Py_ssize_t at, size = state.shape[0] * state.shape[1]
    cdef float* entries = &state[0, 0]
    cdef float* other = &block[0, 0]
    cdef const float* cost = &costs[0, 0]
    cdef float value
    with nogil:
        for at in range(size):
            value = entries[at]
            value = value + relaxation * (other[at] - _positive(value))
            entries[at] = value
            other[at] = fabsf(value) - per_cost * cost[at]


cdef inline float _positive(float value) noexcept nogil:
    return (value + fabsf(value)) * <float>0.5


def begin(const double[:, ::1] pair_costs, Py_ssize_t first, const double[::1] roots,
          const double[::1] guesses, const double[::1] caps, const int64_t[::1] labels,
          const double[::1] per_load, double scale, double per_cost,
          float[:, ::1] costs, float[:, ::1] state):
    """Write some rows of H, rounded down, and of the first T, from their diagonal on; and mirror.

    Within a cluster T is the incumbent's Z. Elsewhere it is −P/ρ, for the P that brings a pair's
    cost down to the mean of its rows' guessed multipliers. A row whose cap is 0 gets that P in H.
    """
    cdef Py_ssize_t i, j, band, size = roots.shape[0], last = first + pair_costs.shape[0]
    cdef double pair, both, guess
    with nogil:
        for band in range(first, size, 16):
            for i in range(first, last):
                for j in range(max(band, i), min(band + 16, size)):
                    both, guess = roots[i] * roots[j], (guesses[i] + guesses[j]) / 2
                    pair = caps[i] + caps[j] if caps[i] and caps[j] else guess
                    pair = min(scale * pair_costs[i - first, j - first], pair)
                    # The margins outweigh every rounding on the way, that to float32 too.
                    costs[i, j] = costs[j, i] = max(pair * both * (1 - 2.0**-22) - 1e-37, 0.0)
                    if labels[i] == labels[j]:
                        pair = per_load[i]
                    else:
                        pair = min(guess - pair, 0.0) * per_cost
                    state[i, j] = state[j, i] = pair * both


def in_steps(const double[:, ::1] table, const float[:, ::1] state, const double[::1] y,
             const double[::1] u, const double[::1] served, double step):
    """The lower triangle of table − (yuᵀ + uyᵀ)/2, row by row, as (level + 256 · carry) steps.

    Where G is at an H that has no cap, any higher level will do, so one of two stands for them all.
    """
    cdef Py_ssize_t i, j, at = 0, size = u.shape[0]
    cdef int8_t[::1] levels = np.empty(size * (size + 1) // 2, np.int8)
    cdef int32_t[::1] carries = np.empty(levels.shape[0], np.int32)
    cdef double steps, most = 2.0**38, per_step = 1 / step
    cdef int64_t whole
    with nogil:
        for i in range(size):
            for j in range(i + 1):
                steps = (table[i, j] - (y[i] * u[j] + u[i] * y[j]) / 2) * per_step
                steps = min(steps, most) if steps > -most else -most
                # A cast rounds towards 0, so it is made above 0.
                whole = <int64_t>(steps + most + 128.5 + 0.5 * (state[i, j] >= 0))
                if state[i, j] >= 0 and served[i] and served[j] and steps < 126:
                    whole = <int64_t>most + (255 if steps > 0 else 128)
                levels[at], carries[at] = (whole & 255) - 128, (whole >> 8) - (1 << 30)
                at += 1
    return np.asarray(levels), np.asarray(carries)
