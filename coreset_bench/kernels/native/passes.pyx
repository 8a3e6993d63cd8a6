# cython: auto_pickle=False, binding=False
"""The passes over points, built once for each precision and instruction set.

Each fills the arrays that it is given, and returns False if some value is not finite or does
not suit the build's precision.
"""

cimport cython
from cpython.buffer cimport (
    PyBUF_C_CONTIGUOUS,
    PyBUF_RECORDS_RO,
    PyBuffer_Release,
    PyObject_GetBuffer,
)
from libc.float cimport DBL_MAX, FLT_EPSILON, FLT_MAX, FLT_MIN
from libc.math cimport INFINITY, nextafter, nextafterf, sqrt, sqrtf
from libc.stdint cimport int64_t
from libc.stdlib cimport free, malloc
from libc.string cimport memcpy, memset
from posix.stdlib cimport posix_memalign

from coreset_bench.kernels.native.half cimport from_half
from coreset_bench.kernels.native.team cimport checkpoint, run_tasks

from coreset_bench.kernels.threads import thread_count

include "lanes.pxi"
include "tiles.pxi"
include "search.pxi"
include "product.pxi"
include "codes.pxi"
include "screen.pxi"
include "screened.pxi"
include "boxes.pxi"
include "job.pxi"
include "buckets.pxi"
include "guides.pxi"
include "hartigan.pxi"
include "plan.pxi"
include "globe.pxi"

cdef double MAX_MAGNITUDE = 1e100  # Squares, and weighted sums of them, stay finite.
cdef Py_ssize_t CHECKED_ROWS = 1 << 18  # Picks may visit so many between two checkpoints.
cdef Py_ssize_t CHECKED_CELLS = 1 << 23
max_magnitude, min_length = MAX_MAGNITUDE, MIN_LENGTH
norms = {"linf": LINF, "euclidean": EUCLIDEAN, "l1": L1, "cosine": COSINE}
builds = ("baseline", "avx2", "avx512")[:runnable_builds()]


def check(points, Norm norm=LINF):
    cdef Plan plan = plan_for(CHECK, points, None, None, norm)
    return plan.run()


def nearest(points, centers, Norm norm, distances, labels):
    cdef Plan plan = plan_for(NEAREST, points, centers, None, norm)
    plan.job.distances = <real*>address(distances, plan.job.points.n, sizeof(real))
    plan.job.labels = <int64_t*>address(labels, plan.job.points.n, 8)
    plan.job.query.labelled = labels is not None
    return plan.run()


def pairwise(points, centers, Norm norm, table):
    cdef Plan plan = plan_for(PAIRWISE, points, centers, None, norm)
    cdef Py_ssize_t cells = plan.job.points.n * plan.job.centers.count
    plan.job.distances = <real*>address(table, cells, sizeof(real))
    return plan.run()


def covered(points, centers, Norm norm, scales, double radius, mask):
    cdef Plan plan = plan_for(COVERED, points, centers, scales, norm)
    plan.job.mask = <unsigned char*>address(mask, plan.job.points.n, 1)
    plan.job.radius, plan.job.query.enough = radius, reach_within(radius, 1, &plan.job.query)
    if scales is None:
        plan.job.query.beyond = plan.job.query.enough
    return plan.run()


def tighten(points, centers, Norm norm, scales, double level, bounds):
    """Bring down the float32 upper `bounds` on the rows' gaps that are at least `level`."""
    cdef Plan plan = plan_for(BOUNDS, points, centers, scales, norm)
    plan.job.bounds = <float*>address(bounds, plan.job.points.n, 4)
    plan.job.radius = level
    return plan.run()


def reaching(bounds, float level, rows):
    """List the rows whose bound is at least `level`, and count them; -1 if they do not fit."""
    cdef Py_ssize_t i, count, found = 0, first = 0, n = len(bounds), room = len(rows)
    cdef const float* values = <const float*>address(bounds, n, 4)
    cdef int64_t* listed = <int64_t*>address(rows, room, 8)
    cdef int[BLOCK_CELLS + TILE] offsets
    while first < n:
        count = min(n - first, BLOCK_CELLS)
        select_rows(values + first, count, level, BLOCK_CELLS, offsets, &count)
        if found + count > room:
            return -1
        for i in range(count):
            listed[found + i] = first + offsets[i]
        found += count
        first += BLOCK_CELLS
    return found


