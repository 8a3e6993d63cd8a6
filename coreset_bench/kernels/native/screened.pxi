# The exact search through the screen. It names a likely centre, whose reach is then measured as
# search.pxi would. A point whose runner-up is within float32's rounding is searched again.

cdef inline specialized sum_typed(
    const char** rows, bint single, const real* scales, const real** centers, Py_ssize_t d,
    Limits limits, lanes* marks, real* out,
) noexcept nogil:
    """For a vector of rows: Σ (row · scale − centre)², axis by axis. Either may be NULL."""
    cdef lanes[LANES] v
    cdef lanes x, total = splat(0), marked = marks[0]
    cdef Py_ssize_t j, axis = 0
    cdef int i
    while axis < d:
        j = min(axis, d - LANES)  # The last square overlaps the one before.
        for i in range(LANES):
            x = read_lanes(rows[i] + j * (4 if single else 8), single)
            if scales:
                x = x * splat(scales[i])
            else:
                marked = mark_outside(marked, x, splat(limits.low), splat(limits.high))
            if centers:
                x = x - load(centers[i] + j)
            v[i] = x * x
        transpose(v)
        for i in range(LANES):
            if j + i >= axis:
                total = total + v[i]
        axis += LANES
    marks[0] = marked
    store(out, total)


cdef inline specialized measure_typed(
    const char** rows, bint single, const Query* query, const real** centers, Limits limits,
    lanes* marks, real* out,
) noexcept nogil:
    if not query.unit:
        sum_typed(rows, single, NULL, centers, query.d, limits, marks, out)
        return
    sum_typed(rows, single, NULL, NULL, query.d, limits, marks, out)
    if at_most(load(out), splat(MIN_LENGTH * MIN_LENGTH)):
        marks[0] = splat(-1)
    store(out, splat(1) / root(load(out)))
    sum_typed(rows, single, out, centers, query.d, limits, marks, out)


cdef bint search_by_screen(
    const Query* query, const Screen* screen, Screener* room, Matrix table, const int* chosen,
    Columns points, Limits limits, real* spare, Columns centers, Found found,
) noexcept nogil:
    """For up to PROBES rows, as many as `points` has room for. False if a value is refused."""
    cdef Py_ssize_t i, v, at, count = points.count
    cdef const char* rows[LANES]
    cdef const real* likely[LANES]
    cdef lanes marks = splat(0)
    cdef Probe* probe
    cdef int row
    open_probes(screen, room, &table, chosen, count)
    for i in range(count):
        probe = room.probes + i
        probe.limit = min(probe.limit, widen(screen, probe, min(max(query.beyond, 0), FLT_MAX)))
    run_probes(screen, room, count, min(query.enough, FLT_MAX))
    for v in range(vectors(count)):
        for i in range(LANES):
            at = min(v * LANES + i, count - 1)
            rows[i] = table.cells + (chosen[at] if chosen else at) * table.row_step
            likely[i] = query.centers + room.probes[at].label * query.d
        if SINGLE or table.size == 4:
            measure_typed(rows, True, query, likely, limits, &marks, found.reach + v * LANES)
        else:
            measure_typed(rows, False, query, likely, limits, &marks, found.reach + v * LANES)
    if any_marked(marks):
        return False
    for i in range(count):
        probe, row = room.probes + i, chosen[i] if chosen else i
        found.label[i] = probe.label
        if probe.coded.squares < INFINITY and probe.second > probe.limit:
            continue
        if query.labelled or found.reach[i] > query.enough:
            load_checked(table, &row, part(points, 0, 1), limits)
            settle(query, spare, points, 0, centers, Found(found.reach + i, found.label + i))
    return True
