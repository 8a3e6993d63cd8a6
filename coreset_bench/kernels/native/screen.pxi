# The Euclidean search in dozens of dimensions or more. Products of bytes give each centre a lower
# bound on its reach, and only the centres that this does not rule out are measured, in float32.
#
# With x = s·x̂ + e and c = t·ĉ + f, x·c = s·t·x̂·ĉ + t·e·ĉ + x·f. By Cauchy and Schwarz, that is at
# most t·(s·x̂·ĉ + margin), where margin = ‖e‖·max ‖ĉ‖ + ‖x‖·max ‖f‖/t.

cdef struct Screen:
    Coding coding
    Py_ssize_t k
    float* rows  # The centres, less the origin.
    unsigned char* panels  # Of PANEL centres each. A vector holds four signed codes of each.
    unsigned short* starts  # For each panel and segment, what cancels the rows' ZERO_BYTE.
    # A centre's reach is multiplied by its factor, and so are these two:
    float* factors
    float* squares
    float* steps  # Twice each.
    float code_length, code_error  # The two maxima above.
    float share  # Of the margin that is allowed for. Under 1, the search is not sure.
    float rounding, drift  # Of a distance, as a share of it; and of a unit vector.

cdef struct Probe:
    # One row's search.
    Coded coded
    float best, second  # The least two reaches that were measured.
    float limit  # No centre beyond this matters.
    int label
    int barred  # A centre that is not to be measured.
    int count  # Of those listed.

cdef struct Screener:
    # A thread's working memory.
    Probe* probes
    float* rows
    unsigned char* codes
    float* bounds  # For each row, those of CHUNK centres, and then a vector of their least.
    double* spare
    double measured, pairs  # Of a row and a centre.
    # With room for `kept` centres a row, every one within its limit is listed, or the nearest.
    Py_ssize_t kept
    int* listed
    float* listed_reaches

cdef enum:
    PANEL = 2 * FLOAT_LANES
    PANEL_ROWS = 6  # Two vectors for each fill the registers.
    PROBES = 48
    CHUNK = 1024
    BOUNDS_STRIDE = CHUNK + 16
    SCREEN_MIN_AXES = 48
    SCREEN_MIN_CENTERS = 48
    SCREEN_MIN_CELLS = 8192  # Of the centres. With fewer, rounding a row costs more than it saves.


