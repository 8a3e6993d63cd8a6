# lanes.h as Cython sees it: a vector passes for a number, so that it has + - and *.

cdef extern from "lanes.h" nogil:
    ctypedef double real
    ctypedef double lanes
    ctypedef float floats
    ctypedef unsigned short shorts
    ctypedef void specialized
    ctypedef void apart
    enum:
        SINGLE
        LANES
        FLOAT_LANES
        PRODUCT_CENTERS
        MAGNITUDE_OF_BOTH

    lanes load(const void* at)
    lanes load_floats(const void* at)
    void store(real* at, lanes v)
    void pack(real* at, lanes v, unsigned chosen)
    lanes splat(real x)
    lanes lesser(lanes a, lanes b)
    lanes greater(lanes a, lanes b)
    lanes greater_magnitude(lanes a, lanes b)
    lanes magnitude(lanes v)
    lanes root(lanes v)
    lanes if_less(lanes a, lanes b, lanes yes, lanes no)
    unsigned at_most(lanes a, lanes b)
    real least(lanes v)
    real greatest(lanes v)
    lanes mark_outside(lanes marks, lanes v, lanes low, lanes high)
    bint any_marked(lanes marks)
    lanes zip_low(lanes a, lanes b)
    lanes zip_high(lanes a, lanes b)
    lanes evens(lanes a, lanes b)
    lanes odds(lanes a, lanes b)
    void transpose(lanes* v)

    floats f_load(const void* at)
    void f_store(float* at, floats v)
    floats f_splat(float x)
    floats f_lesser(floats a, floats b)
    floats f_greater(floats a, floats b)
    floats f_if_less(floats a, floats b, floats yes, floats no)
    floats f_multiply_add(floats a, floats b, floats c)

    unsigned f_at_most(floats a, floats b)

    shorts s_load(const void* at)
    shorts s_splat(const void* at)
    shorts add_products(shorts sums, shorts plain, shorts signs)
    floats pair_sums(shorts v)

    int list_reaching(int* rows, const float* values, float level, int first)

    int runnable_builds()
    int count_bits "__builtin_popcount"(unsigned bits)
    int first_bit "__builtin_ctz"(unsigned bits)
    void prefetch "__builtin_prefetch"(const void* at)

cdef enum:
    ALL_LANES = (1 << LANES) - 1
    TILE = 64  # Rows; a whole number of vectors in every build.


cdef inline Py_ssize_t round_up(Py_ssize_t count, Py_ssize_t step) noexcept nogil:
    return (count + step - 1) // step * step


cdef inline Py_ssize_t vectors(Py_ssize_t count) noexcept nogil:
    return <size_t>(count + LANES - 1) // LANES
