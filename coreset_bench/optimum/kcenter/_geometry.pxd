from libc.stdint cimport int64_t


cdef class CenterSolver:
    cdef const double[:, ::1] points
    cdef const double[::1] scales
    cdef double[::1] center  # For a fit whose centre is not wanted.
    cdef Py_ssize_t d
    cdef bint linf
    cdef readonly bint metric
    cdef public double steps
    cdef double unchecked
    # After a fit: no centre that serves the members within the radius is farther than this
    # from the one found.
    cdef double leeway

    cdef int spend(self, double steps) except -1
    cdef double fit(
        self, const int64_t* members, Py_ssize_t count, double radius, double* center
    ) except -1
    cdef dict conflict(self, const int64_t* members, Py_ssize_t count, double radius)
    cdef int settle(self, const int64_t* members, Py_ssize_t count, double* center) except -1
    cdef int distances(self, const double* center, double* out) except -1


cdef inline double squared_gap(const double* a, const double* b, Py_ssize_t d) noexcept nogil:
    cdef double total = 0
    cdef Py_ssize_t axis
    for axis in range(d):
        total += (a[axis] - b[axis]) * (a[axis] - b[axis])
    return total


cdef inline double linf_gap(const double* a, const double* b, Py_ssize_t d) noexcept nogil:
    cdef double widest = 0
    cdef Py_ssize_t axis
    for axis in range(d):
        widest = max(widest, abs(a[axis] - b[axis]))
    return widest
