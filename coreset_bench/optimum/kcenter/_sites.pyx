"""The one-centre solver for centres among the points, in a norm of few dimensions."""

import numpy as np

from libc.math cimport INFINITY, sqrt
from libc.stdint cimport int64_t

from coreset_bench.optimum.kcenter._geometry cimport CenterSolver

cdef enum:
    LEAF = 16
    MAX_PRESSING = 64


cdef class Sites(CenterSolver):
    """Searches a k-d tree whose nodes split on their first visit: most never do."""

    cdef CenterSolver free
    cdef double[:, ::1] sites
    cdef int64_t[:, ::1] nodes  # first site, end, and first child (0: not split yet; -1: a leaf)
    cdef double[:, :, ::1] boxes
    cdef Py_ssize_t used, found
    cdef double best, enough

    def __init__(self, sites, CenterSolver free):
        self.free, self.linf, self.metric = free, free.linf, True
        self.sites = np.array(sites, np.float64, order="C")
        self.d = sites.shape[1]
        self.nodes = np.empty((64, 3), np.int64)
        self.boxes = np.empty((64, 2, self.d))
        self.add_node(0, len(sites))

    def bind(self, points, scales):
        CenterSolver.bind(self, points, scales)
        self.free.bind(self.points, self.scales)

    cdef double fit(
        self, const int64_t* members, Py_ssize_t count, double radius, double* center
    ) except -1:
        cdef double bound = self.free.fit(members, count, radius, center), moved = 0
        cdef Py_ssize_t axis
        self.steps += self.free.steps
        self.free.steps = 0
        if bound > radius:
            return bound
        # Any site that fits will do, and those near the free centre are met first.
        self.best, self.enough, self.found = radius * (1 + 1e-14), INFINITY, -1
        self.descend(0, members, count)
        if self.found < 0:
            return radius * (1 + 1e-14) + 1e-300
        for axis in range(self.d):
            moved += (center[axis] - self.sites[self.found, axis]) ** 2
            center[axis] = self.sites[self.found, axis]
        self.leeway = self.free.leeway + sqrt(moved)
        return bound

    cdef dict conflict(self, const int64_t* members, Py_ssize_t count, double radius):
        if (shares := self.free.conflict(members, count, radius)) is not None:
            return shares
        if self.fit(members, count, radius, &self.center[0]) <= radius:
            return None
        return {members[i]: 0.0 for i in range(count)}

    cdef int settle(self, const int64_t* members, Py_ssize_t count, double* center) except -1:
        cdef int64_t pressing[MAX_PRESSING]
        cdef Py_ssize_t size, i, axis
        cdef double most, cost
        self.best, self.enough = -1, 0
        for size in range(MAX_PRESSING):
            most = -1
            for i in range(count):
                cost = self.cost(center, center, members + i, 1)
                if cost > most:
                    most, pressing[size] = cost, members[i]
            if most <= self.best:
                break
            self.best, self.found = INFINITY, -1
            self.descend(0, pressing, size + 1)
            for axis in range(self.d):
                center[axis] = self.sites[self.found, axis]
        return 0

    cdef double cost(
        self, const double* low, const double* high, const int64_t* members, Py_ssize_t count
    ) noexcept:
        """No place in the box serves the members at less than this."""
        cdef double most = 0, total, gap
        cdef Py_ssize_t i, axis
        cdef const double* point
        for i in range(count):
            point, total = &self.points[members[i], 0], 0
            for axis in range(self.d):
                gap = max(low[axis] - point[axis], point[axis] - high[axis], 0.0)
                total = max(total, gap) if self.linf else total + gap * gap
            most = max(most, (total if self.linf else sqrt(total)) * self.scales[members[i]])
        self.steps += 2 * count * (self.d + 1)
        return most

    cdef int descend(self, Py_ssize_t node, const int64_t* members, Py_ssize_t count) except -1:
        cdef Py_ssize_t site, side, child
        cdef double value
        cdef double bounds[2]
        if self.nodes[node, 2] == 0:
            self.split(node)
        child = self.nodes[node, 2]
        if child < 0:
            for site in range(self.nodes[node, 0], self.nodes[node, 1]):
                value = self.cost(&self.sites[site, 0], &self.sites[site, 0], members, count)
                if value < self.best:
                    self.best, self.found = value, site
            return 0
        for side in range(2):
            bounds[side] = self.cost(
                &self.boxes[child + side, 0, 0], &self.boxes[child + side, 1, 0], members, count
            )
        side = bounds[1] < bounds[0]
        if bounds[side] < self.best:
            self.descend(child + side, members, count)
        if bounds[1 - side] < self.best and (self.found < 0 or self.best > self.enough):
            self.descend(child + 1 - side, members, count)
        return 0

    cdef int split(self, Py_ssize_t node) except -1:
        cdef Py_ssize_t start = self.nodes[node, 0], end = self.nodes[node, 1]
        cdef Py_ssize_t axis, site, widest = 0, middle = start
        cdef double width = 0, cut, value
        for axis in range(self.d):
            if self.boxes[node, 1, axis] - self.boxes[node, 0, axis] > width:
                widest, width = axis, self.boxes[node, 1, axis] - self.boxes[node, 0, axis]
        if width == 0:
            self.nodes[node, 1] = start + 1  # Copies of one site.
        if width == 0 or end - start <= LEAF:
            self.nodes[node, 2] = -1
            return 0
        cut = self.boxes[node, 0, widest] + width / 2
        if cut == self.boxes[node, 0, widest]:
            cut = self.boxes[node, 1, widest]
        for site in range(start, end):
            value = self.sites[site, widest]
            for axis in range(self.d):
                self.sites[site, axis], self.sites[middle, axis] = (
                    self.sites[middle, axis], self.sites[site, axis]
                )
            middle += value < cut
        self.nodes[node, 2] = self.used
        self.add_node(start, middle)
        self.add_node(middle, end)
        return 0

    cdef int add_node(self, Py_ssize_t start, Py_ssize_t end) except -1:
        cdef Py_ssize_t node = self.used, site, axis
        cdef double low, high
        if node == self.nodes.shape[0]:
            self.nodes = np.concatenate([self.nodes, self.nodes])
            self.boxes = np.concatenate([self.boxes, self.boxes])
        self.used += 1
        self.nodes[node, 0], self.nodes[node, 1], self.nodes[node, 2] = start, end, 0
        for axis in range(self.d):
            low, high = INFINITY, -INFINITY
            for site in range(start, end):
                low, high = min(low, self.sites[site, axis]), max(high, self.sites[site, axis])
            self.boxes[node, 0, axis], self.boxes[node, 1, axis] = low, high
        self.spend(3 * (end - start) * self.d)
        return 0
