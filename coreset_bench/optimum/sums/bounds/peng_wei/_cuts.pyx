"""The loops over cuts. cuts.py defines them."""

import numpy as np

from libc.stdint cimport int32_t


def sweep(float[:, ::1] state, float[:, ::1] costs, const float[::1] per_root,
          const int32_t[:, ::1] cuts, float[::1] multipliers, float penalty):
    """Hildreth's pass: set each multiplier so that T₊ just meets its cut, or to 0."""
    cdef Py_ssize_t cut, i, j, h
    cdef float ii, ij, ih, jh, slack, change
    with nogil:
        for cut in range(cuts.shape[0]):
            i, j, h = cuts[cut, 0], cuts[cut, 1], cuts[cut, 2]
            ii, ij = per_root[i] * per_root[i], per_root[i] * per_root[j] / 2
            ih = per_root[i] * per_root[h] / 2 * (h != j)
            jh = per_root[j] * per_root[h] / 2 * (h != j)
            slack = ii * max(state[i, i], 0) + 2 * (
                jh * max(state[j, h], 0) - ij * max(state[i, j], 0) - ih * max(state[i, h], 0)
            )
            change = -penalty * slack / (ii * ii + 2 * (ij * ij + ih * ih + jh * jh))
            change = max(change, -multipliers[cut])
            if change != 0:
                multipliers[cut] += change
                _add(state, i, j, h, ii, ij, ih, jh, change / penalty)
                _add(costs, i, j, h, ii, ij, ih, jh, -change)


cdef inline void _add(float[:, ::1] table, Py_ssize_t i, Py_ssize_t j, Py_ssize_t h, float ii,
                      float ij, float ih, float jh, float times) noexcept nogil:
    table[i, i] += times * ii
    table[i, j] -= times * ij
    table[j, i] -= times * ij
    table[i, h] -= times * ih
    table[h, i] -= times * ih
    table[j, h] += times * jh
    table[h, j] += times * jh


def violated(const float[:, ::1] shares, const float[:, ::1] draws, float least):
    """For each row i and draw: a row j that shares much with it, and the h that is then worst."""
    cdef Py_ssize_t size = shares.shape[0], i, j, h, other, turn, count = 0
    found = np.empty((draws.shape[0] * draws.shape[1], 3), np.int32)
    cdef int32_t[:, ::1] cuts = found
    cdef int32_t[::1] near = np.empty(size, np.int32)
    cdef Py_ssize_t neighbours, at
    cdef float own, best, gain
    with nogil:
        for i in range(size):
            own, neighbours = shares[i, i], 0
            for j in range(size):
                near[neighbours] = j
                neighbours += shares[i, j] > 0.3 * own and j != i
            for turn in range(min(draws.shape[1], neighbours)):
                j = h = near[<Py_ssize_t>(draws[i, turn] * neighbours)]
                best = 0
                for at in range(neighbours):
                    other = near[at]
                    gain = shares[i, other] - shares[j, other]
                    if gain > best and other != j:
                        best, h = gain, other
                if shares[i, j] + best > own * (1 + least):
                    cuts[count, 0], cuts[count, 1], cuts[count, 2] = i, min(j, h), max(j, h)
                    count += 1
    return found[:count]
