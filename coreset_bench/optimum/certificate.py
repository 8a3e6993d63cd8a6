"""Writes a bracket's certificate, as docs/certificates.md defines it."""

import io
import json
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from coreset_bench.errors import InputError
from coreset_bench.kernels import NormKernel
from coreset_bench.kernels.matching import rows_at
from coreset_bench.model import Floats, Objective, Problem
from coreset_bench.model.algorithm import plain_params
from coreset_bench.model.argument import Argument, Arrays
from coreset_bench.model.bracket import Bracket
from coreset_bench.optimum import Budget, find_optimum
from coreset_bench.optimum.chords import chord_for
from coreset_bench.primitives.rounding import rounding
from coreset_bench.verify.reader import (
    FORMAT,
    MAX_PACKING,
    Certificate,
    checksum,
    edges_checksum,
    size_limit,
)

CONCESSION = 2e-10  # A radius is refuted this far below the bound, for the rounding.
ON_THE_SPHERE, ELSEWHERE = 1.2e-10, 4e-159  # And by these, for errors that are not relative.
WITNESS_STEPS = 2e9
NO_NOTES: Arrays = {}


class Written(NamedTuple):
    content: bytes
    claim: float


def write_certificate(bracket: Bracket, notes: Arrays = NO_NOTES) -> Written:
    """Of the best bound that fits. Its check ignores the `notes`."""
    settings = {**_settings(bracket), **{f"note_{name}": notes[name] for name in notes}}
    limit = size_limit(bracket.problem.points.nbytes)
    best = None
    for argument in reversed(bracket.arguments or _from_witness(bracket)):
        if best and best.claim >= _claim(bracket, argument):
            break
        found = _with_argument(bracket, settings, argument, limit)
        if found and found.claim > (best.claim if best else 0):
            best = found
    if best := best or _packed({**settings, "argument": "", "claim": 0.0}, limit):
        return best
    raise InputError(f"the centres alone are above a certificate's limit of {limit:,} bytes")


def stated_loss(objective: Objective) -> Arrays:
    if objective.within is not None:
        return {"loss": "within", "power": 1.0, "radius": objective.within}
    name = "max" if not objective.sums else "power" if objective.power else "plugin"
    return {"loss": name, "power": objective.power or 1.0}


def statement(problem: Problem, centers: Floats) -> Arrays:
    """The arrays that say which problem a certificate is about."""
    notes = {
        f"note_{kind}": json.dumps({"name": item.name, **plain_params(item)}, default=repr)
        for kind, item in (("space", problem.space), ("objective", problem.objective))
    }
    given: dict[str, Any] = {}
    if problem.sites is not None and problem.sites_given:
        given["sites"] = [len(problem.sites), checksum(problem.sites)]
    if (edges := problem.space.edges) is not None:
        given["edges"] = edges_checksum(edges)
    return {
        **given,
        "data": [problem.n, problem.d, checksum(problem.points), checksum(problem.column)],
        "k": problem.k,
        "distance": _distance(problem, centers),
        "scaled": problem.space.scaled,
        **stated_loss(problem.objective),
        "gamma": problem.gamma,
        "slack": problem.slack,
        "on_points": problem.centers == "points",
        "fixed": problem.with_fixed(centers[:0]),
        **notes,
    }


def _settings(bracket: Bracket) -> Arrays:
    problem, centers = bracket.problem, np.asarray(bracket.centers, np.float64)
    if bracket.at_least is not None:
        problem = replace(problem, k=max(bracket.at_least - 1, 0))
    places = problem.sites if problem.sites_given else problem.points
    rows = {} if problem.sites is None else {"center_rows": rows_at(np.asarray(places), centers)}
    answer = {"centers": centers, **rows, "note_solver_bound": bracket.lower}
    return {"format": FORMAT, **statement(problem, centers), **answer}


def _distance(problem: Problem, centers: Floats) -> str | None:
    if isinstance(kernel := problem.space.passes, NormKernel):
        return kernel.norm
    if problem.space.lookup:
        return problem.space.shape
    from coreset_bench.optimum.checking import has_known_distance

    known = has_known_distance(problem, problem.with_fixed(centers)[:4])
    return problem.space.shape if known else "plugin"


