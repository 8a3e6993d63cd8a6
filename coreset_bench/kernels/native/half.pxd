cdef extern from "half.h" nogil:
    float from_half(unsigned short half)
