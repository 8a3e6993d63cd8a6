# Approximate searches through the screen, which guide k-means and k-medoids. They allow for the
# usual error of the bytes, not the worst. Their results are still the same in every build.

cdef struct Guide:
    Matrix points
    Screen screen
    Screener* rooms
    const int64_t* rows
    Py_ssize_t count, task
    # For proposals:
    const int64_t* labels  # Of these rows; -1 is none.
    const double* leaving  # Multiplies the reach to a row's own centre, for each centre.
    int64_t* targets
    double* reaches
    # For lists:
    Py_ssize_t kept
    double* limits
    int* listed
    float* listed_reaches


cdef bint guide_some(void* data, int seat, Py_ssize_t index) noexcept nogil:
    cdef Guide* job = <Guide*>data
    cdef Screener* room = job.rooms + seat
    cdef Py_ssize_t i, count, first, end = min((index + 1) * job.task, job.count)
    cdef int[PROBES] chosen
    for first from index * job.task <= first < end by PROBES:
        count = min(<Py_ssize_t>PROBES, end - first)
        for i in range(count):
            chosen[i] = job.rows[first + i]
        open_probes(&job.screen, room, &job.points, chosen, count)
        if job.kept:
            list_centers(job, room, first, count)
        else:
            propose_centers(job, room, first, count)
    return True


cdef void propose_centers(
    const Guide* job, Screener* room, Py_ssize_t first, Py_ssize_t count
) noexcept nogil:
    cdef const Screen* screen = &job.screen
    cdef Py_ssize_t i, own, width = screen.coding.width
    cdef double* reaches = job.reaches + first
    cdef Probe* probe
    for i in range(count):
        probe, own = room.probes + i, job.labels[first + i]
        probe.label = probe.barred = own
        if own >= 0 and job.leaving:
            reaches[i] = squared_gap(room.rows + i * width, screen.rows + own * width, width)
            probe.best = probe.limit = min(reaches[i] * job.leaving[own], FLT_MAX)
    run_probes(screen, room, count, -1)
    for i in range(count):
        probe = room.probes + i
        job.targets[first + i] = max(probe.label, 0)
        if probe.barred < 0 or not job.leaving:
            reaches[i] = probe.best / screen.factors[max(probe.label, 0)]


cdef void list_centers(
    const Guide* job, Screener* room, Py_ssize_t first, Py_ssize_t count
) noexcept nogil:
    cdef Py_ssize_t i
    room.kept, room.listed = job.kept, job.listed + first * job.kept
    room.listed_reaches = job.listed_reaches + first * job.kept
    for i in range(count):
        room.probes[i].limit = min(job.limits[first + i], FLT_MAX)
    run_probes(&job.screen, room, count, -1)
    for i in range(count):
        job.limits[first + i] = room.probes[i].limit
