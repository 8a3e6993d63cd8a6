# The search among many centres. A block of points is halved again and again, and each half keeps
# only the centres that can be nearest to something in its bounding box. Rounding is monotone and
# a box's bounds are built as reaches are, so the pruning needs no tolerance.

cdef struct Box:
    real* low
    real* high

cdef struct Sieve:
    const Query* query
    const Product* product  # NULL where it does not pay.
    Columns centers  # A stack of the surviving centres; `count` is its capacity.
    Box box
    real* near  # Each centre's least reach to the box.
    unsigned* chosen  # A bit for each lane, for each vector of points or centres.
    Found leaf, found
    double pairs  # Of a point and a centre, that were left to search.

cdef enum:
    MAX_DEPTH = 48
    LEAF_CENTERS = 16
    LEAF_STEPS = 800  # Of a vector against a centre; fewer are quicker than a halving.
    PRODUCT_MIN_CENTERS = 18


cdef void scan_best_way(
    const Query* query, const Product* product, Columns points, Columns centers, Found found
) noexcept nogil:
    if product and centers.count >= PRODUCT_MIN_CENTERS:
        scan_by_product(query, product, points, centers, found)
    else:
        scan(query, points, centers, found)


cdef Py_ssize_t choose(
    const real* values, Py_ssize_t count, real limit, bint above, unsigned* chosen
) noexcept nogil:
    """Mark the values that are at most `limit`, or those above it, and count them."""
    cdef Py_ssize_t v, total = 0, last = vectors(count) - 1
    for v in range(last + 1):
        chosen[v] = at_most(load(values + v * LANES), splat(limit)) ^ (ALL_LANES if above else 0)
        if v == last:
            chosen[v] &= ALL_LANES >> ((last + 1) * LANES - count)
        total += count_bits(chosen[v])
    return total


cdef inline specialized move(
    Columns source, Py_ssize_t width, const unsigned* chosen, Columns to, bint close_up
) noexcept nogil:
    """Copy the chosen points in order. With `close_up`, the others move to the source's front."""
    cdef Py_ssize_t j, v
    cdef real* x
    cdef real* taken
    cdef real* left
    cdef lanes values
    cdef unsigned bits
    for j in range(width):
        x = left = source.x + j * source.stride
        taken = to.x + j * to.stride
        for v in range(vectors(source.count)):
            values, bits = load(x + v * LANES), chosen[v]
            pack(taken, values, bits)
            taken += count_bits(bits)
            if close_up:
                pack(left, values, bits ^ ALL_LANES)
                left += LANES - count_bits(bits)
    pad(to, width)