cdef void find_origin(const Matrix* centers, double* spare, Coding* coding) noexcept nogil:
    """The mean of some centres, and then of those that are not far from that. Bounds are looser
    away from it."""
    cdef Py_ssize_t i, j, d = centers.d, count = min(centers.n, 64), kept, _round
    cdef double* total = spare + d
    cdef double* mean = coding.origin
    cdef double squares, spread, limit = INFINITY
    memset(mean, 0, d * sizeof(double))
    for _round in range(3):
        memset(total, 0, d * sizeof(double))
        kept, spread = 0, 0
        for i in range(count):
            read_row(centers, i * centers.n // count, spare)
            for j in range(d):
                spare[j] -= mean[j]
            if (squares := squared_length(spare, d)) <= limit:
                kept, spread = kept + 1, spread + squares
                for j in range(d):
                    total[j] += spare[j]
        if kept:
            for j in range(d):
                total[j] /= kept
                mean[j] += total[j]
            limit = 4 * (spread / kept - squared_length(total, d))
    for j in range(d if coding.narrow_origin else 0):
        coding.narrow_origin[j] = <float>mean[j]
        mean[j] = coding.narrow_origin[j]


cdef bint encode_centers(Screen* screen, const Matrix* centers, Screener* room) noexcept nogil:
    """Encode the centres, and say whether float32 can hold them."""
    cdef Coding* coding = &screen.coding
    cdef Py_ssize_t c, j, first, width = coding.width, last = screen.k - 1
    cdef Py_ssize_t segments = coding.segments, s
    cdef unsigned char* to
    cdef unsigned short* start
    cdef unsigned word, low, high
    cdef Coded coded
    screen.code_length = screen.code_error = 0
    for c in range(round_up(screen.k, PANEL)):
        if c <= last:
            shift_row(coding, centers, c, room.spare, screen.rows + c * width)
            coded = encode(
                coding, screen.rows + c * width, CENTER_CODES, <float*>room.spare, room.codes
            )
            if not coded.squares < PRODUCT_LIMIT:
                return False
            screen.code_error = max(screen.code_error, coded.error / coded.step)
            screen.code_length = max(
                screen.code_length, (sqrtf(coded.squares) + coded.error) / coded.step
            )
            screen.squares[c] = screen.factors[c] * coded.squares * (1 - screen.rounding)
            screen.steps[c] = screen.factors[c] * 2 * coded.step
        else:
            screen.factors[c], screen.squares[c], screen.steps[c] = 0, INFINITY, 0
        to = screen.panels + c // PANEL * PANEL * width + c % PANEL * 4
        for s in range(segments):
            first, low, high = s * coding.segment, 0, 0
            for j in range(first, min(first + coding.segment, width), 4):
                memcpy(&word, room.codes + j, 4)
                word ^= <unsigned>0x80808080
                memcpy(to + j * PANEL, &word, 4)
                low += room.codes[j] + room.codes[j + 1] - 2 * ZERO_BYTE
                high += room.codes[j + 2] + room.codes[j + 3] - 2 * ZERO_BYTE
            start = screen.starts + 2 * ((c // PANEL * segments + s) * PANEL + c % PANEL)
            start[0], start[1] = -ZERO_BYTE * low, -ZERO_BYTE * high
    return True


cdef apart add_segment(
    const unsigned char* codes, const unsigned char* panel, const unsigned char* end,
    const unsigned short* start, floats* products,
) noexcept nogil:
    cdef shorts[PANEL_ROWS][2] sums
    cdef shorts[2] signs
    cdef shorts plain
    cdef int r, v
    for r in range(PANEL_ROWS):
        for v in range(2):
            sums[r][v] = s_load(start + v * 2 * FLOAT_LANES)
    while True:
        for v in range(2):
            signs[v] = s_load(panel + v * 4 * FLOAT_LANES)
        for r in range(PANEL_ROWS):
            plain = s_splat(codes + 4 * r)
            for v in range(2):
                sums[r][v] = add_products(sums[r][v], plain, signs[v])
        panel, codes = panel + 4 * PANEL, codes + 4 * PANEL_ROWS
        if panel >= end:
            break
    for r in range(PANEL_ROWS):
        for v in range(2):
            products[2 * r + v] = products[2 * r + v] + pair_sums(sums[r][v])


cdef inline specialized bound_panel(
    const Screen* screen, Py_ssize_t first, const unsigned char* codes, const float* terms,
    float* bounds, float* least,
) noexcept nogil:
    """For PANEL_ROWS rows, and the PANEL centres from `first`. A row has three `terms`."""
    cdef floats[2 * PANEL_ROWS] products
    cdef floats[2] bound
    cdef Py_ssize_t c, j, d = screen.coding.d, segment = screen.coding.segment
    cdef const unsigned char* panel = screen.panels + first * screen.coding.width
    cdef const unsigned short* start = screen.starts + 2 * first * screen.coding.segments
    cdef int r, v
    for r in range(2 * PANEL_ROWS):
        products[r] = f_splat(0)
    for j from 0 <= j < d by segment:
        add_segment(
            codes + j * PANEL_ROWS, panel + j * PANEL, panel + min(j + segment, d) * PANEL, start,
            products,
        )
        start += 2 * PANEL
    for r in range(PANEL_ROWS):
        for v in range(2):
            c = first + v * FLOAT_LANES
            bound[v] = products[2 * r + v] * f_splat(terms[3 * r]) + f_splat(terms[3 * r + 1])
            bound[v] = (
                f_load(screen.factors + c) * f_splat(terms[3 * r + 2]) + f_load(screen.squares + c)
            ) - bound[v] * f_load(screen.steps + c)
            f_store(bounds + r * BOUNDS_STRIDE + v * FLOAT_LANES, bound[v])
        bound[0] = f_lesser(f_lesser(bound[0], bound[1]), f_load(least + r * BOUNDS_STRIDE))
        f_store(least + r * BOUNDS_STRIDE, bound[0])


cdef inline float widen(const Screen* screen, const Probe* probe, float reach) noexcept nogil:
    """No centre measured beyond this is as near, in the exact search, as one at that reach."""
    cdef float distance = sqrtf(reach) * (1 + screen.rounding) + screen.drift
    distance += 8 * FLT_EPSILON * sqrtf(probe.coded.squares)
    return distance * distance + <float>(1 / PRODUCT_LIMIT)


cdef void enlist(Screener* room, Py_ssize_t i, int c, float reach) noexcept nogil:
    """Into a heap whose top is the farthest, which a full one drops."""
    cdef Probe* probe = room.probes + i
    cdef int* listed = room.listed + i * room.kept
    cdef float* reaches = room.listed_reaches + i * room.kept
    cdef Py_ssize_t at = 0, other
    if probe.count < room.kept:
        at, probe.count = probe.count, probe.count + 1
        while at and reaches[(at - 1) // 2] < reach:
            other = (at - 1) // 2
            listed[at], reaches[at] = listed[other], reaches[other]
            at = other
    else:
        while (other := 2 * at + 1) < room.kept:
            other += other + 1 < room.kept and reaches[other + 1] > reaches[other]
            if reaches[other] <= reach:
                break
            listed[at], reaches[at] = listed[other], reaches[other]
            at = other
    listed[at], reaches[at] = c, reach
    if probe.count == room.kept:
        probe.limit = reaches[0]


cdef inline void try_center(
    const Screen* screen, Screener* room, Py_ssize_t i, Py_ssize_t c
) noexcept nogil:
    cdef Probe* probe = room.probes + i
    cdef Py_ssize_t width = screen.coding.width
    if c == probe.barred:
        return
    cdef float reach = squared_gap(room.rows + i * width, screen.rows + c * width, width)
    reach *= screen.factors[c]
    room.measured += 1
    if room.kept:
        if reach < probe.limit:
            enlist(room, i, c, reach)
        return
    probe.second = min(probe.second, max(reach, probe.best))
    if reach < probe.best:
        probe.best, probe.label = reach, c
        probe.limit = min(probe.limit, widen(screen, probe, reach))


cdef void try_chunk(
    const Screen* screen, Screener* room, Py_ssize_t i, float* bounds, Py_ssize_t first,
    Py_ssize_t count,
) noexcept nogil:
    """Measure the centre of least bound, and then those that its reach does not rule out."""
    cdef Probe* probe = room.probes + i
    cdef float least = INFINITY
    cdef Py_ssize_t c = 0, at
    cdef unsigned chosen
    for at in range(FLOAT_LANES):
        least = min(least, bounds[CHUNK + at])
    if not least <= probe.limit:
        return
    while not (chosen := f_at_most(f_load(bounds + c), f_splat(least))):
        c += FLOAT_LANES
    c += first_bit(chosen)
    try_center(screen, room, i, first + c)
    bounds[c] = INFINITY
    for c from 0 <= c < count by PANEL:
        chosen = f_at_most(f_load(bounds + c), f_splat(probe.limit))
        chosen |= f_at_most(f_load(bounds + c + FLOAT_LANES), f_splat(probe.limit)) << FLOAT_LANES
        while chosen:
            at = c + first_bit(chosen)
            chosen &= chosen - 1
            if bounds[at] <= probe.limit:
                try_center(screen, room, i, first + at)


cdef void open_probes(
    const Screen* screen, Screener* room, const Matrix* table, const int* chosen, Py_ssize_t count
) noexcept nogil:
    """For the first `count` rows, or the `chosen` ones. The caller may then lower their limits."""
    cdef Py_ssize_t i, row, width = screen.coding.width
    cdef Coded coded
    for i in range(count):
        if i + 2 < count:
            fetch_row(table, chosen[i + 2] if chosen else i + 2)
        row = chosen[i] if chosen else i
        shift_row(&screen.coding, table, row, room.spare, room.rows + i * width)
        coded = encode(
            &screen.coding, room.rows + i * width, ROW_CODES, <float*>room.spare,
            room.codes + (PROBES + i) * width,
        )
        room.probes[i] = Probe(coded, INFINITY, INFINITY, FLT_MAX, 0, -1, 0)


cdef void run_probes(
    const Screen* screen, Screener* room, Py_ssize_t count, float enough
) noexcept nogil:
    """A row's search ends once its limit is within `enough`."""
    cdef int[PROBES] live
    cdef float[3 * PROBES] terms
    cdef Py_ssize_t i, c, first, size, alive, packed = -1, width = screen.coding.width
    cdef Py_ssize_t r
    cdef Coded coded
    for first from 0 <= first < screen.k by CHUNK:
        alive, size = 0, min(<Py_ssize_t>CHUNK, screen.k - first)
        for i in range(count):
            live[alive] = i
            alive += room.probes[i].coded.squares < INFINITY and not (
                room.probes[i].best < INFINITY
                and widen(screen, room.probes + i, room.probes[i].best) <= enough
            )
        for r in range(round_up(alive, PANEL_ROWS)):
            i = live[min(r, alive - 1)]
            coded = room.probes[i].coded
            if alive != packed:
                interleave(room.codes + (PROBES + i) * width, width, room.codes, r)
            terms[3 * r] = coded.step
            terms[3 * r + 1] = screen.share * (
                coded.error * screen.code_length + sqrtf(coded.squares) * screen.code_error
            )
            terms[3 * r + 2] = coded.squares * (1 - screen.rounding)
            f_store(room.bounds + r * BOUNDS_STRIDE + CHUNK, f_splat(INFINITY))
        packed = alive
        for c from 0 <= c < size by PANEL:
            for r from 0 <= r < alive by PANEL_ROWS:
                bound_panel(
                    screen, first + c, room.codes + r * width, terms + 3 * r,
                    room.bounds + r * BOUNDS_STRIDE + c, room.bounds + r * BOUNDS_STRIDE + CHUNK,
                )
        for r in range(alive):
            try_chunk(screen, room, live[r], room.bounds + r * BOUNDS_STRIDE, first, size)
        room.pairs += alive * size


cdef inline void interleave(
    const unsigned char* codes, Py_ssize_t width, unsigned char* to, Py_ssize_t r
) noexcept nogil:
    """As row r of groups of PANEL_ROWS, which take turns at four axes."""
    cdef Py_ssize_t j
    to += r // PANEL_ROWS * PANEL_ROWS * width + r % PANEL_ROWS * 4
    for j in range(0, width, 4):
        memcpy(to + j * PANEL_ROWS, codes + j, 4)
