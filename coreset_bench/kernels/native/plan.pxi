# How a job is run: its method, its memory and its threads.

cdef enum:
    BLOCK_CELLS = 1 << 11  # Stays in the first cache.
    SIFTED_ROWS = 1 << 16
    SIFTED_CELLS = 1 << 20
    PRODUCT_MIN_AXES = 5
    MAX_BUCKET_AXES = 8

# In steps of about one axis of one point against one centre:
cdef double THREAD_STEPS = 4e5  # Less than this does not repay waking a thread.
cdef double TASK_STEPS = 4e6
cdef double MAX_TASK_STEPS = 1e9  # Ctrl-C and deadlines wait for a task.


cdef Matrix matrix_of(array) except *:
    """The caller keeps the array alive."""
    cdef Py_buffer view
    PyObject_GetBuffer(array, &view, PyBUF_RECORDS_RO)
    try:
        if view.ndim != 2 or view.shape[1] < 1 or not is_real(view.format):
            raise TypeError("a kernel takes aligned floats, in rows by columns")
        return Matrix(
            <const char*>view.buf, view.shape[0], view.shape[1], view.strides[0], view.strides[1],
            view.itemsize, False,
        )
    finally:
        PyBuffer_Release(&view)


cdef inline bint is_real(const char* kind) noexcept:
    kind += kind[0] == b"<"  # Arrays that come from ctypes spell their byte order out.
    return kind[0] == b"e" or kind[0] == b"f" or (kind[0] == b"d" and not SINGLE)


cdef void* address(array, Py_ssize_t count, Py_ssize_t size) except? NULL:
    """Of a contiguous array of `count` items of `size` bytes, or NULL for None."""
    cdef Py_buffer view
    if array is None:
        return NULL
    PyObject_GetBuffer(array, &view, PyBUF_C_CONTIGUOUS)
    cdef void* start = view.buf
    cdef Py_ssize_t found = view.len // view.itemsize if view.itemsize == size else -1
    PyBuffer_Release(&view)
    if found != count:
        raise ValueError(f"a kernel needs {count} numbers of {size} bytes here")
    return start


cdef bint pays_to_sift(Py_ssize_t n, Py_ssize_t d, Py_ssize_t k, Norm norm) noexcept:
    if n < 4 * TILE or d > (64 if norm == LINF else 16):
        return False
    return k >= LANES * (32 if norm == EUCLIDEAN and d >= PRODUCT_MIN_AXES else 10)


