"""Sparse lists of the rows that each candidate centre could serve below their multiplier."""

import numpy as np

from libc.stdint cimport int32_t, int64_t


def profits_of(
    const double[:, ::1] costs, const int64_t[::1] picked, const double[::1] multipliers
):
    profits = np.empty(len(picked))
    cdef double[::1] out = profits
    cdef Py_ssize_t n = len(multipliers), place, row, lane
    cdef double[8] sums
    cdef const double* cost
    with nogil:
        for place in range(picked.shape[0]):
            cost = &costs[picked[place], 0]
            for lane in range(8):
                sums[lane] = 0
            for row in range(n // 8):
                for lane in range(8):
                    sums[lane] += positive(multipliers[8 * row + lane] - cost[8 * row + lane])
            for row in range(n - n % 8, n):
                sums[0] += positive(multipliers[row] - cost[row])
            out[place] = 0
            for lane in range(8):
                out[place] += sums[lane]
    return profits


cdef inline double positive(double value) noexcept nogil:
    return (value + abs(value)) * 0.5  # Exact, and with no branch to stop the vectoriser.


cdef class Offers:
    cdef int64_t[::1] starts
    cdef int32_t[::1] rows
    cdef double[::1] costs
    cdef const double[::1] limits
    cdef readonly Py_ssize_t count

    def __init__(self, const double[::1] limits, Py_ssize_t candidates, Py_ssize_t capacity):
        self.limits, self.starts = limits, np.zeros(candidates + 1, np.int64)
        self.rows, self.costs = np.empty(capacity, np.int32), np.empty(capacity)

    @property
    def size(self):
        return self.starts[self.count]

    @property
    def lists(self):
        return (np.asarray(self.starts)[: self.count + 1], np.asarray(self.rows)[: self.size],
                np.asarray(self.costs)[: self.size])

    def add(self, const double[:, ::1] costs, const int64_t[::1] picked, const int64_t[::1] rows):
        cdef Py_ssize_t n = len(rows), place, row, end = self.starts[self.count]
        cdef const double* cost
        cdef const double* limits = &self.limits[0]
        cdef int32_t* kept_rows = &self.rows[0]
        cdef double* kept_costs = &self.costs[0]
        for place in range(picked.shape[0]):
            if end + n > self.rows.shape[0]:
                return False
            cost = &costs[picked[place], 0]
            for row in range(n):
                kept_rows[end], kept_costs[end] = rows[row], cost[row]
                end += cost[row] < limits[rows[row]]
            self.count += 1
            self.starts[self.count] = end
        return True

    def profits(self, const double[::1] multipliers):
        profits = np.empty(self.count)
        cdef double[::1] out = profits
        cdef Py_ssize_t candidate, at, end
        cdef double even, odd
        cdef const int32_t* rows = &self.rows[0]
        cdef const double* costs = &self.costs[0]
        with nogil:
            for candidate in range(self.count):
                even = odd = 0
                at, end = self.starts[candidate], self.starts[candidate + 1]
                while at + 1 < end:
                    even += positive(multipliers[rows[at]] - costs[at])
                    odd += positive(multipliers[rows[at + 1]] - costs[at + 1])
                    at += 2
                if at < end:
                    even += positive(multipliers[rows[at]] - costs[at])
                out[candidate] = even + odd
        return profits

    def shortfall(self, const double[::1] multipliers, const double[::1] openings):
        missing = np.ones(len(multipliers))
        cdef double[::1] out = missing
        cdef Py_ssize_t candidate, at, row
        cdef double opening
        with nogil:
            for candidate in range(self.count):
                opening = openings[candidate]
                if opening > 0:
                    for at in range(self.starts[candidate], self.starts[candidate + 1]):
                        row = self.rows[at]
                        out[row] -= opening * (self.costs[at] < multipliers[row])
        return missing