def gather(points, rows, out):
    """Copy the rows; numpy is slow at short ones, and copies all of an array in column order."""
    cdef Matrix table = matrix_of(points)
    cdef Py_ssize_t i, j, count = len(rows)
    cdef const int64_t* row = <const int64_t*>address(rows, count, 8)
    cdef real* to = <real*>address(out, count * table.d, sizeof(real))
    for i in range(count):
        prefetch(table.cells + row[min(i + 16, count - 1)] * table.row_step)
        if table.d > 8 and table.axis_step == table.size == sizeof(real):
            memcpy(to + i * table.d, table.cells + row[i] * table.row_step, table.d * sizeof(real))
        else:
            for j in range(table.d):
                to[i * table.d + j] = cell(&table, row[i], j)


def farthest(points, centers, Norm norm, scales, radii, rows):
    cdef Plan plan = plan_for(FARTHEST, points, centers, scales, norm)
    cdef Py_ssize_t i, c, k = plan.job.centers.count
    cdef double* radius = <double*>address(radii, k, 8)
    cdef int64_t* row = <int64_t*>address(rows, k, 8)
    cdef Worker* workers = plan.workers
    for i in range(plan.team):
        workers[i].radii, workers[i].rows = <double*>plan.take(k, 8), <int64_t*>plan.take(k, 8)
        for c in range(k):
            workers[i].radii[c], workers[i].rows[c] = -1, -1
    if not plan.run():
        return False
    for c in range(k):
        for i in range(1, plan.team):
            offer(workers.radii + c, workers.rows + c, workers[i].radii[c], workers[i].rows[c])
        radius[c], row[c] = max(workers.radii[c], 0.0), workers.rows[c]
    return True


cdef Py_ssize_t farthest_row(const Job* job, Py_ssize_t blocks, double floor) noexcept:
    cdef Py_ssize_t i, best = 0
    for i in range(blocks):
        if job.totals[i] > job.totals[best]:
            best = i
    if not (job.totals[best] > 0 and job.totals[best] >= floor):
        return -1
    i = best * job.block
    while job.gaps[i] < job.totals[best]:
        i += 1
    return i


cdef Py_ssize_t drawn_gap(const Job* job, Py_ssize_t blocks, double draw) noexcept:
    # If rounding carries the target past the end, the last row with any mass is the one.
    cdef Py_ssize_t i, block = -1, row = -1
    cdef double target = 0, passed = 0, before = 0
    for i in range(blocks):
        target += job.totals[i]
    target *= draw
    for i in range(blocks):
        if job.totals[i] > 0:
            block, before = i, passed
            passed += job.totals[i]
            if passed > target:
                break
    if block >= 0:
        for i in range(block * job.block, min((block + 1) * job.block, job.points.n)):
            if mass(job, i) > 0:
                row = i
                before += mass(job, i)
                if before > target:
                    break
    return row


def pick(points, Norm norm, gaps, scales, double floor, draws, int power, rows, radii):
    """Pick `rows` one at a time, shrinking the `gaps`, and return how many there were.

    With `power` 0, each is the row of the widest gap, while that is at least `floor`. Otherwise
    it is drawn with probability ∝ scale · gap^power. The values must have been checked.
    """
    if SINGLE:
        raise TypeError("rows are picked in float64")
    cdef Plan plan = plan_for(SHRINK, points, None, scales, norm)
    cdef Job* job = &plan.job
    cdef Py_ssize_t i, j, row, count = len(rows), n = job.points.n
    cdef Py_ssize_t blocks = round_up(n, job.block) // job.block
    cdef const double* draw = <const double*>address(draws, count, 8)
    cdef int64_t* picked = <int64_t*>address(rows, count, 8)
    cdef double* radius = <double*>address(radii, count, 8)
    cdef real* center = plan.reals(job.points.d)
    cdef Columns alone = Columns(plan.reals(job.points.d * LANES), LANES, 1)
    job.query.centers, job.power = center, power
    job.gaps, job.totals = <double*>address(gaps, n, 8), <double*>plan.take(blocks, 8)
    for i in range(blocks):
        total_gaps(job, i * job.block, min(job.block, n - i * job.block))
    for i in range(count if n else 0):
        row = drawn_gap(job, blocks, draw[i]) if power else farthest_row(job, blocks, floor)
        if row < 0:
            return i
        picked[i], radius[i] = row, job.gaps[row]
        if i + 1 < count:
            for j in range(job.points.d):
                store(alone.x + j * LANES, splat(cell(&job.points, row, j)))
            if job.query.unit:
                normalise(alone, job.points.d)
            copy_rows(alone, job.points.d, center)
            plan.run()
    return count if n else 0


