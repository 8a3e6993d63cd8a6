"""Which problem a certificate is about, and what its centres cost."""

import math
from fractions import Fraction

import numpy as np

from coreset_bench.errors import InputError
from coreset_bench.verify.problem import LARGEST, Objective, Problem, quantile
from coreset_bench.verify.reader import Certificate, Floats, checksum, edges_checksum, require
from coreset_bench.verify.spaces import FLATS, SPACES, Space, is_center_width


def require_same_data(
    file: Certificate,
    points: Floats,
    column: Floats | None,
    sites: Floats | None,
    space: Space | None,
) -> None:
    n, d, of_points, of_column = file.integers("data", 4, below=2**62)
    if (n, d) != points.shape:
        found = f"{len(points):,} × {points.shape[1]:,}"
        raise InputError(f"the certificate is for {n:,} × {d:,} points, not these {found}")
    if of_points != checksum(points):
        raise InputError("the certificate is for other points, or for these in another order")
    if of_column != checksum(column):
        needs = "weights, and none are given" if column is None else "other weights, or none"
        raise InputError(f"the certificate is for points with {needs}")
    if ("sites" in file) != (sites is not None):
        kind = "with sites, and none are given" if sites is None else "without sites"
        raise InputError(f"the certificate is for a problem {kind}")
    if sites is not None and not file.states({"sites": [len(sites), checksum(sites)]}):
        raise InputError("the certificate is for other sites, or for these in another order")
    if space and space.paths and not file.states({"edges": edges_checksum(space.paths.edges)}):
        raise InputError("the certificate is for another graph")


def stated_problem(
    file: Certificate,
    points: Floats,
    column: Floats | None,
    space: Space | None,
    objective: Objective | None,
) -> Problem:
    space = SPACES.get(file.text("distance"), space)
    power = Objective.of_power(float(file.floats("power", low=1, high=100)))
    objective = {"max": LARGEST, "power": power}.get(file.text("loss"), objective)
    if file.text("loss") == "within":
        objective = Objective.of_coverage(float(file.floats("radius", low=0)))
    if not (space and objective):
        raise InputError("the certificate needs a plugin's space or objective, and has none")
    ones = np.broadcast_to(1.0, len(points))
    given = ones if column is None else column
    weights, scales = (ones, given) if file.flag("scaled") else (given, ones)
    k, fixed = int(file.integers("k", below=10**7)), file.places("fixed", None)
    on_points, d, width = file.flag("on_points"), points.shape[1], fixed.shape[1]
    fits = is_center_width(space, d, width) and not (on_points and (width != d or space in FLATS))
    fits &= not space.is_lookup or ("sites" in file and not on_points)
    require(fits, "its centres have the wrong number of columns")
    kept, allowance = _kept_weight(weights, gamma := float(file.floats("gamma", low=0, high=1)), 0)
    outliers = float(weights.sum()) - kept + allowance if gamma < 1 else 0.0
    return Problem(points, weights, scales, k, space, objective, fixed, on_points, outliers)


def stated_centers(file: Certificate, problem: Problem) -> Floats:
    centers = file.places("centers", problem.fixed.shape[1])
    require(len(centers) + len(problem.fixed), "it has no centres")
    if (places := problem.points if problem.on_points else problem.sites) is not None:
        rows = file.integers("center_rows", len(centers), below=len(places))
        kind = "points" if problem.on_points else "sites"
        require(np.array_equal(places[rows], centers), f"a centre is not one of the {kind}")
    return centers


def cost_of(problem: Problem, centers: Floats, gamma: float, slack: float) -> float:
    distances, weights, rest = (
        problem.distances(np.vstack([centers, problem.fixed])),
        problem.weights,
        0.0,
    )
    edge = distances.max(keepdims=True)
    if gamma < 1 or slack:  # The nearest rows count, and those on the edge make up the weight.
        kept, allowance = _kept_weight(weights, gamma, slack)
        edge[0] = quantile(distances, weights, kept - allowance)
        distances, weights = distances[distances < edge], weights[distances < edge]
        rest = (kept - weights.sum()) * problem.objective.loss(edge)[0]
    if problem.objective is LARGEST:
        return float(edge[0])
    return float((weights * problem.objective.loss(distances)).sum() + rest)


def _kept_weight(weights: Floats, gamma: float, slack: float) -> tuple[float, float]:
    """The weight that a cost counts, and how near to it a sum of weights counts as equal."""
    require(gamma * (1 - slack) > 0, "its cost counts no row")
    total, shares = float(weights.sum()), (Fraction(str(gamma)), 1 - Fraction(str(slack)))
    kept, whole = math.prod(shares) * Fraction(total), (weights == weights.round()).all()
    if whole:  # A share with no short decimal, such as 5/6, may have been rounded up.
        is_decimal = max(share.denominator for share in shares) <= 10**12
        kept = Fraction(math.ceil(kept if is_decimal else kept * (1 - Fraction(1, 2**51))))
    drift = min(len(weights) * math.ulp(total), float(weights.min()) / 16, float(kept) * 1e-6)
    return float(kept), 0.0 if whole and total < 2**53 else max(drift, 8 * math.ulp(kept))
