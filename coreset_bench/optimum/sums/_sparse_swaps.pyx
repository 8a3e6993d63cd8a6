"""Swaps among sites, from lists of the rows that each could serve (Resende and Werneck, 2007).

A swap's worth is read from one site's list, and making it touches two, so its cost does not grow
with k. A row that no open site lists pays its ceiling.
"""

import numpy as np

from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t, uint8_t

cdef enum:
    MAX_CHAIN = 64  # The swaps of one trial.


cdef class SparseSwaps:
    cdef const int64_t[::1] starts, row_starts
    cdef const int32_t[::1] rows
    cdef const double[::1] costs, ceilings
    cdef int32_t[::1] row_sites
    cdef double[::1] row_costs, best, second, closing, regained
    cdef int32_t[::1] best_site, second_site  # The site `count` stands for the ceiling.
    cdef int32_t[::1] tree, touched, queue
    cdef uint8_t[::1] is_open, is_queued
    cdef Py_ssize_t count, queued, chain
    cdef int32_t[MAX_CHAIN][2] made
    cdef double least_gain
    cdef readonly double total, visits

    def __init__(self, starts, rows, costs, ceilings, opened):
        cdef Py_ssize_t row, site, n = len(ceilings)
        self.starts, self.rows, self.costs, self.ceilings = starts, rows, costs, ceilings
        self.count = len(starts) - 1
        self.row_starts = np.append(0, np.cumsum(np.bincount(rows, minlength=n)))
        self.row_sites, self.row_costs = np.empty(len(rows), np.int32), np.empty(len(rows))
        self.list_by_row(np.array(self.row_starts))
        self.best, self.second = np.zeros((2, n))
        self.best_site, self.second_site = np.full((2, n), self.count, np.int32)
        self.closing, self.regained = np.zeros((2, self.count + 1))
        self.touched, self.queue = np.zeros((2, self.count + 1), np.int32)
        self.is_open, self.is_queued = np.zeros((2, self.count + 1), np.uint8)
        self.tree = np.tile(np.arange(self.count, dtype=np.int32), 2)
        np.asarray(self.is_open)[opened] = 1
        for row in range(n):
            self.rank(row, False)
        for site in range(self.count - 1, 0, -1):
            self.replay(site)
        for site in range(self.count):
            self.enqueue(site)
        self.least_gain = 1e-12 * self.total

    cdef void list_by_row(self, int64_t[::1] ends) noexcept nogil:
        """Each row's sites, the cheapest first, by Shell's sort."""
        cdef Py_ssize_t site, at, row, first, place, gap
        cdef double cost
        for site in range(self.count):
            for at in range(self.starts[site], self.starts[site + 1]):
                place = ends[self.rows[at]]
                self.row_sites[place], self.row_costs[place] = site, self.costs[at]
                ends[self.rows[at]] += 1
        for row in range(ends.shape[0] - 1):
            first, gap = self.row_starts[row], ends[row] - self.row_starts[row]
            while gap > 1:
                gap = gap // 4 | 1
                for at in range(first + gap, ends[row]):
                    site, cost, place = self.row_sites[at], self.row_costs[at], at
                    while place - gap >= first and self.row_costs[place - gap] > cost:
                        self.row_sites[place] = self.row_sites[place - gap]
                        self.row_costs[place] = self.row_costs[place - gap]
                        place -= gap
                    self.row_sites[place], self.row_costs[place] = site, cost

    @property
    def opened(self):
        return np.flatnonzero(self.is_open)

    def descend(self, double allowance):
        """Make swaps that gain. It returns whether none is left, before the allowance ran out."""
        cdef double end = self.visits + allowance
        with nogil:
            while self.queued and self.visits < end:
                self.chain = 0
                self.try_next()
        return not self.queued

    def sweep(self, const int64_t[::1] sites):
        """Try each site once, which suits long lists. It returns what each would have changed."""
        cdef double[::1] changes = np.zeros(self.count)
        cdef Py_ssize_t at, site, closed
        self.is_queued[:], self.queued = 0, 0
        with nogil:
            for at in range(sites.shape[0]):
                site = sites[at]
                if not self.is_open[site]:
                    changes[site] = self.change_by(site, &closed)
                    if changes[site] < -self.least_gain:
                        self.swap(site, closed, False)
        return np.asarray(changes)

    def shake(self, const int64_t[::1] sites, double allowance):
        """Force each site open in turn, and keep what follows if it all gains."""
        cdef double before, end = self.visits + allowance
        cdef Py_ssize_t at, site, closed
        with nogil:
            for at in range(sites.shape[0]):
                if self.visits > end:
                    break
                site, before, self.chain = sites[at], self.total, 0
                if self.is_open[site]:
                    continue
                self.change_by(site, &closed)
                self.is_queued[closed] = 1  # Or the first swap would undo it.
                self.swap(site, closed, True)
                while self.queued and self.chain < MAX_CHAIN:
                    self.try_next()
                self.is_queued[closed] = 0
                while self.queued:
                    self.queued -= 1
                    self.is_queued[self.queue[self.queued]] = 0
                if self.total > before + self.least_gain:
                    self.undo()

    cdef void undo(self) noexcept nogil:
        while self.chain:
            self.chain -= 1
            self.swap(self.made[self.chain][1], self.made[self.chain][0], False)

    cdef void try_next(self) noexcept nogil:
        cdef Py_ssize_t site, closed
        self.queued -= 1
        site = self.queue[self.queued]
        self.is_queued[site] = 0
        if not self.is_open[site] and self.change_by(site, &closed) < -self.least_gain:
            self.swap(site, closed, True)

    cdef double change_by(self, Py_ssize_t site, Py_ssize_t* closed) noexcept nogil:
        """Of opening the site, and closing the one that then costs least."""
        cdef Py_ssize_t at, row, other, touched = 0
        cdef double cost, gain = 0, loss
        self.visits += 8 + self.starts[site + 1] - self.starts[site]
        for at in range(self.starts[site], self.starts[site + 1]):
            row, cost = self.rows[at], self.costs[at]
            if cost < self.second[row]:
                gain += max(self.best[row] - cost, 0.0)
                other, cost = self.best_site[row], self.second[row] - max(cost, self.best[row])
                self.touched[touched] = other
                touched += self.regained[other] == 0 and cost > 0
                self.regained[other] += cost
        closed[0] = self.tree[1]
        loss = self.closing[closed[0]]
        for at in range(touched):
            other = self.touched[at]
            if self.closing[other] - self.regained[other] < loss and other < self.count:
                loss, closed[0] = self.closing[other] - self.regained[other], other
            self.regained[other] = 0
        return loss - gain

    cdef void swap(self, Py_ssize_t site, Py_ssize_t closed, bint onwards) noexcept nogil:
        cdef Py_ssize_t at, row
        if onwards:
            self.made[self.chain][0], self.made[self.chain][1] = site, closed
            self.chain += 1
        self.is_open[site], self.is_open[closed] = 1, 0
        for at in range(self.starts[site], self.starts[site + 1]):
            if self.costs[at] < self.second[self.rows[at]]:
                self.rerank(self.rows[at], onwards)
        for at in range(self.starts[closed], self.starts[closed + 1]):
            row = self.rows[at]
            if closed in (self.best_site[row], self.second_site[row]):
                self.rerank(row, onwards)
        self.promote(site)
        self.promote(closed)

    cdef inline void rerank(self, Py_ssize_t row, bint onwards) noexcept nogil:
        cdef Py_ssize_t before = self.best_site[row]
        self.rank(row, onwards)
        self.promote(before)
        if self.best_site[row] != before:
            self.promote(self.best_site[row])

    cdef void rank(self, Py_ssize_t row, bint onwards) noexcept nogil:
        """Find the row's two cheapest open sites. The closed ones before them may now gain."""
        cdef Py_ssize_t at, site, found = 0
        self.closing[self.best_site[row]] -= self.second[row] - self.best[row]
        self.total -= self.best[row]
        self.best[row] = self.second[row] = self.ceilings[row]
        self.best_site[row] = self.second_site[row] = self.count
        for at in range(self.row_starts[row], self.row_starts[row + 1]):
            site = self.row_sites[at]
            self.visits += 3
            if not self.is_open[site]:
                if onwards:
                    self.enqueue(site)
            elif found:
                self.second[row], self.second_site[row] = self.row_costs[at], site
                break
            else:
                self.best[row], self.best_site[row], found = self.row_costs[at], site, 1
        self.closing[self.best_site[row]] += self.second[row] - self.best[row]
        self.total += self.best[row]

    cdef inline void enqueue(self, Py_ssize_t site) noexcept nogil:
        if not self.is_queued[site]:
            self.is_queued[site], self.queue[self.queued] = 1, site
            self.queued += 1

    cdef inline void promote(self, Py_ssize_t site) noexcept nogil:
        """Mend the tournament, whose winner is the open site that costs least to close."""
        cdef Py_ssize_t node = (self.count + site) // 2, before
        while node and site < self.count:
            before = self.tree[node]
            self.replay(node)
            if before == self.tree[node] != site:
                return
            node //= 2

    cdef inline void replay(self, Py_ssize_t node) noexcept nogil:
        cdef int32_t left = self.tree[2 * node], right = self.tree[2 * node + 1]
        self.tree[node] = left if self.loss_of(left) <= self.loss_of(right) else right

    cdef inline double loss_of(self, Py_ssize_t site) noexcept nogil:
        return self.closing[site] if self.is_open[site] else INFINITY
