"""From a certificate and the data to a cost and a lower bound."""

import math
import zlib
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from coreset_bench.errors import InputError
from coreset_bench.verify import (
    boxes,
    cover,
    flats,
    lagrangian,
    line,
    one_center,
    packing,
    partition,
    reductions,
    semidefinite,
)
from coreset_bench.verify.problem import LARGEST, Objective, Problem, quantile
from coreset_bench.verify.reader import Certificate, Floats, require
from coreset_bench.verify.spaces import SPACES, Space, is_center_width

SHORTFALL = 1e-3  # Less than this share of a claim may be lost to a difference in method.
REFUTATIONS = {"packing": packing.refute, "partition": partition.refute, "cover": cover.refute}
BOUNDS = {
    "lagrangian": lagrangian.on_sites,
    "relaxed": lagrangian.relaxed,
    "boxes": boxes.bound,
    "semidefinite": semidefinite.bound,
    "line": line.bound,
    "one_center": one_center.bound,
    "flat": flats.bound,
}


@dataclass(frozen=True, eq=False)
class Checked:
    cost: float
    """Of the certificate's centres, beside its fixed ones."""
    lower_bound: float
    """No k centres cost less. It is the certificate's claim, as far as the check has proved it."""
    centers: Floats
    k: int
    space: str
    scaled: bool
    objective: str
    power: float
    gamma: float
    slack: float
    on_points: bool
    fixed: Floats
    argument: tuple[str, ...]
    assumptions: tuple[str, ...]
    """What was taken from plugins, if anything."""


def check(
    file: Certificate,
    points: Floats,
    weights: Floats | None = None,
    space: Space | None = None,
    objective: Objective | None = None,
    shortfall: float = SHORTFALL,
) -> Checked:
    """`space` and `objective` are for a certificate that names a plugin's."""
    if weights is not None:
        points, weights = (
            (points, weights) if weights.all() else (points[weights > 0], weights[weights > 0])
        )
    _require_same_data(file, points, weights)
    try:
        with np.errstate(all="raise", under="ignore"):
            return _checked(file, points, weights, space, objective, shortfall)
    except (ArithmeticError, np.linalg.LinAlgError) as error:
        raise InputError(f"the certificate is not valid: its numbers give {error}") from None


