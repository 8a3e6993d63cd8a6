"""Moves each centre towards the best one for its cluster."""

import numpy as np

from libc.math cimport INFINITY, copysign, fabs, sqrt
from libc.stdint cimport int64_t

from coreset_bench.kernels.native.half cimport from_half
from coreset_bench.kernels.native.team cimport checkpoint

cdef Py_ssize_t CHECKED_CELLS = 1 << 20  # Read between two checkpoints.

ctypedef fused cell:
    unsigned short  # The bits of a float16.
    float
    double


cdef inline double value(cell x) noexcept nogil:
    if cell is float or cell is double:
        return x
    else:
        return from_half(x)


def move_to_means(
    const cell[:, :] points,
    const double[:] masses,
    const int64_t[:] labels,
    double[:, ::1] centers,
    bint unit=False,
):
    """With `unit`, each row counts at length 1."""
    cdef Py_ssize_t k = centers.shape[0], d = centers.shape[1], row, label, axis
    cdef double[:, ::1] sums = np.zeros((k, d + 1))
    cdef double mass, offset, scale = 1
    cdef Py_ssize_t unchecked = 0
    with nogil:
        for row in range(points.shape[0]):
            count_cells(&unchecked, d)
            label, mass = labels[row], masses[row]
            if label < k:
                sums[label, d] += mass
                if unit:
                    scale = 0
                    for axis in range(d):
                        scale += value(points[row, axis]) * value(points[row, axis])
                    scale = 1 / sqrt(scale)
                # Offsets, not coordinates, so that data far from the origin keeps its digits.
                for axis in range(d):
                    offset = scale * value(points[row, axis]) - centers[label, axis]
                    sums[label, axis] += mass * offset
        for label in range(k):
            if sums[label, d] > 0:
                for axis in range(d):
                    centers[label, axis] += sums[label, axis] / sums[label, d]


def nearest_members(
    const cell[:, :] points, const int64_t[:] labels, const double[:, ::1] centers
):
    cdef Py_ssize_t k = centers.shape[0], row, label, axis
    found = np.full(k, -1, np.int64)
    cdef int64_t[::1] rows = found
    cdef double[::1] least = np.full(k, np.inf)
    cdef double square, offset
    cdef Py_ssize_t unchecked = 0
    with nogil:
        for row in range(points.shape[0]):
            count_cells(&unchecked, points.shape[1])
            label, square = labels[row], 0
            if label < k:
                for axis in range(points.shape[1]):
                    offset = value(points[row, axis]) - centers[label, axis]
                    square += offset * offset
                if square < least[label]:
                    least[label], rows[label] = square, row
    return found


def descend(
    const cell[:, :] points,
    const double[:] masses,
    const int64_t[:] labels,
    double[:, ::1] centers,
    bint linf,
    int power,
    int steps,
):
    cdef Py_ssize_t k = centers.shape[0], row, label
    cdef int64_t[::1] ends = np.zeros(k + 1, np.int64)
    cdef int64_t[::1] members = np.empty(points.shape[0], np.int64)
    cdef double[:, ::1] scratch = np.empty((4, centers.shape[1]))
    cdef int64_t start = 0
    cdef int _step
    cdef Py_ssize_t unchecked = 0
    with nogil:
        for row in range(points.shape[0]):
            if labels[row] < k and masses[row] > 0:
                ends[labels[row] + 1] += 1
        for label in range(k):
            ends[label + 1] += ends[label]
        for row in range(points.shape[0]):
            if labels[row] < k and masses[row] > 0:
                members[ends[labels[row]]] = row
                ends[labels[row]] += 1
        for label in range(k):
            if ends[label] > start:
                if linf:
                    linf_descent(
                        points, masses, members[start:ends[label]], &centers[label, 0], scratch,
                        power, steps, &unchecked,
                    )
                else:
                    for _step in range(steps):
                        count_cells(&unchecked, (ends[label] - start) * points.shape[1])
                        weiszfeld_step(
                            points, masses, members[start:ends[label]], &centers[label, 0],
                            &scratch[0, 0],
                        )
            start = ends[label]


