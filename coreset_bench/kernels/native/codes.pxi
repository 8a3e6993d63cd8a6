# Rows as bytes, whose inner products take a quarter of float32's arithmetic.
#
# A row, less an origin, is a step times its codes, plus an error of known length. Products are
# summed in 16 bits, which may wrap. So the step is chosen to keep each sum's true value in range:
# a sum covers half of a segment's axes, on which no row's codes are longer than CODE_LENGTH.
#
# Every sum of floats here keeps PARTS running totals, so that it has the same bits in every build.

cdef struct Coding:
    Py_ssize_t d
    Py_ssize_t width  # d, and zeros up to a multiple of PARTS.
    Py_ssize_t segment, segments
    double* origin
    float* narrow_origin  # The same, where the rows are float32.

cdef struct Coded:
    float step, squares, error  # `squares` is the row's squared length.

cdef enum:
    PARTS = 32
    PART_VECTORS = PARTS // FLOAT_LANES
    MAX_SEGMENT = 256
    CODE_LENGTH = 175  # Rounding adds up to √128 / 2, and 181² is the last square below 2^15.
    ROW_CODES = 127
    CENTER_CODES = 64  # Twice this times a row's unsigned byte is below 2^15 too.
    ZERO_BYTE = 128  # A row's codes are stored as unsigned, from here.

cdef float FLOAT_WHOLE = 12582912  # At 1.5 · 2^23, no fraction fits.


cdef Coding coding_for(Py_ssize_t d, double* origin, float* narrow_origin) noexcept nogil:
    cdef Py_ssize_t segments = round_up(d, MAX_SEGMENT) // MAX_SEGMENT
    cdef Py_ssize_t segment = round_up(round_up(d, segments) // segments, PARTS)
    segments = round_up(d, segment) // segment
    return Coding(d, round_up(d, PARTS), segment, segments, origin, narrow_origin)


cdef inline (float, float) fold(const floats* totals) noexcept nogil:
    """The sum over the first two axes of every four, and that over the other two."""
    cdef float[PARTS] parts
    cdef int i
    for i in range(PART_VECTORS):
        f_store(parts + i * FLOAT_LANES, totals[i])
    for i in range(8):
        parts[i] = (parts[i] + parts[i + 16]) + (parts[i + 8] + parts[i + 24])
    return (
        (parts[0] + parts[4]) + (parts[1] + parts[5]), (parts[2] + parts[6]) + (parts[3] + parts[7])
    )


cdef inline float squared_gap(
    const float* one, const float* other, Py_ssize_t width
) noexcept nogil:
    cdef floats[PART_VECTORS] totals
    cdef floats offset
    cdef Py_ssize_t j
    cdef int v
    for v in range(PART_VECTORS):
        totals[v] = f_splat(0)
    for j from 0 <= j < width by PARTS:
        for v in range(PART_VECTORS):
            offset = f_load(one + j + v * FLOAT_LANES) - f_load(other + j + v * FLOAT_LANES)
            totals[v] = totals[v] + offset * offset
    cdef (float, float) halves = fold(totals)
    return halves[0] + halves[1]


cdef inline double squared_length(const double* row, Py_ssize_t d) noexcept nogil:
    cdef double[16] totals
    cdef Py_ssize_t j, i
    for i in range(16):
        totals[i] = 0
    for j in range(d // 16):
        for i in range(16):
            totals[i] += row[16 * j + i] * row[16 * j + i]
    for j in range(d // 16 * 16, d):
        totals[0] += row[j] * row[j]
    for i in range(8):
        totals[i] += totals[i + 8]
    for i in range(4):
        totals[i] += totals[i + 4]
    return (totals[0] + totals[2]) + (totals[1] + totals[3])


cdef void read_row(const Matrix* table, Py_ssize_t row, double* to) noexcept nogil:
    """In float64, and of length 1 if it stands for a direction."""
    cdef Py_ssize_t j, d = table.d
    cdef const char* at = table.cells + row * table.row_step
    cdef double scale
    if table.axis_step != table.size:
        for j in range(d):
            to[j] = cell(table, row, j)
    elif table.size == 2:
        for j in range(d):
            to[j] = from_half((<const unsigned short*>at)[j])
    elif table.size == 4:
        for j in range(d):
            to[j] = (<const float*>at)[j]
    else:
        memcpy(to, at, d * sizeof(double))
    if table.unit:
        scale = 1 / sqrt(squared_length(to, d))
        for j in range(d):
            to[j] *= scale


cdef inline void fetch_row(const Matrix* table, Py_ssize_t row) noexcept nogil:
    cdef Py_ssize_t line
    if table.axis_step == table.size:
        for line in range(min(table.d * table.size, AHEAD) // 64 + 1):
            prefetch(table.cells + row * table.row_step + 64 * line)


cdef void shift_row(
    const Coding* coding, const Matrix* table, Py_ssize_t row, double* spare, float* to
) noexcept nogil:
    cdef Py_ssize_t j, d = coding.d
    cdef const double* origin = coding.origin
    cdef const float* narrow_origin = coding.narrow_origin
    cdef const float* cells = <const float*>(table.cells + row * table.row_step)
    if narrow_origin and table.axis_step == table.size == 4 and not table.unit:
        for j in range(d):
            to[j] = cells[j] - narrow_origin[j]
    else:
        read_row(table, row, spare)
        for j in range(d):
            to[j] = <float>(spare[j] - origin[j])
    for j in range(d, coding.width):
        to[j] = 0


cdef Coded encode(
    const Coding* coding, const float* row, float most, float* spare, unsigned char* codes
) noexcept nogil:
    """Codes within ±`most`, from ZERO_BYTE. They mean nothing if `squares` passes PRODUCT_LIMIT."""
    cdef floats[PART_VECTORS] totals
    cdef floats x, whole, peaks = f_splat(0)
    cdef Py_ssize_t j, start = 0, width = coding.width
    cdef float squares = 0, longest = 0, peak = 0
    cdef (float, float) halves
    cdef int v
    while start < width:
        for v in range(PART_VECTORS):
            totals[v] = f_splat(0)
        for j from start <= j < min(start + coding.segment, width) by PARTS:
            for v in range(PART_VECTORS):
                x = f_load(row + j + v * FLOAT_LANES)
                totals[v] = totals[v] + x * x
                peaks = f_greater(peaks, x * x)
        halves = fold(totals)
        squares, longest = squares + (halves[0] + halves[1]), max(longest, halves[0], halves[1])
        start += coding.segment
    if not squares < PRODUCT_LIMIT:
        memset(codes, ZERO_BYTE, width)
        return Coded(0, INFINITY, 0)
    f_store(spare, peaks)
    for v in range(FLOAT_LANES):
        peak = max(peak, spare[v])
    cdef float step = max(sqrtf(longest) / CODE_LENGTH, sqrtf(peak) / most, <float>1e-17)
    cdef floats scale = f_splat(1 / step)
    for v in range(PART_VECTORS):
        totals[v] = f_splat(0)
    for j from 0 <= j < width by PARTS:
        for v in range(PART_VECTORS):
            x = f_load(row + j + v * FLOAT_LANES) * scale
            whole = (x + f_splat(FLOAT_WHOLE)) - f_splat(FLOAT_WHOLE)
            totals[v] = totals[v] + (x - whole) * (x - whole)
            f_store(spare + j + v * FLOAT_LANES, whole)
    for j in range(width):
        codes[j] = <unsigned char>(<int>spare[j] + ZERO_BYTE)
    halves = fold(totals)
    return Coded(step, squares, step * sqrtf(halves[0] + halves[1]))
