# One pass: blocks of rows are loaded, checked, searched, and reduced to what the caller wants.

cdef enum Goal:
    CHECK
    NEAREST
    COVERED
    FARTHEST
    BOUNDS
    PAIRWISE
    SHRINK

cdef struct Job:
    Goal goal
    Matrix points
    Query query
    Columns centers
    Py_ssize_t block  # Rows searched together.
    Py_ssize_t task  # Rows that a thread takes at a time.
    bint sifted, screened
    Screen screen
    Limits limits
    bint refused  # Some value was outside the limits.
    const double* scales
    double radius
    # The goal's results:
    real* distances
    int64_t* labels
    unsigned char* mask
    float* bounds
    double* gaps
    double* totals  # Of each block's gaps: the largest, or with a `power`, their mass.
    int power

cdef struct Worker:
    Columns points
    int* offsets
    Found found
    Product product
    Sieve sieve
    Screener screener
    bint sifts
    real* staged
    Py_ssize_t left_at  # The row at which it gave the screen up, or past the last.
    double* radii
    int64_t* rows


cdef real reach_within(double radius, double scale, const Query* query) noexcept nogil:
    """The largest reach whose distance is at most `radius`; with a scale, a little less."""
    if not radius >= 0:
        return -1
    if scale != 1:
        radius = radius / scale * (1 - 1e-15) if radius > 1e-200 and scale > 0 else 0
    cdef double near = radius * (2 if query.unit else radius if query.norm == EUCLIDEAN else 1)
    cdef real reach = min(near, FLT_MAX if SINGLE else DBL_MAX)
    while distance_of(query, reach) > radius:
        reach = next_real(reach, 0)
    while distance_of(query, next_real(reach, INFINITY)) <= min(radius, DBL_MAX):
        reach = next_real(reach, INFINITY)
    return reach


cdef inline real next_real(real x, real toward) noexcept nogil:
    return nextafterf(x, toward) if SINGLE else nextafter(x, toward)


