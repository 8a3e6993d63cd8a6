from libc.stdint cimport int32_t, int64_t, uint8_t

from coreset_bench.optimum.kcenter._geometry cimport CenterSolver

cdef enum:
    IMPOSSIBLE = 0
    FOUND = 1
    CUT_SHORT = 2


cdef class Partition:
    cdef CenterSolver geometry
    cdef object budget
    cdef Py_ssize_t m, k, d, opened, depth, replayed
    cdef double radius, outlier_budget
    cdef const double[::1] weights
    cdef double[::1] reach, scratch
    cdef double[:, ::1] places, gaps
    cdef int64_t[:, ::1] members
    cdef int64_t[::1] sizes, rows, taken
    cdef int32_t[::1] options, covers
    cdef uint8_t[::1] placed, seen, known
    cdef uint8_t[:, ::1] allowed, compatible, refuted

    cdef int branch(self, Py_ssize_t depth, double dropped) except -1
    cdef int dead_end(self, double dropped) except -1
    cdef int try_options(self, Py_ssize_t depth, double dropped) except -1
    cdef Py_ssize_t next_option(self, Py_ssize_t depth) noexcept
    cdef int join(self, Py_ssize_t depth, Py_ssize_t cluster, double dropped) except -1
    cdef void count(self, Py_ssize_t cluster, int32_t sign) noexcept
    cdef const uint8_t* compatible_with(self, Py_ssize_t row) except NULL
