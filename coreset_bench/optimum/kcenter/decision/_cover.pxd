from libc.stdint cimport int32_t, int64_t, uint64_t


cdef class Cover:
    cdef const double[::1] weights
    cdef double[::1] penalties, loss
    cdef int64_t[::1] held_until
    cdef int32_t[::1] covers, owner, missed, position
    cdef Py_ssize_t k, missing
    cdef double steps
    cdef uint64_t state

    cdef void swap(self, Py_ssize_t row, int64_t step, bint cautious) noexcept
    cdef Py_ssize_t cheapest(self, int64_t step) noexcept
    cdef void add(self, Py_ssize_t slot, const int32_t* rows, Py_ssize_t count) noexcept
    cdef void remove(self, Py_ssize_t slot, const int32_t* rows, Py_ssize_t count) noexcept
    cdef Py_ssize_t random(self, Py_ssize_t below) noexcept
