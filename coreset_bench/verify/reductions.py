"""Steps to a simpler problem. Each gives that problem, and what a bound on it implies."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from coreset_bench.verify import candidates
from coreset_bench.verify.problem import LARGEST, Objective, Problem, moves
from coreset_bench.verify.reader import Certificate, require
from coreset_bench.verify.spaces import (
    COSINE,
    EARTH_KM,
    EUCLIDEAN,
    NORMS,
    SPHERE,
    directions,
    rounding,
    unit_vectors,
)

MAX_RIM_ROWS = 12_000

Step = tuple[Problem, Callable[[float], float]]


def projected(problem: Problem, file: Certificate) -> Step:
    """In a norm, dropping columns lengthens no distance."""
    require(problem.space in NORMS, "only a norm can be projected")
    axes = file.rows("axes", problem.d)
    points, fixed = problem.points[:, axes], problem.fixed[:, axes]
    return replace(problem, points=points, fixed=fixed, on_points=False, sites=None), float


def merged(problem: Problem, file: Certificate) -> Step:
    """Equal rows are one row with their total weight."""
    labels = file.integers("merged", problem.n, below=problem.n)
    used, firsts = np.unique(labels, return_index=True)
    require(used[-1] == len(used) - 1, "merged skips a label")
    rows, error = problem.take(firsts), rounding(int(np.bincount(labels).max()))
    same = (rows.points[labels] == problem.points).all() and (
        rows.scales[labels] == problem.scales
    ).all()
    require(same, "it merges rows that differ")
    weights = np.bincount(labels, problem.weights)
    outliers = problem.outliers and problem.outliers + error * weights.sum()
    return replace(rows, weights=weights, outliers=outliers), lambda lower: lower * (1 - error)


def snapped(problem: Problem, file: Certificate) -> Step:
    """Each row moves to a place, which gets its mass."""
    places, power, error = (
        file.places("places", problem.d),
        problem.objective.power,
        rounding(problem.n),
    )
    labels = file.integers("snapped", problem.n, below=len(places))
    require(problem.space.metric and power, "snapping needs a metric and a power")
    require(
        not problem.outliers or (problem.scales == 1).all(),
        "outliers cannot be snapped with scales",
    )
    masses = np.bincount(labels, problem.masses, len(places))
    require(masses.all(), "a place has no rows")
    outliers = problem.outliers and problem.outliers + error * masses.sum()
    simpler = replace(
        problem,
        points=places,
        weights=masses,
        scales=np.ones(len(places)),
        on_points=False,
        outliers=outliers,
    )
    return simpler, _less_the_move(
        problem, (problem.masses * moves(problem, places, labels) ** power).sum()
    )


def chords(problem: Problem, file: Certificate) -> Step:
    """No arc is shorter than its chord. The vectors are rounded, which is a short move."""
    require(
        problem.space is SPHERE and problem.objective.power, "chords need the sphere and a power"
    )
    points, fixed = (EARTH_KM * unit_vectors(each) for each in (problem.points, problem.fixed))
    simpler = replace(
        problem, points=points, fixed=fixed, space=EUCLIDEAN, on_points=False, sites=None
    )
    return simpler, _less_the_move(
        problem, problem.masses.sum() * SPHERE.noise**problem.objective.power
    )


def angles(problem: Problem, file: Certificate) -> Step:
    """A cosine distance is half the squared chord between unit vectors, which are rounded.

    With g(v) = 1 − √(1 − v), a cap of cosine distance g(r²) fits a ball of radius r. A cluster of
    variance v costs g(v) for each unit of its mass, and g is convex.
    """
    is_largest, z = problem.objective is LARGEST, problem.objective.power
    require(problem.space is COSINE and (is_largest or z), "angles need the cosine and a power")
    points, fixed, scales = (
        directions(problem.points),
        directions(problem.fixed),
        problem.scales**0.5,
    )
    objective = LARGEST if is_largest else Objective.of_power(2 * z)
    flat = replace(
        problem,
        points=points,
        fixed=fixed,
        scales=scales,
        space=EUCLIDEAN,
        objective=objective,
        sites=None,
    )
    mass, drift = 1 if is_largest else flat.masses.sum(), rounding(problem.d)
    is_free = not (problem.on_points or len(fixed))

    def implied(lower: float) -> float:
        if is_largest:
            square = max(lower * (1 - rounding(0)) - drift * scales.max(), 0) ** 2
        else:
            square = (_less_the_move(flat, mass * drift ** (2 * z))(lower) / mass) ** (1 / z)
        if is_free and ((scales == 1).all() if is_largest else z == 1):
            return float(mass * square / (1 + np.sqrt(1 - square)) * (1 - rounding(0)))
        return float(mass * (square / 2) ** (z or 1) * (1 - rounding(8 * z)))

    return flat, implied


def _less_the_move(problem: Problem, cost: float) -> Callable[[float], float]:
    """Minkowski's inequality: OPT's z-th root changes by no more than that of the move's cost."""
    z, error = problem.objective.power, rounding(problem.n + 1000)
    cost += problem.underflow
    return lambda lower: (
        max((lower * (1 - error)) ** (1 / z) - (cost * (1 + error)) ** (1 / z), 0.0) ** z
    )