cdef inline int count_cells(Py_ssize_t* unchecked, Py_ssize_t cells) except -1 nogil:
    unchecked[0] += cells
    if unchecked[0] > CHECKED_CELLS:
        unchecked[0] = 0
        with gil:
            checkpoint()
    return 0


cdef void weiszfeld_step(
    const cell[:, :] points,
    const double[:] masses,
    const int64_t[::1] members,
    double* center,
    double* pull,
) noexcept nogil:
    # The nearest row's term is kept exact, where Weiszfeld's would divide by a distance near 0.
    # So the step lands on that row if it is the median, and leaves it at full speed if not.
    cdef Py_ssize_t d = points.shape[1], place, axis, row, anchor = members[0]
    cdef double held = 0, stiffness = 0, nearest = INFINITY, distance, mass, offset, reach = 0
    for axis in range(d):
        pull[axis] = 0
    for place in range(members.shape[0]):
        row, distance = members[place], 0
        mass = masses[row]
        for axis in range(d):
            offset = value(points[row, axis]) - center[axis]
            distance += offset * offset
        distance = sqrt(distance)
        if distance < nearest:
            row, anchor, mass, held, distance, nearest = anchor, row, held, mass, nearest, distance
        elif distance == nearest and (distance == 0 or same_rows(points, row, anchor)):
            held += mass
            continue
        mass /= distance
        stiffness += mass
        for axis in range(d):
            pull[axis] += mass * (value(points[row, axis]) - center[axis])
    for axis in range(d):
        pull[axis] += stiffness * (center[axis] - value(points[anchor, axis]))
        reach += pull[axis] * pull[axis]
    reach = sqrt(reach)
    reach = (1 - held / reach) / stiffness if reach > held else 0
    for axis in range(d):
        center[axis] = value(points[anchor, axis]) + reach * pull[axis]


cdef inline bint same_rows(
    const cell[:, :] points, Py_ssize_t one, Py_ssize_t other
) noexcept nogil:
    cdef Py_ssize_t axis
    for axis in range(points.shape[1]):
        if value(points[one, axis]) != value(points[other, axis]):
            return False
    return True


cdef int linf_descent(
    const cell[:, :] points,
    const double[:] masses,
    const int64_t[::1] members,
    double* center,
    double[:, ::1] scratch,
    int power,
    int steps,
    Py_ssize_t* unchecked,
) except -1 nogil:
    # Subgradient steps that keep the best place seen. The step halves when the pull turns back,
    # and axes within a step of a row's longest share its pull, which rounds the norm's corners.
    cdef double* at = &scratch[0, 0]
    cdef double* pull = &scratch[1, 0]
    cdef double* last_pull = &scratch[2, 0]
    cdef double* shares = &scratch[3, 0]
    cdef Py_ssize_t d = points.shape[1], place, axis, row
    cdef double best = INFINITY, step_size = 0.5, cost, forces, force, distance, edge, shared, turn
    cdef int _step
    for axis in range(d):
        at[axis], pull[axis] = center[axis], 0
    for _step in range(steps + 1):
        cost = forces = turn = 0
        for axis in range(d):
            last_pull[axis], pull[axis] = pull[axis], 0
        for place in range(members.shape[0]):
            count_cells(unchecked, d)
            row, distance, shared = members[place], 0, 0
            for axis in range(d):
                distance = max(distance, fabs(value(points[row, axis]) - at[axis]))
            force = masses[row] * (distance if power == 2 else 1)
            cost += force * distance
            forces += force
            edge = distance * (1 - min(step_size, 0.25))
            for axis in range(d):
                shares[axis] = max(0.0, fabs(value(points[row, axis]) - at[axis]) - edge)
                shared += shares[axis]
            if shared > 0:
                force /= shared
                for axis in range(d):
                    pull[axis] += copysign(
                        force * shares[axis], value(points[row, axis]) - at[axis]
                    )
        if cost < best:
            best = cost
            for axis in range(d):
                center[axis] = at[axis]
        if cost == 0:
            break
        for axis in range(d):
            pull[axis] /= forces
            turn += pull[axis] * last_pull[axis]
        step_size *= 0.5 if turn < 0 else 1.2
        for axis in range(d):
            at[axis] += step_size * cost / forces * pull[axis]
    return 0
