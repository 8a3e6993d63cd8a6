"""Evaluates the exchange of an open centre for a candidate, from each row's two cheapest centres.

This is the fast interchange of Whitaker (1983), as Resende and Werneck (2007) describe it.
"""

import numpy as np

from libc.math cimport INFINITY
from libc.stdint cimport int32_t


def write_costs(const double[:, ::1] losses, const double[:] weights, double[:, :] costs):
    cdef Py_ssize_t n = losses.shape[0], band, row, column
    with nogil:
        for band in range(0, n, 64):
            for column in range(losses.shape[1]):
                for row in range(band, min(band + 64, n)):
                    # An infinite cost would make a profit NaN.
                    costs[column, row] = min(weights[row] * losses[row, column], 1e307)


cdef class Service:
    cdef double[:, ::1] costs
    cdef const double[::1] ceilings
    cdef double[::1] best, second, closing, losses
    cdef int32_t[::1] best_slot, second_slot  # Slot k stands for the ceiling.
    cdef Py_ssize_t k, n
    cdef double total

    def __init__(self, double[:, ::1] losses, const double[:] weights, const double[::1] ceilings):
        cdef Py_ssize_t slot, row
        self.costs, self.ceilings = losses, ceilings
        self.n, self.k = losses.shape[0], losses.shape[1]
        self.best, self.second = np.empty((2, self.n))
        self.best_slot, self.second_slot = np.empty((2, self.n), np.int32)
        self.closing, self.losses = np.empty((2, self.k + 1))
        for row in range(self.n):
            for slot in range(self.k):
                losses[row, slot] *= weights[row]
            self.rank(row)
        self.tally()

    def improve(self, const double[:, ::1] candidates):
        cdef Py_ssize_t candidate, slot
        swaps = {}
        for candidate in range(candidates.shape[0]):
            if self.change_by(&candidates[candidate, 0], &slot) < -1e-11 * self.total:
                self.swap(&candidates[candidate, 0], slot)
                swaps[slot] = candidate
        return list(swaps), list(swaps.values())

    def cheapest(self, const double[:, ::1] candidates):
        cdef Py_ssize_t candidate, slot, least_slot = 0, least_candidate = 0
        cdef double change, least = INFINITY
        for candidate in range(candidates.shape[0]):
            change = self.change_by(&candidates[candidate, 0], &slot)
            if change < least:
                least, least_slot, least_candidate = change, slot, candidate
        return least_slot, least_candidate

    @property
    def paid(self):
        return np.asarray(self.best)

    cdef double change_by(self, const double* costs, Py_ssize_t* cheapest) noexcept nogil:
        cdef Py_ssize_t row, slot
        cdef double gain = 0
        cdef double* losses = &self.losses[0]
        cdef const double* best = &self.best[0]
        cdef const double* second = &self.second[0]
        for slot in range(self.k + 1):
            losses[slot] = self.closing[slot]
        for row in range(self.n):
            if costs[row] < second[row]:
                gain += max(best[row] - costs[row], 0.0)
                losses[self.best_slot[row]] -= second[row] - max(costs[row], best[row])
        cheapest[0] = 0
        for slot in range(1, self.k):
            if losses[slot] < losses[cheapest[0]]:
                cheapest[0] = slot
        return losses[cheapest[0]] - gain

    cdef void swap(self, const double* costs, Py_ssize_t slot) noexcept nogil:
        cdef Py_ssize_t row
        for row in range(self.n):
            self.costs[row, slot] = costs[row]
            held = slot in (self.best_slot[row], self.second_slot[row])
            if held or costs[row] < self.second[row]:
                self.rank(row)
        self.tally()

    cdef inline void rank(self, Py_ssize_t row) noexcept nogil:
        cdef const double* line = &self.costs[row, 0]
        cdef double best = self.ceilings[row], second = best
        cdef Py_ssize_t slot, best_slot = self.k, second_slot = self.k
        for slot in range(self.k):
            if line[slot] < second:
                if line[slot] < best:
                    best, best_slot, second, second_slot = line[slot], slot, best, best_slot
                else:
                    second, second_slot = line[slot], slot
        self.best[row], self.best_slot[row] = best, best_slot
        self.second[row], self.second_slot[row] = second, second_slot

    cdef void tally(self) noexcept nogil:
        cdef Py_ssize_t row
        self.closing[:] = 0
        self.total = 0
        for row in range(self.n):
            self.closing[self.best_slot[row]] += self.second[row] - self.best[row]
            self.total += self.best[row]
