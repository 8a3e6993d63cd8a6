"""Do k balls cover the rows? Branch on a row, over the clusters it may join."""

import numpy as np

from libc.math cimport INFINITY
from libc.stdint cimport int32_t, uint8_t
from libc.stdlib cimport free, malloc
from libc.string cimport memcpy, memset

from coreset_bench.optimum.kcenter._geometry cimport CenterSolver


cdef class Partition:
    def __init__(self, CenterSolver geometry, weights, k, radius, outlier_budget, budget):
        m, d = geometry.points.shape[0], geometry.d
        self.geometry, self.weights, self.budget = geometry, weights, budget
        self.m, self.k, self.d, self.radius, self.outlier_budget = m, k, d, radius, outlier_budget
        self.reach, self.scratch = radius / np.asarray(geometry.scales), np.empty(m)
        self.places, self.gaps = np.empty((k, d)), np.full((k, m), np.inf)
        self.members, self.sizes = np.empty((k, m), np.int64), np.zeros(k, np.int64)
        self.rows, self.taken = np.empty((2, m + 1), np.int64)
        self.refuted = np.empty((m + 1, k + 1), np.uint8)
        self.options, self.covers = np.zeros((2, m), np.int32)
        self.placed, self.seen, self.known = np.zeros((3, m), np.uint8)
        self.allowed, self.compatible = np.zeros((k, m), np.uint8), np.empty((m, m), np.uint8)

    def search(self, rows, taken, refuted):
        """True if `centers` serve the rows, False if `witness` cannot be, None if cut short.

        It takes up an earlier search's `path`, whose refuted options it does not try again.
        """
        self.replayed = len(rows)
        np.asarray(self.rows)[:self.replayed] = rows
        np.asarray(self.taken)[:self.replayed] = taken
        np.asarray(self.refuted)[:self.replayed] = refuted
        outcome = self.branch(0, 0)
        self.budget.spend(self.geometry.steps)
        self.geometry.steps = 0
        return None if outcome == CUT_SHORT else outcome == FOUND

    @property
    def centers(self):
        return np.asarray(self.places)[:self.opened]

    @property
    def witness(self):
        return np.flatnonzero(self.seen)

    @property
    def path(self):
        """Down to where the search ended: each row, the option taken, and those refuted."""
        parts = np.asarray(self.rows), np.asarray(self.taken), np.asarray(self.refuted)
        return tuple([part[:self.depth].copy() for part in parts])

    cdef int branch(self, Py_ssize_t depth, double dropped) except -1:
        cdef Py_ssize_t row, cluster, chosen = -1
        cdef int spare_cluster = self.opened < self.k, outcome
        cdef double missed = dropped, hopeless = dropped, top = -1, urgency, gap
        self.depth = depth
        if self.geometry.steps > 1e6:
            self.budget.spend(self.geometry.steps)
            self.geometry.steps = 0
            if self.budget.exhausted:
                return CUT_SHORT
        self.geometry.steps += 100 + 4 * self.m
        for row in range(self.m):
            if self.covers[row] or self.placed[row]:
                continue
            missed += self.weights[row]
            if self.options[row] + spare_cluster == 0:
                hopeless += self.weights[row]
                self.seen[row] = True
                if hopeless > self.outlier_budget:
                    return self.dead_end(dropped)
                continue
            gap = INFINITY if self.opened else 1 / self.reach[row]
            for cluster in range(self.opened):
                gap = min(gap, self.gaps[cluster, row])
            urgency = gap / (self.options[row] + 0.1)
            if chosen < 0 or urgency > top:
                top, chosen = urgency, row
        if missed <= self.outlier_budget:
            return FOUND
        if depth >= self.replayed:
            self.rows[depth] = chosen
            memset(&self.refuted[depth, 0], 0, self.k + 1)
        row = self.rows[depth]
        self.seen[row] = self.placed[row] = True
        outcome = self.try_options(depth, dropped)
        self.placed[row] = False
        return outcome

    cdef int dead_end(self, double dropped) except -1:
        """The rows that no cluster can take are too many to drop."""
        return IMPOSSIBLE

    cdef int try_options(self, Py_ssize_t depth, double dropped) except -1:
        cdef Py_ssize_t row = self.rows[depth], option
        cdef int outcome
        while True:
            option = self.taken[depth] if depth < self.replayed else self.next_option(depth)
            if option < 0:
                return IMPOSSIBLE
            self.taken[depth], outcome = option, IMPOSSIBLE
            if option == self.k:
                if dropped + self.weights[row] <= self.outlier_budget:
                    outcome = self.branch(depth + 1, dropped + self.weights[row])
            elif option == self.opened:
                self.opened += 1
                outcome = self.join(depth, option, dropped)
                self.opened -= outcome != FOUND
            elif self.allowed[option, row]:
                outcome = self.join(depth, option, dropped)
            if outcome != IMPOSSIBLE:
                return outcome
            self.refuted[depth, option] = True
            self.replayed = min(self.replayed, depth)

    cdef Py_ssize_t next_option(self, Py_ssize_t depth) noexcept:
        """The nearest cluster that may take the row; then a new one; then k, to leave it out."""
        cdef Py_ssize_t row = self.rows[depth], cluster, nearest = -1
        cdef const uint8_t* refuted = &self.refuted[depth, 0]
        for cluster in range(self.opened):
            if self.allowed[cluster, row] and not refuted[cluster]:
                if nearest < 0 or self.gaps[cluster, row] < self.gaps[nearest, row]:
                    nearest = cluster
        if nearest >= 0:
            return nearest
        if not refuted[self.opened]:
            return self.opened
        return -1 if refuted[self.k] else self.k

    cdef int join(self, Py_ssize_t depth, Py_ssize_t cluster, double dropped) except -1:
        cdef Py_ssize_t row = self.rows[depth]
        cdef Py_ssize_t m = self.m, d = self.d, size = self.sizes[cluster], other
        cdef double* gaps = &self.gaps[cluster, 0]
        cdef double* place = &self.places[cluster, 0]
        cdef uint8_t* allowed = &self.allowed[cluster, 0]
        cdef const double* reach = &self.reach[0]
        cdef double* fresh = &self.scratch[0]
        cdef const uint8_t* compatible = self.compatible_with(row)
        cdef double leeway
        cdef int outcome = IMPOSSIBLE
        cdef double* saved = <double*> malloc((m + d) * sizeof(double) + m)
        if saved == NULL:
            raise MemoryError
        try:
            self.members[cluster, size] = row
            memcpy(saved + m, place, d * sizeof(double))
            if self.geometry.fit(
                &self.members[cluster, 0], size + 1, self.radius, place
            ) <= self.radius:
                memcpy(saved, gaps, m * sizeof(double))
                memcpy(saved + m + d, allowed, m)
                leeway = self.geometry.leeway
                self.geometry.distances(place, fresh)
                self.count(cluster, -1)
                for other in range(m):
                    gaps[other] = fresh[other] / reach[other]
                    allowed[other] = (
                        (allowed[other] | (size == 0))
                        & compatible[other]
                        & (fresh[other] <= reach[other] + leeway)
                    )
                self.count(cluster, 1)
                self.sizes[cluster] += 1
                outcome = self.branch(depth + 1, dropped)
                if outcome != IMPOSSIBLE:
                    return outcome
                self.sizes[cluster] -= 1
                self.count(cluster, -1)
                memcpy(gaps, saved, m * sizeof(double))
                memcpy(allowed, saved + m + d, m)
                self.count(cluster, 1)
            memcpy(place, saved + m, d * sizeof(double))
            return outcome
        finally:
            free(saved)

    cdef void count(self, Py_ssize_t cluster, int32_t sign) noexcept:
        cdef const double* gaps = &self.gaps[cluster, 0]
        cdef const uint8_t* allowed = &self.allowed[cluster, 0]
        cdef int32_t* options = &self.options[0]
        cdef int32_t* covers = &self.covers[0]
        cdef Py_ssize_t row
        for row in range(self.m):
            options[row] += sign * allowed[row]
        for row in range(self.m):
            covers[row] += sign if gaps[row] <= 1 else 0

    cdef const uint8_t* compatible_with(self, Py_ssize_t row) except NULL:
        """The rows whose balls meet this row's."""
        cdef Py_ssize_t other
        if not self.known[row]:
            self.known[row] = True
            self.geometry.distances(&self.geometry.points[row, 0], &self.scratch[0])
            for other in range(self.m):
                self.compatible[row, other] = (
                    not self.geometry.metric
                    or self.scratch[other] <= self.reach[row] + self.reach[other]
                )
        return &self.compatible[row, 0]
