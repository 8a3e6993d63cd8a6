"""Sparse lists of the rows that each candidate centre could serve below their multiplier, and the
subgradient steps on those lists.
"""

import numpy as np

from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t

cdef double MOMENTUM = 0.9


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

    def add_listed(
        self,
        const int64_t[::1] starts,
        const int32_t[::1] rows,
        const double[::1] costs,
        const int64_t[::1] picked,
    ):
        cdef Py_ssize_t place, at, first, last, end = self.starts[self.count]
        for place in range(picked.shape[0]):
            first, last = starts[picked[place]], starts[picked[place] + 1]
            if end + last - first > self.rows.shape[0]:
                return False
            for at in range(first, last):
                self.rows[end], self.costs[end] = rows[at], costs[at]
                end += costs[at] < self.limits[rows[at]]
            self.count += 1
            self.starts[self.count] = end
        return True


def listed_profits(
    const int64_t[::1] starts,
    const int32_t[::1] rows,
    const double[::1] costs,
    const int64_t[::1] picked,
    const double[::1] multipliers,
):
    cdef double[::1] profits = np.empty(len(picked))
    cdef Py_ssize_t place, first
    with nogil:
        for place in range(picked.shape[0]):
            first = starts[picked[place]]
            profits[place] = profit_of(
                &rows[0] + first,
                &costs[0] + first,
                starts[picked[place] + 1] - first,
                &multipliers[0],
            )
    return np.asarray(profits)


cdef inline double profit_of(
    const int32_t* rows, const double* costs, Py_ssize_t count, const double* multipliers
) noexcept nogil:
    cdef Py_ssize_t at, lane
    cdef double[4] sums = [0, 0, 0, 0]
    for at in range(count // 4):
        for lane in range(4):
            sums[lane] += positive(multipliers[rows[4 * at + lane]] - costs[4 * at + lane])
    for at in range(count - count % 4, count):
        sums[0] += positive(multipliers[rows[at]] - costs[at])
    return sums[0] + sums[1] + sums[2] + sums[3]


cdef double ranked(double* values, Py_ssize_t count, Py_ssize_t rank) noexcept nogil:
    """The value that `rank` others come before, from the largest down, by Hoare's selection."""
    cdef Py_ssize_t low = 0, high = count - 1, left, right
    cdef double pivot
    while low < high:
        pivot, left, right = values[(low + high) // 2], low, high
        while left <= right:
            while values[left] > pivot:
                left += 1
            while values[right] < pivot:
                right -= 1
            if left <= right:
                values[left], values[right] = values[right], values[left]
                left, right = left + 1, right - 1
        if rank <= right:
            high = right
        elif rank >= left:
            low = left
        else:
            break
    return values[rank]


cdef class Ascent:
    cdef Offers offers
    cdef const double[:] weights
    cdef double[::1] profits, scratch, shortfall
    cdef double droppable, offset
    cdef Py_ssize_t k, copies
    cdef readonly object values, drift, best_values, openings
    cdef readonly double edge, best_edge, best_bound
    cdef readonly Py_ssize_t steps

    def __init__(self, Offers offers, multipliers, Py_ssize_t k, Py_ssize_t copies):
        self.offers, self.k, self.copies = offers, k, copies
        self.weights, self.droppable = multipliers.problem.weights, multipliers.droppable
        self.offset = multipliers.offset
        self.values, self.drift = multipliers.values.copy(), multipliers.drift.copy()
        self.best_values, self.best_bound = multipliers.values.copy(), -INFINITY
        self.edge = self.best_edge = multipliers.edge
        self.profits, self.scratch, self.openings = np.zeros((3, offers.count))
        self.shortfall = np.empty(len(self.values))

    def advance(self, const double[::1] step_sizes, double enough):
        cdef double[::1] values = self.values, drift = self.drift
        cdef double[::1] best = self.best_values, openings = self.openings
        cdef Py_ssize_t step, row
        cdef double bound
        with nogil:
            for step in range(step_sizes.shape[0]):
                bound = -self.open_best(values, openings) - self.edge * self.droppable
                for row in range(values.shape[0]):
                    bound += values[row]
                self.steps += 1
                if bound > self.best_bound:
                    self.best_bound, self.best_edge = bound, self.edge
                    best[:] = values
                if bound > enough:
                    break
                self.move(values, drift, step_sizes[step])

    cdef double open_best(self, double[::1] values, double[::1] openings) noexcept nogil:
        """The profit of the best candidates. `shortfall` is 1 less what they give each row."""
        cdef Py_ssize_t count = self.offers.count, candidate, at, row, first
        cdef Py_ssize_t wanted = min((self.k + self.copies - 1) // self.copies, count), ties
        cdef double opening = min(self.k / <double> wanted, <double> self.copies)
        cdef double least, profit, total = 0, most = 0
        for candidate in range(count):
            first = self.offers.starts[candidate]
            self.scratch[candidate] = self.profits[candidate] = profit_of(
                &self.offers.rows[0] + first,
                &self.offers.costs[0] + first,
                self.offers.starts[candidate + 1] - first,
                &values[0],
            )
        least, ties = ranked(&self.scratch[0], count, wanted - 1) if count else 0, 0
        for at in range(wanted):
            ties += self.scratch[at] == least
        self.shortfall[:] = 1
        for candidate in range(count):
            profit = self.profits[candidate]
            if profit > least or (profit == least and ties):
                ties -= profit == least
                total, most = total + profit, max(most, profit)
                openings[candidate] += opening
                for at in range(self.offers.starts[candidate], self.offers.starts[candidate + 1]):
                    row = self.offers.rows[at]
                    self.shortfall[row] -= opening * (self.offers.costs[at] < values[row])
        return total if self.copies == 1 else self.k * most

    cdef void move(self, double[::1] values, double[::1] drift, double step_size) noexcept nogil:
        """Steps multiply, so one step size suits rows whose costs differ by orders of magnitude."""
        cdef Py_ssize_t row, n = values.shape[0]
        cdef double dropped = 0, limit, change, value
        cdef const double* limits = &self.offers.limits[0]
        for row in range(n):
            drift[row] = MOMENTUM * drift[row] + (1 - MOMENTUM) * self.shortfall[row]
        if self.droppable:
            for row in range(n):
                if values[row] >= self.edge * self.weights[row]:
                    dropped += self.weights[row] * drift[row]
            dropped = max(dropped, 0.0)
            self.edge *= 1 + step_size * (dropped - self.droppable) / (dropped + self.droppable)
        for row in range(n):
            limit = limits[row]
            if self.droppable:
                limit = min(limit, self.edge * self.weights[row])
            change = step_size * max(drift[row], -3.0)
            value = values[row] + (values[row] + self.offset * self.weights[row]) * change
            values[row] = min(max(value, 0.0), limit)
