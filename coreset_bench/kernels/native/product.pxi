# The Euclidean search in many dimensions. A float32 matrix product names a likely centre, at a
# third of the exact search's arithmetic. Its reach is then measured exactly, and a point whose
# runner-up is within the product's rounding error is searched again, exactly.

cdef struct Product:
    const real* origin  # Among the points: the error grows with the distance from it.
    const float* centers  # origin - centre, and then half its squared length; row by row.
    float* tile  # point - origin, in columns of PRODUCT_ROWS.
    real* spare  # Room for as many points again, and for a reach to every centre.

cdef enum:
    PRODUCT_ROWS = GROUP * FLOAT_LANES

cdef double PRODUCT_LIMIT = 1e30  # Squared lengths between this and its inverse suit float32.


cdef inline real middle(real a, real b, real c) noexcept nogil:
    return max(min(a, b), min(max(a, b), c))


cdef bint prepare_product(
    const Matrix* points, const real* centers, Py_ssize_t k, real* origin, float* shifted
) noexcept nogil:
    """Fill in a Product's origin and centres, and say whether float32 can hold them."""
    cdef Py_ssize_t i, j, d = points.d, step = points.n // 9
    cdef real[3] middles
    cdef double length
    cdef float* row
    for j in range(d):
        for i in range(3):
            middles[i] = middle(
                cell(points, i * step, j),
                cell(points, (i + 3) * step, j),
                cell(points, (i + 6) * step, j),
            )
        origin[j] = 0 if points.unit else middle(middles[0], middles[1], middles[2])
    for i in range(k):
        row = shifted + i * (d + 1)
        length = 0
        for j in range(d):
            row[j] = <float>(origin[j] - centers[i * d + j])
        for j in range(d):
            length += <double>row[j] * row[j]
        if not length < PRODUCT_LIMIT:
            return False
        row[d] = <float>(length / 2)
    return True


cdef void rank(
    const Product* product, Py_ssize_t d, Columns centers, float* label, float* lead
) noexcept nogil:
    """For each point of the tile, the centre of least ‖c‖²/2 - p·c, and its lead on the next."""
    cdef floats[PRODUCT_CENTERS][GROUP] score
    cdef floats[GROUP] x, best, second, which
    cdef const float* rows[PRODUCT_CENTERS]
    cdef const real* numbers = centers.x + d * centers.stride
    cdef Py_ssize_t j, first = 0, last = centers.count - 1
    cdef floats name
    cdef int c, v
    for v in range(GROUP):
        best[v] = f_splat(INFINITY)
        second[v] = f_splat(INFINITY)
        which[v] = f_splat(<float>numbers[0])
    while first <= last:
        for c in range(PRODUCT_CENTERS):
            rows[c] = product.centers + <Py_ssize_t>numbers[min(first + c, last)] * (d + 1)
            for v in range(GROUP):
                score[c][v] = f_splat(rows[c][d] if first + c <= last else <float>INFINITY)
        for j in range(d):
            for v in range(GROUP):
                x[v] = f_load(product.tile + j * PRODUCT_ROWS + v * FLOAT_LANES)
            for c in range(PRODUCT_CENTERS):
                for v in range(GROUP):
                    score[c][v] = f_multiply_add(x[v], f_splat(rows[c][j]), score[c][v])
        for c in range(PRODUCT_CENTERS):
            name = f_splat(<float>numbers[min(first + c, last)])
            for v in range(GROUP):
                second[v] = f_lesser(second[v], f_greater(score[c][v], best[v]))
                which[v] = f_if_less(score[c][v], best[v], name, which[v])
                best[v] = f_lesser(score[c][v], best[v])
        first += PRODUCT_CENTERS
    for v in range(GROUP):
        f_store(label + v * FLOAT_LANES, which[v])
        f_store(lead + v * FLOAT_LANES, second[v] - best[v])


cdef void settle(
    const Query* query, real* spare, Columns points, Py_ssize_t i, Columns centers, Found found
) noexcept nogil:
    """The exact search for one point, with the lanes across the centres."""
    cdef real* reaches = spare + query.d
    cdef Py_ssize_t j, c = 0
    for j in range(query.d):
        spare[j] = points.x[j * points.stride + i]
    measure(query, centers, spare, reaches)
    found.reach[i] = least_of(reaches, centers.count)
    while not at_most(load(reaches + c), splat(found.reach[i])):
        c += LANES
    c += first_bit(at_most(load(reaches + c), splat(found.reach[i])))
    found.label[i] = centers.x[query.d * centers.stride + c]


cdef void measure_each(
    const Query* query, real* spare, Columns points, const int* labels, real* out
) noexcept nogil:
    """Each point's Euclidean reach to the centre that it names. So must the idle lanes."""
    cdef Py_ssize_t j, v, d = query.d
    cdef lanes reach, x
    for v in range(vectors(points.count)):
        load_rows(rows_at(query.centers, 0, d), 0, labels + v * LANES, Columns(spare, LANES, LANES))
        reach = splat(0)
        for j in range(d):
            x = load(points.x + j * points.stride + v * LANES)
            reach = extend(reach, x - load(spare + j * LANES), EUCLIDEAN)
        store(out + v * LANES, reach)


cdef void scan_tile(
    const Query* query, const Product* product, Columns points, Columns centers, Found found
) noexcept nogil:
    cdef Py_ssize_t i, j, d = query.d
    cdef float[PRODUCT_ROWS] label, lead, length
    cdef int[PRODUCT_ROWS] likely
    cdef unsigned char[PRODUCT_ROWS] sure
    cdef const real* x
    cdef float* shifted
    cdef real origin, span
    # Lanes past the last point hold leftovers, and their results are not used.
    for i in range(PRODUCT_ROWS):
        length[i] = 0
    for j in range(d):
        x, origin = points.x + j * points.stride, product.origin[j]
        shifted = product.tile + j * PRODUCT_ROWS
        for i in range(PRODUCT_ROWS):
            shifted[i] = <float>(x[i] - origin)
            length[i] += shifted[i] * shifted[i]
    rank(product, d, centers, label, lead)

    for i in range(PRODUCT_ROWS):
        likely[i] = <int>label[i]
        found.label[i] = label[i]
    measure_each(query, product.spare, points, likely, found.reach)

    # With p from the origin and r the reach, any centre as near has ‖c‖ ≤ ‖p‖ + √r. So its score
    # is off by at most (d + 4)·2⁻²⁴·(‖c‖²/2 + ‖p‖‖c‖) ≤ (d + 4)·2⁻²⁴·(2.5‖p‖² + 1.5r). Two scores
    # and two float32 reaches make 5‖p‖² + 4r; the rest is room for second-order terms.
    cdef real rounding = (d + 4) * 1.1 / (1 << 24), limit = PRODUCT_LIMIT
    for i in range(PRODUCT_ROWS):
        span = 5 * length[i] + 4 * found.reach[i]
        sure[i] = (span < limit) & (lead[i] > rounding * span + 1 / limit)
    for i in range(points.count):
        if not sure[i] and (query.labelled or found.reach[i] > query.enough):
            settle(query, product.spare, points, i, centers, found)


cdef void scan_by_product(
    const Query* query, const Product* product, Columns points, Columns centers, Found found
) noexcept nogil:
    cdef Py_ssize_t i = 0
    while i < points.count:
        scan_tile(
            query, product, part(points, i, min(<Py_ssize_t>PRODUCT_ROWS, points.count - i)),
            centers, Found(found.reach + i, found.label + i),
        )
        i += PRODUCT_ROWS
