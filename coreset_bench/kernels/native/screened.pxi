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


cdef bint measure_pairs(
    const Query* query, const Matrix* table, const int* rows, const int* labels, Limits limits,
    real* out,
) noexcept nogil:
    """A vector of rows' reaches, each to the centre that it names. False if a value is refused."""
    cdef const char* starts[LANES]
    cdef const real* centers[LANES]
    cdef lanes marks = splat(0)
    cdef int i
    for i in range(LANES):
        starts[i] = table.cells + rows[i] * table.row_step
        centers[i] = query.centers + labels[i] * query.d
    if SINGLE or table.size == 4:
        measure_typed(starts, True, query, centers, limits, &marks, out)
    else:
        measure_typed(starts, False, query, centers, limits, &marks, out)
    return not any_marked(marks)


cdef void break_tie(
    const Query* query, const Screen* screen, Screener* room, Py_ssize_t i, const Matrix* table,
    int row, Limits limits, Found found,
) noexcept nogil:
    """Measure exactly every centre within the probe's limit, or all if float32 cannot tell."""
    cdef int[LANES] rows, labels
    cdef real[LANES] reaches
    cdef Py_ssize_t width = screen.coding.width, count = 0, at
    cdef const Probe* probe = room.probes + i
    cdef int c
    for at in range(LANES):
        rows[at], labels[at] = row, 0
    found.reach[i] = INFINITY
    for c in range(screen.k):
        labels[count] = c
        count += probe.coded.squares == INFINITY or (
            squared_gap(room.rows + i * width, screen.rows + c * width, width) <= probe.limit
        )
        if count == LANES or c == screen.k - 1:
            measure_pairs(query, table, rows, labels, limits, reaches)
            for at in range(count):
                if reaches[at] < found.reach[i]:
                    found.reach[i], found.label[i] = reaches[at], labels[at]
            room.measured += 4 * count
            count = 0
    room.measured += screen.k / 2.0


cdef bint search_by_screen(
    const Query* query, const Screen* screen, Screener* room, Matrix table, const int* chosen,
    Py_ssize_t count, Limits limits, Found found,
) noexcept nogil:
    """For up to PROBES rows. False if a value is refused."""
    cdef Py_ssize_t i, at
    cdef int[PROBES] rows, likely
    cdef Probe* probe
    open_probes(screen, room, &table, chosen, count)
    for i in range(count):
        probe = room.probes + i
        probe.limit = min(probe.limit, widen(screen, probe, min(max(query.beyond, 0), FLT_MAX)))
    run_probes(screen, room, count, min(query.enough, FLT_MAX))
    for i in range(PROBES):
        at = min(i, count - 1)
        rows[i], likely[i] = chosen[at] if chosen else at, room.probes[at].label
    for i from 0 <= i < count by LANES:
        if not measure_pairs(query, &table, rows + i, likely + i, limits, found.reach + i):
            return False
    for i in range(count):
        probe, found.label[i] = room.probes + i, likely[i]
        if probe.coded.squares < INFINITY and probe.second > probe.limit:
            continue
        if query.labelled or found.reach[i] > query.enough:
            break_tie(query, screen, room, i, &table, rows[i], limits, found)
    return True