def pick_in_buckets(points, Norm norm, gaps, scales, double floor, rows, radii):
    """As `pick` with `power` 0, on a copy of the points."""
    if SINGLE:
        raise TypeError("rows are picked in float64")
    cdef Plan plan = plan_for(CHECK, points, None, scales, norm)
    cdef Py_ssize_t i, count = len(rows), n = plan.job.points.n
    cdef int64_t* picked = <int64_t*>address(rows, count, 8)
    cdef double* radius = <double*>address(radii, count, 8)
    if n == 0:
        return 0
    cdef Buckets buckets = plan.buckets(<const double*>address(gaps, n, 8), count)
    for i in range(count):
        radius[i] = farthest_in_buckets(&buckets, picked + i)
        if not (radius[i] > 0 and radius[i] >= floor):
            return i
        shrink_buckets(&buckets)
        if (i + 1) * n // CHECKED_ROWS > i * n // CHECKED_ROWS:
            checkpoint()
    return count


cdef double run_guide(Guide* job, points, Norm norm, rows, centers, factors) except -2:
    """How many pairs were measured; or -1, if float32 cannot hold the centres."""
    if SINGLE:
        raise TypeError("guides read their centres in float64")
    cdef Plan plan = Plan.__new__(Plan)
    cdef Matrix table = matrix_of(centers)
    cdef Py_ssize_t i
    job.points, job.count = matrix_of(points), len(rows)
    job.points.unit = table.unit = norm == COSINE
    job.rows = <int64_t*>address(rows, job.count, 8)
    cdef double row_steps = table.d * (table.n / 4.0 + 20)
    job.task = PROBES * (1 + <Py_ssize_t>(TASK_STEPS / 4 / row_steps) // PROBES)
    plan.team = <int>min(<int>thread_count(), 1 + job.count * row_steps / THREAD_STEPS)
    plan.open()
    # An error's direction is as good as random, so its product is about 1/√d of the worst.
    job.screen = plan.screen(
        &job.points, &table, <double*>address(factors, table.n, 8), min(2 / sqrt(table.d), 1.0)
    )
    job.rooms = <Screener*>plan.take(plan.team, sizeof(Screener))
    for i in range(plan.team):
        job.rooms[i] = plan.screener(job.screen.coding.width)
    if not encode_centers(&job.screen, &table, job.rooms):
        return -1
    run_tasks(guide_some, job, round_up(job.count, job.task) // job.task, plan.team)
    for i in range(1, plan.team):
        job.rooms.measured += job.rooms[i].measured
    return job.rooms.measured


def propose(points, Norm norm, rows, centers, labels, joining, leaving, targets, reaches):
    cdef Guide job
    job.kept, job.leaving = 0, <double*>address(leaving, len(centers), 8)
    job.labels = <int64_t*>address(labels, len(rows), 8)
    job.targets = <int64_t*>address(targets, len(rows), 8)
    job.reaches = <double*>address(reaches, len(rows), 8)
    return run_guide(&job, points, norm, rows, centers, joining)


def list_near(points, Norm norm, rows, centers, limits, listed, reaches):
    cdef Guide job
    job.kept, job.limits = listed.shape[1], <double*>address(limits, len(rows), 8)
    job.listed = <int*>address(listed, len(rows) * job.kept, 4)
    job.listed_reaches = <float*>address(reaches, len(rows) * job.kept, 4)
    return run_guide(&job, points, norm, rows, centers, None)


def transfer(points, Norm norm, masses, rows, labels, targets, centers, loads, sizes):
    """Move each of the `rows` in turn to its target, if that pays. Return the change in cost."""
    if SINGLE:
        raise TypeError("clusters are held in float64")
    cdef Matrix table = matrix_of(points)
    cdef Py_ssize_t i, ahead, unchecked = 0, count = len(rows), k = len(loads), d = table.d
    cdef Clusters clusters = Clusters(
        <double*>address(centers, k * d, 8), <double*>address(loads, k, 8),
        <int64_t*>address(sizes, k, 8), d, norm == COSINE,
    )
    cdef const int64_t* row = <int64_t*>address(rows, count, 8)
    cdef const int64_t* target = <int64_t*>address(targets, count, 8)
    cdef int64_t* label = <int64_t*>address(labels, count, 8)
    cdef const double* mass = <const double*>address(masses, table.n, 8)
    cdef Plan plan = Plan.__new__(Plan)
    plan.open()
    cdef double* spare = <double*>plan.take(3 * d, 8)
    cdef double change = 0
    table.unit = clusters.unit
    with nogil:
        for i in range(count):
            if label[i] != target[i]:
                if (unchecked := unchecked + d) > CHECKED_CELLS:
                    unchecked = 0
                    with gil:
                        checkpoint()
                ahead = i + 1
                while ahead < count and label[ahead] == target[ahead]:
                    ahead += 1
                if ahead < count:
                    fetch_row(&table, row[ahead])
                read_row(&table, row[i], spare + 2 * d)
                change += move_row(
                    &clusters, spare + 2 * d, mass[row[i]] if mass else 1, label + i, target[i],
                    spare,
                )
    return change