def _from_witness(bracket: Bracket) -> tuple[Argument, ...]:
    """Another algorithm's bound comes with only its witness, so those rows are solved here."""
    problem, rows = bracket.problem, bracket.witness
    if rows is None or not len(rows) or problem.objective.sums or problem.gamma < 1:
        return ()
    rows = np.unique(rows)
    found = find_optimum(problem.subset(rows), Budget(steps=WITNESS_STEPS)).arguments

    def renumbered(step: Argument) -> Argument:
        if step.then:
            return replace(step, then=renumbered(step.then))
        return replace(step, arrays={**step.arrays, "witness": rows[step.arrays["witness"]]})

    return tuple(map(renumbered, found))


def _claim(bracket: Bracket, argument: Argument) -> float:
    problem = bracket.problem
    if bracket.at_least is not None:  # The radius that was asked about has been refuted.
        return argument.bound * (bracket.at_least > 1)
    bound = min(argument.bound, bracket.lower)
    if problem.objective.sums:
        return bound
    if (
        problem.space.is_angular and not problem.is_location
    ):  # The directions are rounded, by the solver and by the check.
        drift = 4 * rounding(problem.d) * float(problem.scales.max()) ** 0.5
        return max((bound * (1 - 4 * CONCESSION)) ** 0.5 - drift, 0.0) ** 2
    noise = ON_THE_SPHERE if problem.space.embedding or problem.space.is_angular else ELSEWHERE
    return max(bound * (1 - CONCESSION) - noise * float(problem.scales.max()), 0.0)


def _inner_claim(problem: Problem, bound: float, claim: float) -> float:
    """Under `max`, no more than the outer claim needs: a witness alone may have proved more."""
    if problem.objective.sums:
        return bound
    noise = rounding(problem.d) * float(problem.scales.max()) ** 0.5
    needed = chord_for(problem, claim) * (1 + CONCESSION) + 2 * noise
    return max(min(bound * (1 - CONCESSION) - noise, needed), 0.0)


def _with_argument(
    bracket: Bracket, settings: Arrays, argument: Argument, limit: int
) -> Written | None:
    problem, claim = bracket.problem, _claim(bracket, argument)
    arrays = {**settings, "argument": argument.steps, "claim": claim}
    is_exact, key = all(step.is_exact for step in argument.chain), "claim"
    for step in argument.chain:
        if not claim or (step.needs_geometry and settings["distance"] == "plugin"):
            return None
        if (more := step.later(claim) if step.later else {}) is None:
            return None
        arrays |= {**step.arrays, **more, "claim": arrays["claim"]}
        arrays[key] = more.get("claim", arrays.get(key, claim))
        is_exact &= key == "claim" or arrays[key] == claim
        if step.then and "inner_claim" in step.arrays:
            key, claim = "inner_claim", step.then.bound
        elif step.then and problem.space.is_angular and key == "claim" and not problem.is_location:
            key, claim = "inner_claim", _inner_claim(problem, step.then.bound, claim)
    if not is_exact:
        arrays["claim"] = _checked_bound(problem, arrays)
    return _packed(arrays, limit)


def _checked_bound(problem: Problem, arrays: Arrays) -> float:
    from coreset_bench.optimum.checking import plain_space
    from coreset_bench.verify.check import check

    data = problem.points, problem.column, plain_space(problem.space)
    return check(Certificate(_narrowed(arrays)), *data, shortfall=1).lower_bound


def _narrowed(arrays: Arrays) -> dict[str, Any]:
    """Row numbers and labels in the fewest bytes that hold them."""

    def narrow(array: Any) -> Any:
        fits = array.dtype == np.int64 and array.ndim and array.min(initial=0) >= 0
        return array.astype(np.min_scalar_type(array.max(initial=0))) if fits else array

    return {name: narrow(np.asarray(value)) for name, value in arrays.items()}


def _packed(arrays: Arrays, limit: int) -> Written | None:
    narrowed, buffer = _narrowed(arrays), io.BytesIO()
    if sum(array.nbytes + 128 for array in narrowed.values()) > MAX_PACKING * limit:
        return None
    np.savez_compressed(buffer, allow_pickle=False, **narrowed)
    return Written(buffer.getvalue(), float(arrays["claim"])) if buffer.tell() <= limit else None
