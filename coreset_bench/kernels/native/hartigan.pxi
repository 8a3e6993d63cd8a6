# Hartigan's moves, judged and made in float64. primitives/hartigan.py has the method.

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
