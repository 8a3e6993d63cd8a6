"""One-centre solvers: all that the exact search needs to know of a space."""

import numpy as np

from libc.math cimport INFINITY, sqrt
from libc.stdint cimport int64_t

from coreset_bench.kernels.native.team cimport checkpoint

cdef double CHECKED_STEPS = 1e6  # Between two checkpoints.


cdef class CenterSolver:
    def bind(self, points, scales):
        """Make these the rows that member numbers refer to."""
        self.points = np.ascontiguousarray(points, np.float64)
        self.scales = np.ascontiguousarray(scales, np.float64)
        self.d, self.center = points.shape[1], np.empty(points.shape[1])

    def recenter(self, const int64_t[::1] labels, centers):
        """Each centre moved to the best place for its rows. Other labels are ignored."""
        moved = np.array(centers, np.float64, order="C")
        cdef double[:, ::1] out = moved
        cdef Py_ssize_t row, cluster, k = out.shape[0]
        cdef int64_t[::1] ends = np.zeros(k + 1, np.int64)
        cdef int64_t[::1] members = np.empty(labels.shape[0] + 1, np.int64)
        for row in range(labels.shape[0]):
            if 0 <= labels[row] < k:
                ends[labels[row] + 1] += 1
        for cluster in range(k):
            ends[cluster + 1] += ends[cluster]
        for row in range(labels.shape[0]):
            if 0 <= labels[row] < k:
                members[ends[labels[row]]] = row
                ends[labels[row]] += 1
        row = 0
        for cluster in range(k):
            if ends[cluster] > row:
                self.settle(&members[row], ends[cluster] - row, &out[cluster, 0])
            row = ends[cluster]
        return moved

    cdef int spend(self, double steps) except -1:
        self.steps += steps
        self.unchecked += steps
        if self.unchecked > CHECKED_STEPS:
            self.unchecked = 0
            checkpoint()
        return 0

    cdef double fit(
        self, const int64_t* members, Py_ssize_t count, double radius, double* center
    ) except -1:
        """A lower bound on the members' radius. Unless it exceeds `radius`, `center` fits."""
        raise NotImplementedError

    cdef dict conflict(self, const int64_t* members, Py_ssize_t count, double radius):
        """Members that a certificate can show not to fit, with their shares in that; or None."""
        return None

    cdef int settle(self, const int64_t* members, Py_ssize_t count, double* center) except -1:
        """The members' best centre. Each failed fit's bound is a Newton step on the radius."""
        cdef double radius = 0, bound
        for _ in range(40):
            bound = self.fit(members, count, radius, center)
            if bound <= radius * (1 + 1e-15):
                break
            radius = bound
        return 0

    cdef int distances(self, const double* center, double* out) except -1:
        cdef Py_ssize_t row, m = self.points.shape[0]
        if self.linf:
            for row in range(m):
                out[row] = linf_gap(&self.points[row, 0], center, self.d)
        else:
            for row in range(m):
                out[row] = sqrt(squared_gap(&self.points[row, 0], center, self.d))
        self.steps += m * (self.d + 1)
        return 0


cdef class Box(CenterSolver):
    """L∞: the axes are independent, and on each the two most pressing members decide."""

    def __init__(self):
        self.linf = self.metric = True
        self.leeway = INFINITY

    cdef double fit(
        self, const int64_t* members, Py_ssize_t count, double radius, double* center
    ) except -1:
        cdef double bound = 0, origin, offset, reach, low, high, span
        cdef Py_ssize_t axis, i
        cdef int64_t row, right, left
        for axis in range(self.d):
            left = right = members[0]
            origin = self.points[left, axis]
            low, high = -INFINITY, INFINITY
            for i in range(count):
                row = members[i]
                offset, reach = self.points[row, axis] - origin, radius / self.scales[row]
                if offset - reach > low:
                    low, right = offset - reach, row
                if offset + reach < high:
                    high, left = offset + reach, row
            span = self.points[right, axis] - self.points[left, axis]
            bound = max(bound, span / (1 / self.scales[left] + 1 / self.scales[right]))
            if self.scales[left] == self.scales[right]:
                center[axis] = (self.points[left, axis] + self.points[right, axis]) / 2
            else:
                center[axis] = origin + (low + high) / 2
        self.spend(2 * count * self.d)
        return bound


cdef class Declared(CenterSolver):
    """A plugin's own `one_center`, which is trusted to be exact."""

    cdef object space

    def __init__(self, space):
        self.space = space
        self.metric = space.metric
        self.leeway = INFINITY

    cdef double fit(
        self, const int64_t* members, Py_ssize_t count, double radius, double* center
    ) except -1:
        rows = np.asarray(<const int64_t[:count]> members)
        points, scales = np.asarray(self.points)[rows], np.asarray(self.scales)[rows]
        found = np.asarray(self.space.one_center(points, scales), np.float64)
        np.asarray(<double[:self.d]> center)[:] = found
        self.spend(5e4)
        return (self.space.distance(points, found) * scales).max()

    cdef int settle(self, const int64_t* members, Py_ssize_t count, double* center) except -1:
        self.fit(members, count, 0, center)
        return 0

    cdef int distances(self, const double* center, double* out) except -1:
        np.asarray(<double[:self.points.shape[0]]> out)[:] = self.space.distance(
            np.asarray(self.points), np.array(<const double[:self.d]> center)
        )
        self.steps += 2e4
        return 0
