"""The partition search again, writing down its tree in the order that a certificate has."""

import numpy as np

from libc.stdint cimport int32_t, int64_t, uint8_t

from coreset_bench.optimum.kcenter.decision._partition cimport CUT_SHORT, IMPOSSIBLE, Partition


cdef class Refutation(Partition):
    cdef int32_t[::1] tape
    cdef int32_t[:, ::1] pairs  # Each one's conflict, or -1.
    cdef Py_ssize_t length, most_conflicts
    cdef dict numbers
    cdef readonly list conflicts

    def write(self, Py_ssize_t most_entries, Py_ssize_t most_conflicts):
        self.tape, self.most_conflicts = np.empty(most_entries, np.int32), most_conflicts
        self.pairs, self.numbers = np.full((self.m, self.m), -1, np.int32), {}
        self.conflicts = []
        return np.array(self.tape[:self.length]) if self.branch(0, 0) == IMPOSSIBLE else None

    cdef int note(self, int32_t entry) noexcept:
        if self.length == self.tape.shape[0]:
            return CUT_SHORT
        self.tape[self.length] = entry
        self.length += 1
        return IMPOSSIBLE

    cdef int try_options(self, Py_ssize_t depth, double dropped) except -1:
        cdef Py_ssize_t row = self.rows[depth], cluster, before, opened = self.opened
        cdef int outcome = self.note(row)
        for cluster in range(min(opened + 1, self.k)):
            if outcome != IMPOSSIBLE:
                return outcome
            before, self.opened = self.length, max(opened, cluster + 1)
            if cluster == opened or self.allowed[cluster, row]:
                outcome = self.join(depth, cluster, dropped)
            if outcome == IMPOSSIBLE and self.length == before:
                outcome = self.note_conflict(cluster, row)
        self.opened, dropped = opened, dropped + self.weights[row]
        if outcome != IMPOSSIBLE or not self.outlier_budget:
            return outcome
        return self.branch(depth + 1, dropped) if dropped <= self.outlier_budget else self.note(-1)

    cdef int dead_end(self, double dropped) except -1:
        cdef Py_ssize_t row, cluster
        for row in range(self.m):
            if self.covers[row] or self.placed[row] or self.options[row]:
                continue
            self.note(row)
            for cluster in range(self.k):
                if self.note_conflict(cluster, row) != IMPOSSIBLE:
                    return CUT_SHORT
            dropped += self.weights[row]
            if dropped > self.outlier_budget:
                break
        return self.note(-1) if self.outlier_budget else IMPOSSIBLE

    cdef int note_conflict(self, Py_ssize_t cluster, Py_ssize_t row) except -1:
        """Why the row cannot join the cluster."""
        cdef int64_t* members = &self.members[cluster, 0]
        cdef const uint8_t* compatible = self.compatible_with(row)
        cdef Py_ssize_t size = self.sizes[cluster], at, low, high
        for at in range(size):
            if not compatible[members[at]]:
                low, high = min(row, members[at]), max(row, members[at])
                if self.pairs[low, high] < 0:
                    self.pairs[low, high] = len(self.conflicts)
                    self.conflicts.append({low: 0.0, high: 0.0})
                return self.note(-1 - self.pairs[low, high])
        members[size] = row
        shares = self.geometry.conflict(members, size + 1, self.radius)
        if shares is None or len(self.conflicts) > self.most_conflicts:
            return CUT_SHORT
        number = self.numbers.setdefault(frozenset(shares), len(self.conflicts))
        if number == len(self.conflicts):
            self.conflicts.append(shares)
        return self.note(-1 - number)