def checksum(values: Floats | None) -> int:
    """It only explains a mismatch. The proof is checked on the data that is given."""
    total = 0
    for part in [] if values is None else np.array_split(values, 1 + values.size // 2**18):
        total = zlib.crc32(np.ascontiguousarray(part, "<f8").data, total)
    return total


def _require_same_data(file: Certificate, points: Floats, weights: Floats | None) -> None:
    n, d, of_points, of_weights = file.integers("data", 4, below=2**62)
    if (n, d) != points.shape:
        found = f"{len(points):,} × {points.shape[1]:,}"
        raise InputError(f"the certificate is for {n:,} × {d:,} points, not these {found}")
    if of_points != checksum(points):
        raise InputError("the certificate is for other points, or for these in another order")
    if of_weights != checksum(weights):
        needs = "weights, and none are given" if weights is None else "other weights, or none"
        raise InputError(f"the certificate is for points with {needs}")


def _checked(
    file: Certificate,
    points: Floats,
    column: Floats | None,
    space: Space | None,
    objective: Objective | None,
    shortfall: float,
) -> Checked:
    space = SPACES.get(file.text("distance"), space)
    power = Objective.of_power(float(file.floats("power", low=1, high=100)))
    objective = {"max": LARGEST, "power": power}.get(file.text("loss"), objective)
    if not (space and objective):
        raise InputError("the certificate needs a plugin's space or objective, and has none")
    scaled, on_points = (bool(file.integers(name, below=2)) for name in ("scaled", "on_points"))
    gamma, slack = (float(file.floats(name, low=0, high=1)) for name in ("gamma", "slack"))
    require(gamma * (1 - slack) > 0, "its cost counts no row")
    ones = np.broadcast_to(1.0, len(points))
    weights, scales = (
        (ones, ones) if column is None else (ones, column) if scaled else (column, ones)
    )
    k, centers = int(file.integers("k", below=10**7)), file.places("centers", None)
    fixed = file.places("fixed", width := centers.shape[1])
    require(
        space not in SPACES.values() or is_center_width(space, points.shape[1], width),
        "its centres have the wrong number of columns",
    )
    require(
        len(centers) + len(fixed) and (width == points.shape[1] or not (space.metric or on_points)),
        "it has no centres of this space",
    )
    kept, allowance = _kept_weight(weights, gamma, 0.0)
    outliers = float(weights.sum()) - kept + allowance if gamma < 1 else 0.0
    problem = Problem(points, weights, scales, k, space, objective, fixed, on_points, outliers)
    if on_points:
        rows = file.integers("center_rows", len(centers), below=problem.n)
        require((points[rows] == centers).all(), "a centre is not one of the points")
    cost = _cost(problem, np.vstack([centers, fixed]), gamma, slack)
    claim, steps = float(file.floats("claim", low=0)), tuple(file.text("argument").split())
    lower = _lower_bound(problem, file, steps, claim)
    require(math.isfinite(cost + lower), "its cost or its bound is not a number")
    require(lower >= claim * (1 - shortfall), f"it proves a bound of {lower:.9g}, not {claim:.9g}")
    is_rival = len(centers) <= k and not slack
    require(not is_rival or lower <= cost * (1 + 1e-9), "its bound is above its centres' cost")
    settings = space.name, scaled, objective.name, objective.power, gamma, slack, on_points
    taken = {
        f"the distance {space.name}{', and that it is a metric' * space.metric}": space
        not in SPACES.values(),
        f"the loss {objective.name}, and its doubling": objective is not LARGEST
        and not objective.power,
    }
    return Checked(
        cost,
        min(lower, claim),
        centers,
        k,
        *settings,
        fixed,
        steps,
        tuple(filter(taken.get, taken)),
    )


def _kept_weight(weights: Floats, gamma: float, slack: float) -> tuple[float, float]:
    """The weight that a cost counts, and how near to it a sum of weights counts as equal."""
    total, shares = float(weights.sum()), (Fraction(str(gamma)), 1 - Fraction(str(slack)))
    kept, whole = math.prod(shares) * Fraction(total), (weights == weights.round()).all()
    if whole:  # A share with no short decimal, such as 5/6, may have been rounded up.
        is_decimal = max(share.denominator for share in shares) <= 10**12
        kept = Fraction(math.ceil(kept if is_decimal else kept * (1 - Fraction(1, 2**51))))
    drift = min(len(weights) * math.ulp(total), float(weights.min()) / 16, float(kept) * 1e-6)
    return float(kept), 0.0 if whole and total < 2**53 else max(drift, 8 * math.ulp(kept))


def _cost(problem: Problem, centers: Floats, gamma: float, slack: float) -> float:
    distances, weights, rest = problem.distances(centers), problem.weights, 0.0
    edge = distances.max(keepdims=True)
    if gamma < 1 or slack:  # The nearest rows count, and those on the edge make up the weight.
        kept, allowance = _kept_weight(weights, gamma, slack)
        edge[0] = quantile(distances, weights, kept - allowance)
        distances, weights = distances[distances < edge], weights[distances < edge]
        rest = (kept - weights.sum()) * problem.objective.loss(edge)[0]
    if problem.objective is LARGEST:
        return float(edge[0])
    return float((weights * problem.objective.loss(distances)).sum() + rest)


def _lower_bound(
    problem: Problem, file: Certificate, steps: tuple[str, ...], claim: float
) -> float:
    if not (steps and claim):
        return 0.0
    require(problem.k > 0 and len(set(steps)) == len(steps), "its argument is malformed")
    is_largest = problem.objective is LARGEST
    if len(steps) > 1 and steps[0] in reductions.STEPS and not is_largest:
        simpler, implied = reductions.STEPS[steps[0]](problem, file)
        return implied(_lower_bound(simpler, file, steps[1:], math.inf))
    proofs = REFUTATIONS if is_largest else BOUNDS
    require(len(steps) == 1 and steps[0] in proofs, "its argument is not one for this objective")
    return max(proofs[steps[0]](problem, file, claim), 0.0)
