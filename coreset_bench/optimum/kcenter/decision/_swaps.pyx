"""Swaps among listed sets. _cover.pyx has the search."""

import numpy as np

from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t

from coreset_bench.optimum.kcenter.decision._cover cimport Cover
from coreset_bench.optimum.kcenter.decision._sets cimport Sets

cdef enum:
    MAX_TRIED = 128  # sets weighed in one step


cdef class Swaps(Cover):
    cdef Sets sets, holders
    cdef double[::1] refund
    cdef int64_t[::1] picks, barred_until
    cdef int32_t[::1] touched

    def __init__(self, Sets sets, weights, penalties, k, seed):
        super().__init__(weights, penalties, k, seed)
        self.sets, self.holders = sets, sets.flipped()
        self.refund, self.picks = np.zeros(k), np.zeros(k, np.int64)
        self.barred_until = np.zeros(sets.count, np.int64)
        self.touched = np.empty(k, np.int32)

    @property
    def chosen(self):
        return np.asarray(self.picks)

    def start(self, const int64_t[::1] labels):
        """Give each centre the set that holds most of the rows that bear its label."""
        cdef int32_t[::1] tally = np.zeros(self.sets.count, np.int32)
        cdef int64_t[::1] order = np.argsort(labels, kind="stable")
        cdef Py_ssize_t slot, first, last = 0, i, row, entry, best, holder
        for slot in range(self.k):
            first, best = last, self.random(self.sets.count)
            while last < order.shape[0] and labels[order[last]] == slot:
                last += 1
            for i in range(first, last):
                row = order[i]
                for entry in range(self.holders.starts[row], self.holders.starts[row + 1]):
                    holder = self.holders.items[entry]
                    tally[holder] += 1
                    if tally[holder] > tally[best]:
                        best = holder
            for i in range(first, last):
                row = order[i]
                for entry in range(self.holders.starts[row], self.holders.starts[row + 1]):
                    tally[self.holders.items[entry]] = 0
            self.pick(slot, best)
        self.steps += 2 * self.sets.entries

    cdef void swap(self, Py_ssize_t row, int64_t step, bint cautious) noexcept:
        cdef Py_ssize_t first = self.holders.starts[row]
        cdef Py_ssize_t count = self.holders.starts[row + 1] - first
        cdef Py_ssize_t offset = self.random(count), i, j, entry, slot, holder, item, touched
        cdef Py_ssize_t cheapest = self.cheapest(step), best_slot = -1, best_set = -1, out, dropped
        cdef double gain, cost, best = -INFINITY
        if cheapest < 0:
            return
        for i in range(min(count, MAX_TRIED)):
            j = (offset + i) % count if count <= MAX_TRIED else self.random(count)
            holder = self.holders.items[first + j]
            if self.barred_until[holder] >= step:
                continue
            gain, touched = 0, 0
            for entry in range(self.sets.starts[holder], self.sets.starts[holder + 1]):
                item = self.sets.items[entry]
                if self.covers[item] == 0:
                    gain += self.penalties[item]
                elif self.covers[item] == 1:
                    slot = self.owner[item]
                    if self.refund[slot] == 0:
                        self.touched[touched] = slot
                        touched += 1
                    self.refund[slot] += self.penalties[item]
            out, cost = cheapest, self.loss[cheapest]
            for j in range(touched):
                slot = self.touched[j]
                if self.held_until[slot] < step and self.loss[slot] - self.refund[slot] < cost:
                    out, cost = slot, self.loss[slot] - self.refund[slot]
                self.refund[slot] = 0
            if gain - cost > best:
                best, best_slot, best_set = gain - cost, out, holder
            self.steps += 20 + 2 * (self.sets.starts[holder + 1] - self.sets.starts[holder])
        if best_set < 0 or (cautious and best < 0 and self.random(20)):
            return
        dropped = self.picks[best_slot]
        self.barred_until[dropped] = step + 1 + self.random(2)
        self.held_until[best_slot] = step + 1
        first, entry = self.sets.starts[dropped], self.sets.starts[dropped + 1]
        self.remove(best_slot, &self.sets.items[0] + first, entry - first)
        self.pick(best_slot, best_set)

    cdef void pick(self, Py_ssize_t slot, Py_ssize_t index) noexcept:
        cdef Py_ssize_t first = self.sets.starts[index]
        self.picks[slot] = index
        self.add(slot, &self.sets.items[0] + first, self.sets.starts[index + 1] - first)
