# Farthest-first on a copy of the points, sorted into boxed leaves. A pick visits only the leaves
# that are nearer to it than their widest gap. Always in float64.

cdef struct Buckets:
    const Query* query
    bint scaled
    bint squared  # Gaps are held as reaches, which saves the roots.
    Py_ssize_t width
    Columns points  # The axes, then each point's number, gap and scale; leaf after leaf.
    Columns boxes  # For each leaf: the low corner, the high one, the widest gap, the least scale.
    Py_ssize_t* starts  # Of each leaf, and of the room after the last.
    Py_ssize_t leaf_points, most_leaves
    Box box
    unsigned* chosen
    real* center
    real* reach


cdef inline real* column(Columns columns, Py_ssize_t j) noexcept nogil:
    return columns.x + j * columns.stride


cdef inline Columns leaf(const Buckets* buckets, Py_ssize_t i) noexcept nogil:
    return part(buckets.points, buckets.starts[i], buckets.starts[i + 1] - buckets.starts[i])


cdef void fill_buckets(Buckets* buckets, Columns points, int depth) noexcept nogil:
    """Add leaves of the points, using the room after them as `halve` does."""
    cdef Py_ssize_t j, d = buckets.query.d, i = buckets.boxes.count
    cdef Py_ssize_t axis = bound(buckets.box, points, d)
    cdef Columns moved
    if points.count > buckets.leaf_points and depth < MAX_DEPTH and i < buckets.most_leaves:
        moved = halve(&points, buckets.width, buckets.box, axis, buckets.chosen)
        if moved.count:
            fill_buckets(buckets, moved, depth + 1)
            fill_buckets(buckets, points, depth + 1)
            return
    buckets.starts[i + 1] = buckets.starts[i] + round_up(points.count, LANES)
    buckets.boxes.count += 1
    moved = leaf(buckets, i)
    for j in range(buckets.width):
        memcpy(column(moved, j), column(points, j), moved.count * sizeof(real))
    for j in range(d):
        column(buckets.boxes, j)[i] = buckets.box.low[j]
        column(buckets.boxes, d + j)[i] = buckets.box.high[j]
    column(buckets.boxes, 2 * d)[i] = greatest_of(column(moved, d + 1), moved.count)
    if buckets.scaled:
        column(buckets.boxes, 2 * d + 1)[i] = least_of(column(moved, d + 2), moved.count)


cdef inline lanes as_gap(const Buckets* buckets, lanes reach, const real* scales) noexcept nogil:
    if buckets.squared:
        return reach
    reach = distances_of(buckets.query, reach)
    return reach * load(scales) if buckets.scaled else reach


cdef real shrink_leaf(const Buckets* buckets, Columns points) noexcept nogil:
    cdef Py_ssize_t v
    cdef real* gaps = column(points, buckets.query.d + 1)
    cdef const real* reach = buckets.reach
    cdef lanes gap, widest = splat(0)
    measure(buckets.query, points, buckets.center, buckets.reach)
    for v in range(vectors(points.count)):
        gap = as_gap(buckets, load(reach + v * LANES), gaps + points.stride + v * LANES)
        gap = lesser(gap, load(gaps + v * LANES))
        store(gaps + v * LANES, gap)
        widest = greater(widest, gap)
    return greatest(widest)


cdef void shrink_buckets(const Buckets* buckets) noexcept nogil:
    """Lower the gaps to the distances from `center`."""
    cdef Py_ssize_t i, j, v, d = buckets.query.d
    cdef Columns boxes
    cdef lanes near, x
    cdef unsigned touched
    for v in range(vectors(buckets.boxes.count)):
        boxes, near = part(buckets.boxes, v * LANES, LANES), splat(0)
        for j in range(d):
            x = splat(buckets.center[j])
            x = greater(load(column(boxes, j)) - x, x - load(column(boxes, d + j)))
            near = extend(near, greater(x, splat(0)), buckets.query.norm)
        near = as_gap(buckets, near, column(boxes, 2 * d + 1))
        touched = at_most(load(column(boxes, 2 * d)), near) ^ ALL_LANES
        while touched:
            i = first_bit(touched)
            column(boxes, 2 * d)[i] = shrink_leaf(buckets, leaf(buckets, v * LANES + i))
            touched &= touched - 1


cdef double farthest_in_buckets(const Buckets* buckets, int64_t* row) noexcept nogil:
    """The widest gap. Unless that is 0, its first point becomes `center`, and gives its `row`."""
    cdef Py_ssize_t i, j, v, w, at = 0, d = buckets.query.d
    cdef const real* widest = column(buckets.boxes, 2 * d)
    cdef const real* gaps = column(buckets.points, d + 1)
    cdef real first = INFINITY, tied = greatest_of(widest, buckets.boxes.count)
    cdef real radius = distance_of(buckets.query, tied) if buckets.squared else tied
    cdef unsigned leaves
    cdef lanes numbers
    if radius == 0:
        return 0
    while buckets.squared and distance_of(buckets.query, next_real(tied, 0)) == radius:
        tied = next_real(tied, 0)
    for v in range(vectors(buckets.boxes.count)):
        leaves = at_most(splat(tied), load(widest + v * LANES))
        while leaves:
            i = v * LANES + first_bit(leaves)
            leaves &= leaves - 1
            for w in range(buckets.starts[i] // LANES, buckets.starts[i + 1] // LANES):
                numbers = load(column(buckets.points, d) + w * LANES)
                numbers = if_less(load(gaps + w * LANES), splat(tied), splat(INFINITY), numbers)
                if at_most(splat(first), numbers) != ALL_LANES:
                    first = least(numbers)
                    at = w * LANES + first_bit(at_most(numbers, splat(first)))
    for j in range(d):
        buckets.center[j] = column(buckets.points, j)[at]
    row[0] = <int64_t>first
    return radius