@cython.final
@cython.internal
cdef class Plan:
    cdef Job job
    cdef Worker* workers
    cdef int team
    cdef bint multiplies  # It may filter by a product, of bytes or of float32.
    cdef Py_ssize_t first_task
    cdef double row_steps
    cdef void** owned
    cdef Py_ssize_t owned_count

    def __dealloc__(self):
        cdef Py_ssize_t i
        for i in range(self.owned_count):
            free(self.owned[i])
        free(self.owned)

    cdef int open(self) except -1:
        self.owned = <void**>malloc((32 + 24 * self.team) * sizeof(void*))
        if self.owned == NULL:
            raise MemoryError()
        return 0

    cdef void* take(self, Py_ssize_t count, Py_ssize_t size) except NULL:
        """Memory that starts on a cache line, and lasts as long as the plan."""
        cdef void* memory
        if posix_memalign(&memory, 64, max(count * size, 1)):
            raise MemoryError()
        self.owned[self.owned_count] = memory
        self.owned_count += 1
        return memory

    cdef real* reals(self, Py_ssize_t count) except NULL:
        return <real*>self.take(count + TILE, sizeof(real))

    cdef Columns columns(self, Py_ssize_t count, Py_ssize_t d) except *:
        # An odd number of cache lines, or the columns would compete for the same cache sets.
        cdef Py_ssize_t stride = round_up(count + LANES, 32) + 64 // sizeof(real)
        return Columns(self.reals(stride * (d + 1)), stride, count)

    cdef Columns halvable(self, Py_ssize_t count, Py_ssize_t d) except *:
        return part(self.columns(2 * count + 3 * MAX_DEPTH * LANES, d), 0, count)

    cdef int prepare(self, Goal goal, points, centers, Norm norm) except -1:
        cdef Job* job = &self.job
        job.goal, job.points = goal, matrix_of(points)
        cdef Matrix given = job.points if centers is None else matrix_of(centers)
        cdef Py_ssize_t n = job.points.n, d = job.points.d, k = 1 if centers is None else given.n
        cdef bint searches = goal in (NEAREST, COVERED, FARTHEST, BOUNDS)
        if given.d != d or (searches and k == 0):
            raise ValueError(f"a kernel got {k} centres of {given.d} columns for points of {d}")
        job.points.unit = given.unit = norm == COSINE
        norm = EUCLIDEAN if norm == COSINE else norm
        cdef bint euclidean = norm == EUCLIDEAN
        job.query = Query(d, norm, given.unit, goal in (NEAREST, FARTHEST), -1, INFINITY, NULL)
        # Within these, float32 squares and their sums neither overflow nor underflow.
        job.limits.low = 2.0**-39 if SINGLE and euclidean else 0
        job.limits.high = 2.0**50 if SINGLE else MAX_MAGNITUDE
        job.sifted = searches and pays_to_sift(n, d, k, norm)
        self.multiplies = searches and euclidean and n >= TILE and k < 1 << 24
        job.screened = self.multiplies and (
            d >= SCREEN_MIN_AXES and k >= SCREEN_MIN_CENTERS and k * d >= SCREEN_MIN_CELLS
        )

        self.row_steps = (d + 2.0) * ((min(k, 64 << min(d, 20) // 2) if job.sifted else k) + 8)
        self.team = 1
        if n * self.row_steps >= 2 * THREAD_STEPS:
            self.team = <int>min(<int>thread_count(), n * self.row_steps / THREAD_STEPS)
        cdef Py_ssize_t share = round_up(max(n, 1), self.team) // self.team
        if job.sifted:
            job.block = min(32 * k * d, max(SIFTED_ROWS, 4 * k), SIFTED_CELLS // (d + 1))
            if d > 8:  # Boxes may prune nothing.
                most = MAX_TASK_STEPS * (4 if goal == COVERED else 1)  # That one stops early.
                job.block = min(job.block, <Py_ssize_t>most // (k * d) + TILE)
            job.block = job.task = round_up(share // (share // job.block + 1) + 1, TILE)
            if goal == BOUNDS:
                job.task = min(8 * job.block, round_up(share, TILE))
        else:
            # A cover test is so quick that only short blocks let the next arrive in the meantime.
            job.block = min(BLOCK_CELLS // d + 1, 16 * LANES if goal == COVERED else 512)
            job.block = round_up(min(job.block, max(n, 1)), TILE)
            if job.screened:
                job.block = 2 * PROBES
            job.task = <Py_ssize_t>min(TASK_STEPS / self.row_steps, share // 4)
            if goal == BOUNDS:  # Few rows may be due, and a short block wastes most of a vector.
                job.task = min(16 * job.task + 16 * job.block, share // 4)
            job.task = round_up(job.task + 1, job.block)

        self.open()
        job.centers.count = k
        self.hire()
        if centers is not None and k:
            self.load_centers(given)
            if not (job.refused or (job.screened and self.prepare_screen())):
                self.prepare_scan()
        return 0

    cdef Matrix readable(self, Matrix table) except *:
        if table.size != 2:
            return table
        return staged(table, NULL, table.n, self.reals(table.n * table.d))

    cdef int load_centers(self, Matrix given) except -1:
        """Check them, and have them row by row in this precision."""
        cdef Py_ssize_t first, d = given.d
        cdef Columns some = self.columns(min(given.n, TILE), d)
        cdef bint is_ready = given.row_step == d * given.axis_step and not given.unit
        is_ready = is_ready and given.axis_step == given.size == sizeof(real)
        cdef real* rows = <real*>given.cells if is_ready else self.reals(given.n * d)
        given = self.readable(given)
        for first from 0 <= first < given.n by TILE:
            some.count = min(given.n - first, TILE)
            if not load_checked(from_row(given, first), NULL, some, self.job.limits):
                self.job.refused = True
            elif not is_ready:
                copy_rows(some, d, rows + first * d)
        self.job.query.centers = rows
        return 0

    cdef int hire(self) except -1:
        """Give each thread its own working memory."""
        cdef Job* job = &self.job
        cdef Py_ssize_t i, d = job.points.d, k = job.centers.count, block = job.block
        cdef Worker* worker
        self.workers = <Worker*>self.take(self.team, sizeof(Worker))
        for i in range(self.team):
            worker = self.workers + i
            worker.points = self.halvable(block, d) if job.sifted else self.columns(block, d)
            worker.found = Found(self.reals(block), self.reals(block))
            worker.offsets = <int*>self.take(block + TILE, 4) if job.goal == BOUNDS else NULL
            worker.sieve.product, worker.left_at = NULL, job.points.n
            if job.points.size == 2 or (job.screened and job.points.axis_step != job.points.size):
                worker.staged = self.reals(block * d)
            worker.sifts = job.sifted
            if job.sifted:
                worker.sieve.centers = self.columns(4 * k + MAX_DEPTH * LANES, d)
                worker.sieve.box = Box(self.reals(d), self.reals(d))
                worker.sieve.near = self.reals(k)
                worker.sieve.chosen = <unsigned*>self.take(vectors(max(block, k)), sizeof(unsigned))
                worker.sieve.leaf = Found(self.reals(block), self.reals(block))
                worker.sieve.found = worker.found
        return 0

    cdef int prepare_scan(self) except -1:
        """The centres in columns, and for the float32 product if that pays."""
        cdef Job* job = &self.job
        cdef Py_ssize_t i, d = job.points.d, k = job.centers.count
        job.screened, job.centers = False, self.columns(k, d)
        load_rows(rows_at(job.query.centers, k, d), 0, NULL, job.centers)
        number(job.centers, d)
        if not (self.multiplies and d >= PRODUCT_MIN_AXES and k >= PRODUCT_MIN_CENTERS):
            return 0
        cdef real* origin = self.reals(d)
        cdef float* shifted = <float*>self.take(k * (d + 1), sizeof(float))
        if prepare_product(&job.points, job.query.centers, k, origin, shifted):
            for i in range(self.team):
                self.workers[i].product = Product(
                    origin, shifted, <float*>self.take(d * PRODUCT_ROWS, sizeof(float)),
                    self.reals(d * LANES + k),
                )
                self.workers[i].sieve.product = &self.workers[i].product
        return 0

    cdef bint prepare_screen(self) except -1:
        """Whether float32 can hold the centres."""
        cdef Job* job = &self.job
        cdef Py_ssize_t i, d = job.points.d
        cdef Matrix centers = rows_at(job.query.centers, job.centers.count, d)
        job.screen = self.screen(&job.points, &centers, NULL, 1.01)
        if SINGLE:  # The exact search rounds too.
            job.screen.rounding += 0.55 * (d + 2) * FLT_EPSILON
            job.screen.drift = 0.55 * (d + 8) * FLT_EPSILON * job.points.unit
        for i in range(self.team):
            self.workers[i].screener = self.screener(job.screen.coding.width)
        return encode_centers(&job.screen, &centers, &self.workers.screener)

    cdef Screen screen(
        self, const Matrix* points, const Matrix* centers, const double* factors, float share
    ) except *:
        cdef Py_ssize_t i, d = centers.d, k = centers.n, padded = round_up(k, PANEL)
        cdef float* narrow = <float*>self.take(d, sizeof(float)) if points.size <= 4 else NULL
        cdef Screen made
        made.coding = coding_for(d, <double*>self.take(d, sizeof(double)), narrow)
        made.k, made.share, made.drift = k, share, 0
        made.rounding = (d // PARTS + 24) * FLT_EPSILON
        cdef Py_ssize_t width = made.coding.width
        made.rows = <float*>self.take(k * width, sizeof(float))
        made.panels = <unsigned char*>self.take(padded * width, 1)
        made.starts = <unsigned short*>self.take(padded * made.coding.segments, 4)
        made.factors = <float*>self.take(3 * padded, sizeof(float))
        made.squares, made.steps = made.factors + padded, made.factors + 2 * padded
        for i in range(k):
            made.factors[i] = factors[i] if factors else 1
        find_origin(centers, <double*>self.take(2 * d, sizeof(double)), &made.coding)
        return made

    cdef Screener screener(self, Py_ssize_t width) except *:
        return Screener(
            <Probe*>self.take(PROBES, sizeof(Probe)),
            <float*>self.take(PROBES * width, sizeof(float)),
            <unsigned char*>self.take(2 * PROBES * width, 1),
            <float*>self.take(PROBES * BOUNDS_STRIDE, sizeof(float)),
            <double*>self.take(width, sizeof(double)),
            0, 0, 0, NULL, NULL,
        )

    cdef Buckets buckets(self, const double* gaps, Py_ssize_t picks) except *:
        """The job's points with their gaps, sorted into as many leaves as `picks` will repay."""
        cdef Job* job = &self.job
        cdef Py_ssize_t i, n = job.points.n, d = job.points.d
        cdef Buckets made
        made.query, made.scaled = &job.query, job.scales != NULL
        made.squared = job.query.norm == EUCLIDEAN and not (made.scaled or job.query.unit)
        made.width = d + 2 + made.scaled
        made.leaf_points = max(2 * TILE, 4 * n // (picks + 1)) if d <= MAX_BUCKET_AXES else n
        made.most_leaves = 8 * n // made.leaf_points
        cdef Py_ssize_t leaves = round_up(made.most_leaves + MAX_DEPTH + 1, LANES)
        made.points = self.columns(n + leaves * LANES, d + 2)
        made.boxes = self.columns(leaves, 2 * d + 1)
        made.starts = <Py_ssize_t*>self.take(leaves + 1, sizeof(Py_ssize_t))
        made.box, made.center = Box(self.reals(d), self.reals(d)), self.reals(d)
        made.chosen, made.reach = <unsigned*>self.take(vectors(n), 4), self.reals(n)
        memset(made.boxes.x, 0, made.boxes.stride * (2 * d + 2) * sizeof(real))
        made.boxes.count = made.starts[0] = 0

        cdef Columns loose = self.halvable(n, d + 2)
        load_checked(self.readable(job.points), NULL, loose, job.limits)
        number(loose, d)
        for i in range(n):
            column(loose, d + 1)[i] = gaps[i] * gaps[i] if made.squared else gaps[i]
        if made.scaled:
            memcpy(column(loose, d + 2), job.scales, n * sizeof(real))
        pad(loose, made.width)
        fill_buckets(&made, loose, 0)
        return made

    cdef bint run(self) except -1:
        """Pass over the points, and say whether this precision could take every value."""
        cdef Job* job = &self.job
        cdef Py_ssize_t i, left_at = job.points.n
        cdef Py_ssize_t tasks = round_up(job.points.n, job.task) // job.task - self.first_task
        if job.refused:
            return False
        if job.points.n * self.row_steps < 2 * THREAD_STEPS:
            for i in range(tasks):
                run_plan_task(<void*>self, 0, i)
        else:
            run_tasks(run_plan_task, <void*>self, tasks, self.team)
        for i in range(self.team if job.screened else 0):
            left_at = min(left_at, self.workers[i].left_at)
        if left_at < job.points.n:
            self.first_task = left_at // job.task
            self.prepare_scan()
            return self.run()
        return not job.refused


cdef bint run_plan_task(void* plan, int seat, Py_ssize_t index) noexcept nogil:
    cdef Job* job = &(<Plan>plan).job
    cdef Worker* worker = (<Plan>plan).workers + seat
    run_task(job, worker, ((<Plan>plan).first_task + index) * job.task)
    return not (job.refused or (job.screened and worker.left_at < job.points.n))


cdef Plan plan_for(Goal goal, points, centers, scales, Norm norm):
    cdef Plan plan = Plan.__new__(Plan)
    plan.prepare(goal, points, centers, norm)
    plan.job.scales = <const double*>address(scales, plan.job.points.n, 8)
    return plan
