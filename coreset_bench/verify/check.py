"""From a certificate and the data to a cost and a lower bound."""

import math
from dataclasses import dataclass, replace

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
from coreset_bench.verify.problem import LARGEST, Objective, Problem
from coreset_bench.verify.reader import Certificate, Floats, require
from coreset_bench.verify.spaces import SPACES, Space
from coreset_bench.verify.statement import (
    cost_of,
    require_same_data,
    stated_centers,
    stated_problem,
)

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
    n_sites: int | None = None
    """Of the sites that were given."""
    radius: float | None = None
    """Of coverage."""


def check(
    file: Certificate,
    points: Floats,
    weights: Floats | None = None,
    space: Space | None = None,
    objective: Objective | None = None,
    shortfall: float = SHORTFALL,
    sites: Floats | None = None,
) -> Checked:
    """`space` is for a certificate that names a graph or a plugin's, and `objective` a plugin's."""
    if weights is not None and not weights.all():
        points, weights = points[weights > 0], weights[weights > 0]
    require_same_data(file, points, weights, sites, space)
    try:
        with np.errstate(all="raise", under="ignore"):
            problem = stated_problem(file, points, weights, space, objective)
            return _checked(file, replace(problem, sites=sites), shortfall)
    except (ArithmeticError, np.linalg.LinAlgError) as error:
        raise InputError(f"the certificate is not valid: its numbers give {error}") from None


def _checked(file: Certificate, problem: Problem, shortfall: float) -> Checked:
    gamma, slack = (float(file.floats(name, low=0, high=1)) for name in ("gamma", "slack"))
    cost = cost_of(problem, centers := stated_centers(file, problem), gamma, slack)
    claim, steps = float(file.floats("claim", low=0)), tuple(file.text("argument").split())
    lower = _lower_bound(problem, file, steps, claim)
    require(math.isfinite(cost + lower), "its cost or its bound is not a number")
    require(lower >= claim * (1 - shortfall), f"it proves a bound of {lower:.9g}, not {claim:.9g}")
    is_rival = len(centers) <= problem.k and not slack
    require(not is_rival or lower <= cost * (1 + 1e-9), "its bound is above its centres' cost")
    space, objective, assumptions = problem.space, problem.objective, []
    if space not in SPACES.values() and not space.paths:
        assumptions.append(f"the distance {space.name}" + ", as a metric" * space.metric)
    if objective is not LARGEST and not objective.power and objective.radius is None:
        assumptions.append(f"the loss {objective.name}, and its doubling")
    measure = space.name, file.flag("scaled"), objective.name, objective.power, gamma, slack
    rest = problem.on_points, problem.fixed, steps, tuple(assumptions)
    more = None if problem.sites is None else len(problem.sites), objective.radius
    return Checked(cost, min(lower, claim), centers, problem.k, *measure, *rest, *more)


def _lower_bound(
    problem: Problem, file: Certificate, steps: tuple[str, ...], claim: float
) -> float:
    if not (steps and claim):
        return 0.0
    require(problem.k > 0 and len(set(steps)) == len(steps), "its argument is malformed")
    is_largest = problem.objective is LARGEST
    known = reductions.FOR_LARGEST if is_largest else reductions.FOR_SUMS
    if len(steps) > 1 and steps[0] in known:
        simpler, implied = known[steps[0]](problem, file)
        if steps[0] in ("angles", "covering"):
            claim = float(file.floats("inner_claim", low=0))
        elif steps[0] != "widened":
            claim = math.inf
        return implied(_lower_bound(simpler, file, steps[1:], claim))
    proofs = REFUTATIONS if is_largest else BOUNDS
    require(len(steps) == 1 and steps[0] in proofs, "its argument is not one for this objective")
    lower = proofs[steps[0]](problem, file, claim)
    return max(lower if is_largest else lower - (problem.k + 1) * problem.underflow, 0.0)