cdef Py_ssize_t bound(Box box, Columns points, Py_ssize_t d) noexcept nogil:
    """Find the points' box, and return its longest axis."""
    cdef Py_ssize_t j, v, longest = 0, last = vectors(points.count) - 1
    cdef lanes low, high, front, back
    cdef const real* x
    for j in range(d):
        x = points.x + j * points.stride
        low, high = load(x), load(x)
        for v in range(last // 2 + 1):
            front, back = load(x + v * LANES), load(x + (last - v) * LANES)
            low, high = lesser(low, lesser(front, back)), greater(high, greater(front, back))
        box.low[j], box.high[j] = least(low), greatest(high)
        if box.high[j] - box.low[j] > box.high[longest] - box.low[longest]:
            longest = j
    return longest


cdef Columns halve(
    Columns* points, Py_ssize_t width, Box box, Py_ssize_t axis, unsigned* chosen
) noexcept nogil:
    """Cut the box across the axis, and move the smaller half, if any, to the room after the points.

    So all the halves of halves fit in as much room again, and some padding for each.
    """
    cdef const real* values = points.x + axis * points.stride
    cdef real cut = box.low[axis] + (box.high[axis] - box.low[axis]) / 2
    cdef Columns moved = part(points[0], round_up(points.count, LANES) + LANES, 0)
    moved.count = choose(values, points.count, cut, False, chosen)
    if 2 * moved.count > points.count:
        moved.count = choose(values, points.count, cut, True, chosen)
    if moved.count:
        move(points[0], width, chosen, moved, True)
        points.count -= moved.count
        pad(points[0], width)
    return moved


cdef inline specialized reach_box(
    Box box, Columns centers, Py_ssize_t d, Norm norm, real* nearest, real* surest
) noexcept nogil:
    """Each centre's least reach to the box, and the least reach at which one covers all of it."""
    cdef lanes near, far, x, below, above, least_far = splat(INFINITY)
    cdef Py_ssize_t j, v
    for v in range(vectors(centers.count)):
        near, far = splat(0), splat(0)
        for j in range(d):
            x = load(centers.x + j * centers.stride + v * LANES)
            below, above = splat(box.low[j]) - x, x - splat(box.high[j])
            near = extend(near, greater(greater(below, above), splat(0)), norm)
            far = extend(far, lesser(below, above), norm)
        store(nearest + v * LANES, near)
        least_far = lesser(least_far, far)
    surest[0] = least(least_far)


cdef real try_closest(
    Sieve* sieve, Columns points, Columns centers, Py_ssize_t stacked, real surest
) noexcept nogil:
    """A box's corners overstate how far its points are. Measure them, against the closest few."""
    cdef real limit = surest / (20 * 20 if sieve.query.norm == EUCLIDEAN else 20)
    cdef Py_ssize_t count = choose(sieve.near, centers.count, limit, False, sieve.chosen)
    cdef Columns closest = part(sieve.centers, stacked, count)
    if not 0 < 4 * count <= centers.count or stacked + count > sieve.centers.count:
        return surest
    move(centers, sieve.query.d + 1, sieve.chosen, closest, False)
    scan(sieve.query, points, closest, sieve.leaf)
    return min(surest, greatest_of(sieve.leaf.reach, points.count))


cdef void sift(
    Sieve* sieve, Columns points, Columns centers, Py_ssize_t stacked, int depth
) noexcept nogil:
    """Search for the numbered points, using the room after them as `halve` does."""
    cdef const Query* query = sieve.query
    cdef Py_ssize_t i, d = query.d, axis = bound(sieve.box, points, d)
    cdef const real* numbers = points.x + d * points.stride
    cdef Found leaf = sieve.leaf, found = sieve.found
    cdef Columns moved, rivals
    cdef real surest
    if query.norm == EUCLIDEAN:
        reach_box(sieve.box, centers, d, EUCLIDEAN, sieve.near, &surest)
    elif query.norm == LINF:
        reach_box(sieve.box, centers, d, LINF, sieve.near, &surest)
    else:
        reach_box(sieve.box, centers, d, L1, sieve.near, &surest)
    if surest > query.enough and points.count <= 4 * TILE and centers.count >= 4 * TILE:
        surest = try_closest(sieve, points, centers, stacked, surest)
    rivals = part(sieve.centers, stacked, 0)
    rivals.count = choose(
        sieve.near, centers.count, min(surest, query.beyond), False, sieve.chosen
    )
    if surest <= query.enough or rivals.count == 0:
        for i in range(points.count):
            found.reach[<Py_ssize_t>numbers[i]] = surest
        return

    if 8 * rivals.count <= 7 * centers.count and stacked + rivals.count <= sieve.centers.count:
        move(centers, d + 1, sieve.chosen, rivals, False)
        centers = rivals
        stacked += round_up(rivals.count, LANES)

    if pays_to_halve(sieve, points.count, centers.count) and depth < MAX_DEPTH:
        moved = halve(&points, d + 1, sieve.box, axis, sieve.chosen)
        if moved.count:
            sift(sieve, moved, centers, stacked, depth + 1)
            sift(sieve, points, centers, stacked, depth + 1)
            return

    sieve.pairs += <double>points.count * centers.count
    scan_best_way(query, sieve.product, points, centers, leaf)
    for i in range(points.count):
        found.reach[<Py_ssize_t>numbers[i]] = leaf.reach[i]
    if query.labelled:
        for i in range(points.count):
            found.label[<Py_ssize_t>numbers[i]] = leaf.label[i]


cdef inline bint pays_to_halve(const Sieve* sieve, Py_ssize_t n, Py_ssize_t k) noexcept nogil:
    if sieve.product and k >= PRODUCT_MIN_CENTERS:
        return n > 2 * TILE
    return n > LANES and k > LEAF_CENTERS and vectors(n) * k > LEAF_STEPS
