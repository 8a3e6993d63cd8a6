"""Local search for k centres that cover the rows (Zhang and others, 2020).

Each step covers a random missed row by the best swap, which a subclass finds. Rows that stay missed
grow in penalty, which pushes the search out of local optima.
"""

import numpy as np


cdef class Cover:
    def __init__(self, weights, penalties, k, seed):
        m = len(weights)
        self.k, self.state = k, seed
        self.weights, self.penalties, self.missing = weights, penalties, m
        self.loss, self.held_until = np.zeros(k), np.zeros(k, np.int64)
        self.covers, self.owner = np.zeros((2, m), np.int32)
        self.missed, self.position = np.tile(np.arange(m, dtype=np.int32), (2, 1))

    def search(self, double outlier_budget, budget):
        """Whether the centres miss at most `outlier_budget` weight."""
        cdef int64_t step = 0
        cdef Py_ssize_t i
        cdef double lost
        while True:
            lost = 0
            for i in range(self.missing):
                lost += self.weights[self.missed[i]]
            if lost <= outlier_budget or self.steps > 2e5:
                budget.spend(self.steps)
                self.steps = 0
                if lost <= outlier_budget or budget.exhausted:
                    return lost <= outlier_budget
            step += 1
            self.swap(self.missed[self.random(self.missing)], step, outlier_budget > 0)
            if outlier_budget == 0:  # With outliers, some rows are meant to stay missed.
                for i in range(self.missing):
                    self.penalties[self.missed[i]] += 1
            self.steps += 60 + 2 * (self.k + self.missing)

    cdef void swap(self, Py_ssize_t row, int64_t step, bint cautious) noexcept:
        """Move one centre so that it covers the row. If `cautious`, seldom for the worse."""

    cdef Py_ssize_t cheapest(self, int64_t step) noexcept:
        """The slot that costs least to empty, or -1 if all are held."""
        cdef Py_ssize_t slot, found = -1
        for slot in range(self.k):
            if self.held_until[slot] < step and (found < 0 or self.loss[slot] < self.loss[found]):
                found = slot
        return found

    cdef void add(self, Py_ssize_t slot, const int32_t* rows, Py_ssize_t count) noexcept:
        cdef Py_ssize_t entry, row
        self.loss[slot] = 0
        for entry in range(count):
            row = rows[entry]
            if self.covers[row] == 0:
                self.loss[slot] += self.penalties[row]
                self.missing -= 1
                self.missed[self.position[row]] = self.missed[self.missing]
                self.position[self.missed[self.missing]] = self.position[row]
            elif self.covers[row] == 1:
                self.loss[self.owner[row]] -= self.penalties[row]
            self.covers[row] += 1
            self.owner[row] ^= slot  # With one cover left, this is its slot.

    cdef void remove(self, Py_ssize_t slot, const int32_t* rows, Py_ssize_t count) noexcept:
        cdef Py_ssize_t entry, row
        for entry in range(count):
            row = rows[entry]
            self.covers[row] -= 1
            self.owner[row] ^= slot
            if self.covers[row] == 0:
                self.missed[self.missing], self.position[row] = row, self.missing
                self.missing += 1
            elif self.covers[row] == 1:
                self.loss[self.owner[row]] += self.penalties[row]

    cdef Py_ssize_t random(self, Py_ssize_t below) noexcept:
        self.state = self.state * 6364136223846793005ULL + 1442695040888963407ULL
        return <Py_ssize_t> (((self.state >> 32) * <uint64_t> below) >> 32)
