"""A family of sets of row numbers, stored one after another."""

import numpy as np

from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t


cdef class Sets:
    def __init__(self, starts, items, universe):
        self.starts, self.items, self.universe = starts, items, universe
        self.count, self.entries = len(starts) - 1, self.starts[len(starts) - 1]

    @staticmethod
    def from_table(table):
        """A set for each row of a boolean table."""
        starts = np.concatenate([[0], np.cumsum(np.count_nonzero(table, axis=1))])
        items = (np.flatnonzero(table) % table.shape[1]).astype(np.int32)
        return Sets(starts, items, table.shape[1])

    @staticmethod
    def joined(families):
        cdef Sets family
        sizes = np.concatenate([[0], *[family.sizes() for family in families]])
        items = np.concatenate([family.items[:family.entries] for family in families])
        return Sets(np.cumsum(sizes), items, families[0].universe)

    def sizes(self):
        return np.diff(self.starts)

    def members(self, Py_ssize_t index):
        return np.asarray(self.items[self.starts[index]:self.starts[index + 1]])

    cpdef Sets flipped(self):
        """For each item, the sets that hold it."""
        cdef int64_t[::1] ends
        cdef int32_t[::1] holders
        cdef Py_ssize_t index, entry
        if self._flipped is None:
            ends, holders = np.zeros(self.universe + 2, np.int64), np.empty(self.entries, np.int32)
            for entry in range(self.entries):
                ends[self.items[entry] + 2] += 1
            for index in range(self.universe):
                ends[index + 2] += ends[index + 1]
            for index in range(self.count):
                for entry in range(self.starts[index], self.starts[index + 1]):
                    holders[ends[self.items[entry] + 1]] = index
                    ends[self.items[entry] + 1] += 1
            self._flipped = Sets(ends[:self.universe + 1], holders, self.count)
        return self._flipped

    def restricted(self, const uint8_t[::1] sets, const uint8_t[::1] items=None):
        """The marked sets, cut down to the marked items. Both are numbered afresh."""
        cdef int64_t[::1] starts = np.zeros(self.count + 1, np.int64)
        cdef int32_t[::1] kept = np.empty(self.entries + 1, np.int32)
        cdef int32_t[::1] renamed = np.empty(self.universe, np.int32)
        cdef Py_ssize_t index, entry, made = 0, used = 0, universe = 0
        for index in range(self.universe):
            renamed[index] = universe if items is None or items[index] else -1
            universe += renamed[index] >= 0
        for index in range(self.count):
            if sets[index]:
                for entry in range(self.starts[index], self.starts[index + 1]):
                    kept[used] = renamed[self.items[entry]]
                    used += kept[used] >= 0
                made += 1
                starts[made] = used
        return Sets(starts[:made + 1], np.array(kept[:used]), universe)

    def extremes(self, bint largest, budget):
        """Marks the sets that lie in no other, or else those that hold no other.

        Of equal sets one is marked. If the budget's time runs out, too many are.
        """
        cdef Py_ssize_t words = (self.count + 63) // 64, index, entry, word, rarest, other
        cdef uint64_t[:, ::1] holders = np.zeros((words, self.universe), np.uint64)
        cdef int32_t[:, ::1] occupied = np.empty((self.universe, words), np.int32)
        cdef int32_t[::1] spread = np.zeros(self.universe, np.int32)
        cdef uint64_t[::1] alive = np.full(words, ~<uint64_t> 0, np.uint64)
        cdef uint64_t supersets, bit
        cdef double steps = 3 * self.entries + words * self.universe
        cdef int32_t item
        for index in range(self.count):
            word = index >> 6
            for entry in range(self.starts[index], self.starts[index + 1]):
                item = self.items[entry]
                if not holders[word, item]:
                    occupied[item, spread[item]] = word
                    spread[item] += 1
                holders[word, item] |= <uint64_t> 1 << (index & 63)
        for index in range(self.count):
            bit = <uint64_t> 1 << (index & 63)
            if self.starts[index] == self.starts[index + 1] or not alive[index >> 6] & bit:
                if largest:
                    alive[index >> 6] &= ~bit
                continue
            if steps > 1e7:
                budget.spend(steps)
                steps = 0
                if not budget.seconds_left:
                    break
            rarest = self.items[self.starts[index]]
            for entry in range(self.starts[index], self.starts[index + 1]):
                if spread[self.items[entry]] < spread[rarest]:
                    rarest = self.items[entry]
            alive[index >> 6] &= ~bit
            for other in range(spread[rarest]):
                word = occupied[rarest, other]
                supersets, entry = alive[word] & holders[word, rarest], self.starts[index]
                while supersets and entry < self.starts[index + 1]:
                    supersets &= holders[word, self.items[entry]]
                    entry += 1
                steps += 8 + entry - self.starts[index]
                if supersets and largest:
                    break
                alive[word] &= ~supersets
            else:
                alive[index >> 6] |= bit
        budget.spend(steps)
        bits = np.unpackbits(np.asarray(alive).astype("<u8").view(np.uint8), bitorder="little")
        return bits[:self.count].view(np.bool_)

    def components(self):
        """Labels for the items, and for the sets, such that no set holds items of two labels."""
        roots, firsts = np.arange(self.universe), np.zeros(self.count, np.int64)
        cdef int64_t[::1] parent = roots, first = firsts
        cdef Py_ssize_t index, entry, item
        for index in range(self.count):
            for entry in range(self.starts[index], self.starts[index + 1]):
                item = self.items[entry]
                while parent[item] != item:
                    parent[item] = parent[parent[item]]
                    item = parent[item]
                if entry == self.starts[index]:
                    first[index] = item
                parent[item] = first[index]
        while (roots[roots] != roots).any():
            roots = roots[roots]
        return roots, roots[firsts]

    def totals(self, const double[::1] values):
        """Each set's sum of its items' values."""
        sums = np.zeros(self.count)
        cdef double[::1] out = sums
        cdef Py_ssize_t index, entry
        for index in range(self.count):
            for entry in range(self.starts[index], self.starts[index + 1]):
                out[index] += values[self.items[entry]]
        return sums
