# The exact search. It compares "reaches": L∞ or L1 distances, or Euclidean ones squared. A reach
# is always built by `extend`, axis by axis in order, so its bits never depend on the way to it.

cdef enum Norm:
    LINF
    EUCLIDEAN
    L1
    COSINE  # Only callers name it. It is half the Euclidean reach between unit vectors.

cdef struct Query:
    Py_ssize_t d
    Norm norm
    bint unit
    bint labelled  # Otherwise a search may stop at any reach within `enough`.
    real enough
    real beyond  # Any reach past this is as good as any other.
    const real* centers  # Row by row.

cdef struct Found:
    real* reach
    real* label

cdef enum:
    GROUP = 4  # Vectors searched together, to keep the arithmetic units busy.
    EXIT_EVERY = 8  # Centres between two looks at whether every lane has enough.


cdef inline lanes begin(lanes offset, Norm norm, Py_ssize_t d) noexcept nogil:
    if norm == EUCLIDEAN:
        return offset * offset
    if norm == LINF and d > 1 and MAGNITUDE_OF_BOTH:
        return offset
    return magnitude(offset)


cdef inline lanes extend(lanes reach, lanes offset, Norm norm) noexcept nogil:
    if norm == EUCLIDEAN:
        return reach + offset * offset
    if norm == L1:
        return reach + magnitude(offset)
    return greater_magnitude(reach, offset)


cdef inline lanes distances_of(const Query* query, lanes reach) noexcept nogil:
    if query.unit:
        return reach * splat(0.5)
    return root(reach) if query.norm == EUCLIDEAN else reach


cdef inline real distance_of(const Query* query, real reach) noexcept nogil:
    return least(distances_of(query, splat(reach)))


cdef inline specialized measure_group(
    const real* x, Py_ssize_t stride, int group, const real* center, Py_ssize_t d, Norm norm,
    lanes* reach,
) noexcept nogil:
    cdef Py_ssize_t j
    cdef int v
    for v in range(group):
        reach[v] = begin(load(x + v * LANES) - splat(center[0]), norm, d)
    for j in range(1, d):
        for v in range(group):
            reach[v] = extend(
                reach[v], load(x + j * stride + v * LANES) - splat(center[j]), norm
            )


cdef inline specialized measure_norm(
    Columns points, const real* center, Py_ssize_t d, Norm norm, real* out
) noexcept nogil:
    cdef lanes[GROUP] reach
    cdef Py_ssize_t i = 0, v
    while points.count - i > (GROUP - 1) * LANES:
        measure_group(points.x + i, points.stride, GROUP, center, d, norm, reach)
        for v in range(GROUP):
            store(out + i + v * LANES, reach[v])
        i += GROUP * LANES
    while i < points.count:
        measure_group(points.x + i, points.stride, 1, center, d, norm, reach)
        store(out + i, reach[0])
        i += LANES


cdef void measure(
    const Query* query, Columns points, const real* center, real* out
) noexcept nogil:
    """Each point's reach to one centre."""
    if query.norm == EUCLIDEAN:
        measure_norm(points, center, query.d, EUCLIDEAN, out)
    elif query.norm == LINF:
        measure_norm(points, center, query.d, LINF, out)
    else:
        measure_norm(points, center, query.d, L1, out)


cdef inline specialized scan_group(
    const Query* query, Columns points, Py_ssize_t first, int group, Columns centers,
    Py_ssize_t d, Norm norm, bint labelled, Found found,
) noexcept nogil:
    cdef lanes[GROUP] reach, best, label
    cdef lanes worst
    cdef const real* numbers = centers.x + d * centers.stride
    cdef Py_ssize_t c
    cdef int v
    for v in range(group):
        best[v] = splat(INFINITY)
        label[v] = splat(0)
    for c in range(centers.count):
        measure_group(
            points.x + first, points.stride, group, query.centers + <Py_ssize_t>numbers[c] * d,
            d, norm, reach,
        )
        for v in range(group):
            if labelled:
                label[v] = if_less(reach[v], best[v], splat(numbers[c]), label[v])
            best[v] = lesser(reach[v], best[v])
        if not labelled and (d > EXIT_EVERY or <size_t>c % EXIT_EVERY == EXIT_EVERY - 1):
            worst = best[0]
            for v in range(1, group):
                worst = greater(worst, best[v])
            if at_most(worst, splat(query.enough)) == ALL_LANES:
                break
    for v in range(group):
        store(found.reach + first + v * LANES, best[v])
        if labelled:
            store(found.label + first + v * LANES, label[v])


cdef inline specialized scan_groups(
    const Query* query, Columns points, Columns centers, Py_ssize_t d, Norm norm,
    bint labelled, Found found,
) noexcept nogil:
    cdef Py_ssize_t i = 0
    while points.count - i > (GROUP - 1) * LANES:
        scan_group(query, points, i, GROUP, centers, d, norm, labelled, found)
        i += GROUP * LANES
    while i < points.count:
        scan_group(query, points, i, 1, centers, d, norm, labelled, found)
        i += LANES


cdef inline specialized scan_norm(
    const Query* query, Columns points, Columns centers, Py_ssize_t d, Norm norm, Found found
) noexcept nogil:
    if query.labelled:
        scan_groups(query, points, centers, d, norm, True, found)
    else:
        scan_groups(query, points, centers, d, norm, False, found)


cdef inline specialized scan_width(
    const Query* query, Columns points, Columns centers, Py_ssize_t d, Found found
) noexcept nogil:
    if query.norm == EUCLIDEAN:
        scan_norm(query, points, centers, d, EUCLIDEAN, found)
    else:
        scan_norm(query, points, centers, d, LINF, found)


cdef void scan(const Query* query, Columns points, Columns centers, Found found) noexcept nogil:
    """Try each of the numbered `centers` on each point. Ties go to the first."""
    if query.norm == L1:
        scan_norm(query, points, centers, query.d, L1, found)
    elif query.d == 2:
        scan_width(query, points, centers, 2, found)
    elif query.d == 3:
        scan_width(query, points, centers, 3, found)
    else:
        scan_width(query, points, centers, query.d, found)


cdef real least_of(const real* values, Py_ssize_t count) noexcept nogil:
    cdef lanes low = load(values)
    cdef Py_ssize_t v
    for v in range(1, vectors(count)):
        low = lesser(low, load(values + v * LANES))
    return least(low)


cdef real greatest_of(const real* values, Py_ssize_t count) noexcept nogil:
    cdef lanes high = load(values)
    cdef Py_ssize_t v
    for v in range(1, vectors(count)):
        high = greater(high, load(values + v * LANES))
    return greatest(high)
