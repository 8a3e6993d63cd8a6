# From an array of any strides to columns, in which a vector holds one axis of several points.

cdef struct Matrix:
    const char* cells
    Py_ssize_t n, d, row_step, axis_step
    int size  # Of a cell. Passes read float16 through `staged`.
    bint unit  # Each row stands for its direction.

cdef struct Columns:
    # Axis j of point i is x[j * stride + i]. The last point is repeated to fill its vector.
    # Where points are sifted, column d holds their numbers.
    real* x
    Py_ssize_t stride, count

cdef struct Limits:
    real low, high  # The magnitudes, besides 0, that this precision can take.

cdef double MIN_LENGTH = 1e-140

cdef enum:
    AHEAD = 4096  # Bytes to prefetch ahead, so that memory works while the search does.


cdef inline real cell(const Matrix* table, Py_ssize_t row, Py_ssize_t axis) noexcept nogil:
    cdef const char* at = table.cells + row * table.row_step + axis * table.axis_step
    if table.size == 2:
        return from_half((<const unsigned short*>at)[0])
    return read(at, table.size == 4)


cdef inline Matrix rows_at(const real* cells, Py_ssize_t n, Py_ssize_t d) noexcept nogil:
    return Matrix(<const char*>cells, n, d, d * sizeof(real), sizeof(real), sizeof(real), False)


cdef inline Matrix from_row(Matrix table, Py_ssize_t first) noexcept nogil:
    table.cells += first * table.row_step
    return table


cdef Matrix staged(Matrix table, const int* chosen, Py_ssize_t count, real* to) noexcept nogil:
    """A copy of the first `count` rows, or of the `chosen` ones, that lie end to end."""
    cdef Py_ssize_t i, j, row, d = table.d
    cdef const unsigned short* halves
    cdef Matrix copy = rows_at(to, count, d)
    for i in range(count):
        row = chosen[i] if chosen else i
        halves = <const unsigned short*>(table.cells + row * table.row_step)
        if table.size == table.axis_step == 2:
            for j in range(d):
                to[i * d + j] = from_half(halves[j])
        else:
            for j in range(d):
                to[i * d + j] = cell(&table, row, j)
    copy.unit = table.unit
    return copy


cdef inline real read(const char* at, bint single) noexcept nogil:
    if SINGLE or single:
        return (<const float*>at)[0]
    return (<const double*>at)[0]


cdef inline lanes read_lanes(const char* at, bint single) noexcept nogil:
    if single:
        return load_floats(at)
    return load(at)


cdef inline Columns part(Columns whole, Py_ssize_t first, Py_ssize_t count) noexcept nogil:
    return Columns(whole.x + first, whole.stride, count)


cdef void pad(Columns points, Py_ssize_t width) noexcept nogil:
    cdef Py_ssize_t j
    cdef real* end
    if points.count % LANES:
        for j in range(width):
            end = points.x + j * points.stride + points.count
            store(end, splat((end - 1)[0]))


cdef void number(Columns points, Py_ssize_t d) noexcept nogil:
    cdef int i
    cdef real* numbers = points.x + d * points.stride
    for i in range(<int>points.count):
        numbers[i] = i
    pad(Columns(numbers, 0, points.count), 1)


cdef inline specialized riffle(lanes* v, int half, int times) noexcept nogil:
    # Each perfect shuffle doubles a cell's position, modulo the last one. So log2(rows) of them
    # transpose a table of any width.
    cdef lanes[2 * LANES] mixed
    cdef int i, _
    for _ in range(times):
        for i in range(half):
            mixed[2 * i] = zip_low(v[i], v[half + i])
            mixed[2 * i + 1] = zip_high(v[i], v[half + i])
        for i in range(half):
            v[2 * i] = mixed[2 * i]
            v[2 * i + 1] = mixed[2 * i + 1]