def holder(problem: Problem, file: Certificate) -> Step:
    """(Σ w(ad)^p)^(1/p) ≤ (Σ wd^z)^(1/z) · (Σ wa^q)^(1/q), for any a > 0 and 1/q = 1/p − 1/z."""
    z, p = problem.objective.power, float(file.integers("lower_power", low=1, below=3))
    factors = file.floats("factors", problem.n, low=1e-30)
    require(p < z and factors.max() == 1, "its lower power or its factors are out of range")
    q = p * z / (z - p)
    norm = float((problem.weights * factors**q).sum()) ** (1 / q) * (1 + rounding(4096))
    simpler = replace(problem, objective=Objective.of_power(p), scales=problem.scales * factors)
    return simpler, lambda lower: (lower ** (1 / p) / norm) ** z


def covering(problem: Problem, file: Certificate) -> Step:
    """A radius is too small if the weight that it must leave out is above the outlier budget."""
    radius = float(file.floats("claim", low=0))
    simpler = replace(problem, objective=Objective.of_coverage(radius), outliers=0.0)
    return simpler, lambda lower: radius * (lower > problem.outliers)


def widened(problem: Problem, file: Certificate) -> Step:
    """Sites with a wider radius, one of which holds whatever rows a free centre does."""
    radius, width = problem.objective.radius, float(file.floats("width", low=0))
    require(radius is not None and problem.space.metric, "only coverage in a metric is widened")
    rows, reaches = problem.take(np.arange(problem.n)), (radius or 0) / problem.scales
    if file.text("anchors") == "rows":  # The row of least reach is within twice that of the others.
        sites = rows.points
        require(width >= 2 * (radius or 0) * (1 + rounding(0)), "its radius is not doubled")
    elif file.text("anchors") == "grid":
        sites, spread = candidates.on_grid(problem, file)
        needed = ((radius or 0) + spread * problem.scales.max()) * (1 + rounding(0))
        require(width >= needed, "its radius is not widened by the grid's spacing")
    else:
        sites = file.places("places", problem.d)
        require(problem.n <= MAX_RIM_ROWS, "it has too many rows for their rims")
        held = candidates.around(sites, np.zeros(len(sites)), rows, width / problem.scales)
        sets = candidates.on_rims(rows, reaches * (1 + rounding(0)))
        for some in (sets[at : at + 256] for at in range(0, sets.shape[0], 256)):
            shared = (some @ held.T).max(axis=1).toarray().ravel()
            require((shared == some.sum(axis=1)).all(), "no site holds what one ball can")
    return replace(
        problem, sites=sites, on_points=False, objective=Objective.of_coverage(width)
    ), float


FOR_SUMS = {
    step.__name__: step for step in (projected, merged, snapped, chords, angles, holder, widened)
}
FOR_LARGEST = {step.__name__: step for step in (angles, covering)}
