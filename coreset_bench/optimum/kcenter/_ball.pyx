"""The Euclidean one-centre solver.

Balls B(pᵢ, ρᵢ) meet exactly when minₓ maxᵢ |x − pᵢ|² − ρᵢ² ≤ 0. The dual of that puts shares λ on
the points, and maximises their variance less Σ λᵢρᵢ². An active-set method climbs the dual, so
the bound comes from the shares alone, and holds however the climb was rounded or cut short.
Fischer, Gärtner and Kutz (2003) treat the case of equal radii.
"""

import numpy as np

from libc.math cimport INFINITY, sqrt
from libc.stdint cimport int64_t

from coreset_bench.optimum.kcenter._geometry cimport CenterSolver, squared_gap

cdef enum:
    MAX_SUPPORT = 128


cdef class Ball(CenterSolver):
    cdef Py_ssize_t size
    cdef int64_t support[MAX_SUPPORT]
    cdef double shares[MAX_SUPPORT]
    cdef double blend[MAX_SUPPORT]
    cdef double[:, ::1] gaps  # squared distances within the support
    cdef double[:, ::1] factor

    def __init__(self):
        self.metric = True
        self.gaps = np.empty((MAX_SUPPORT, MAX_SUPPORT))
        self.factor = np.empty((MAX_SUPPORT, MAX_SUPPORT))

    cdef double fit(
        self, const int64_t* members, Py_ssize_t count, double radius, double* center
    ) except -1:
        cdef Py_ssize_t i, j, axis, d = self.d
        cdef int64_t worst
        cdef double variance, softness, power, most, gap, total, extent = 0
        cdef const double* origin
        cdef const double* point
        self.size, self.support[0], self.shares[0] = 1, members[count - 1], 1
        self.gaps[0, 0] = 0
        for _ in range(4 * MAX_SUPPORT):
            # Until the end, `center` is an offset from a support point, which keeps its digits.
            origin = &self.points[self.support[0], 0]
            variance = softness = total = 0
            for axis in range(d):
                center[axis] = 0
            for i in range(self.size):
                total += self.shares[i]
            for i in range(self.size):
                self.shares[i] /= total
                point = &self.points[self.support[i], 0]
                softness += self.shares[i] / self.scales[self.support[i]] ** 2
                for j in range(i):
                    variance += self.shares[i] * self.shares[j] * self.gaps[i, j]
                for axis in range(d):
                    center[axis] += self.shares[i] * (point[axis] - origin[axis])
            most, worst = -INFINITY, 0
            for i in range(count):
                point = &self.points[members[i], 0]
                power = -(radius / self.scales[members[i]]) ** 2
                for axis in range(d):
                    gap = point[axis] - origin[axis] - center[axis]
                    power += gap * gap
                if power > most:
                    most, worst = power, members[i]
            self.spend(30 + (count + 2 * self.size) * (d + 2) + self.size ** 3 // 4)
            total = radius * radius * softness
            if most - (variance - total) <= 4e-15 * (variance + total) or not self.enter(
                worst, radius
            ):
                break
        for axis in range(d):
            center[axis] += origin[axis]
            extent += abs(center[axis])
        self.leeway = sqrt(max(0.0, total - variance) + 1e-12 * total) + 1e-15 * extent
        return sqrt(variance / softness)

    cdef dict conflict(self, const int64_t* members, Py_ssize_t count, double radius):
        if self.fit(members, count, radius, &self.center[0]) <= radius:
            return None
        return {self.support[i]: self.shares[i] for i in range(self.size)}

    cdef bint enter(self, int64_t row, double radius) noexcept:
        """Shift share to `row` until it presses no harder than the support. False if stuck."""
        cdef Py_ssize_t i, last = self.size, leaving
        cdef double height, step, excess
        if last == MAX_SUPPORT:
            return False
        for i in range(last):
            if self.support[i] == row:
                return False
            self.gaps[i, last] = self.gaps[last, i] = squared_gap(
                &self.points[row, 0], &self.points[self.support[i], 0], self.d
            )
        self.gaps[last, last], self.support[last], self.shares[last] = 0, row, 0
        self.size += 1
        while last > 0:
            height = self.project(last)
            excess = (radius / self.scales[self.support[0]]) ** 2 - (radius / self.scales[row]) ** 2
            for i in range(self.size):
                excess += self.shares[i] * (self.gaps[last, i] - self.gaps[0, i])
            step = max(excess, 0.0) / (2 * height) if height > 0 else INFINITY
            leaving = -1
            for i in range(last):
                if self.blend[i] > 0 and self.shares[i] <= step * self.blend[i]:
                    step, leaving = self.shares[i] / self.blend[i], i
            if not step < INFINITY:
                self.size -= 1
                self.shares[0] += self.shares[last]
                return True
            for i in range(last):
                self.shares[i] = max(0.0, self.shares[i] - step * self.blend[i])
            self.shares[last] += step
            if leaving < 0:
                break
            self.move(last - 1, leaving)
            self.move(last, last - 1)
            self.size = last
            last -= 1
        return True

    cdef double project(self, Py_ssize_t last) noexcept:
        """Set `blend` to the last point's foot on the others' span; return its squared height."""
        cdef Py_ssize_t i, j, p
        cdef double value = 0
        for i in range(1, last + 1):  # Cholesky, of the Gram matrix about the first point
            for j in range(1, i + 1):
                value = (self.gaps[0, i] + self.gaps[0, j] - self.gaps[i, j]) / 2
                for p in range(1, j):
                    value -= self.factor[i, p] * self.factor[j, p]
                self.factor[i, j] = value / self.factor[j, j] if j < i else sqrt(max(value, 1e-300))
        self.blend[0] = 1
        for i in range(last - 1, 0, -1):
            self.blend[i] = self.factor[last, i]
            for j in range(i + 1, last):
                self.blend[i] -= self.factor[j, i] * self.blend[j]
            self.blend[i] /= self.factor[i, i]
            self.blend[0] -= self.blend[i]
        return value if last <= self.d and value > 1e-15 * self.gaps[0, last] else 0

    cdef void move(self, Py_ssize_t source, Py_ssize_t target) noexcept:
        cdef Py_ssize_t i
        self.support[target], self.shares[target] = self.support[source], self.shares[source]
        for i in range(self.size):
            self.gaps[target, i] = self.gaps[source, i]
        for i in range(self.size):
            self.gaps[i, target] = self.gaps[i, source]
