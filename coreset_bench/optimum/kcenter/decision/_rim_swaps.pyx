"""Swaps with centres anywhere in the plane or on the sphere, which list no candidates.

A missed row gets a centre on the rim of its own ball. Each near row's ball holds a stretch of that
rim, so one walk round it weighs every place against every centre that it could replace. The rim is
cut into bins, and nothing here is exact: the caller measures the result.
"""

import numpy as np

from libc.math cimport INFINITY, fabs, sqrt
from libc.stdint cimport int32_t, int64_t
from libc.string cimport memset

from coreset_bench.optimum.kcenter.decision._cover cimport Cover

cdef enum:
    SIDE = 64  # The bins in a quarter of the rim.
    BINS = 4 * SIDE
    MAX_RIVALS = 12  # The near centres that one step weighs.

cdef double INSIDE = 1 - 1e-6  # So that rounding does not leave the row itself out.


cdef class RimSwaps(Cover):
    cdef const double[::1] x, y, z, reaches
    cdef double[:, ::1] centers
    cdef int32_t[::1] near, rival_of
    cdef double widest
    cdef bint square, sphere
    cdef double east[3]
    cdef double north[3]
    # From bin to bin, the change in the penalties served: of missed rows, and then of each rival's.
    cdef double changes[MAX_RIVALS + 1][BINS + 1]

    def __init__(self, points, reaches, penalties, centers, seed, square, sphere):
        super().__init__(np.ones(len(points)), penalties, len(centers), seed)
        self.x, self.y, self.z = np.ascontiguousarray(points.T)
        self.reaches, self.widest, self.centers = reaches, reaches.max(), centers
        self.square, self.sphere = square, sphere
        self.near, self.rival_of = np.zeros(len(points) + 1, np.int32), np.zeros(self.k, np.int32)
        for slot in range(self.k):
            self.add(slot, &self.near[0], self.find_near(&self.centers[slot, 0], 0))

    cdef void swap(self, Py_ssize_t row, int64_t step, bint _cautious) noexcept:
        cdef double[3] place = [self.x[row], self.y[row], self.z[row]]
        cdef double own = self.reaches[row] * INSIDE, best = -INFINITY, kept
        cdef double gains[BINS]
        cdef Py_ssize_t slots[MAX_RIVALS + 1]
        cdef Py_ssize_t rivals, rival, at, first = 0, last = 0, out = self.cheapest(step)
        if out < 0:
            return
        slots[0], kept = out, 0
        rivals = self.walk(place, own, step, slots)
        for at in range(BINS):
            kept += self.changes[0][at]
            gains[at], self.changes[0][at] = kept, 0
        for rival in range(rivals):
            self.rival_of[slots[rival]], kept = 0, -self.loss[slots[rival]]
            for at in range(BINS):
                kept += self.changes[rival][at]
                if kept + gains[at] > best:
                    best, first, last, out = kept + gains[at], at, at, slots[rival]
                elif kept + gains[at] == best and out == slots[rival] and last == at - 1:
                    last = at
        self.remove(out, &self.near[0], self.find_near(&self.centers[out, 0], 0))
        self.locate(place, own, (first + last) / 2.0, &self.centers[out, 0])
        self.add(out, &self.near[0], self.find_near(&self.centers[out, 0], 0))
        self.held_until[out] = step + 1 + self.random(2)
        self.steps += 2 * BINS * rivals

    cdef Py_ssize_t walk(
        self, const double* place, double own, int64_t step, Py_ssize_t* slots
    ) noexcept:
        """Fill `changes`, and the rivals' slots from the second on. Return how many are used."""
        cdef Py_ssize_t at, row, slot, rival, rivals = 1, count = self.find_near(place, own)
        self.face(place)
        memset(self.changes[0], 0, sizeof(self.changes[0]))
        for at in range(count):
            row, rival = self.near[at], 0
            if self.covers[row] > 1:
                continue
            if self.covers[row]:
                slot = self.owner[row]
                rival = self.rival_of[slot]
                if self.held_until[slot] >= step or (not rival and rivals > MAX_RIVALS):
                    continue
                if not rival:
                    rival, slots[rivals], self.rival_of[slot] = rivals, slot, rivals
                    rivals += 1
                    memset(self.changes[rival], 0, sizeof(self.changes[0]))
            if self.square:
                self.mark_sides(place, own, row, self.changes[rival])
            else:
                self.mark_arc(place, own, row, self.changes[rival])
        self.steps += 20 * count
        return rivals

    cdef Py_ssize_t find_near(self, const double* place, double margin) noexcept:
        """Put in `near` the rows that reach to within the margin of the place, and count them."""
        cdef Py_ssize_t row, count = 0
        cdef Py_ssize_t first = self.rank(place[0] - margin - self.widest)
        cdef Py_ssize_t last = self.rank(place[0] + margin + self.widest)
        cdef double x, y, z, reach
        cdef int32_t* near = &self.near[0]
        for row in range(first, last):
            x, y, z = self.x[row] - place[0], self.y[row] - place[1], self.z[row] - place[2]
            near[count], reach = row, self.reaches[row] + margin
            if self.square:
                count += max(fabs(x), fabs(y)) <= reach
            else:
                count += x * x + y * y + z * z <= reach * reach
        self.steps += 100 + 1.5 * (last - first) + 3 * count
        return count

    cdef inline Py_ssize_t rank(self, double x) noexcept:
        cdef Py_ssize_t low = 0, high = self.x.shape[0], middle
        while low < high:
            middle = (low + high) // 2
            if self.x[middle] < x:
                low = middle + 1
            else:
                high = middle
        return low

    cdef void face(self, const double* p) noexcept:
        """Choose the directions that the bins are counted from."""
        cdef double across = sqrt(p[0] * p[0] + p[1] * p[1]) if self.sphere else 0
        self.east, self.north = [1, 0, 0], [0, 1, 0]
        if across > 1e-9:
            self.east = [-p[1] / across, p[0] / across, 0]
            self.north = [-p[2] * p[0] / across, -p[2] * p[1] / across, across]

    cdef inline void mark_arc(
        self, const double* p, double own, Py_ssize_t row, double* changes
    ) noexcept:
        """The row is served from the directions u in which (x, y) · u is at least `least`."""
        cdef double a = self.x[row] - p[0], b = self.y[row] - p[1], c = self.z[row] - p[2]
        cdef double x = a * self.east[0] + b * self.east[1]
        cdef double y = a * self.north[0] + b * self.north[1] + c * self.north[2]
        cdef double bend = own * own * self.sphere, reach = self.reaches[row]
        cdef double least = own * own - reach * reach + (a * a + b * b + c * c) * (1 - bend / 2)
        least /= 2 * own * sqrt(1 - bend / 4)
        cdef double room = x * x + y * y - least * least
        if room > 0:
            room = sqrt(room)
            _mark(
                changes,
                _bin_of(x * least + y * room, y * least - x * room),
                _bin_of(x * least - y * room, y * least + x * room),
                self.penalties[row],
            )
        elif least < 0:
            changes[0] += self.penalties[row]

    cdef inline void mark_sides(
        self, const double* p, double own, Py_ssize_t row, double* changes
    ) noexcept:
        """Each side is the first one, turned by a right angle."""
        cdef double x = (self.x[row] - p[0]) / own, y = (self.y[row] - p[1]) / own
        cdef double reach = self.reaches[row] / own, low, high
        cdef Py_ssize_t side
        for side in range(4):
            low, high = max(y - reach + 1, 0.0), min(y + reach + 1, 2.0)
            if fabs(x - 1) <= reach and low <= high:
                low, high = SIDE * (side + low / 2), SIDE * (side + high / 2)
                _mark(changes, low - 1e-9, high - 1e-9, self.penalties[row])
            x, y = y, -x

    cdef void locate(self, const double* p, double own, double at, double* center) noexcept:
        cdef Py_ssize_t axis, quarter = <Py_ssize_t>(at / SIDE)
        cdef double y = at / SIDE - quarter, x = 1 - y, bend = own * own * self.sphere, length = own
        if self.square:
            x, y = 1, 2 * y - 1
        else:
            length *= sqrt((1 - bend / 4) / (x * x + y * y))
        for _ in range(quarter):
            x, y = -y, x
        for axis in range(3):
            center[axis] = p[axis] * (1 - bend / 2) + length * (
                x * self.east[axis] + y * self.north[axis]
            )


cdef inline double _bin_of(double x, double y) noexcept:
    """It grows with the angle, and needs no trigonometry."""
    cdef double across = x / (fabs(x) + fabs(y))
    return SIDE * (1 - across if y >= 0 else 3 + across)


cdef inline void _mark(double* changes, double begin, double end, double penalty) noexcept:
    """The bins after `begin`, up to `end`, perhaps by way of bin 0."""
    if -1 < begin <= BINS and -1 < end <= BINS:
        changes[min(<Py_ssize_t>(begin + 1), BINS)] += penalty
        changes[min(<Py_ssize_t>(end + 1), BINS)] -= penalty
        changes[0] += penalty * (begin > end)