cdef inline specialized load_narrow(
    const char* at, int d, bint single, Columns to
) noexcept nogil:
    """Rows that are no wider than a vector and lie end to end, two vectors of them at a time."""
    cdef lanes[2 * LANES] v
    cdef Py_ssize_t pair, size = LANES * (4 if single else 8)
    cdef real* x
    cdef int j
    for pair in range(to.count // (2 * LANES)):
        x = to.x + pair * 2 * LANES
        for j in range(2 * d):
            prefetch(at + AHEAD)
            v[j] = read_lanes(at, single)
            at += size
        if d == 2:
            v[0], v[1], v[2], v[3] = (
                evens(v[0], v[1]), evens(v[2], v[3]), odds(v[0], v[1]), odds(v[2], v[3])
            )
        else:
            riffle(v, d, first_bit(2 * LANES))
        for j in range(d):
            store(x + j * to.stride, v[2 * j])
            store(x + j * to.stride + LANES, v[2 * j + 1])


cdef inline specialized load_wide(
    const char** rows, Py_ssize_t d, bint single, Py_ssize_t ahead, real* x, Py_ssize_t stride
) noexcept nogil:
    """One vector of rows, square by square. The last square overlaps the one before."""
    cdef lanes[LANES] v
    cdef Py_ssize_t square, axis, size = 4 if single else 8
    cdef int i
    for square in range(vectors(d)):
        axis = min(square * LANES, d - LANES)
        for i in range(LANES):
            prefetch(rows[i] + axis * size + ahead)
            v[i] = read_lanes(rows[i] + axis * size, single)
        transpose(v)
        for i in range(LANES):
            store(x + (axis + i) * stride, v[i])


cdef inline specialized load_typed(
    Matrix table, const int* chosen, bint single, Columns to
) noexcept nogil:
    cdef Py_ssize_t i, j, v, done = 0, d = table.d, size = 4 if single else 8
    cdef const char* at
    cdef const char* rows[LANES]
    if chosen == NULL and table.row_step == size:
        done = to.count // LANES * LANES
        for j in range(d):
            for v in range(done // LANES):
                at = table.cells + j * table.axis_step + v * LANES * size
                prefetch(at + AHEAD // 4)
                store(to.x + j * to.stride + v * LANES, read_lanes(at, single))
    elif table.axis_step == size and d >= LANES and d > 2:
        done = to.count // LANES * LANES
        for v in range(done // LANES):
            for i in range(LANES):
                j = v * LANES + i
                rows[i] = table.cells + (chosen[j] if chosen else j) * table.row_step
            j = 0 if chosen else max(AHEAD, LANES * table.row_step)
            load_wide(rows, d, single, j, to.x + v * LANES, to.stride)
    elif chosen == NULL and table.axis_step == size and table.row_step == d * size:
        done = to.count // (2 * LANES) * (2 * LANES)
        if d == 2:
            load_narrow(table.cells, 2, single, to)
        elif d == 3 and LANES > 3:
            load_narrow(table.cells, 3, single, to)
        else:
            load_narrow(table.cells, d, single, to)
    for v in range((to.count - done + TILE - 1) // TILE):
        for j in range(d):
            at = table.cells + j * table.axis_step
            for i in range(done + v * TILE, min(done + (v + 1) * TILE, to.count)):
                to.x[j * to.stride + i] = read(
                    at + (chosen[i] if chosen else i) * table.row_step, single
                )


cdef void load_rows(Matrix table, Py_ssize_t first, const int* chosen, Columns to) noexcept nogil:
    """Fill `to` with the rows from `first` on, or with those at the `chosen` offsets from it."""
    table.cells += first * table.row_step
    if SINGLE or table.size == 4:
        load_typed(table, chosen, True, to)
    else:
        load_typed(table, chosen, False, to)
    pad(to, table.d)


cdef bint load_checked(Matrix table, const int* chosen, Columns to, Limits limits) noexcept nogil:
    """As `load_rows`, and say whether this precision can take them. Directions get length 1."""
    load_rows(table, 0, chosen, to)
    return not any_outside(to, table.d, limits) and (not table.unit or normalise(to, table.d))


cdef bint normalise(Columns points, Py_ssize_t d) noexcept nogil:
    """False if a point is too short to have a direction."""
    cdef Py_ssize_t j, v
    cdef lanes squares, scale
    cdef real* x
    for v in range(vectors(points.count)):
        x, squares = points.x + v * LANES, splat(0)
        for j in range(d):
            squares = squares + load(x + j * points.stride) * load(x + j * points.stride)
        if at_most(squares, splat(MIN_LENGTH * MIN_LENGTH)):
            return False
        scale = splat(1) / root(squares)
        for j in range(d):
            store(x + j * points.stride, load(x + j * points.stride) * scale)
    return True


cdef bint any_outside(Columns points, Py_ssize_t d, Limits limits) noexcept nogil:
    cdef lanes marks = splat(0), low = splat(limits.low), high = splat(limits.high)
    cdef Py_ssize_t j, v
    for j in range(d):
        for v in range(vectors(points.count)):
            marks = mark_outside(marks, load(points.x + j * points.stride + v * LANES), low, high)
    return any_marked(marks)


cdef void copy_rows(Columns points, Py_ssize_t d, real* to) noexcept nogil:
    cdef Py_ssize_t i, j, first
    for first in range(0, points.count, 16):
        for j in range(d):
            for i in range(first, min(first + 16, points.count)):
                to[i * d + j] = points.x[j * points.stride + i]
