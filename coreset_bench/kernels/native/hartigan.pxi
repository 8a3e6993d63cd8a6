# The two halves of Hartigan's method: the centre that each row would like, and the moves that pay.
# primitives/hartigan.py has the method. Both are in float64's builds alone.

cdef struct Proposal:
    Matrix points
    Screen screen
    Screener* rooms
    const int64_t* rows
    Py_ssize_t count, task
    const int64_t* labels  # Of these rows; -1 is none.
    const double* leaving  # Multiplies the reach to a row's own centre, for each centre.
    int64_t* targets
    double* reaches


cdef bint propose_some(void* data, int seat, Py_ssize_t index) noexcept nogil:
    cdef Proposal* job = <Proposal*>data
    cdef Screener* room = job.rooms + seat
    cdef Screen* screen = &job.screen
    cdef Py_ssize_t i, own, count, first = index * job.task, width = screen.coding.width
    cdef Py_ssize_t end = min(first + job.task, job.count)
    cdef int[PROBES] chosen
    cdef Probe* probe
    while first < end:
        count = min(<Py_ssize_t>PROBES, end - first)
        for i in range(count):
            chosen[i] = job.rows[first + i]
        open_probes(screen, room, &job.points, chosen, count)
        for i in range(count):
            probe, own = room.probes + i, job.labels[first + i]
            probe.label = probe.barred = own
            if own >= 0:
                job.reaches[first + i] = squared_gap(
                    room.rows + i * width, screen.rows + own * width, width
                )
                if job.leaving:
                    probe.best = probe.limit = min(
                        job.reaches[first + i] * job.leaving[own], FLT_MAX
                    )
        run_probes(screen, room, count, -1)
        for i in range(count):
            probe = room.probes + i
            job.targets[first + i] = max(probe.label, 0)
            if job.labels[first + i] < 0 or not job.leaving:
                job.reaches[first + i] = probe.best / screen.factors[max(probe.label, 0)]
        first += count
    return True


cdef struct Clusters:
    double* centers
    double* loads
    int64_t* sizes
    Py_ssize_t d
    bint unit


cdef inline (double, double) joining(
    const Clusters* clusters, Py_ssize_t c, double mass, double reach
) noexcept nogil:
    """What a row adds to a cluster's cost, and the load then. A negative mass takes it out."""
    cdef double load = clusters.loads[c], total = load + mass
    if not clusters.unit:
        return mass * (load / total) * reach, total
    cdef double length = sqrt(max(total * total - load * mass * reach, 0.0))
    return (load * mass * reach / (total + length) if total > 0 else total - length), length


cdef inline double offsets_from(
    const Clusters* clusters, Py_ssize_t c, const double* row, double* offsets
) noexcept nogil:
    cdef const double* center = clusters.centers + c * clusters.d
    cdef Py_ssize_t j
    for j in range(clusters.d):
        offsets[j] = row[j] - center[j]
    return squared_length(offsets, clusters.d)


cdef inline void join(
    const Clusters* clusters, Py_ssize_t c, double mass, double load, const double* offsets
) noexcept nogil:
    cdef double* center = clusters.centers + c * clusters.d
    cdef double pull = mass / load, kept = (clusters.loads[c] + mass) / load
    cdef Py_ssize_t j
    for j in range(clusters.d):
        center[j] = center[j] * kept + offsets[j] * pull
    clusters.loads[c] = load
    clusters.sizes[c] += 1 if mass > 0 else -1


cdef double move_row(
    const Clusters* clusters, const double* row, double mass, int64_t* label, Py_ssize_t target,
    double* spare,
) noexcept nogil:
    """Move it if that pays, or if it has no cluster yet. Return the change in the cost."""
    cdef Py_ssize_t own = label[0], d = clusters.d
    cdef (double, double) left = (0, 0), joined
    if own >= 0:
        left = joining(clusters, own, -mass, offsets_from(clusters, own, row, spare + d))
        # What stays must be heavy enough for its mean to keep some digits.
        if clusters.sizes[own] < 2 or not left[1] > 1e-6 * mass:
            return 0
    joined = joining(clusters, target, mass, offsets_from(clusters, target, row, spare))
    if own >= 0:
        if not joined[0] + left[0] * (1 - 1e-9) < 0:
            return 0
        join(clusters, own, -mass, left[1], spare + d)
    if joined[1] > 0:
        join(clusters, target, mass, joined[1], spare)
    else:  # Opposite directions have cancelled, and any centre will do.
        clusters.loads[target] = 0
        clusters.sizes[target] += 1
    label[0] = target
    return joined[0] + left[0]