cdef void to_distances(const Job* job, real* reach, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t v
    if job.query.norm == EUCLIDEAN:
        for v in range(vectors(count)):
            store(reach + v * LANES, distances_of(&job.query, load(reach + v * LANES)))


cdef bint search_block(
    const Job* job, Worker* worker, Py_ssize_t first, Matrix table, const int* chosen,
    Columns points,
) noexcept nogil:
    """False if a value is refused."""
    cdef Query query = job.query
    cdef Py_ssize_t i
    cdef double largest = 0
    if job.goal == COVERED and job.scales:
        for i in range(points.count):
            largest = max(largest, job.scales[first + i])
        query.enough = reach_within(job.radius, largest, &query)
    if job.screened:
        return screen_block(job, worker, &query, table, chosen, points.count)
    if not load_checked(table, chosen, points, job.limits):
        return False
    if worker.sifts:
        worker.sieve.query, worker.sieve.pairs = &query, 0
        number(points, query.d)
        sift(&worker.sieve, points, job.centers, 0, 0)
        # Boxes prune little where the points fill many dimensions. Then give them up.
        if points.count >= job.block // 2:
            worker.sifts = 3 * worker.sieve.pairs < 2.0 * points.count * job.centers.count
    else:
        scan_best_way(&query, worker.sieve.product, points, job.centers, worker.found)
    return True


cdef bint screen_block(
    const Job* job, Worker* worker, const Query* query, Matrix table, const int* chosen,
    Py_ssize_t count,
) noexcept nogil:
    cdef Py_ssize_t i, size
    for i from 0 <= i < count by PROBES:
        size = min(<Py_ssize_t>PROBES, count - i)
        if not search_by_screen(
            query, &job.screen, &worker.screener, table if chosen else from_row(table, i),
            chosen + i if chosen else NULL, size, job.limits,
            Found(worker.found.reach + i, worker.found.label + i),
        ):
            return False
    return True


cdef inline bint rules_out_little(const Screener* room, Py_ssize_t k) noexcept nogil:
    """As where clusters are far tighter than they are apart."""
    return room.measured > room.pairs / 6 + 8 * k


cdef void keep_nearest(
    const Job* job, Found found, Py_ssize_t first, Py_ssize_t count
) noexcept nogil:
    cdef Py_ssize_t i
    cdef int64_t* labels = job.labels
    to_distances(job, found.reach, count)
    memcpy(job.distances + first, found.reach, count * sizeof(real))
    if labels:
        for i in range(count):
            labels[first + i] = <int>found.label[i]


cdef void keep_covered(
    const Job* job, real* reach, Py_ssize_t first, Py_ssize_t count
) noexcept nogil:
    cdef Py_ssize_t i
    cdef unsigned char* mask = job.mask + first
    cdef const double* scales = job.scales
    cdef real enough = job.query.enough
    cdef double radius = job.radius
    if scales:
        to_distances(job, reach, count)
        for i in range(count):
            mask[i] = reach[i] * scales[first + i] <= radius
    else:
        for i in range(count):
            mask[i] = reach[i] <= enough


cdef void keep_farthest(
    const Job* job, Worker* worker, Py_ssize_t first, Py_ssize_t count
) noexcept nogil:
    cdef Py_ssize_t i, label
    cdef Found found = worker.found
    cdef double* radii = worker.radii
    to_distances(job, found.reach, count)
    if job.scales:
        for i in range(count):
            found.reach[i] *= job.scales[first + i]
    for i in range(count):
        label = <Py_ssize_t>found.label[i]
        if found.reach[i] >= radii[label]:
            offer(radii + label, worker.rows + label, found.reach[i], first + i)


cdef inline void offer(double* radius, int64_t* at, double distance, int64_t row) noexcept nogil:
    if distance > radius[0] or (distance == radius[0] and row < at[0]):
        radius[0], at[0] = distance, row


cdef void keep_bounds(
    const Job* job, Worker* worker, Py_ssize_t first, Py_ssize_t count
) noexcept nogil:
    """Lower each row's bound to a float32 that is at least its gap, and is 0 only if that is."""
    cdef Py_ssize_t i
    cdef const int* offsets = worker.offsets
    cdef real* gaps = worker.found.reach
    cdef float* bounds = job.bounds + first
    cdef real margin = 1 + (job.query.d + 4 if SINGLE else 1) * FLT_EPSILON
    # A direction is known to so many roundings, so a cosine distance only to about its root's.
    cdef real drift = 6 * (job.query.d + 4) * FLT_EPSILON
    cdef double gap
    to_distances(job, gaps, count)
    if SINGLE and job.query.unit:
        for i in range(count):
            gaps[i] += drift * (sqrtf(gaps[i]) + drift)
    if job.scales:
        for i in range(count):
            gap = gaps[i] * job.scales[first + offsets[i]]
            gaps[i] = max(gap, FLT_MIN) if gap > 0 else 0.0
    cdef lanes raised
    for i in range(vectors(count)):
        raised = greater(load(gaps + i * LANES) * splat(margin), splat(FLT_MIN))
        store(gaps + i * LANES, if_less(splat(0), load(gaps + i * LANES), raised, splat(0)))
    for i in range(count):
        bounds[offsets[i]] = min(bounds[offsets[i]], <float>gaps[i])


cdef void keep_pairwise(
    const Job* job, real* reach, Py_ssize_t first, Columns points
) noexcept nogil:
    cdef Py_ssize_t i, c, k = job.centers.count
    for c in range(k):
        measure(&job.query, points, job.query.centers + c * job.query.d, reach)
        to_distances(job, reach, points.count)
        for i in range(points.count):
            job.distances[(first + i) * k + c] = reach[i]


cdef inline double mass(const Job* job, Py_ssize_t row) noexcept nogil:
    cdef double value = job.gaps[row] * job.gaps[row] if job.power == 2 else job.gaps[row]
    return value * job.scales[row] if job.scales else value


cdef void total_gaps(const Job* job, Py_ssize_t first, Py_ssize_t count) noexcept nogil:
    # Eight running totals in every build, so that the sum's rounding is the same in each.
    cdef double[8] totals
    cdef double total = 0
    cdef Py_ssize_t i, lane
    for lane in range(8):
        totals[lane] = 0
    if job.power:
        for i in range(count // 8):
            for lane in range(8):
                totals[lane] += mass(job, first + 8 * i + lane)
        for i in range(count // 8 * 8, count):
            total += mass(job, first + i)
        for lane in range(8):
            total += totals[lane]
    else:
        if count >= LANES:
            total = greatest_of(<const real*>job.gaps + first, count // LANES * LANES)
        for i in range(count // LANES * LANES, count):
            total = max(total, job.gaps[first + i])
    job.totals[first // job.block] = total


cdef void keep_gaps(const Job* job, real* reach, Py_ssize_t first, Columns points) noexcept nogil:
    cdef Py_ssize_t i
    cdef double* gaps = job.gaps + first
    measure(&job.query, points, job.query.centers, reach)
    to_distances(job, reach, points.count)
    if job.scales and not job.power:
        for i in range(points.count):
            reach[i] *= job.scales[first + i]
    for i in range(points.count):
        gaps[i] = min(gaps[i], reach[i])
    total_gaps(job, first, points.count)


cdef Py_ssize_t select_rows(
    const float* bounds, Py_ssize_t n, float level, Py_ssize_t room, int* rows, Py_ssize_t* count
) noexcept nogil:
    """List the rows whose bound reaches the level, until `room` is full. Return how many it saw.

    `rows` must have a vector's length to spare.
    """
    cdef Py_ssize_t row = 0, found = 0
    while row + FLOAT_LANES <= n and found + FLOAT_LANES <= room:
        found += list_reaching(rows + found, bounds + row, level, row)
        row += FLOAT_LANES
    while row < n and found < room and row + FLOAT_LANES > n:
        rows[found] = row
        found += bounds[row] >= level
        row += 1
    count[0] = found
    return row


cdef void run_task(Job* job, Worker* worker, Py_ssize_t row) noexcept nogil:
    cdef Py_ssize_t first, end = min(row + job.task, job.points.n)
    cdef Columns points = worker.points
    cdef Matrix table
    cdef const int* chosen
    cdef bint taken
    while row < end:
        first = row
        if job.screened and rules_out_little(&worker.screener, job.centers.count):
            worker.left_at = min(worker.left_at, first)
            return
        if job.goal == BOUNDS:
            row += select_rows(
                job.bounds + row, end - row, job.radius, job.block, worker.offsets, &points.count
            )
            if points.count == 0:
                return
        else:
            row = min(first + job.block, end)
            points.count = row - first
        table = from_row(job.points, first)
        chosen = worker.offsets if points.count < row - first else NULL
        if table.size == 2 or (job.screened and table.axis_step != table.size):
            table, chosen = staged(table, chosen, points.count, worker.staged), NULL
        if job.goal == SHRINK and not table.unit:
            load_rows(table, 0, chosen, points)
            taken = True
        elif job.goal in (CHECK, PAIRWISE, SHRINK):
            taken = load_checked(table, chosen, points, job.limits)
        else:
            taken = search_block(job, worker, first, table, chosen, points)
        if not taken:
            job.refused = True
            return
        if job.goal == SHRINK:
            keep_gaps(job, worker.found.reach, first, points)
        elif job.goal == PAIRWISE:
            keep_pairwise(job, worker.found.reach, first, points)
        elif job.goal == NEAREST:
            keep_nearest(job, worker.found, first, points.count)
        elif job.goal == COVERED:
            keep_covered(job, worker.found.reach, first, points.count)
        elif job.goal == FARTHEST:
            keep_farthest(job, worker, first, points.count)
        elif job.goal == BOUNDS:
            keep_bounds(job, worker, first, points.count)
